"""Reads plain text and LaTeX into nodes."""

from exactprob.notation.reader import Chain, Link, Reader

__all__ = ["Chain", "Link", "Reader"]
