"""The signs and words that the notation knows, in all their spellings."""
