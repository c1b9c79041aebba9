"""The facts in force at a point of a document, with those that may be another problem's marked."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache

from exactprob.api.query_context import QueryContext
from exactprob.documents import verbal_cues
from exactprob.documents.segments import Heading
from exactprob.errors import ExactProbError, Place
from exactprob.inference import worlds
from exactprob.inference.dispatcher import Dispatcher
from exactprob.inference.engine import Engine
from exactprob.model.facts import Fact, World
from exactprob.model.node import Node
from exactprob.model.scope import Declarations, Scope, declared_by
from exactprob.notation.sheets import Line
from exactprob.notation.vocabulary.spellings import GRAPH_LINE
from exactprob.worksheet import running
from exactprob.worksheet.sheet import Sheet

_MOST_DOUBTFUL = 24


@dataclass(frozen=True, eq=False)
class Given:
    """A value or law taken from the maths. A `doubtful` one may belong to another problem.

    One that `is_weak` probably does, or was read from loose words: it may confirm a step, but
    never makes one wrong. Its `rivals` are the same law by other textbooks' conventions.
    """

    fact: Fact
    names: Declarations
    section: int = 0
    sentence: int = 0
    within: tuple[int, ...] = ()
    doubtful: bool = False
    is_weak: bool = False
    is_result: bool = False
    rivals: tuple[Fact, ...] = ()


@dataclass(frozen=True)
class CommentContext:
    """What comments are read with: the document's macros, and the maths that comes next."""

    preamble: str = ""
    later: tuple[str, ...] = ()


@dataclass(frozen=True)
class View:
    """Some of what is known: the population that the comments and facts file give, and givens."""

    told: QueryContext
    facts: tuple[Fact, ...]
    givens: tuple[Given, ...]

    @property
    def scope(self) -> Scope:
        return self.told.scope.declaring(*[given.names for given in self.givens])

    def about(self, nodes: Iterable[Node]) -> "View":
        """This view, less the givens that cannot bear on `nodes`."""
        names = {name for node in nodes for name in (*node.mentions, *node.parameters)}
        names |= {*self.told.scope.names}
        count = 0
        while count != (count := len(names)):
            names.update(*[g.names for g in self.givens if not names.isdisjoint(g.names)])
        return replace(self, givens=tuple(g for g in self.givens if not names.isdisjoint(g.names)))

    @property
    def firm(self) -> "View":
        return replace(self, givens=tuple(g for g in self.givens if not g.is_weak))

    def adding(self, fact: Fact) -> "View":
        return replace(self, givens=(*self.givens, Given(fact, declared_by(fact.statement))))

    @property
    def world(self) -> World:
        given = worlds.extended(World(self.scope), [given.fact for given in self.givens])
        return World(self.scope, (*self.facts, *given.facts))


