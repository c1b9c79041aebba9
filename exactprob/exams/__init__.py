"""Exam versions from worksheets, their worked keys, and marking."""

from exactprob.exams.exam import Exam

__all__ = ["Exam"]
