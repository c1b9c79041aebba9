"""Sums and integrals over a joint law, under conditions."""
