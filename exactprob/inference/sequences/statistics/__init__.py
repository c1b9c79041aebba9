"""The canonical form of a question: every summary is a statistic over a range of indices."""
