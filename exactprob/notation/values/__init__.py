"""Reads the trees of arithmetic and of sets. `operators` is the way in."""
