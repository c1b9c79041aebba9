"""Figures drawn from a population."""
