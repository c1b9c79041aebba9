"""Reads the trees of calls, such as P(A), sqrt(x) and X.sum(). `dispatch` is the way in."""