class Givens:
    """The facts file holds throughout; a comment holds under its heading; givens come and go."""

    def __init__(self, facts: tuple[Line, ...]) -> None:
        self._file = facts
        self._told = lru_cache(maxsize=8)(_context)
        self._engines: dict[tuple[object, ...], Engine] = {}
        self._sections = [(0, 0)]
        self.section = 0
        self._around = CommentContext()
        self.reset()

    def reset(self) -> None:
        self._comments: list[tuple[Line, int]] = []
        self._since_reset: list[Line] = []
        self._fresh = 0
        self._givens: list[Given] = []
        self._withdrawn: set[Place | None] = set()

    def tell(self, line: Line) -> None:
        self._comments.append((line, self._sections[-1][1]))
        self._since_reset.append(line)
        self._fresh += 1

    @contextmanager
    def supposing(self, provisos: Iterable[Line]) -> Iterator[None]:
        """Lines that hold only for the maths at hand."""
        own = [(line, self._sections[-1][1]) for line in provisos]
        self._comments += own
        try:
            yield
        finally:
            self._comments = [pair for pair in self._comments if pair not in own]

    def only_told(self, provisos: Iterable[Line]) -> QueryContext:
        """What the comments since the last `reset` say, whatever headings have come between."""
        return self._told((*self._since_reset, *provisos), CommentContext(), True)

    @property
    def is_settled(self) -> bool:
        return not self._fresh and bool(self._around.later)

    def settle(self, around: CommentContext) -> None:
        """Check the new comments. They overrule those under other headings, and givens."""
        self._fresh, self._around = 0, around
        graphs = {c: self.is_open(c[1]) for c in self._comments if GRAPH_LINE.match(c[0].text)}
        if any(graphs.values()):
            self._comments = [pair for pair in self._comments if graphs.get(pair, True)]
        try:
            told = self._told(self._lines(wide=True), around, True)
        except ExactProbError:
            self._comments = [pair for pair in self._comments if self.is_open(pair[1])]
            told = self._told(self._lines(wide=True), around, True)
        kinds = told.scope.names
        self.forget(lambda given: _clash(given.names, kinds))

    def enter(self, heading: Heading) -> None:
        self.section += 1
        if verbal_cues.SAME_PROBLEM.search(heading.title):
            return
        self._sections = [(level, n) for level, n in self._sections if level < heading.level]
        self._sections.append((heading.level, self.section))
        # A comment with no maths between it and the heading is about what the heading starts.
        for index in range(len(self._comments) - self._fresh, len(self._comments)):
            line, section = self._comments[index]
            self._comments[index] = line, section if self.is_open(section) else self.section
        if verbal_cues.starts_a_problem(heading.title):
            self._comments = [pair for pair in self._comments if self.is_open(pair[1])]
            self.forget(lambda given: not self.is_open(given.section))
            self._withdrawn = set()
        self.weaken(lambda given: not self.is_open(given.section))

    def is_current(self, section: int) -> bool:
        """Whether no heading of another problem has come since."""
        return section >= self._sections[-1][1]

    def is_open(self, section: int) -> bool:
        return any(section == number for _, number in self._sections)

    def doubt(self, which: Callable[[Given], bool]) -> None:
        self._givens = [
            replace(given, doubtful=True) if not given.doubtful and which(given) else given
            for given in self._givens
        ]
        old = [given for given in self._givens if given.doubtful][:-_MOST_DOUBTFUL]
        self.forget(old.__contains__)

    def weaken(self, which: Callable[[Given], bool]) -> None:
        self._givens = [
            replace(given, is_weak=True) if not given.is_weak and which(given) else given
            for given in self._givens
        ]
        self.doubt(lambda given: given.is_weak)

    def drop_rivals(self, of: set[Given]) -> None:
        self._givens = [replace(g, rivals=()) if g in of else g for g in self._givens]

    def forget(self, which: Callable[[Given], bool]) -> None:
        self._givens = [given for given in self._givens if not which(given)]

    def forget_doubtful(self, node: Node) -> list[Fact]:
        """Drop all from other problems that bears on `node`, and say which givens those were."""
        gone = [given for given in self.view(wide=True).about([node]).givens if given.doubtful]
        self.forget(gone.__contains__)
        self._comments = [pair for pair in self._comments if self.is_open(pair[1])]
        return [given.fact for given in gone]

    def are_earlier(self, facts: list[Fact]) -> bool:
        """Whether a heading has come since these were adopted."""
        return all(given.section < self.section for given in self._givens if given.fact in facts)

    def adopt(self, new: Given) -> None:
        self.forget(lambda given: _clash(given.names, new.names))
        if _clash(self.view(wide=True).told.scope.names, new.names):
            self.forget_doubtful(new.fact.statement)
        self._givens.append(new)
        self.doubt(lambda given: given.is_weak)

    def restated_by(self, fact: Fact) -> list[Fact]:
        """The facts that give another value to the same thing."""
        view = self.view(wide=True).about([fact.statement])
        if not view.givens and not view.facts:
            return []
        try:
            world = replace(view.world, scope=view.scope.meeting(fact.statement))
            kept = {id(other) for other in worlds.replaced(world, [fact]).facts}
        except ExactProbError:
            return []
        return [other for other in world.facts if id(other) not in kept]

    def withdraw(self, facts: list[Fact]) -> None:
        self._withdrawn |= {fact.place for fact in self.view(wide=True).facts if fact in facts}
        self.forget(lambda given: given.fact in facts)

    def _lines(self, wide: bool) -> tuple[Line, ...]:
        said = [line for line, section in self._comments if wide or self.is_open(section)]
        return (*self._file, *said)

    def view(self, wide: bool) -> View:
        """All that is known, or only what is sure to be about the problem at hand."""
        told = self._told(self._lines(wide), self._around, self._lines(wide) == self._lines(True))
        facts = tuple(fact for fact in told.world.facts if fact.place not in self._withdrawn)
        givens = [given for given in self._givens if wide or not given.doubtful]
        return View(told, facts, tuple(g for g in givens if g.fact.among.root == told.among.root))

    def engine(self, view: View) -> Engine:
        """Raises if the facts of `view` cannot all hold."""
        if not view.givens and len(view.facts) == len(view.told.world.facts):
            return view.told.engine
        key = (view.told, *[id(fact) for fact in view.facts], *[g.fact for g in view.givens])
        if key not in self._engines:
            if len(self._engines) > _MOST_DOUBTFUL:
                del self._engines[next(iter(self._engines))]
            self._engines[key] = Dispatcher.of(view.world)
        return self._engines[key]


def _clash(first: Declarations, second: Declarations) -> bool:
    return any(name in second and second[name].kind != d.kind for name, d in first.items())


def _context(lines: tuple[Line, ...], around: CommentContext, strict: bool) -> QueryContext:
    """Unless `strict`, a line that leans on one left out is left out too."""
    sheet = Sheet()
    sheet.macros = around.preamble
    for line in sheet.in_order(lines):
        sheet.later += around.later
        try:
            running.run(sheet, line)
        except ExactProbError:
            if strict:
                raise
    return sheet.context
