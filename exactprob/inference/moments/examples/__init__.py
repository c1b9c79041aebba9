"""Distributions that have the stated moments: by a construction, or by a linear program."""
