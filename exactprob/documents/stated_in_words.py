"""Adopts what a table or a sentence states."""

import re
from dataclasses import replace

from exactprob.documents import readings, stated_laws
from exactprob.documents.findings import Adopted
from exactprob.documents.passage import Passage
from exactprob.documents.standing import standing
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition
from exactprob.model.statements import Follows
from exactprob.model.terms import Term
from exactprob.notation import Link

_OWNED = re.compile(r"(.+) has (\S+)")
_RANGE = re.compile(r"(\S+) on (.+)")


def take(passage: Passage, later: list[str]) -> None:
    """The maths at hand is that statement, and is `hearsay` unless its reading is certain.

    The maths that comes `later` shows whether its names are events or variables.
    """
    maths, reader = passage.maths, passage.reader(passage.view(wide=False), later)
    if owned := _OWNED.fullmatch(maths.text):
        passage.owners[owned[2]] = tuple(sorted(reader.variable(owned[1]).mentions))
        stated_laws.take_formula(passage)
    elif ranged := _RANGE.fullmatch(maths.text):
        _restrict(passage, reader.claim(ranged[2]))
    elif "~" in maths.text or "=" not in maths.text:
        for statement in ev.conjuncts(reader.statement(maths.text)):
            _structure(passage, statement)
    else:
        parts = maths.text.split(";")
        chains = [links for part in parts for links in reader.notes(part, maths.place)]
        _values(passage, [readings.as_terms(passage, links) for links in chains])


def _restrict(passage: Passage, on: Proposition) -> None:
    """The range of the function that was just defined."""
    entries = passage.table.entries
    last = entries[0] if entries else None
    if last and last.maths and last.maths.paragraph == passage.maths.paragraph:
        entries[0] = replace(last, on=on)
        stated_laws.take_formula(passage)


def _structure(passage: Passage, statement: Proposition) -> None:
    if isinstance(statement, Follows):
        stated_laws.take_law(passage, statement, is_weak=passage.maths.hearsay)
    elif all(fact.statement != statement for fact in passage.view(wide=False).world.facts):
        _adopt(passage, statement)


def _values(passage: Passage, chains: list[list[Link]]) -> None:
    pairs = [(links[0].expression, links[-1].expression) for links in chains if links[1:]]
    read = [(a, b) for a, b in pairs if isinstance(a, Expr) and isinstance(b, Expr)]
    facts = [ev.Compare("=", a, b) for a, b in read if isinstance(a, Term)]
    if not facts or ex.Tuple(tuple(b for _, b in read)).contains(ex.Call):
        passage.findings.givens.append(Adopted(passage.maths.place, passage.maths.text))
    elif len(facts) > 2:
        statement = ev.all_of(*facts)
        new = replace(passage.given(passage.fact(statement)), is_weak=passage.maths.hearsay)
        stated_laws.afresh(passage, statement.mentions, new)
    else:
        _adopt(passage, ev.all_of(*facts))
    for name, value in read:
        passage.enter(name, value, "stated")


def _adopt(passage: Passage, statement: Proposition) -> None:
    """Words yield to the maths of their own problem, but not to another's."""
    fact = passage.fact(statement)
    found, old = standing(fact, passage, passage.view()), []
    if found == "clashes" and standing(fact, passage, passage.view(wide=False)) == "new":
        found, old = "new", passage.givens.forget_doubtful(statement)
    if found == "new":
        passage.adopt(replace(passage.given(fact), is_weak=passage.maths.hearsay), old)
