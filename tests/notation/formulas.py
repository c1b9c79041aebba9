"""Random nodes of every kind, over one scope whose names invite confusion."""

import random
from fractions import Fraction

from exactprob.laws import families
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model import statements as st
from exactprob.model import terms
from exactprob.model.scope import Declaration, Scope
from exactprob.model.terms import Among

EVENTS = ["A", "B", "E", "C", "P", "B_1", "ill", "+", "-", "owns bike", "tea or coffee", "R1", "T+"]
VARIABLES = ["X", "Y", "N", "D_hat", "X_bar", "X_1", "Prize", "age group", "Theta", "has_dog"]
PARAMETERS = ["p", "q", "n", "f", "d", "lambda", "sigma_1", "rate", "beta", "gamma", "p_win"]
WORDS = ["red", "light blue", "A", "not sure", "50% & up", "1st"]
WHOLE = Among(r"\overline{\Pi}")
PART = Among(r"\Sigma", ev.Event("A"), WHOLE)
SCOPE = (
    Scope(
        {name: Declaration(name, "event") for name in EVENTS}
        | {name: Declaration(name, "variable") for name in VARIABLES}
        | {name: Declaration(name, "parameter") for name in PARAMETERS}
        | {"Colour": Declaration("Colour", "variable", tuple(WORDS))}
        | {"S": Declaration("S", "sequence")}
    )
    .naming(WHOLE)
    .naming(PART)
)
_ONE_ARGUMENT = ["abs", "floor", "sqrt", "exp", "log", "atan", "factorial", "gamma", "PhiInverse"]


