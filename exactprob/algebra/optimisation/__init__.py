"""Exact linear programming, and the problems that are solved by it."""
