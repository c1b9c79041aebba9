"""Rules that take a term straight to what was stated: a definition, a fact or a table."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from exactprob.derivation.agreement import are_equal
from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.sets import EMPTY
from exactprob.derivation.steps import ARITHMETIC, EACH_VALUE, GIVEN
from exactprob.derivation.tables import Entry, Table
from exactprob.derivation.vocabulary import MOST_CASES
from exactprob.derivation.writing import formula, plus, replaced, total
from exactprob.errors import ExactProbError
from exactprob.inference.each_value import at_value, fixing, summed
from exactprob.inference.engine import Engine
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, map_children, outermost, rewrite, walk
from exactprob.model.scope import Declaration
from exactprob.model.statements import Follows
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Probability, Term, conditions


@rule(GIVEN, on=Term | ex.Parameter, basis="proved", is_causal=None)
def given(term: Expr, known: Knowledge) -> Iterator[Rewrite]:
    for left, right in known.equalities + known.trials:
        if left == term:
            yield Rewrite(right, cost=0.5 * bool(right.mentions), inline=not right.mentions)
        elif right == term:
            yield Rewrite(left, cost=0.5)
    found = known.earlier.get(known.key(term)) if known.earlier else None
    if found is None or found.value.mentions:
        return
    # The facts may have been replaced since it was worked out.
    now, then = known.inferred(found.term), to_sympy(found.value)
    if sympy.expand(now - then) == 0 or are_equal(now, then, known.parameters):
        yield Rewrite(found.value, cost=0.02, inline=True)


@rule("the same event", on=Probability, basis="cross-checked")
def same_event(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """Events that differ only where the facts allow no outcome have one probability."""
    sets, inside = known.sets, known.inside(term)
    happens = sets.meet(sets.of(term.event), inside)
    for other, _ in known.equalities:
        if not isinstance(other, Probability) or other == term or other.given_variables:
            continue
        if known.inside(other) == inside and sets.meet(sets.of(other.event), inside) == happens:
            a, b = (sets.all_of([*known.assumed(t), t.event]) for t in (term, other))
            if other.among == term.among:
                differ = sets.without(sets.join(a, b), sets.meet(a, b))
                yield Rewrite(other, because=known.ruling_out(differ))
            else:
                yield Rewrite(other, rule="change of population")


@rule("definition", on=Term)
def definition(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """A defined variable or event is written out."""
    defined = [node for node in known.nodes(term.mentions) if known.definition(node)]
    options = [defined, *([node] for node in defined[:3])] if len(defined) > 1 else [defined]
    for chosen in options if defined else ():
        after = map_children(term, lambda part, chosen=chosen: _written_out(part, chosen, known))  # type: ignore[misc]
        names: list[Declaration] = [known.scope.names[vars(node)["name"]] for node in chosen]
        because = tuple(replace(name, values=None, labels=()) for name in names)
        after = replace(after, given=conditions(*after.given))
        # Facts that speak of the name itself are best used while it still stands.
        spoken = any(name.name in s.mentions for name in names for s in known.statements)
        yield Rewrite(after, because=because, cost=5 if spoken and len(term.mentions) > 1 else 0.7)


def _written_out(node: Node, chosen: list[Node], known: Knowledge) -> Any:
    def change(part: Node) -> Node | None:
        compared = isinstance(part, ev.Compare) and part.left in chosen
        if compared and isinstance(cases := known.definition(vars(part)["left"]), ex.Cases):
            branches = [when for _, when in cases.branches]
            whole = known.lowered(part)
            if not any(outermost(whole, ex.Cases)):
                parts = whole.parts if isinstance(whole, ev.Or) else ()
                kept = [b for b in branches if known.lowered(b) in (whole, *parts)]
                return ev.any_of(*kept) if known.lowered(ev.any_of(*kept)) == whole else whole
        return known.definition(part) if part in chosen else None

    return rewrite(node, change)


@rule("the value of the inner term", on=Term, basis="cross-checked")
def inner_terms(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """P(X > E[X]) with the mean put in."""
    inner = [t for child in term.children for t in outermost(child, Term) if not t.given_variables]
    try:
        values = {t: known.engine.answer(t, known.population(term)).value for t in inner}
    except ExactProbError:
        return
    if values:
        nodes: dict[Any, Expr] = {t: formula(v, known.uses_decimals) for t, v in values.items()}
        after = map_children(term, lambda child: rewrite(child, nodes.get))
        uses = tuple(known.placed(t, known.population(term)) for t in values)
        yield Rewrite(after, uses=uses, cost=0.1)


@rule("from the table", on=Probability, basis="proved")
def from_table(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """The entries where the event happens: added up, and counts divided by their total."""
    sets, inside, event = known.sets, known.inside(term), known.sets.of(term.event)
    for table in known.tables(known.names(term.event)):
        if (entries := entries_in(table, inside, known)) is None:
            continue
        parts = [sets.meet(entry.outcomes, inside) for entry in entries]
        if any(sets.meet(part, event) not in (EMPTY, part) for part in parts):
            continue
        chosen = [e for e, part in zip(entries, parts, strict=True) if sets.meet(part, event)]
        if table.counted:
            yield _counted(table, chosen, entries)
        elif table.inside == inside and len(chosen) <= 3 * MOST_CASES:
            after = total(entry.weight for entry in chosen)
            yield Rewrite(after) if len(chosen) > 1 else _entry(after)


def _entry(value: Expr) -> Rewrite:
    return Rewrite(value, rule=GIVEN, cost=0, inline=True)


def entries_in(table: Table, inside: int, known: Knowledge) -> list[Entry] | None:
    """The entries that make up the set of outcomes `inside`; None if no entries do."""
    sets, found = known.sets, []
    if not sets.implies(inside, table.inside):
        return None
    for entry in table.entries:
        whole = sets.meet(entry.outcomes, table.inside)
        part = sets.meet(whole, inside)
        if part not in (EMPTY, whole):
            return None
        if part != EMPTY and entry.weight != ex.ZERO:
            found.append(entry)
    return found or None


def _counted(table: Table, chosen: list[Entry], entries: list[Entry]) -> Rewrite:
    counts = [[vars(e.weight)["value"] for e in group] for group in (chosen, entries)]
    above, below = (ex.Number(sum(group)) for group in counts)
    share = ex.divide(above, below)
    if table.is_uniform and isinstance(table.statement, Follows):
        several = Rewrite(share, rule="equally likely outcomes", cost=0.3)
        return _entry(share) if len(chosen) == 1 else several
    top, bottom = (
        plus(*map(ex.Number, group)) if len(group) <= 8 else ex.Number(sum(group))
        for group in counts
    )
    added = Rewrite(ex.divide(top, bottom), rule="counting in the table", cost=0.8)
    is_sum = isinstance(top, ex.Add) or isinstance(bottom, ex.Add)
    return added.followed_by(Rewrite(share, rule=ARITHMETIC)) if is_sum else added


@rule(EACH_VALUE, on=Term, basis="proved", is_causal=None)
def each_value(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    """P(A | X) is a function of X, which stands in it as a letter."""
    if len(term.given_variables) == 1 and isinstance(x := term.given_variables[0], ex.Variable):
        events: Any = known.cells([x], known.inside(term)) or []
        if events and all(isinstance(event.right, ex.Number) for event in events):
            letter = ex.Parameter(x.name)
            each = ((fixing(term, {x: e.right}), replace(e, left=letter)) for e in events)
            yield Rewrite(ex.Cases(tuple(each)))


@rule(EACH_VALUE, on=Probability, basis="proved", is_causal=None)
def each_level(term: Probability, known: Knowledge) -> Iterator[Rewrite]:
    """P(X = x) is P(X = 0) if x = 0, and so on, and 0 for an x that is none of the values."""
    match term.event:
        case ev.Compare("=", ex.Variable() as x, ex.Parameter(name)) if name not in known.fixed:
            events: Any = known.cells([x], known.inside(term)) or []
            if events and all(isinstance(event.right, ex.Number) for event in events):
                whens = [replace(event, left=ex.Parameter(name)) for event in events]
                each = zip((replace(term, event=event) for event in events), whens, strict=True)
                yield Rewrite(ex.Cases((*each, (ex.ZERO, ev.Not(ev.any_of(*whens))))))


@rule("writing out the sum", on=ex.Sum, is_causal=None)
def written_out(node: ex.Sum, known: Knowledge) -> Iterator[Rewrite]:
    match known.lowered(node.low), known.lowered(node.high):
        case ex.Number(int(low)), ex.Number(int(high)) if high - low < MOST_CASES:
            values = map(ex.Number, range(low, high + 1))
            after = total(substitute(node.body, {node.index: value}) for value in values)
            yield Rewrite(after, inline=True)


@rule("writing out the sum", on=ex.SumOver, basis="proved", is_causal=None)
def each_summand(line: Expr, known: Knowledge) -> Iterator[Rewrite]:
    """With its sums over names written out; or with those of weight 0 left out, by inference."""
    sums = [part for part in walk(line) if isinstance(part, ex.SumOver)]
    values = {part.variable: known.values(part.variable) or () for part in sums}

    def opened(part: Node) -> Node | None:
        each = (
            [at_value(part, v) for v in values[part.variable]] if type(part) is ex.SumOver else ()
        )
        return ex.add(*[rewrite(summand, opened) for summand in each]) if each else None

    if 0 < math.prod(map(len, values.values())) <= 3 * MOST_CASES:
        yield Rewrite(whole := rewrite(line, opened), rule=each_summand.name, cost=0.2)
        has_engine = isinstance(known.assumptions, Engine)
        needed = summed(known.engine, line, known.among) if has_engine else whole
        if len(needed.descendants) < len(whole.descendants):
            name = "leaving out the terms of weight 0"
            yield Rewrite(needed, rule=name, cost=0.1, basis="cross-checked")


@rule("putting in the formula", on=ex.Limit, basis="cross-checked")
def limit_of_a_formula(node: ex.Limit, known: Knowledge) -> Iterator[Rewrite]:
    """The terms are worked out for each n, and then n grows."""
    letter = ex.Parameter(node.index.name)
    body = substitute(node.body, {node.index: letter})
    terms = tuple(dict.fromkeys(outermost(body, Term)))
    values = {term: _in_powers(known.inferred(term)) for term in terms}
    if not any(value.has(sympy.Piecewise) for value in values.values()):
        put = replaced(body, {term: formula(v, known.uses_decimals) for term, v in values.items()})
        yield Rewrite(replace(node, body=substitute(put, {letter: node.index})), uses=terms)


def _in_powers(value: sympy.Expr) -> sympy.Expr:
    """(n - r)^n / n^n is (1 - r/n)^n, whose limit is well known."""
    joined = sympy.powsimp(value, force=True)
    return joined.replace(sympy.Pow, lambda base, power: sympy.expand_mul(base) ** power)


RULES = (
    given, same_event, from_table, definition, inner_terms, each_value, each_level, written_out,
    each_summand, limit_of_a_formula,
)  # fmt: skip
