"""Whether a difference is plainly not negative, or is so by one standard inequality."""

import itertools
from collections.abc import Iterable

import sympy

from exactprob.algebra import deadline
from exactprob.checking.proofs.formulas import Formulas
from exactprob.errors import ExactProbError
from exactprob.inference.attempts import attempt
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition, walk
from exactprob.model.terms import Conditional, Term, probability


class Signs:
    """What the `given` statements condition on or divide by is taken not to be null or zero."""

    def __init__(self, formulas: Formulas, given: Iterable[Node]) -> None:
        self.formulas = formulas
        parts = [part for statement in given for part in walk(statement)]
        conditioned = [part for part in parts if isinstance(part, Conditional) and part.given]
        self._possible = [part.condition for part in conditioned if isinstance(part, Term)]
        self._possible += [p.condition for p in conditioned if p.condition not in self._possible]
        self._fixable = {variable for part in conditioned for variable in part.given_variables}
        below = [formulas.of(part.denominator) for part in parts if isinstance(part, ex.Div)]
        self._nonzero = {f.as_base_exp()[0] for each in below for f in sympy.Mul.make_args(each)}

    def is_possible(self, event: Proposition) -> bool:
        """A value of a variable that the facts condition on counts as possible, as in textbooks."""
        logic, parts = self.formulas.logic, list(ev.conjuncts(event))
        if all(
            isinstance(p, ev.Compare) and p.relation == "=" and p.left in self._fixable
            for p in parts
        ):
            return True
        if any(
            known != ev.ALWAYS and logic.is_null(known, ev.Not(event)) for known in self._possible
        ):
            return True
        with attempt(ExactProbError):
            claim = ev.Compare(">", probability(event), ex.ZERO)
            return logic.engine.decide(claim).status == "always"
        return False

    def is_nonzero(self, formula: sympy.Expr) -> bool:
        formulas = self.formulas
        if formula.is_Mul or formula.is_Pow:
            return all(map(self.is_nonzero, formula.args if formula.is_Mul else [formula.base]))
        if formula in self._nonzero or isinstance(
            formula, sympy.exp | sympy.factorial | sympy.gamma
        ):
            return True
        if atom := formulas.atoms.get(formula):
            return atom.kind == "P" and self.is_possible(ev.all_of(atom.arguments[0], atom.given))
        if (atom := formulas.atoms.get(1 - formula)) and atom.kind == "P":
            return self.is_possible(ev.all_of(ev.Not(atom.arguments[0]), atom.given))
        return not formulas.symbols(formula) and self._implied(sympy.Ne(formula, 0))

    def is_positive(self, formula: sympy.Expr) -> bool:
        return self.is_plain(formula) and self.is_nonzero(sympy.factor(formula))

    def is_plain(self, formula: sympy.Expr) -> bool:
        """Whether it, or each of its factors, is made of squares, chances and the like."""
        return self._is_evident(formula) or self.rest(formula) == 1

    def rest(self, formula: sympy.Expr) -> sympy.Expr:
        """What is left of it without the factors that have a plain sign."""
        left = sympy.S.One
        for factor in sympy.Mul.make_args(sympy.factor(formula)):
            if not self._is_evident(factor):
                left *= -1 if self._is_evident(-factor) else factor
        return left

    def _is_evident(self, formula: sympy.Expr) -> bool:
        deadline.check()
        formulas = self.formulas
        if formula.is_number or isinstance(formula, sympy.exp | sympy.Abs):
            return not formula.is_number or bool(formula.is_nonnegative)
        if formula.is_Pow:
            return bool(formula.exp.is_even) or self._is_evident(formula.base)
        if (formula.is_Add or formula.is_Mul) and all(map(self._is_evident, formula.args)):
            return True
        if atom := formulas.atoms.get(formula):
            if atom.kind == "E":
                return self.is_pointwise(atom.arguments[0], atom.given)
            return atom.kind in ("P", "Var", "SD")
        if (atom := formulas.atoms.get(1 - formula)) is not None:
            return atom.kind == "P"
        is_linear = formula.is_polynomial() and sympy.total_degree(formula) == 1
        return bool(is_linear) and not formulas.symbols(formula) and self._implied(formula >= 0)

    def _implied(self, condition: sympy.Basic) -> bool:
        with attempt(ExactProbError):
            return self.formulas.logic.engine.parameters.implies(condition)
        return False

    def is_pointwise(
        self, variable: sympy.Expr, given: Proposition = ev.ALWAYS, relation: ev.Relation = ">="
    ) -> bool:
        """Whether it stands so to 0 at every outcome."""
        formulas = self.formulas
        indicators = [s for s in formulas.random(variable) if formulas.atoms[s].kind == "indicator"]
        events = [formulas.atoms[symbol].arguments[0] for symbol in indicators]
        for pattern in itertools.product((0, 1), repeat=len(events)):
            case = [
                event if on else ev.Not(event) for event, on in zip(events, pattern, strict=True)
            ]
            there = variable.xreplace(
                dict(zip(indicators, map(sympy.Integer, pattern), strict=True))
            )
            fails = ev.Compare(ev.OPPOSITE[relation], formulas.node(sympy.S(there)), ex.ZERO)
            if not formulas.logic.is_null(given, *case, fails):
                return False
        return True

    def inequality(self, gap: sympy.Expr) -> tuple[str, int] | None:
        """The standard inequality by which it is not negative, and how many terms that has.

        It is monotonicity or the union bound, monotonicity of the mean, or Markov's.
        """
        formulas, rest = self.formulas, sympy.expand(self.rest(gap))
        symbols = formulas.symbols(rest)
        atoms = [formulas.atoms[symbol] for symbol in symbols]
        kinds = sorted(atom.kind for atom in atoms)
        if not atoms or {*kinds} - {"P", "E"} or len({atom.given for atom in atoms}) > 1:
            return None
        if any(formulas.symbols(rest.diff(symbol)) for symbol in symbols):
            return None
        inside = [
            formulas.of(ex.Indicator(a.arguments[0])) if a.kind == "P" else a.arguments[0]
            for a in atoms
        ]
        if "E" not in kinds:
            name = "events" if self._is_union_bound(rest, symbols) else None
        else:
            name = "means" if "P" not in kinds else "Markov" if kinds == ["E", "P"] else None
        variable = rest.xreplace(dict(zip(symbols, inside, strict=True)))
        return (name, len(atoms)) if name and self.is_pointwise(variable, atoms[0].given) else None

    def _is_union_bound(self, gap: sympy.Expr, symbols: list[sympy.Symbol]) -> bool:
        """Of one event over another, or of some events over their union."""
        less = [symbol for symbol in symbols if gap.diff(symbol) == -1]
        more = [symbol for symbol in symbols if symbol not in less]
        if len(less) != 1 or gap != sympy.Add(*more) - less[0]:
            return False
        union, *parts = (self.formulas.atoms[symbol].arguments[0] for symbol in (*less, *more))
        return len(parts) == 1 or self.formulas.logic.are_equal(union, ev.Or(tuple(parts)))
