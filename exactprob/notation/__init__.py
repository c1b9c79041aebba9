"""Reads plain text and LaTeX into nodes."""

from exactprob.notation.reader import FORESIGHT, Chain, Link, Reader

__all__ = ["FORESIGHT", "Chain", "Link", "Reader"]
