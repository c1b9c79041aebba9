"""Exact arithmetic that knows no probability."""
