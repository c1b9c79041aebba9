"""Answers from facts that amount to a table for each variable, by variable elimination."""

from exactprob.inference.complete.method import CompleteModels

__all__ = ["CompleteModels"]
