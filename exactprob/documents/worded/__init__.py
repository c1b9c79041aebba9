"""Puts the givens that a document states in tables and in prose into the notation."""

from collections.abc import Iterator

from exactprob.documents.segments import Outline
from exactprob.documents.worded import chances, laws, structure, tables
from exactprob.documents.worded.sentences import Given, sentences

_READERS = (structure.stated, structure.invoked, laws.stated, laws.functions, chances.stated)


def said(outline: Outline) -> Iterator[Given]:
    """Each statement in the order of reading: where it takes effect, and whether it is certain."""
    prose = list(sentences(outline))
    found = [given for sentence in prose for read in _READERS for given in read(sentence)]
    found += [*chances.described(prose), *tables.stated(outline)]
    yield from sorted(dict.fromkeys(found), key=lambda given: given[0])
