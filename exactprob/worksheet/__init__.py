"""Runs a worksheet's lines."""

from exactprob.worksheet.question_lines import Result
from exactprob.worksheet.running import load, solve

__all__ = ["Result", "load", "solve"]
