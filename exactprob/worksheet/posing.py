"""Reads the question of a line, with its `when` and its `by`."""

import re
from dataclasses import replace
from typing import Any

from exactprob.api.population import Population, population_in
from exactprob.api.query_context import QueryContext
from exactprob.errors import InvalidVariable
from exactprob.inference import worlds
from exactprob.model import events as ev
from exactprob.model.facts import Fact, defined_by
from exactprob.model.node import Node
from exactprob.model.scope import did_you_mean
from exactprob.model.statements import Independent
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Sentence
from exactprob.worksheet.sheet import Sheet

_BY = re.compile(r"(?i)\s+by(?:\s+(?=\w)(?!when\s)(.*?))?(?=\s+when\s|\s*$)", re.DOTALL)


def posed(sheet: Sheet, line: Line, how: str) -> tuple[Population, Any, list[Block]]:
    """The question of a line, the population under its `when`, and the words that say so."""
    context = sheet.context
    asked, *provisos = line.split(r"\s+when\s+")
    facts, scope = [], context.scope
    for part in [part for proviso in provisos for part in proviso.split(r",(?=[^,]*[=<>≤≥])")]:
        statement = sheet.read("statement", part, scope)
        scope = scope.meeting(statement)
        facts += [Fact(each, context.among, part.place) for each in ev.conjuncts(statement)]
    node = sheet.read(how, asked, scope)
    subject = sheet.classifiers.subject(asked) if sheet.classifiers else []
    if not facts:
        return population_in(context), node, subject
    values = {defined_by(fact.statement): fact for fact in facts}
    used = {*context.scope.names, *scope.meeting(node).needed_by(node)}
    for name, fact in values.items():
        if name and name not in used:
            raise InvalidVariable(
                f"Neither the facts nor the question have a parameter {name}."
                f"{did_you_mean(name, used)}",
                place=fact.place,
            )
    world = replace(context.world, scope=scope)
    world = worlds.extended(world, [fact for fact in facts if not defined_by(fact.statement)])
    numbers = {name: fact.statement.children[1] for name, fact in values.items() if name}
    context = context.with_world(worlds.with_values(world, numbers))  # type: ignore[arg-type]
    said = sentence(context, "When {}:", *[fact.statement for fact in facts])
    return population_in(context), node, [*subject, said]


def sentence(context: QueryContext, pattern: str, *formulas: Node) -> Sentence:
    """`pattern`, with the formulas listed in the place of its {}."""
    before, _, after = pattern.partition("{}")
    listed = [part for formula in formulas for part in (", ", *_in_words(formula))][1:]
    return Sentence((before, *listed, after), context.scope, context.among)


def _in_words(formula: Node) -> list[str | Node]:
    if not isinstance(formula, Independent) or formula.given:
        return [formula]
    if any(isinstance(block, ev.And | ev.Or) for block in formula.blocks):
        return [formula]
    *rest, last = formula.blocks
    listed = [part for block in rest for part in (", ", block)][1:]
    return [*listed, " and ", last, " are independent"]


def routed(sheet: Sheet, line: Line) -> tuple[Line, str | None]:
    """The line without its `by ROUTE`, and the route. The word yields to a name of the sheet's."""
    match = _BY.search(line.text)
    if match is None or "by" in sheet.context.scope.names or len(line.split(r"\s+by\b")) == 1:
        return line, None
    text = line.text.replace(match[0], " " * len(match[0])).rstrip()
    return replace(line, text=text), match[1] or ""
