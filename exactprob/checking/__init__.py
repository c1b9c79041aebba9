"""Grades hand calculations."""
