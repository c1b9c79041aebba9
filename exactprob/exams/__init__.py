"""Exam versions from worksheets, their worked keys, and marking."""

from exactprob.exams.exam_versions import Exam

__all__ = ["Exam"]
