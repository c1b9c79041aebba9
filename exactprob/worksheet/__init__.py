"""Runs a worksheet's lines."""

from exactprob.worksheet.results import Result
from exactprob.worksheet.running import load, solve

__all__ = ["Result", "load", "solve"]
