"""Random quantities and facts about three events, with their values by plain counting."""

import itertools
import operator
from dataclasses import dataclass
from fractions import Fraction

import sympy
from hypothesis import strategies as st

NAMES = "ABC"
CELLS = list(itertools.product((0, 1), repeat=3))
RELATIONS = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


@dataclass(frozen=True)
class Text:
    """`on` gives its value for a table, and raises ZeroDivisionError where it has none."""

    text: str
    on: object

    def __repr__(self):
        return self.text


@st.composite
def events(draw):
    places = draw(st.lists(st.integers(0, 2), min_size=1, max_size=3, unique=True))
    wanted = [(i, draw(st.integers(0, 1))) for i in places]
    word, join = draw(st.sampled_from([(" and ", all), (" or ", any)]))
    text = word.join("not " * (not value) + NAMES[i] for i, value in wanted)
    return text, {cell for cell in CELLS if join(cell[i] == value for i, value in wanted)}


def ratio(above, below):
    if below == 0:
        raise ZeroDivisionError
    return above / below


@st.composite
def terms(draw):
    (a, within), (b, given) = draw(events()), draw(st.just(("", {*CELLS})) | events())
    return Text(
        f"P({a} | {b})" if b else f"P({a})",
        lambda t: ratio(sum(t[c] for c in within & given), sum(t[c] for c in given)),
    )


@st.composite
def quantities(draw):
    a, b = draw(terms()), draw(terms())
    return draw(
        st.sampled_from([
            Text(f"{a} - {b}", lambda t: a.on(t) - b.on(t)),
            Text(f"{a} * {b}", lambda t: a.on(t) * b.on(t)),
            Text(f"abs({a} - {b})", lambda t: abs(a.on(t) - b.on(t))),
            Text(f"max({a}, {b})", lambda t: max(a.on(t), b.on(t))),
        ])
    )  # fmt: skip


def exact(value):
    """A number in a form in which zero is plainly zero."""
    value = sympy.S(value)
    return value if value.is_Rational else sympy.simplify(value)


def compared(left, relation, right):
    return Text(
        f"{left} {relation} {right}",
        lambda t: bool(RELATIONS[relation](exact(left.on(t) - right.on(t)), 0)),
    )


def number(value):
    return Text(f"({value})", lambda t: value)


def independent(first, second):
    def on(table):
        chance = lambda *at: sum(p for c, p in table.items() if all(c[i] for i in at))  # noqa: E731
        return exact(chance(first, second) - chance(first) * chance(second)) == 0

    return Text(f"independent({NAMES[first]}, {NAMES[second]})", on)


def value_on(quantity, table):
    try:
        return quantity.on(table)
    except ZeroDivisionError:
        return None


@st.composite
def tables(draw, product=False):
    """With `product`, A and B are independent."""
    if product:
        a, b, *c = [Fraction(draw(st.integers(0, 4)), 4) for _ in range(6)]
        side = lambda p, value: p if value else 1 - p  # noqa: E731
        return {(i, j, k): side(a, i) * side(b, j) * side(c[2 * i + j], k) for i, j, k in CELLS}
    counts = draw(st.lists(st.integers(0, 3), min_size=8, max_size=8).filter(any))
    return {cell: Fraction(count, sum(counts)) for cell, count in zip(CELLS, counts, strict=True)}


@st.composite
def true_facts(draw, table, most=6):
    """Equations and inequalities, weak and strict, that the table satisfies."""
    facts = [Text("P(A or B or C) >= 0", lambda t: True)]
    for term in draw(st.lists(terms(), min_size=1, max_size=most)):
        if (value := value_on(term, table)) is not None:
            relation, shift = draw(
                st.sampled_from([("=", 0)] * 4 + [("<=", 0), (">", -1), ("<", 1), ("!=", 1)])
            )
            facts.append(compared(term, relation, number(value + Fraction(shift, 8))))
    return facts


def table_of(population):
    """The cells of a fully determined population."""
    return {
        cell: population.P(
            ", ".join("not " * (not v) + n for n, v in zip(NAMES, cell, strict=True))
        )
        for cell in CELLS
    }
