"""Reads the trees of events, by `connectives`, and of statements, by `assertions`."""
