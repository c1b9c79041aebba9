"""Checks that each process is a distribution, and that a question names only values that it has."""

import itertools
from collections.abc import Iterator, Set
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition
from exactprob.errors import Inconsistent, InvalidVariable, Undecided, Undetermined
from exactprob.inference.moments.moment_facts import is_evident
from exactprob.inference.results import Premise
from exactprob.inference.sequences.processes.premises import Facts, states
from exactprob.inference.sequences.processes.requirements import as_event, requirements
from exactprob.inference.sequences.statistics.canonical import is_observation
from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import processes
from exactprob.model import sequences as sq
from exactprob.model.node import Node
from exactprob.model.scope import Declaration, did_you_mean
from exactprob.model.statements import Follows
from exactprob.model.terms import probability


def conditions(facts: Facts) -> list[Condition]:
    """The conditions on the parameters under which each process is one."""
    needs = []
    for name, stated in facts.processes.items():
        _require_one(facts, name, stated)
        drivers = facts.drivers([name])
        for process in stated:
            premise = facts.stated[process]
            if facts.is_led(process):
                continue
            needs += _of_own_formula(facts, premise)
            for condition, wrong, rule in requirements(facts.engine.show, process, drivers):
                if condition is not sympy.true and condition is not True:
                    condition = _for_certain(facts, sympy.S(condition), drivers, process)
                    if condition is sympy.false:
                        raise Inconsistent(wrong, facts=(premise,), axiom=rule)
                    needs.append(condition)
    return [need for need in needs if not is_evident(need)]


def _require_one(facts: Facts, name: str, stated: list[sq.Process]) -> None:
    for one, other in itertools.combinations(stated, 2):
        both = ev.all_of(one.condition, other.condition)
        claim = ev.Compare("=", probability(both), ex.ZERO)
        if both == ev.ALWAYS or facts.outer.decide(claim).status != "always":
            raise InvalidVariable(
                f"The sequence {name} is stated twice, in different ways.\nGive one of them "
                "another name, or state each under a condition that rules out the other."
            )


def _for_certain(facts: Facts, condition: Condition, drivers: Set[str], process: sq.Process) -> Any:
    """A condition on variables, as the condition on parameters that it has probability 1."""
    if not {symbol.name for symbol in condition.free_symbols} & drivers:
        return condition
    event = as_event(condition, drivers)
    try:
        fails = facts.outer.solve(probability(ev.all_of(ev.Not(event), process.condition)))
    except deadline.OutOfTime:
        raise
    except (Undetermined, Undecided):
        return sympy.true
    return sympy.Eq(fails.value, 0)


def _of_own_formula(facts: Facts, premise: Premise) -> list[Condition]:
    """A formula of one's own is checked by the method that can integrate it."""
    process: Any = premise.statement
    is_own = isinstance(process, sq.Iid) and process.law.family in ("Density", "Mass")
    if not is_own or process.law.mentions:
        return []
    one = facts.fresh(f"{process.sequence.name}_1")
    alone = (Premise(Follows(one, process.law), premise.fact),)
    scope = facts.engine.scope.declaring({one.name: Declaration(one.name, "variable")})
    needs = facts.engine.widened(scope).restricted(alone).first(lambda method: method.check(alone))
    if needs is None:
        raise Undecided(f"No method here can check the law of {process.sequence.name}.")
    return list(needs)


def require_known_words(facts: Facts, node: Node) -> None:
    """Refuse an attribute, a word or a state that a sequence does not have: it is a slip."""
    asked: dict[tuple[str, str | None], dict[Node, None]] = {}
    pending = [node]
    while pending:
        part: Any = pending.pop()
        if is_observation(part) and part.relation == "=":
            asked.setdefault((part.left.sequence.name, part.left.attribute), {})[part.right] = None
            continue
        pending += part.children
        if isinstance(part, sq.Element | sq.Slice):
            asked.setdefault((part.sequence.name, part.attribute), {})
        _require_patterns(part)
        for subject, value in _equated(part):
            asked.setdefault((subject.sequence.name, subject.attribute), {})[value] = None
    for (name, attribute), words in asked.items():
        _require_values(facts, name, attribute, list(words))


