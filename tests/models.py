"""A population from facts that are written on one line, as in a table of test cases."""

from exactprob import Population


def model(facts):
    return Population(*filter(None, facts.split("; ")))
