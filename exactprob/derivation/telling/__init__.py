"""Tells verified working as a teacher would: which lines to show, and the words between them."""
