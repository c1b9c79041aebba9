"""What follows from means, variances, covariances and independence alone."""

from exactprob.inference.moments.method import Linearity

__all__ = ["Linearity"]
