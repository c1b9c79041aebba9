"""Finds the argument for a claim that holds. Each file has provers for one kind of claim."""
