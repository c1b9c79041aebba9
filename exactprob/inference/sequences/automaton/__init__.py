"""Finite-valued sequences, read by an automaton that keeps the statistics up to date."""
