"""Proves a sum or an integral: its pieces cover the region once, each with the right integrand.

The two integrands are compared on each side of every boundary. A side is passed over only where
Fourier-Motzkin elimination shows it empty, so curved limits are mostly left unproved.
"""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus import fourier_motzkin
from exactprob.algebra.polynomials import affine
from exactprob.derivation.laws.finding import members, parents, stated_laws
from exactprob.derivation.laws.joint import JointDensity, Values, is_convolution
from exactprob.derivation.laws.mixing import is_continuous
from exactprob.derivation.verifier.admissible_lines import inside_of
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.derivation.vocabulary import observed
from exactprob.errors import Undecided
from exactprob.inference.attempts import attempt
from exactprob.laws.families import FAMILIES
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost, walk
from exactprob.model.statements import Follows
from exactprob.model.terms import DensityAt, Moment, Probability, Term

_EFFORT = 600
_SWITCHES = (sympy.Abs, sympy.Min, sympy.Max)
_STEPS = (sympy.floor, sympy.ceiling, sympy.Mod, sympy.sign)

Side = tuple[sympy.Expr, bool]
"""A formula that is positive, or if not strict at least 0."""


def by_covering(old: Expr, new: Expr, state: ProofState) -> bool:
    if state.among.conditions or getattr(old, "among", None):
        return False
    if not isinstance(old, Term) and any(outermost(old, ex.Binder)):
        with attempt(Undecided, steps=_EFFORT):
            return _is_rearranged(old, new, state) or _has_the_integrand_of(old, new, state)
        return False
    if isinstance(old, Term) and old.given:
        if not (isinstance(new, ex.Div) and _is_chance_of(new.denominator, old)):
            return False
        new = new.numerator
    for variables, weight, events in _integrands(old, state):
        with attempt(Undecided, steps=_EFFORT):
            joint = JointDensity(variables, [], state.known, old.parameters)
            joint.is_open_ended = is_convolution(old, joint)
            if _covers(new, joint, weight, events, state):
                return True
    return False


def _is_chance_of(below: Expr, term: Term) -> bool:
    """Whether it is the probability, or the density, of all that the term is given."""
    if isinstance(below, DensityAt):
        is_same = term.given == (ev.Compare("=", below.variable, below.at),)
    else:
        is_same = isinstance(below, Probability) and {*ev.conjuncts(below.event)} == {*term.given}
    return is_same and isinstance(below, Term) and not (below.given or below.among)


def _integrands(
    old: Expr, state: ProofState
) -> Iterator[tuple[list[Node], Expr, list[Proposition]]]:
    """The variables, the weight and the events of an integral that `old` is by definition."""
    term, known = state.lower(old), state.known
    if old == ex.ONE:
        laws = (statement for statement in known.statements if isinstance(statement, Follows))
        for law in laws:
            yield [*members(law)], ex.ONE, []
    if not isinstance(term, Term) or any(any(outermost(part, Term)) for part in term.children):
        return
    variables, given = known.nodes(term.mentions), list(ev.conjuncts(term.condition))
    match term:
        case Probability(event=event):
            if not any(is_continuous(ex.Variable(name), known) for name in _equated(event)):
                yield variables, ex.ONE, [*given, *ev.conjuncts(event)]
        case Moment(kind="E", arguments=(weight,)):
            yield variables, weight, given
        case DensityAt(variable=x, at=at) if not (term.given or isinstance(x, ex.Tuple)):
            yield variables, ex.ONE, [ev.Compare("=", x, at)]


def _equated(event: Proposition) -> frozenset[str]:
    return frozenset[str]().union(*[x.mentions for x in observed(ev.conjuncts(event))])