class Formulas:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.bound = []

    def one_of(self, *makers):
        return self.random.choice(makers)()

    def several(self, make, depth):
        return tuple(make(depth - 1) for _ in range(self.random.randint(2, 3)))

    def number(self):
        pick = self.random.choice
        return pick(
            [
                ex.Number(pick([0, 1, 2, 10, 120, 1200, -3])),
                ex.Number(Fraction(pick([1, 2, -5]), pick([3, 7]))),
                ex.Number(Fraction(9, 50), pick(["0.18", "18%", ".180", "18/100", "1.8e-1"])),
                ex.Number(Fraction(19, 2), "9 1/2"),
            ]
        )

    def letter(self):
        names = [ex.Parameter(name) for name in PARAMETERS] + self.bound * 5
        return self.random.choice([*names, ex.Constant("pi")])

    def arithmetic(self, make, depth):
        pick, below = self.random.choice, depth - 1
        return self.one_of(
            lambda: ex.add(*self.several(make, depth)),
            lambda: ex.subtract(make(below), make(below)),
            lambda: ex.multiply(*self.several(make, depth)),
            lambda: ex.divide(make(below), make(below)),
            lambda: ex.negate(make(below)),
            lambda: ex.Pow(make(below), make(below)),
            lambda: ex.Apply(pick(_ONE_ARGUMENT), (make(below),)),
            lambda: ex.Apply(pick(["min", "mod", "binomial", "beta"]), (make(below), make(below))),
        )

    def constant(self, depth):
        if depth <= 0:
            return self.one_of(self.number, self.letter)
        return self.arithmetic(self.constant, depth)

    def name(self):
        return ex.Variable(self.random.choice(VARIABLES))

    def variable(self, depth):
        if depth <= 0:
            return self.name()
        part = sq.Slice(sq.Sequence("S"))
        return self.one_of(
            lambda: self.arithmetic(self.variable, depth),
            lambda: ex.multiply(self.constant(0), self.variable(depth - 1)),
            lambda: ex.Indicator(self.event(depth - 1)),
            lambda: ex.Cases(tuple((self.number(), e) for e in self.several(self.event, depth))),
            lambda: sq.Element(sq.Sequence("S"), self.one_of(lambda: ex.ONE, self.letter)),
            lambda: sq.Summary(part, self.random.choice(["sum", "mean", "max", "distinct"])),
            lambda: sq.Summary(
                sq.Slice(sq.Sequence("S"), ex.ONE, self.letter()), "count", (ex.ONE,)
            ),
        )

    def members(self):
        return self.one_of(
            lambda: ev.Values((self.number(), self.number(), self.number())),
            lambda: ev.Integers(ex.ONE, self.one_of(self.letter, lambda: ex.INFINITY)),
            lambda: ev.Interval(self.number(), self.letter(), False, self.random.random() < 0.5),
        )

    def event(self, depth):
        pick = self.random.choice
        if depth <= 0:
            return self.one_of(
                lambda: ev.Event(pick(EVENTS)),
                lambda: ev.Event(pick(EVENTS)),
                lambda: ev.Compare(pick([*ev.OPPOSITE]), self.name(), self.constant(0)),
                lambda: ev.Compare("=", ex.Variable("Colour"), ex.Label(pick(WORDS))),
            )
        return self.one_of(
            lambda: ev.Compare(
                pick([*ev.OPPOSITE]), self.variable(depth), self.constant(depth - 1)
            ),
            lambda: ev.Member(self.variable(depth - 1), self.members()),
            lambda: ev.Not(self.event(depth - 1)),
            lambda: ev.all_of(*self.several(self.event, depth)),
            lambda: ev.any_of(*self.several(self.event, depth)),
            lambda: ev.AtLeast(2, self.several(self.event, depth)),
        )

    def given(self, depth):
        count = self.random.randint(0, 2)
        parts = [self.one_of(lambda: self.event(depth), self.name) for _ in range(count)]
        return terms.conditions(*parts)

    def binder(self, depth):
        index = ex.Dummy("kxtj"[len(self.bound) % 4])
        low, high = self.number(), self.one_of(self.letter, lambda: ex.INFINITY)
        self.bound.append(index)
        body = self.term(depth - 1)
        self.bound.pop()
        kind = self.random.choice([ex.Sum, ex.Product, ex.Integral, ex.Between, ex.Limit])
        return kind(index, high, body) if kind is ex.Limit else kind(index, low, high, body)

    def term(self, depth):
        pick, below = self.random.choice, depth - 1
        options = {"given": self.given(below), "among": pick([None, None, None, PART])}
        if depth <= 0:
            return self.one_of(self.number, self.letter, lambda: terms.probability(self.event(0)))
        return self.one_of(
            lambda: terms.Probability(self.event(depth), **options),
            lambda: terms.Moment(pick(["E", "Var", "SD"]), (self.variable(below),), **options),
            lambda: terms.Moment("Cov", (self.variable(below), self.name()), **options),
            lambda: pick([terms.DensityAt, terms.Quantile])(self.name(), self.number(), **options),
            lambda: self.arithmetic(self.term, depth),
            lambda: self.arithmetic(self.term, depth),
            lambda: self.binder(depth),
        )

    def law(self):
        p, n = ex.Parameter("p"), ex.Parameter("n")
        chances = st.Table(((ex.Label("up"), p), (ex.Number(2), ex.subtract(ex.ONE, p))))
        return families.build(
            *self.random.choice(
                [
                    ("Binomial", [n, p], {}),
                    ("Normal", [], {"mean": self.number(), "sd": n}),
                    ("Gamma", [n], {"scale": p}),
                    ("Beta", [n, ex.Variable("Y")], {}),
                    ("Categorical", [chances], {}),
                ]
            )
        )

    def statement(self, depth):
        given = self.given(0)
        return self.one_of(
            lambda: ev.Compare("=", terms.probability(self.event(depth)), self.term(depth)),
            lambda: ev.Compare("<=", self.term(depth), terms.expectation(self.variable(depth))),
            lambda: st.Independent((self.name(), self.event(0), self.name()), given=given),
            lambda: st.Partition(self.several(self.event, 1), given=given),
            lambda: st.Follows(ex.Variable("X"), self.law(), given=given),
            lambda: sq.Iid(sq.Sequence("S"), self.law(), ex.Parameter("n")),
            lambda: Declaration("T", "variable", definition=self.variable(depth)),
            lambda: Declaration("F", "event", definition=self.event(depth)),
        )
