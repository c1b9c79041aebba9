"""Repeated trials, draws from an urn, and Markov chains."""

from exactprob.inference.sequences.method import Sequences

__all__ = ["Sequences"]
