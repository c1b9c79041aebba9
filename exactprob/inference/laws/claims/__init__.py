"""Decides claims that variables are independent, or that a variable has a law."""

from exactprob.inference.laws.claims.deciding import decided

__all__ = ["decided"]
