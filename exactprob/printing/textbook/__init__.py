"""A textbook's notation, and its words for what has no symbol."""
