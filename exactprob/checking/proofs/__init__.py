"""Reads a typed proof, and says whether each step is elementary and the claim is reached."""
