"""Reduces inconsistent facts to a minimal inconsistent set, and words the error."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from exactprob.algebra import deadline
from exactprob.errors import ExactProbError, Inconsistent
from exactprob.inference.engine import Engine
from exactprob.inference.results import Premise
from exactprob.model.facts import Fact

Check = Callable[["Engine", list[Premise]], object]


def facts_of(premises: Iterable[Premise]) -> list[Fact]:
    return list({id(premise.fact): premise.fact for premise in premises}.values())


def pared(
    blank: Engine, premises: list[Premise], error: Inconsistent, check: Check
) -> Inconsistent:
    """Drop each fact without which the rest still clash."""

    def clash(facts: list[Fact]) -> Inconsistent | None:
        chosen = set(map(id, facts))
        try:
            check(blank, [premise for premise in premises if id(premise.fact) in chosen])
        except Inconsistent as found:
            return found
        except deadline.OutOfTime:
            raise
        except ExactProbError:
            return None
        return None

    facts = facts_of(premises)
    suspects = {id(premise.fact) for premise in error.facts}
    spare = ""
    try:
        if narrower := clash(named := [fact for fact in facts if id(fact) in suspects]):
            facts, error = named, narrower
        size = max(len(facts) // 2, 1)
        while size:
            for start in reversed(range(0, len(facts), size)):
                if narrower := clash(fewer := facts[:start] + facts[start + size :]):
                    facts, error = fewer, narrower
            size //= 2
    except deadline.OutOfTime:
        spare = " (time ran out, so some may be spare)"
    stated = tuple(replace(fact, statement=fact.seen_from(fact.among.root)) for fact in facts)
    opening = "This fact cannot hold" if len(facts) == 1 else "These facts cannot all hold"
    lines = [f"{opening}{spare}:"]
    for fact in stated:
        where = f"    (line {fact.place.line})" if fact.place and fact.place.file else ""
        lines.append(f"  {blank.show(fact.statement)}{where}")
    lines.append(error.message)
    if error.axiom:
        lines.append(f"That breaks the rule that {error.axiom}.")
    lines.append("Correct it." if len(facts) == 1 else "Correct or remove one of them.")
    place = next((fact.place for fact in reversed(facts) if fact.place), None)
    return Inconsistent("\n".join(lines), facts=stated, axiom=error.axiom, place=place)
