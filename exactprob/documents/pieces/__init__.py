"""Cuts a document into its maths, headings and comments, in the order of reading."""
