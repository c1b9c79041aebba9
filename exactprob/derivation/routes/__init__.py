"""The working that a question asks for with `by`."""
