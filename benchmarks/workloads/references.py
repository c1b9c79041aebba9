"""The larger models' values by textbook formulas that share no code with exactprob."""

import itertools
import math
import random
from fractions import Fraction

import sympy
from scipy.optimize import linprog

_CELLS = list(itertools.product((0, 1), repeat=10))
_POINT = {"p": Fraction(137, 890), "a": Fraction(7, 10), "b": Fraction(9, 10)}


def at_a_point(formula):
    """A formula's value where its symbols have the numbers that the numeric models use."""
    value = formula.xreplace({s: sympy.Rational(_POINT[s.name]) for s in formula.free_symbols})
    return Fraction(value.p, value.q)


def dice(count):
    """By inclusion and exclusion over the dice that would show more than 6."""
    total = 7 * count // 2
    ways = sum(
        (-1) ** k * math.comb(count, k) * math.comb(total - 6 * k - 1, count - 1)
        for k in range((total - count) // 6 + 1)
    )
    return Fraction(ways, 6**count)


def hidden_chain(steps):
    """By the forward algorithm."""
    zero = one = 1
    for t in range(steps):
        if t:
            zero, one = 7 * zero + 3 * one, 3 * zero + 7 * one
        zero, one = (zero, 9 * one) if t % 3 else (9 * zero, one)
    return Fraction(one, zero + one)


def linked_facts(count):
    """By the eigenvalues of the step, 1 and 2/5."""
    return (1 + Fraction(2, 5) ** (count // 2)) / 2


def facts_on_ten_events(count):
    """The shares of 1,000 random people with each event, then with pairs, triples and so on."""
    chance = random.Random(0)
    people = [[chance.random() < 0.2 for _ in range(10)] for _ in range(1000)]
    sets = []
    for size in range(1, 11):
        same_size = list(itertools.combinations(range(10), size))
        sets += chance.sample(same_size, len(same_size))
    return [
        (some, Fraction(sum(all(person[i] for i in some) for person in people), 1000))
        for some in sets[:count]
    ]


def bounds(facts):
    """By two linear programs in floats."""
    rows = [[all(cell[i] for i in some) for cell in _CELLS] for some, _ in [((), 1), *facts]]
    sides = [1, *[float(chance) for _, chance in facts]]
    return [
        sign * linprog([sign * any(cell) for cell in _CELLS], A_eq=rows, b_eq=sides).fun
        for sign in (1, -1)
    ]
