"""Reads data files."""
