"""Random Bayesian networks, their joint tables by plain multiplication, and ways to state them."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

from hypothesis import strategies as st

from exactprob import P, Variable
from exactprob.api.population import context_of
from exactprob.inference.complete import CompleteModels
from exactprob.laws import Categorical
from exactprob.strategies import JointTable


@dataclass
class Network:
    variables: list
    parents: list
    rows: list

    @property
    def table(self):
        """Counts in proportion to the product of the rows."""
        chances = {
            cell: math.prod(
                rows[tuple(cell[j] for j in parents)][value]
                for value, parents, rows in zip(cell, self.parents, self.rows, strict=True)
            )
            for cell in itertools.product(*[range(len(next(iter(r.values())))) for r in self.rows])
        }
        scale = math.lcm(*[chance.denominator for chance in chances.values()])
        return JointTable(tuple(self.variables), {c: int(p * scale) for c, p in chances.items()})

    def facts(self, draw):
        """Each row as a law, or as entries with one perhaps left implied, in any order."""
        facts, table = [], self.table
        for x, parents, rows in zip(self.variables, self.parents, self.rows, strict=True):
            for case, row in rows.items():
                given = [self.variables[j] == v for j, v in zip(parents, case, strict=True)]
                possible = any(
                    n and tuple(cell[j] for j in parents) == case
                    for cell, n in table.counts.items()
                )
                if not possible and draw(st.booleans()):
                    continue
                if possible and draw(st.booleans()):
                    implied = draw(st.integers(0, len(row)))
                    stated = [v for v in range(len(row)) if v != implied]
                    facts += [P(x == v, given=given) == row[v] for v in stated]
                else:
                    facts.append(x.follows(Categorical(dict(enumerate(row))), given=given))
        return draw(st.permutations(facts))


@st.composite
def networks(draw, most=4, full=False, least=0):
    sizes = draw(st.lists(st.integers(2, 3), min_size=2, max_size=most))
    parents = [
        list(range(i)) if full else sorted(draw(st.sets(st.integers(0, i - 1), max_size=2)))
        for i in range(1, len(sizes))
    ]
    rows = []
    for size, own in zip(sizes, [[], *parents], strict=True):
        weights = st.lists(st.integers(least, 4), min_size=size, max_size=size).filter(any)
        cases = itertools.product(*[range(sizes[j]) for j in own])
        drawn = {case: draw(weights) for case in cases}
        rows.append({case: [Fraction(n, sum(w)) for n in w] for case, w in drawn.items()})
    variables = [Variable(f"X_{i}", range(size)) for i, size in enumerate(sizes)]
    return Network(variables, [[], *parents], rows)


def by_tables(population, term):
    """What this method alone makes of a term: its value, or None where it declines."""
    context, node = context_of(population).read(term, "term")
    engine = context.engine
    answer = engine.using(CompleteModels).value(engine.lower(node, context.among))
    return answer and answer.value
