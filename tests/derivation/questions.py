"""Random questions, and populations that state a table's facts in different ways."""

from fractions import Fraction

from hypothesis import assume
from hypothesis import strategies as st

from exactprob import SD, Corr, Cov, E, P, Population, Var, network
from exactprob.strategies import events, joint_tables, variables
from tests.inference.complete.networks import networks


@st.composite
def conditions(draw, table):
    given = draw(st.lists(events(table), max_size=2))
    for count in range(1, len(given) + 1):
        together = given[0] if count == 1 else given[0] & given[1]
        assume(table.weight(together))
    return given


@st.composite
def probabilities(draw, table):
    return P(draw(events(table)) & draw(events(table)), given=draw(conditions(table)))


@st.composite
def moments(draw, table):
    kind = draw(st.sampled_from([E, E, Var, SD, Cov, Corr]))
    arguments = [draw(variables(table)) for _ in range(2 if kind in (Cov, Corr) else 1)]
    return kind(*arguments, given=draw(conditions(table)))


def terms(table):
    return st.one_of(probabilities(table), probabilities(table), moments(table))


@st.composite
def tabled(draw):
    table = draw(joint_tables(max_variables=3))
    return table, table.population


@st.composite
def networked(draw):
    model = draw(networks(most=3))
    return model.table, Population(*model.facts(draw), network(*model.variables))


@st.composite
def partly_known(draw):
    """A few true facts, and so a population of many tables."""
    table = draw(joint_tables(min_variables=2, max_variables=2, max_values=2))
    facts = []
    for _ in range(draw(st.integers(4, 5))):
        event, given = draw(events(table)), draw(st.lists(events(table), max_size=1))
        below = table.weight(*given)
        if below:
            above = table.weight(event & given[0] if given else event)
            facts.append(P(event & event, given=given) == Fraction(above, below))
    return table, Population(*facts, *[x.isin([0, 1]) for x in table.variables])


@st.composite
def by_moments(draw):
    """One variable of at most three values, known by its mean and its variance."""
    table = draw(joint_tables(min_variables=1, max_variables=1))
    (x,), size = table.variables, table.weight()
    mean, square = (Fraction(table.total(power), size) for power in (x, x * x))
    values = [value for (value,) in table.counts]
    return table, Population(x.isin(values), E(x) == mean, Var(x) == square - mean**2)


populations = st.one_of(tabled(), networked(), partly_known())