def _covers(
    new: Expr, joint: JointDensity, weight: Expr, events: list[Proposition], state: ProofState
) -> bool:
    """A variable that an equation settles is not summed or integrated over."""
    bound = {part.index.name for part in walk(new) if isinstance(part, ex.Binder)}
    values, tests, stretch = dict(joint.symbols), [], sympy.S.One
    for event in events:
        if (solved := _settled(event, joint, values, bound)) is None:
            tests.append(event)
        else:
            values = {x: value.xreplace(solved[0]) for x, value in values.items()}
            stretch = (stretch * solved[1]).xreplace(solved[0])
    free = {x.name: x for variable, x in joint.symbols.items() if values[variable] == x}
    factors = [_cases(joint, law, values) for law in joint.laws]
    inside = joint.exact(weight, values), joint.exact(ev.all_of(*tests), values)
    wanted = sympy.Mul(stretch, sympy.Piecewise(inside, (0, True)), *factors)
    return _is_zero(wanted - _pieces(new, joint, free), free, state)


def _settled(
    event: Proposition, joint: JointDensity, values: Values, bound: set[str]
) -> tuple[Values, sympy.Expr] | None:
    """The one value of a variable at which an equation holds, and the Jacobian of putting it in."""
    if not isinstance(event, ev.Compare) or event.relation != "=" or event.right.is_random:
        return None
    side = joint.exact(event.left, values)
    gap = sympy.numer(sympy.together(side - joint.exact(event.right, values)))
    for variable, x in joint.symbols.items():
        line = affine(gap, x) if values[variable] == x and x.name not in bound else None
        if line and x.is_integer and line[0] in (1, -1) and line[1].is_integer:
            return {x: -line[0] * line[1]}, sympy.S.One
        is_smooth = not any(y.is_integer for y in joint.symbols.values() if side.has(y))
        if line and line[0] != 0 and is_smooth and not line[1].has(x):
            return {x: -line[1] / line[0]}, 1 / sympy.Abs(side.diff(x))
    return None


def _cases(joint: JointDensity, law: Follows, values: Values) -> sympy.Expr:
    return sympy.Piecewise(*[(f, on) for on, f, _ in joint.factor(law, values)], (0, True))


def _is_rearranged(old: Expr, new: Expr, state: ProofState) -> bool:
    """The same limits and an equal integrand, with any constant taken inside."""
    sides = [getattr(side, "terms", [side]) for side in (old, new)]
    if old.mentions or new.mentions or len(sides[0]) != len(sides[1]):
        return False
    for (limits, first), (others, second) in (map(_opened, p) for p in zip(*sides, strict=True)):
        where = [c for binder in limits for c in inside_of(binder, state.parameters)]
        if limits != others or not limits:
            return False
        if not state.equal(state.algebra(first), state.algebra(second), tuple(where)):
            return False
    return True


def _opened(node: Expr) -> tuple[list[ex.Binder], Expr]:
    """Its sums and integrals with nothing in them, and all that multiplies within or before."""
    if isinstance(node, ex.Sum | ex.Integral):
        limits, body = _opened(node.body)
        return [replace(node, body=ex.ONE), *limits], body
    if isinstance(node, ex.Mul) and isinstance(node.factors[-1], ex.Sum | ex.Integral):
        limits, body = _opened(node.factors[-1])
        constant = ex.multiply(*node.factors[:-1])
        if not {binder.index.name for binder in limits} & constant.parameters:
            return limits, ex.multiply(constant, body)
    return [], node


def _has_the_integrand_of(old: Expr, new: Expr, state: ProofState) -> bool:
    """The laws' formulas stand in the place of their densities, each where it applies."""
    binders = [part for part in walk(old) if isinstance(part, ex.Binder)]
    kinds = {b.index.name: "integer" if isinstance(b, ex.Sum) else "real" for b in binders}
    free = {name: sympy.Symbol(name, **{kind: True}) for name, kind in kinds.items()}
    joint = JointDensity([], [], state.known)
    joint.is_open_ended = True
    return _is_zero(_pieces(old, joint, free) - _pieces(new, joint, free), free, state)


def _is_zero(gap: sympy.Expr, free: dict[str, sympy.Symbol], state: ProofState) -> bool:
    region = state.known.parameters
    fixed = {region.sharpen(sympy.Symbol(name)): value for name, value in region.fixed.items()}
    gap = gap.xreplace(fixed).replace(lambda part: isinstance(part, _SWITCHES), _as_cases)
    stated = [c for c in state.parameters.conditions if hasattr(c, "gts")]
    sides = [(region.sharpen(c.gts - c.lts), "=" not in c.rel_op) for c in stated]
    return _vanishes(gap, sides, set(free.values()))


