"""Writes a probability, mean or density as the sum or integral of a joint density."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws import regions, spans
from exactprob.derivation.laws.finding import members, observed, parents, stated_laws
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.writing import formula, plus, times
from exactprob.errors import Undecided
from exactprob.algebra.reals import holds
from exactprob.laws import families, own
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, outermost
from exactprob.model.statements import Follows
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import DensityAt, Moment, Probability, Term, conditions

_MOST_PIECES = 4
_MOST_FREE = 2


def letter_for(name: str, known: Knowledge, taken: Any = ()) -> ex.Dummy:
    """A letter to sum or integrate over that stands for nothing else."""
    first = name.lower() if len(name) == 1 or name.lower() in ("theta", "lambda", "mu") else "x"
    letters = [first, *"xytuvkj", *[f"x_{i}" for i in range(len(known.scope.names) + 3)]]
    unusable = {*known.scope.names, *taken, "e", "d", "i", "o", "l"}
    return ex.Dummy(next(letter for letter in letters if letter not in unusable))


class Joint:
    """The laws of some variables and their parents, whose product is their joint density."""

    def __init__(self, variables: list[Any], background: list[Proposition], known: Knowledge):
        self.known, self.background = known, background
        self.laws: list[Follows] = []
        self.symbols: dict[Node, Any] = {}
        for variable in variables:
            self._add(variable, ())

    def _add(self, variable: Any, waiting: tuple[Node, ...]) -> None:
        if variable in self.symbols:
            return
        known = self.known
        statement = next(stated_laws(variable, self.background, known), None)
        if statement is None or variable in waiting:
            raise Undecided("This variable has no stated law.")
        above = parents(statement, known)
        for parent in above:
            self._add(parent, (*waiting, variable))
        others = [x for x in self.symbols if x not in above]
        fixed = [ev.Compare("=", x, ex.Parameter(f"{at} fixed")) for at, x in enumerate(above)]  # type: ignore[arg-type]
        given = (*self.background, *fixed)
        if others and not known.independence.of(members(statement), tuple(others), given):
            raise Undecided("The facts do not make the joint density a product.")
        self.laws.append(statement)
        kind = "integer" if families.FAMILIES[statement.law.family].discrete else "real"
        for x in members(statement):
            taken = [symbol.name for symbol in self.symbols.values()]
            letter = letter_for(getattr(x, "name", "x"), known, taken)
            self.symbols[x] = sympy.Symbol(letter.name, **{kind: True})

    def sympy(self, node: Node, values: dict[Any, Any] | None = None) -> Any:
        return to_sympy(node, self._leaf(values or self.symbols))

    def _leaf(self, values: dict[Any, Any]) -> Any:
        def leaf(node: Node) -> Any:
            if isinstance(node, ex.Parameter):
                return self.known.engine.parameters.sharpen(to_sympy(node))
            definition = self.known.definition(node)
            if definition is not None and node not in values:
                return to_sympy(definition, leaf)
            return values.get(node) if isinstance(node, Expr) else None

        return leaf

    def factors(self, values: dict[Any, Any]) -> list[list[tuple[Any, Any]]]:
        """For each law, its formulas with where each applies, at these values of the variables."""
        found = []
        for statement in self.laws:
            at = [values[x] for x in members(statement)]
            member = families.member(statement.law, self._leaf(values))
            if isinstance(member, own.Density):
                inner = {**values, **dict(zip(member.formula.dummies, at, strict=True))}
                if any(own.listed(member.formula.on, d) for d in member.formula.dummies):
                    raise Undecided("A listed law is read from its table.")
                each = own.pieces(member.formula)
                found.append([(self.sympy(f, inner), self.sympy(on, inner)) for f, on in each])
            elif isinstance(member, Univariate):
                low, high = member.support
                ends = [at[0] >= low] * (low != -sympy.oo) + [at[0] <= high] * (high != sympy.oo)
                found.append([(member.at(at[0]), sympy.And(*ends))])
            else:
                raise Undecided("This law has no density to write out.")
        return found


@dataclass(frozen=True)
class Question:
    """The sum or integral of `weight` where `condition` holds, with some variables at `values`."""

    joint: Joint
    values: dict[Any, Any]
    condition: Any = sympy.true
    weight: Any = sympy.S.One
    at: dict[Any, Any] = field(default_factory=dict)
    """Where symbols lie that are no parameters."""

    @property
    def free(self) -> list[Any]:
        return [s for x, s in self.joint.symbols.items() if self.values[x] == s]

    def written(self) -> Expr | None:
        """Over the fewest pieces that any order of the variables gives."""
        if len(self.free) > _MOST_FREE:
            return None
        options = [self._pieces(order) for order in itertools.permutations(self.free)]
        pieces = min(options, key=len)
        return plus(*map(self._node, pieces)) if len(pieces) <= _MOST_PIECES else None

    def _pieces(self, order: tuple[Any, ...]) -> list[regions.Piece]:
        factors = self.joint.factors(self.values)
        tests = [self.condition, self.weight, *[part for f in factors for p in f for part in p]]
        tests = [sympy.S(test) for test in tests]
        point = spans.sample(self.joint.known, *tests) | self.at
        point = {symbol: value for symbol, value in point.items() if symbol not in order}

        def body(at: Any) -> Any:
            chosen = [next((f for f, on in each if holds(on, at)), None) for each in factors]
            if None in chosen or not holds(tests[0], at):
                return 0
            parts = tuple(regions.smooth(sympy.S(part), at) for part in (self.weight, *chosen))
            return 0 if 0 in parts else parts

        if not order:
            return [piece for piece in [regions.Piece((), body(point))] if piece.body != 0]
        return regions.pieces(order, regions.boundaries(*tests), body, point)

    def _node(self, piece: regions.Piece) -> Expr:
        letters = [x.name for x, _, _ in piece.limits]
        decimal = self.joint.known.uses_decimals
        factors = [formula(part, decimal, letters) for part in piece.body if part != 1]
        node = times(*factors)
        for x, low, high in reversed(piece.limits):
            ends = (formula(sympy.expand(end), decimal, letters) for end in (low, high))
            node = (ex.Sum if x.is_integer else ex.Integral)(ex.Dummy(x.name), *ends, node)  # type: ignore[call-arg]
        return node


def _variables(nodes: list[Node], known: Knowledge) -> list[Node]:
    """The variables that have laws, through the definitions of any others."""
    subjects = {x for s in known.statements if isinstance(s, Follows) for x in members(s)}
    found: list[Node] = []
    for node in known.nodes(frozenset[str]().union(*[node.mentions for node in nodes])):
        definition = None if node in subjects else known.definition(node)
        found += [node] if definition is None else _variables([definition], known)
    return found


def _split(term: Term, known: Knowledge) -> tuple[list[Proposition], list[Proposition]]:
    """Its conditions: those that choose which laws apply, and those on the variables themselves."""
    chooses = {name for d in known.dependences for event in d.events for name in event.mentions}
    assumed = known.assumed(term)
    background = [event for event in assumed if event.mentions <= chooses]
    return background, [event for event in assumed if event not in background]


def _set(joint: Joint, equations: dict[Any, Expr]) -> tuple[dict[Any, Any], Any]:
    """The variables' values under the equations, and the Jacobian of solving for them."""
    values, stretch = dict(joint.symbols), sympy.S.One
    for left, right in equations.items():
        side = joint.sympy(left, values)
        gap = sympy.numer(sympy.together(side - joint.sympy(right, values)))
        for variable, x in reversed(joint.symbols.items()):
            if values[variable] == x and len(found := regions.roots(gap, x)) == 1:
                if x.is_integer and not found[0].is_integer:
                    continue
                values = {v: value.xreplace({x: found[0]}) for v, value in values.items()}
                slope = sympy.S.One if x.is_integer else side.diff(x).xreplace({x: found[0]})
                stretch /= sympy.Abs(sympy.simplify(slope))
                break
        else:
            raise Undecided("This equation has no one solution to put in.")
    return values, stretch


