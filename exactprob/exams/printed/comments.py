"""Writes a key's facts as comments, so that `exactprob check` can grade its solutions."""

from collections.abc import Iterator

from exactprob import printing
from exactprob.api.fact_lists import ranges_and_definitions
from exactprob.exams.paper import Part
from exactprob.model.statements import Possible


def facts(part: Part) -> Iterator[str]:
    """Worksheet lines that set up the population of a part afresh."""
    context = part.query_context
    scope, current = context.scope, None
    yield "reset"
    yield from (printing.text(each, scope) for each in ranges_and_definitions(scope))
    for fact in context.world.facts:
        if fact.among != current and fact.among.name:
            current = fact.among
            yield f"population {current.name}"
        taken = [among for among in scope.populations.values() if among.parent]
        made = [among for among in taken if fact.statement == Possible(among.condition)]
        for current in made:
            assert current.parent is not None
            condition = printing.text(current.condition, scope)
            yield f"population {current.name} = {current.parent.name} where {condition}"
        if not made:
            yield printing.text(fact.statement, scope, among=fact.among)
    if context.among.name and context.among != current:
        yield f"population {context.among.name}"


def before_asking(part: Part) -> list[str]:
    """A claim put to the student may well be false."""
    return ["skip"] if part.kind == "true-false" else []
