"""Checks that some distribution fits the facts, and solves for the parameters that they fix."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import methodcaller

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.kinds import Condition, Point
from exactprob.errors import ExactProbError, Inconsistent, Undecided, Undefined, Undetermined
from exactprob.inference import clashes, each_value, unknowns, validity
from exactprob.inference.engine import Engine
from exactprob.inference.lowering import Lowering, Use
from exactprob.inference.parameters import Parameters, assumed
from exactprob.inference.results import Conditions, Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact, defined_by
from exactprob.model.node import Node, Proposition
from exactprob.model.statements import ForAll, Possible, Structure
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import from_sympy, to_sympy
from exactprob.model.terms import Term, probability

Settle = Callable[[Engine, list[Premise]], Engine]

_PARAMETERS = "a parameter has one value, which meets every condition on it"


def checked(blank: Engine, settle: Settle) -> Engine:
    """The engine for the facts of `blank.world`, which `settle` makes from them when lowered."""
    premises: list[Premise] = _assumptions(blank)
    uses: dict[Use, list[Fact]] = {}
    for fact in blank.world.facts:
        lowering = Lowering(blank.scope, fact.among)
        try:
            premises += [Premise(part, fact) for part in lowering.statement(fact.statement)]
        except ExactProbError as error:
            raise error.at(fact.place) from None
        for use in lowering.uses:
            uses.setdefault(use, []).append(fact)
    try:
        _require_valid(partial(settle, blank), premises, uses)
        return settle(blank, premises)
    except Inconsistent as error:
        raise clashes.pared(blank, premises, error, settle) from None


def extended(engine: Engine, premises: Iterable[Premise], more: Iterable[Proposition]) -> Engine:
    """The engine for some of its premises and more lowered statements, if they fit together."""
    parts = [part for statement in more for part in ev.conjuncts(statement)]
    added = [Premise(part, Fact(part)) for part in parts]
    return settled(engine, [*premises, *added])


def conditions_of(engine: Engine) -> list[Condition] | None:
    """When its premises fit together, as the methods tell; None if none tells of some group."""
    needs: list[Condition] = []
    for group in engine.groups:
        if (found := engine.first(methodcaller("check", group))) is None:
            return None
        needs += found
    return needs


def _assumptions(blank: Engine) -> list[Premise]:
    found: list[Proposition] = []
    for name, declaration in blank.scope.names.items():
        if declaration.symbol is not None and (known := assumed(name, declaration.symbol)):
            found.append(ev.all_of(*map(from_sympy, known)))
        if declaration.kind == "parameter" and declaration.values:
            values = ev.Values(tuple(map(ex.literal, declaration.values)))
            found.append(ev.Member(ex.Parameter(name), values))
    return [Premise(statement, Fact(statement)) for statement in found]


def _require_valid(
    settle: Callable[[list[Premise]], Engine], premises: list[Premise], uses: dict[Use, list[Fact]]
) -> None:
    """Cases must be valid by the facts that do not themselves lean on them."""
    for use, facts in uses.items():
        alike = [users for other, users in uses.items() if other.cases == use.cases]
        leaning = {id(fact) for users in alike for fact in users}
        before = settle([p for p in premises if id(p.fact) not in leaning])
        try:
            validity.require(before, use)
        except ExactProbError as error:
            raise error.at(facts[0].place) from None


def settled(blank: Engine, premises: list[Premise]) -> Engine:
    """Check, solve for what that fixes, and check again with those values put in."""
    deadline.check()
    plain = [p for p in premises if not _calculus(p.statement)]
    if len(plain) < len(premises):
        premises = list(map(partial(_in_closed_form, settled(blank, plain)), premises))
    fixed, needed = dict(blank.parameters.fixed), list(blank.parameters.conditions)
    # In q = 1 - p it is q that is to be written through p, whichever was named first.
    defined = {name for premise in premises if (name := defined_by(premise.statement))}
    order = sorted(blank.scope.names, key=defined.__contains__)
    while True:
        engine = _with_values(blank, premises, fixed, needed)
        found = unknowns.solved(engine.parameters, order)
        if not found:
            engine = _vouched(engine)
            found = unknowns.solved(engine.parameters, order)
        if not found:
            _require_point(engine)
            return engine
        fixed = {name: sympy.factor(value.xreplace(found)) for name, value in fixed.items()}
        fixed |= {symbol.name: value for symbol, value in found.items()}
        needed = [_at(condition, found) for condition in engine.parameters.conditions]


def _calculus(node: Node) -> list[Node]:
    """Its plain sums, products, integrals and limits, which SymPy would compare numerically."""
    if isinstance(node, ex.Binder | ex.Limit):
        return [] if node.mentions else [node]
    children = () if isinstance(node, Term | Structure | ForAll) else node.children
    return [part for child in children for part in _calculus(child)]


def _in_closed_form(others: Engine, premise: Premise) -> Premise:
    try:
        closed = {
            part: from_sympy(others.solve(others.parameters.put_in(part)).value)
            for part in _calculus(premise.statement)
        }
    except ExactProbError as error:
        raise error.at(premise.fact.place) from None
    return Premise(substitute(premise.statement, closed), premise.fact) if closed else premise


def _at(condition: Condition, values: Point) -> Condition:
    try:
        result = condition.xreplace(values)
    except TypeError:  # SymPy's way of saying that a side is no longer a real number
        return sympy.false
    if result.is_Equality:
        return sympy.Eq(sympy.factor(result.lhs - result.rhs), 0)
    return result


def _with_values(
    blank: Engine, premises: list[Premise], fixed: dict[str, sympy.Expr], needed: list[Condition]
) -> Engine:
    known = Parameters(fixed=fixed)
    stated, random = [], []
    for premise in premises:
        if premise.statement.mentions or premise.statement.contains(Term):
            statement = known.put_in(premise.statement)
            is_same = statement is premise.statement
            random.append(premise if is_same else Premise(statement, premise.fact))
        else:
            values = {sympy.Symbol(name): value for name, value in fixed.items()}
            stated.append(_at(to_sympy(premise.statement), values))
    said = tuple(condition for condition in stated if condition is not sympy.true)
    engine = type(blank)(blank.world, tuple(random), Parameters([*said, *needed], said, fixed))
    if sympy.false in engine.parameters.conditions:
        _require_point(engine)
    for premise in random:
        try:
            each_value.require_known_labels(engine, premise.statement)
        except ExactProbError as error:
            raise error.at(premise.fact.place) from None
    if not any(each_value.has_each(premise.statement) for premise in random):
        return engine
    each = [(each_value.expanded(engine, p.statement, only_possible=False), p.fact) for p in random]
    return engine.restricted(Premise(part, fact) for s, fact in each for part in ev.conjuncts(s))


def _require_point(engine: Engine) -> None:
    region = engine.parameters
    if region.conditions and region.point() is None:
        values = [f"{name} = {engine.show(value)}" for name, value in region.fixed.items()]
        why = f"They need {', '.join(values)}, which does not fit them all." if values else ""
        raise Inconsistent(why or "No values of the parameters fit them.", axiom=_PARAMETERS)


def _vouched(engine: Engine) -> Engine:
    """The engine with the conditions under which its facts hold, less the redundant facts."""
    kept: list[Premise] = []
    needs: list[Condition] = []
    for group in engine.groups:
        try:
            premises, conditions = _group_checked(engine, group)
        except Inconsistent as error:
            error.facts = error.facts or group
            raise
        except ExactProbError as error:
            raise error.at(group[-1].fact.place) from None
        kept += premises
        needs += conditions
    if not needs and len(kept) == len(engine.premises):
        return engine
    still = set(map(id, kept))
    return engine.restricted([p for p in engine.premises if id(p) in still], *needs)


def _group_checked(
    engine: Engine, group: tuple[Premise, ...]
) -> tuple[tuple[Premise, ...], Conditions]:
    refusal = None
    try:
        conditions = engine.first(lambda method: method.check(group))
        if conditions is not None:
            return group, conditions
    except deadline.OutOfTime:
        raise
    except (Undetermined, Undecided) as error:
        refusal = Undecided(error.message)
    for base in _bases(engine, group):
        try:
            return _checked_under(engine, base, [p for p in group if p not in base])
        except deadline.OutOfTime:
            raise
        except (Undetermined, Undecided):
            continue
    shown = "\n".join(f"  {engine.show(fact.statement)}" for fact in clashes.facts_of(group)[:12])
    raise refusal or Undecided(
        f"No method here can tell whether these facts fit together:\n{shown}\n"
        "State the laws and how they depend on each other, and leave out what follows from those."
    )


def _bases(engine: Engine, group: tuple[Premise, ...]) -> Iterable[tuple[Premise, ...]]:
    """Parts of a group that may be a model by themselves, under which the rest has values."""

    def generates(premise: Premise) -> bool:
        return isinstance(premise.statement, Structure) and type(premise.statement) is not Possible

    def is_finite(premise: Premise) -> bool:
        return all(engine.values(name) for name in premise.statement.mentions)

    bases = (
        tuple(p for p in group if type(p.statement) is not Possible),
        tuple(p for p in group if generates(p) or is_finite(p)),
        tuple(filter(generates, group)),
    )
    return [base for base in dict.fromkeys(bases) if 0 < len(base) < len(group)]


def _checked_under(
    engine: Engine, base: tuple[Premise, ...], rest: list[Premise]
) -> tuple[tuple[Premise, ...], Conditions]:
    model = _vouched(engine.restricted(base))
    needs = list(model.parameters.conditions)
    for premise in rest:
        try:
            needs += required_by(model, premise.statement)
        except Undefined as error:
            raise Inconsistent(
                error.message, facts=(*base, premise), axiom="a condition must be possible"
            ) from None
        if sympy.false in needs:
            values = model.decide(_as_claim(premise.statement)).reason
            raise Inconsistent(
                f"By the others, {values}", facts=(*base, premise), axiom="a quantity has one value"
            )
    return model.premises, tuple(needs)


def required_by(model: Engine, statement: Proposition) -> list[Condition]:
    """The conditions on the parameters under which a model meets one more statement."""
    if isinstance(statement, Possible):
        term = probability(statement.event, statement.event, *statement.given)
        return list(model.solve(term).conditions)
    needs: list[Condition] = []

    def leaf(node: Node) -> sympy.Expr | None:
        if not isinstance(node, Term):
            return None
        answer = model.solve(node)
        needs.extend(answer.conditions)
        return answer.value

    return [unknowns.as_bound(model.parameters, to_sympy(_as_claim(statement), leaf)), *needs]


def _as_claim(statement: Proposition) -> Proposition:
    """To state an event is to call it certain."""
    return ev.Compare("=", probability(statement), ex.ONE) if statement.is_random else statement
