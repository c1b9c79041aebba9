"""Facts that are linear in the probabilities of cells, by linear programming."""
