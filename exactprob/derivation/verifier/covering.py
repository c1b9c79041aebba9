"""Proves a sum or an integral: its pieces cover the region once, each with the right integrand.

The two integrands are compared on each side of every boundary. A side is passed over only where
Fourier-Motzkin elimination shows it empty, so curved limits are mostly left unproved.
"""

from collections.abc import Iterator

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.calculus import fourier_motzkin
from exactprob.algebra.polynomials import affine
from exactprob.derivation.laws.finding import members
from exactprob.derivation.laws.joint import JointDensity
from exactprob.derivation.verifier.proof_state import ProofState
from exactprob.errors import Undecided
from exactprob.inference.attempts import attempt
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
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
    if isinstance(old, Term) and old.given:
        if not (isinstance(new, ex.Div) and _is_chance_of(new.denominator, old)):
            return False
        new = new.numerator
    for variables, weight, events in _integrands(old, state):
        with attempt(Undecided, steps=_EFFORT):
            joint = JointDensity(variables, [], state.known, old.parameters)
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
            yield variables, ex.ONE, [*given, *ev.conjuncts(event)]
        case Moment(kind="E", arguments=(weight,)):
            yield variables, weight, given
        case DensityAt(variable=ex.Variable() as x, at=at) if not term.given:
            yield variables, ex.ONE, [ev.Compare("=", x, at)]


def _covers(
    new: Expr, joint: JointDensity, weight: Expr, events: list[Proposition], state: ProofState
) -> bool:
    """A variable that an event sets to one value is not summed or integrated over."""
    values, tests = dict(joint.symbols), []
    for event in events:
        match event:
            case ev.Compare("=", x, at) if (
                x in values and not at.is_random and values[x] == joint.symbols[x]
            ):
                values[x] = joint.exact(at)
                if joint.symbols[x].is_integer and not values[x].is_integer:
                    return False
            case _:
                tests.append(event)
    free = {x.name: x for variable, x in joint.symbols.items() if values[variable] == x}
    factors = [[(f, on) for on, f, _ in joint.factor(law, values)] for law in joint.laws]
    factors.append([(joint.exact(weight, values), joint.exact(ev.all_of(*tests), values))])
    wanted = sympy.Mul(*[sympy.Piecewise(*cases, (0, True)) for cases in factors])
    pieces = [_piece(part, joint, free) for part in getattr(new, "terms", [new])]
    region = joint.known.parameters
    fixed = {region.sharpen(sympy.Symbol(name)): value for name, value in region.fixed.items()}
    gap = (wanted - sympy.Add(*pieces)).xreplace(fixed)
    gap = gap.replace(lambda part: isinstance(part, _SWITCHES), _as_cases)
    stated = [region.sharpen(c) for c in state.parameters.conditions]
    sides = [(c.gts - c.lts, "=" not in c.rel_op) for c in stated if hasattr(c, "gts")]
    return _vanishes(gap, sides, set(free.values()))


def _piece(node: Expr, joint: JointDensity, free: dict[str, sympy.Symbol]) -> sympy.Expr:
    """Its integrand inside its limits, and 0 outside."""
    letters = {ex.Dummy(name): x for name, x in free.items()}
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
    if left or any(outermost(node, ex.Binder)) or node.mentions:
        raise Undecided("This is not over just these variables.")
    return sympy.Piecewise((joint.exact(node, letters), sympy.And(*inside)), (0, True))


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
