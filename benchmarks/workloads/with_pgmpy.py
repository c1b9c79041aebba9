"""Questions to a Bayesian network, written for pgmpy."""

from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader


def network_queries(path, queries):
    inference = VariableElimination(BIFReader(path).get_model())
    return [
        float(inference.query([target], evidence, show_progress=False).get_value(**{target: state}))
        for target, state, evidence in queries
    ]
