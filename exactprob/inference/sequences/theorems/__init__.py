"""Standard results, each stated once for the value, the working and its check."""
