"""Fairness conditions as statements, exact audits of data, and sweeps over thresholds."""

from exactprob.fairness.audits import Audit, audit
from exactprob.fairness.sweeps import Sweep, sweep

__all__ = ["Audit", "Sweep", "audit", "sweep"]
