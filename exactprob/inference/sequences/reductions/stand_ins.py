"""Puts ordinary variables in the place of what is asked of sequences, for the other methods."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sympy

from exactprob import printing
from exactprob.errors import ExactProbError, Undecided
from exactprob.inference.engine import Engine
from exactprob.inference.results import Premise
from exactprob.inference.sequences.automaton import finite_valued
from exactprob.inference.sequences.processes.needs import Needs
from exactprob.inference.sequences.processes.premises import Facts
from exactprob.inference.sequences.reductions.mixture import Mixture
from exactprob.inference.sequences.statistics.canonical import normalised
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Node, Proposition, outermost, rewrite
from exactprob.model.scope import Declaration
from exactprob.model.statements import Counts, Independent
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Conditional, conditions

_MOST_CELLS = 1 << 12


class StandIns:
    """`node` is the question for `engine`, which has the same answer given the `needs`."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.node: Any = None
        self.needs = Needs()
        self.statements: list[Proposition] = []
        self.dropped: list[Premise] = []
        self.others: list[Premise] = []
        self.by_root: dict[str, list[Node]] = {}
        self.declared: dict[str, Declaration] = {}
        self.meanings: dict[Node, Node] = {}

    def variable(self, root: str, meaning: Node, values: tuple[ex.Value, ...] | None = None) -> Any:
        """A new variable, or a new event if the meaning is one."""
        name = printing.text(meaning, self.facts.engine.scope)
        if isinstance(meaning, sq.Element) and meaning.attribute is None:
            name = name.replace("[", "_").replace("]", "") if not meaning.index.children else name
        while name in self.declared or name in self.facts.base.scope.names:
            name += "'"
        is_event = isinstance(meaning, Proposition)
        made = Declaration(name, "event") if is_event else Declaration(name, "variable", values)
        self.declared[name], self.meanings[made.node] = made, meaning
        variable = ex.Indicator(ev.Event(name)) if is_event else ex.Variable(name)
        self.by_root.setdefault(root, []).append(variable)
        return made.node

    def forget(self, root: str) -> None:
        """Take back the variables made from one sequence."""
        names = {name for variable in self.by_root.pop(root, []) for name in variable.mentions}
        self.statements = [s for s in self.statements if names.isdisjoint(s.mentions)]
        self.declared = {name: d for name, d in self.declared.items() if name not in names}

    @property
    def apply(self) -> bool:
        """False if the facts rule out their provisos."""
        return self.facts.engine.parameters.allows(sympy.And(*self.needs.provisos))

    def engine(self) -> Engine:
        facts = self.facts
        premises = [p for p in facts.base.premises if p not in self.dropped]
        premises += [Premise(statement, Fact(statement)) for statement in self.statements]
        for premise in [*facts.independence, *self.others]:
            statement: Any = premise.statement
            if isinstance(statement, Independent):
                statement = facts.without_sequences(statement, self.by_root)
            premises += [Premise(statement, premise.fact)] if statement else []
        widened = facts.base.widened(facts.base.scope.declaring(self.declared))
        return widened.restricted(premises, *self.needs.both)

    def _names(self, engine: Engine) -> list[tuple[str, str]]:
        """Each stand-in and its meaning as they are shown, the longest first."""
        shown = {engine.show(node): self.facts.engine.show(m) for node, m in self.meanings.items()}
        return sorted(shown.items(), key=lambda pair: -len(pair[0]))

    def reworded(self, text: str, engine: Engine) -> str:
        for name, meaning in self._names(engine):
            text = text.replace(name, meaning)
        return text

    @contextmanager
    def asking(self) -> Iterator[Engine]:
        """The engine, whose errors speak of the sequences."""
        engine = self.engine()
        try:
            yield engine
        except ExactProbError as error:
            for name, meaning in self._names(engine):
                error.renaming(name, meaning)
            if hasattr(error, "missing"):
                error.missing = tuple(self.reworded(line, engine) for line in error.missing)
            raise


