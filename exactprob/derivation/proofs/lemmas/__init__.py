"""The small steps of which a chain of comparisons is made."""
