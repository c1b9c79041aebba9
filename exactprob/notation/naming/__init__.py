"""Settles whether a new name is an event, a variable or a parameter, by all its uses."""