def tabulated(facts: Facts, node: Node) -> StandIns | None:
    """With a table for the joint law of all that is said and asked of each sequence.

    One that is led by others stays a sequence, with their stand-ins as its drivers.
    """
    result = StandIns(facts)
    nodes = [node, *[premise.statement for premise in facts.others]]
    names = [name for each in nodes for name in facts.lineage(sorted(facts.sequences(each)))]
    led = {facts.root(process.sequence.name) for process in facts.stated if facts.is_led(process)}
    roots = [root for root in dict.fromkeys(map(facts.root, names)) if root not in led]
    if not roots:
        return None
    result.by_root = {n: [sq.Sequence(n)] for n in facts.processes if facts.root(n) in led}
    kept = [process for process in facts.stated if process.sequence.name in result.by_root]
    result.statements += [process for process in kept if not facts.is_led(process)]
    meanings: dict[Node, Node] = {}
    for root in roots:
        parts = [part for each in nodes for part in _about_only(facts, root, each, not led)]
        table = _table(result, root, list(dict.fromkeys(parts))) if parts else {}
        if table is None:
            return None
        meanings |= table
    cells = math.prod(len(each.values or (0, 1)) for each in result.declared.values())
    if cells > _MOST_CELLS:
        raise Undecided(
            f"What is asked of {', '.join(roots)} has more outcomes than the limit of "
            f"{_MOST_CELLS:,}.\nAsk about less, or state what is independent of what."
        )
    result.node, *others = [rewrite(each, meanings.get) for each in nodes]
    result.others = [Premise(s, p.fact) for s, p in zip(others, facts.others, strict=True)]
    return None if isinstance(node, Independent) and facts.sequences(result.node) else result


def _about_only(facts: Facts, root: str, node: Node, largest: bool) -> Iterator[Node]:
    """The `largest`, or the least, parts of `node` that are made from one sequence alone."""
    own = {name for name in facts.sequences(node) if facts.root(name) == root}
    if not own or isinstance(node, sq.Sequence):
        return
    is_leaf = isinstance(node, sq.Element | sq.Summary | ex.Binder)
    whole = node.mentions == own and not node.parameters and isinstance(node, Expr | Proposition)
    has_terms = any(outermost(node, Conditional))
    if node.is_random and (is_leaf or (whole and largest)) and not has_terms:
        yield node
    else:
        for child in node.children:
            yield from _about_only(facts, root, child, largest)


def _table(result: StandIns, root: str, asked: list[Node]) -> dict[Node, Node] | None:
    variables = ex.Tuple(tuple(ex.Indicator(p) if isinstance(p, Proposition) else p for p in asked))  # type: ignore[misc]
    mixture = Mixture(result.facts, variables)
    if not mixture.applies or mixture.loose:
        return None
    tables = []
    for outcome in mixture.outcomes():
        if outcome and not mixture.is_possible(outcome):
            continue
        setting = mixture.setting(outcome)
        if not finite_valued.applies(setting, variables):
            return None
        fixed = normalised(mixture.fixed(variables, outcome), setting)
        law = finite_valued.weighed(setting, fixed, ev.ALWAYS, whole_law=True)
        quotient = setting.ring.quotient
        chances = {v: from_sympy(quotient([w], [law.total])) for v, w in law.table.items()}
        tables.append((mixture.event(outcome), chances))
        result.needs += setting.needs
    named = []
    for k, part in enumerate(asked):
        listed = tuple(dict.fromkeys(row[k] for _, chances in tables for row in chances))
        rational = not any(isinstance(value, str | tuple | Expr) for value in listed)
        named.append(result.variable(root, part, tuple(sorted(listed)) if rational else listed))
    result.statements += [
        Counts(tuple(named), tuple(chances.items()), given=conditions(where))
        for where, chances in tables
    ]
    return dict(zip(asked, named, strict=True))
