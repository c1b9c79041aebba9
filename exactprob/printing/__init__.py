"""Prints nodes as text, LaTeX, Markdown and Python."""
