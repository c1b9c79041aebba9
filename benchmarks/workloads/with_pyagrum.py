"""Questions to a Bayesian network, written for pyAgrum."""

import pyagrum

pyagrum.setNumberOfThreads(1)


def network_queries(path, queries):
    """None if pyAgrum cannot read the file, as happens with some names of states."""
    try:
        net, found = pyagrum.loadBN(path), []
    except pyagrum.FatalError:
        return None
    for target, state, evidence in queries:
        inference = pyagrum.VariableElimination(net)
        inference.setEvidence(evidence)
        found.append(inference.posterior(target)[{target: state}])
    return found
