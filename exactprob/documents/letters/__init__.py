"""Steps in letters: the table of what a document defines, and what follows from it."""
