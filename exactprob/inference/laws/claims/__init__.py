"""Decides claims that variables are independent, or that a variable has a law."""
