"""Fairness conditions as statements, exact audits of data, and sweeps over thresholds."""

from exactprob.fairness.audits import Audit, audit
from exactprob.fairness.classifier import Classifier
from exactprob.fairness.explanations import Explanation
from exactprob.fairness.parity_conditions import Condition
from exactprob.fairness.sweeps import Sweep, sweep

__all__ = ["Audit", "Classifier", "Condition", "Explanation", "Sweep", "audit", "sweep"]
