"""Audits and sweeps of a frame, written for exactprob, fairlearn and scikit-learn."""

import numpy as np
import pandas as pd
from fairlearn import metrics
from sklearn.metrics import accuracy_score, precision_score, roc_curve

from exactprob import fairness

THRESHOLDS = np.linspace(0, 1, 400)
RATES = {
    "base_rate": lambda outcome, prediction: outcome.mean(),
    "selection_rate": metrics.selection_rate,
    "tpr": metrics.true_positive_rate,
    "fpr": metrics.false_positive_rate,
    "ppv": precision_score,
    "npv": lambda outcome, prediction: precision_score(outcome, prediction, pos_label=0),
    "accuracy": accuracy_score,
}


def people(rows):
    """Four groups, an outcome, a score that tells something of it, and a prediction from that."""
    chance = np.random.default_rng(0)
    outcome = chance.integers(0, 2, rows)
    score = (chance.random(rows) + 0.3 * outcome) / 1.3
    group = chance.choice(["a", "b", "c", "d"], rows)
    return pd.DataFrame({"g": group, "y": outcome, "s": score, "h": (score > 0.5).astype(int)})


def audit(frame):
    found = fairness.audit(frame, group="g", outcome="y", prediction="h")
    rates = [float(found.rates.loc[group, rate]) for group in "abcd" for rate in RATES]
    return [*rates, float(found.gaps["statistical_parity"])]


def metric_frame(frame):
    found = metrics.MetricFrame(
        metrics=RATES, y_true=frame.y, y_pred=frame.h, sensitive_features=frame.g
    )
    rates = [float(found.by_group.loc[group, rate]) for group in "abcd" for rate in RATES]
    return [*rates, float(found.difference()["selection_rate"])]


def sweep(frame):
    found = fairness.sweep(frame, group="g", outcome="y", score="s", thresholds=THRESHOLDS)
    return [float(accuracy) for accuracy in found.frame["accuracy"]]


def roc(frame):
    roc_curve(frame.y, frame.s)


def accuracies(frame):
    """What `sweep` should give, one threshold at a time."""
    score, outcome = frame.s.to_numpy(), frame.y.to_numpy() == 1
    return [float(((score > threshold) == outcome).mean()) for threshold in THRESHOLDS]
