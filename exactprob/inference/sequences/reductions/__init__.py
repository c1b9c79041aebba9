"""Turns a question about sequences into one about ordinary variables."""
