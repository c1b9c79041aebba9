"""Variables with named laws or formulas of one's own, on infinite, continuous or large ranges."""

from exactprob.inference.laws.method import Laws

__all__ = ["Laws"]
