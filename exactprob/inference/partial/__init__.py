"""What follows from finite facts that need not determine a distribution."""

from exactprob.inference.partial.method import FiniteExamples, PartialFacts

__all__ = ["FiniteExamples", "PartialFacts"]
