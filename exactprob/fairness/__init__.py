"""Fairness conditions, audits and threshold sweeps."""
