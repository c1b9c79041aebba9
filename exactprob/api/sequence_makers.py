"""Makes repeated trials, draws from an urn, and Markov chains."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from exactprob.algebra.caching import cached_property
from exactprob.api.handles import Statement, Term, checked_name
from exactprob.api.slices import Slice, argument
from exactprob.errors import Misuse
from exactprob.model import processes
from exactprob.model import sequences as sq
from exactprob.model.handle import Arguments, Handle
from exactprob.model.scope import Declaration, Declarations
from exactprob.model.signatures import CONSTRUCTORS
from exactprob.model.statements import Counts


class Sequence(Slice, Statement):
    """Both a fact and a list of variables: give it to a Population, and ask about `X[i]`.

    >>> from exactprob import Population
    >>> from exactprob.laws import Die
    >>> dice = iid("X", Die(6), 3)
    >>> Population(dice).P(dice.sum() == 10, given=dice[1] == 6)
    1/12
    """

    def __init__(self, node: sq.Process, declarations: Declarations) -> None:
        name = node.sequence.name
        own = Declaration(name, "sequence", definition=node)
        super().__init__(node, {**declarations, name: own})

    @cached_property
    def _slice(self) -> sq.Slice:
        return sq.Slice(self._node.sequence)

    @property
    def name(self) -> str:
        return self._slice.sequence.name

    def emitting(
        self, name: str, rows: Mapping[Any, Any], *, values: Iterable[object] | None = None
    ) -> "Sequence":
        """What is seen of each element: `rows` has the law of that for each state.

        >>> from exactprob import Population
        >>> rain = chain("X", start=[0.5, 0.5], step=[[0.7, 0.3], [0.3, 0.7]])
        >>> umbrella = rain.emitting("Y", {0: {0: 0.8, 1: 0.2}, 1: {0: 0.1, 1: 0.9}})
        >>> Population(rain, umbrella).P(rain[0] == 1, given=umbrella[0] == 1)
        9/11
        """
        return _made(name, "emitting", None, source=self, rows=rows, values=values)

    def stationary(self, state: object) -> Term:
        """The probability of `state` under the chain's stationary law, as a term.

        >>> from exactprob import Population
        >>> weather = chain("X", step=[[0.9, 0.1], [0.5, 0.5]])
        >>> Population(weather).value(weather.stationary(0))
        5/6
        """
        return self._long_run("stationary", state, None)

    def limiting(self, state: object, *, given: object = None) -> Term:
        """The limit of P(X_n = state) as n grows, as a term.

        >>> from exactprob import Population
        >>> walk = chain("X", step={1: {0: 0.25, 2: 0.75}}, absorbing=[0, 2])
        >>> Population(walk).value(walk.limiting(2, given=walk[0] == 1))
        3/4
        """
        return self._long_run("limiting", state, given)

    def _long_run(self, method: str, state: object, given: object) -> Term:
        read = Arguments()
        sequence = read.node(self).sequence
        term = processes.long_run(sequence, method, [read.value(state)], read.given(given))
        return Term(term, read.declarations)


def iid(name: str, law: object, size: object = None, *, given: object = None) -> Sequence:
    """Independent variables X_1, X_2, ... with one law.

    `size` is a number, a symbol or a variable; without it they go on for ever. A variable in
    the law is drawn once, and the elements are independent given it.

    >>> from exactprob import Population
    >>> from exactprob.laws import Bernoulli
    >>> flips = iid("X", Bernoulli(0.5))
    >>> Population(flips).E(flips.waiting_time(1, 1))
    6
    """
    return _made(name, "iid", given, law=law, size=size)


def draws(
    name: str,
    urn: object,
    size: object = None,
    *,
    replace: bool = False,
    attributes: Iterable[str] | None = None,
    given: object = None,
) -> Sequence:
    """Items X_1, X_2, ... drawn at random without replacement; all of them if `size` is None.

    `urn` is a list of items, a dictionary of counts, a dictionary with the values of each
    attribute (one item for each combination), a table of `counts`, or a frame with a row an item.

    >>> from exactprob import Population
    >>> hand = draws("C", {"rank": range(1, 14), "suit": ["♠", "♥", "♦", "♣"]}, 5)
    >>> Population(hand).P(hand.rank.pattern() == (3, 2))
    6/4165
    """
    if isinstance(urn, Handle) and isinstance(urn._node, Counts):
        attributes = [min(variable.mentions) for variable in urn._node.variables]
        urn = dict(urn._node.cells)
    elif hasattr(urn, "itertuples"):
        attributes = list(map(str, urn.columns))  # type: ignore[attr-defined]
        urn = Counter(urn.itertuples(index=False, name=None))
    elif hasattr(urn, "value_counts"):
        raise Misuse("A Series could list items or count them. Give .tolist() or .to_dict().")
    if isinstance(attributes, str):
        attributes = attributes.replace(",", " ").split()
    return _made(name, "draws", given, urn=urn, size=size, replace=replace, attributes=attributes)


def chain(
    name: str,
    *,
    step: Mapping[Any, Any] | Iterable[Any] | Callable[[Any], Mapping[Any, Any]],
    start: object = None,
    states: Iterable[object] | None = None,
    absorbing: object = None,
    given: object = None,
) -> Sequence:
    """A Markov chain X_0, X_1, ...

    `step` has a row for each state: a dictionary, a matrix in the order of `states` (0, 1, ... if
    left out), or a function of the state. `absorbing` states need no row. `start` is a state or
    a law; without it nothing is assumed of X_0.

    >>> from exactprob import Population
    >>> stake = chain("X", start=3, states=range(11), absorbing=[0, 10],
    ...               step=lambda k: {k + 1: 0.5, k - 1: 0.5})
    >>> Population(stake).E(stake.hitting_time({0, 10}))
    21
    """
    if hasattr(step, "to_dict"):
        step = step.to_dict("index")
    elif callable(step):
        if states is None:
            raise Misuse("A step given by a function needs the states: add states=range(11).")
        states = list(states)
        stays = absorbing if isinstance(absorbing, list | set | tuple | range) else [absorbing]
        rows = {state: step(state) for state in states if state not in stays}
        step = {state: _possible(row) for state, row in rows.items()}
    return _made(name, "chain", given, step=step, start=start, states=states, absorbing=absorbing)


def _possible(row: Mapping[Any, Any]) -> dict[Any, Any]:
    """A rule may name a state that does not exist, so long as it gives it no chance."""
    if not isinstance(row, Mapping):
        raise Misuse("step gives a row for each state, as in lambda k: {k + 1: p, k - 1: 1 - p}.")
    return {state: p for state, p in row.items() if isinstance(p, Handle) or p != 0}


def _made(
    name: str, constructor: str, given: object, source: Sequence | None = None, **things: object
) -> Sequence:
    read = Arguments()
    signature = CONSTRUCTORS[constructor]
    keywords = {
        keyword: argument(read, thing, signature.form(keyword))
        for keyword, thing in things.items()
        if thing is not None
    }
    origin = None if source is None else read.node(source).sequence
    sequence = sq.Sequence(checked_name(name))
    node = processes.process(sequence, constructor, [], keywords, read.given(given), origin)
    read.declare({sequence.name: Declaration(sequence.name, "sequence")})
    return Sequence(node, read.declarations)
