"""Exact, symbolic probability: facts in, answers and their working out."""
