"""Finds what the facts determine."""
