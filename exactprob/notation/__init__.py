"""Reads plain text and LaTeX into nodes."""
