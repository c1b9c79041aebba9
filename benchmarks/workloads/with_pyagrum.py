"""Questions to a Bayesian network, written for pyAgrum."""

import pyagrum

pyagrum.setNumberOfThreads(1)


def network_queries(path, queries):
    net, found = pyagrum.loadBN(path), []
    for target, state, evidence in queries:
        inference = pyagrum.VariableElimination(net)
        inference.setEvidence(evidence)
        found.append(inference.posterior(target)[{target: state}])
    return found