@rule("integrating the density", on=Probability | Moment | DensityAt)
def integral(term: Term, known: Knowledge) -> Iterator[Rewrite]:
    bare = replace(term, given=())
    if getattr(term, "kind", "E") != "E" or any(any(outermost(c, Term)) for c in term.children):
        return
    background, seen = _split(term, known)
    variables = _variables([bare, *seen], known)
    if all(
        known.engine.values(vars(x)["name"]) and any(known.tables(x.mentions)) for x in variables
    ):
        return
    joint = Joint(variables, background, known)
    data = observed(tuple(seen))
    asked = list(ev.conjuncts(term.event)) if isinstance(term, Probability) else []
    own_values = {x: v for x, v in observed(tuple(asked)).items() if joint.sympy(x).is_integer}
    if isinstance(term, DensityAt):
        own_values = {term.variable: term.at}
    tests = [e for e in (*seen, *asked) if observed((e,)).keys().isdisjoint({*data, *own_values})]
    if seen and not data and isinstance(term, Probability):
        return
    values, stretch = _set(joint, {**data, **own_values})
    weight = joint.sympy(term.arguments[0], values) if isinstance(term, Moment) else sympy.S.One
    condition = sympy.S(joint.sympy(ev.all_of(*tests), values))
    if condition.has(sympy.Mod, sympy.floor, sympy.ceiling):
        yield from _every_so_often(joint, tests) if not seen and len(joint.symbols) == 1 else ()
        return
    question = Question(joint, values, condition, weight * stretch)
    if (after := question.written()) is None:
        return
    name, because = _name(term, question, bool(seen)), tuple(joint.laws)
    cost = 1.5 + len(question.free) + (len(after.terms) / 2 if isinstance(after, ex.Add) else 0)
    if not seen:
        yield Rewrite(after, rule=name, because=because, cost=cost)
    elif below := _evidence(term, seen, joint):
        yield Rewrite(
            ex.Div(after, below), provided=(below,), rule=name, because=because, cost=cost
        )


