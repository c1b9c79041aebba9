"""Checks every calculation in a set of lecture notes."""

from exactprob.documents.file_checks import check
from exactprob.documents.findings import Findings

__all__ = ["Findings", "check"]
