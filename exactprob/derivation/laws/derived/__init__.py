"""Derived distributions: the working for functions of variables that have laws."""