def _pieces(line: Expr, joint: JointDensity, free: dict[str, sympy.Symbol]) -> sympy.Expr:
    return sympy.Add(*[_piece(part, joint, free) for part in getattr(line, "terms", [line])])


def _piece(node: Expr, joint: JointDensity, free: dict[str, sympy.Symbol]) -> sympy.Expr:
    """Its integrand inside its limits, and 0 outside."""
    letters: dict[Node, sympy.Expr] = {ex.Dummy(name): x for name, x in free.items()}
    left, inside = dict(letters), []
    while isinstance(node, ex.Sum | ex.Integral) and node.index in left:
        x, (low, high) = (
            left.pop(node.index),
            (joint.exact(e, letters) for e in (node.low, node.high)),
        )
        if bool(x.is_integer) != isinstance(node, ex.Sum):
            break
        inside += [a <= b for a, b in ((low, x), (x, high)) if not (a.is_infinite or b.is_infinite)]
        node = node.body
    if left or any(outermost(node, ex.Binder)):
        raise Undecided("This is not over just these variables.")
    stated = {term: _stated(term, joint, letters) for term in outermost(node, Term)}
    body = joint.exact(node, {**letters, **stated})
    return sympy.Piecewise((body, sympy.And(*inside)), (0, True))


def _stated(term: Term, joint: JointDensity, letters: Values) -> sympy.Expr:
    """A density or a mass that a law states, given just the variables in which it is stated."""
    known, at = joint.known, {}
    if isinstance(term, DensityAt):
        sides = [getattr(side, "items", (side,)) for side in (term.variable, term.at)]
        at = dict(zip(*sides, strict=True))
    elif isinstance(term, Probability) and len(parts := [*ev.conjuncts(term.event)]):
        at = found if len(found := observed(parts)) == len(parts) else {}
    given = observed(term.given)
    values = {x: joint.exact(value, letters) for x, value in (at | given).items()}
    for law in stated_laws(next(iter(at), term), [], known):
        is_mass = FAMILIES[law.law.family].discrete
        fits = {*members(law)} == {*at} and {*parents(law, known)} == {*given} and not term.among
        is_whole = not is_mass or all(values[x].is_integer for x in at)
        is_its_kind = is_mass == isinstance(term, Probability)
        if fits and len(given) == len(term.given) and is_its_kind and is_whole:
            return _cases(joint, law, values)
    raise Undecided("No law states this.")


def _as_cases(part: sympy.Expr) -> sympy.Expr:
    if isinstance(part, sympy.Abs):
        return sympy.Piecewise((part.args[0], part.args[0] >= 0), (-part.args[0], True))
    return part.rewrite(sympy.Piecewise, deep=False)


def _vanishes(gap: sympy.Expr, sides: list[Side], variables: set[sympy.Symbol]) -> bool:
    """On all these sides, but for boundaries that have no length or area."""
    deadline.check()
    if not fourier_motzkin.is_feasible(fourier_motzkin.row(*side) for side in sides):
        return True
    tests = [test for test in gap.atoms(sympy.Rel) if not test.has(sympy.Piecewise)]
    if not tests:
        return 0 in (gap, sympy.powsimp(sympy.expand(gap, multinomial=False)))
    test = min(tests, key=sympy.default_sort_key)
    edge = test.lhs - test.rhs
    reals = {x for x in variables if not x.is_integer}
    curves = (term.free_symbols for term in sympy.Add.make_args(sympy.expand(edge)))
    is_thin = any(own and own <= reals for own in curves) and not edge.has(*_STEPS)
    for sign in (1, -1) if is_thin else (1, -1, 0):
        there = gap.xreplace({test: test.func(sign, 0)})
        more = [(sign * edge, True)] if sign else [(edge, False), (-edge, False)]
        for x in () if sign else sorted(variables, key=str):
            if (line := affine(edge, x)) and line[0] in (1, -1):
                there = there.xreplace({x: -line[0] * line[1]})
                break
        if not _vanishes(there, [*sides, *more], variables):
            return False
    return True
