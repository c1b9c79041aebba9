"""Checks the maths in lecture notes."""