def _evidence(term: Term, seen: list[Proposition], joint: Joint) -> Term | None:
    """The probability or density of what is observed."""
    given = conditions(*[event for event in term.given if event not in seen])
    if not set(seen) <= set(term.given):
        return None
    smooth = [(x, v) for x, v in observed(tuple(seen)).items() if not joint.sympy(x).is_integer]
    if not smooth:
        return Probability(ev.all_of(*seen), given=given, among=term.among)
    return DensityAt(*smooth[0], given=given, among=term.among) if len(seen) == 1 else None


def _name(term: Term, question: Question, is_conditional: bool) -> str:
    joint = question.joint
    is_mixture = any(parents(law, joint.known) for law in joint.laws)
    is_sum = all(x.is_integer for x in question.free)
    if is_conditional:
        return "Bayes' theorem for laws" if is_mixture else "the conditional law"
    if isinstance(term, Moment):
        return "the mean as a sum" if is_sum else "the mean as an integral"
    if len(question.free) < len(joint.symbols):
        if is_mixture:
            return "total probability over the parameter"
        subject = (
            term.variable
            if isinstance(term, DensityAt)
            else getattr(vars(term)["event"], "left", None)
        )
        if subject in joint.symbols:
            return "the marginal law" if question.free else "the law's formula"
        return (
            "convolution" if isinstance(subject, ex.Add) and question.free else "change of variable"
        )
    return "summing the mass function" if is_sum else "integrating the density"


def _every_so_often(joint: Joint, tests: list[Proposition]) -> Iterator[Rewrite]:
    """X mod m = r: the values r, r + m, r + 2m and so on."""
    match tests:
        case [ev.Compare("=", ex.Apply("mod", (x, ex.Number(int(m)))), ex.Number(int(r)))]:
            if x in joint.symbols and joint.symbols[x].is_integer and 0 <= r < m:
                k = joint.symbols[x]
                question = Question(joint, {x: m * k + r})
                pieces = question._pieces((k,))
                yield Rewrite(
                    plus(*map(question._node, pieces)),
                    rule="summing the mass function",
                    because=tuple(joint.laws),
                    cost=2.5,
                )


def totals(known: Knowledge) -> Iterator[Rewrite]:
    """1 as the whole of each density or mass function that has an unknown in it."""
    for statement, among in known.stated:
        if isinstance(statement, Follows) and statement.law.family in ("Density", "Mass"):
            if statement.parameters & known.fixed.keys() and not parents(statement, known):
                background = [*among.conditions, *ev.conjuncts(statement.condition)]
                try:
                    joint = Joint(list(members(statement)), background, known)
                    after = Question(joint, joint.symbols).written()
                except Undecided:
                    continue
                if after is not None:
                    yield Rewrite(after, rule="the total is 1")


RULES = (integral,)
