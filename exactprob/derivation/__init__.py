"""Finds and verifies the working for an answer."""