def _require_values(facts: Facts, name: str, attribute: str | None, words: list[Any]) -> None:
    process = facts.processes[name][0]
    known = processes.attributes_of(process) if isinstance(process, sq.Draws) else ()
    if attribute is not None and attribute not in known:
        listed = f"Its items have {', '.join(known)}." if known else "Its items have none."
        hint = did_you_mean(attribute, known)
        raise InvalidVariable(f"{name} has no attribute {attribute}.{hint}\n{listed}")
    numeric = isinstance(process, sq.Iid) and process.law.family != "Categorical"
    if not words or (numeric and not any(isinstance(word, ex.Label) for word in words)):
        return
    values = _values(facts, name, None if attribute is None else known.index(attribute))
    checked: list[type] = [ex.Label, ex.Number] if isinstance(process, sq.Chain) else [ex.Label]
    if all(isinstance(value, str | tuple) for value in values):
        checked = [ex.Label, ex.Number, ex.Parameter]
    for word in words:
        if values and type(word) in checked and ex.value_of(word) not in values:
            raise _unknown(facts, f"{name}.{attribute}" if attribute else name, word, values)


def _require_patterns(node: Node) -> None:
    match node:
        case ev.Compare("=" | "!=", sq.Summary(method="pattern"), pattern) if not pattern.mentions:
            sizes: Any = ex.value_of(pattern)
            whole = isinstance(sizes, tuple) and all(type(n) is int and n > 0 for n in sizes)
            if not whole or list(sizes) != sorted(sizes, reverse=True):
                raise InvalidVariable(
                    "A pattern lists how often each value occurs, largest first, as in (3, 2).\n"
                    "For all alike, write distinct() = 1."
                )


def _equated(node: Node) -> Iterator[tuple[Any, Node]]:
    match node:
        case ev.Compare("=" | "!=", sq.Element() as element, value) | ev.Compare(
            "=" | "!=", value, sq.Element() as element
        ):
            yield element, value
        case ev.Member(sq.Element() as element, ev.Values(items)):
            yield from ((element, item) for item in items)
        case sq.Summary(part, method, arguments) if method != "smallest":
            for argument in arguments:
                if not isinstance(argument, ex.Tuple):
                    yield from ((part, item) for item in getattr(argument, "items", [argument]))


def _values(facts: Facts, name: str, part: int | None) -> list[Any]:
    found: list[Any] = []
    for process in facts.processes[name]:
        if isinstance(process, sq.Iid):
            found += families.finite_values(process.law) or ()
        elif isinstance(process, sq.Draws):
            symbolic = isinstance(process.urn, ev.Integers) and process.urn.parameters
            items: Any = () if symbolic else processes.contents(process)
            found += [item if part is None else item[part] for item in items]
        elif isinstance(process, sq.Emitting):
            rows: list[Any] = [row for _, row in process.rows.entries]
            found += [ex.value_of(value) for row in rows for value, _ in row.entries]
        else:
            found += states(process)
    return list(dict.fromkeys(found))


def _unknown(facts: Facts, name: str, word: Any, values: list[Any]) -> InvalidVariable:
    show = facts.engine.show
    words = [f'"{value}"' for value in values if isinstance(value, str)]
    hint = did_you_mean(show(word), words)
    if isinstance(process := facts.processes.get(name, [None])[0], sq.Draws):
        for k, attribute in enumerate(processes.attributes_of(process)):
            if any(value[k] == ex.value_of(word) for value in values):
                hint = f" Did you mean {name}.{attribute}?"
    listed = ", ".join(show(ex.literal(value)) for value in values[:13])
    listed += ", ..." * (len(values) > 13)
    return InvalidVariable(f"{name} has no value {show(word)}.{hint}\nIts values are {listed}.")
