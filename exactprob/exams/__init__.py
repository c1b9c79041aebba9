"""Exam versions, their keys, and marking."""
