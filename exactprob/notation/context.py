"""The state of one reading: what its names are so far, and how to read a part of it."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from typing import Any, NamedTuple, cast

from exactprob.errors import ExactProbError, InvalidVariable, Misuse, ParseError
from exactprob.model import expressions as ex
from exactprob.model.events import Event
from exactprob.model.expressions import Value
from exactprob.model.names import GREEK
from exactprob.model.node import Expr, N, Node, Proposition, Unread, rewrite
from exactprob.model.scope import NODE_OF_KIND, Kind
from exactprob.model.terms import Term
from exactprob.notation.naming.foresight import Foresight
from exactprob.notation.syntax import NAMES, BeyondLimit, Syntax
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.vocabulary.reserved import JOINED

_RECENT_NAMES = 300
_INDICES = re.compile(r"(?!(?:i[fnst]|o[fn]|at|to|no)$)(?:[a-z]{1,2}(?:th)?|[i-n]+)")

Ranges = Callable[[str], tuple[Value, ...] | None]


class Descent(NamedTuple):
    """The two entries to the recursive descent, by which a construct has its parts read."""

    node: Callable[["Context", Syntax], Node]
    event: Callable[["Context", Syntax], Proposition]


class Context:
    """`random` is true inside an event or E[ ], where a new name is taken for a variable.

    In a document's notes, `functions` are the writer's own and `letters` stand alone somewhere in
    the text. While it `is_lenient`, a part may be left `unread`. `convention` counts from 1 which
    reading is wanted of a law that has several.
    """

    def __init__(
        self, source: Excerpt, ranges: Ranges | None, ahead: Foresight, descent: Descent
    ) -> None:
        self.source = source
        self.scope = source.scope
        self.ranges = ranges
        self.ahead = ahead
        self.descent = descent
        self.new: dict[str, Kind] = {}
        self.met: set[str] = set()
        self.bound: tuple[str, ...] = ()
        self.random = False
        self.in_formula = False
        self.is_claim = False
        self.notes = self.is_lenient = source.notes
        self.functions: set[str] = set()
        self.letters: set[str] = set()
        self.differentials: set[str] = set()
        self.unread: dict[Node, ExactProbError] = {}
        self.convention = 0

    def value(self, syntax: Syntax) -> Expr:
        """An event stands for its indicator."""
        node = self.descent.node(self, syntax)
        if isinstance(node, Expr):
            return node
        if isinstance(node, Proposition) and (node.is_random or self.random):
            return ex.Indicator(node)
        raise self.error(
            f"{self.quote(syntax)} has no value.\nGive a number, a variable or a term like P(A).",
            syntax,
        )

    def operand(self, syntax: Syntax) -> Expr:
        """A value that arithmetic can be done on."""
        node = self.value(syntax)
        if isinstance(node, ex.Tuple):
            raise self.error(
                f"{self.quote(syntax)} is a list, and has no arithmetic.\n"
                "Write a decimal with a point, and a binomial coefficient as C(n, k).",
                syntax,
            )
        return node

    def or_unread(self, syntax: Syntax, read: Callable[[Syntax], N]) -> N | Unread:
        """A part that cannot be read is an unknown, unless it varies with a bound letter."""
        if not self.is_lenient:
            return read(syntax)
        new = dict(self.new)
        try:
            return read(syntax)
        except (ParseError, InvalidVariable) as problem:
            words = " ".join(leaf.text for leaf in syntax.leaves() if leaf.type in NAMES)
            if isinstance(problem, BeyondLimit) or self._varies(words):
                raise
            node = Unread(" ".join(self.source.text[syntax.start : syntax.end].split()))
            self.new, self.unread[node] = new, problem
            return node

    def _varies(self, text: str) -> bool:
        words = re.findall("[A-Za-z]+", text)
        letters = {*words, *"".join(filter(_INDICES.fullmatch, {*words} - GREEK.keys()))}
        return any(name.partition("_")[0] in letters for name in self.bound)

    def check_free(self, name: str, syntax: Syntax) -> None:
        """Under a sum over k, p_ik and "k heads" are no fixed names."""
        if self.notes and self.bound and self._varies(re.sub("^[A-Za-z]+_", "", name)):
            raise self.error(f"It is not clear how {self.quote(syntax)} varies.", syntax)

    def spelling(self, syntax: Syntax) -> str:
        """What was written there, and the definitions of the macros in it."""
        written, macros = self.source.text[syntax.start : syntax.end], self.source.macros
        used = [macros[name] for name in re.findall(r"\\[A-Za-z]+", written) if name in macros]
        return " ".join([written, *[macro.definition for macro in used]])

    def constant(self, syntax: Syntax) -> Expr:
        """A value in which any new name is a parameter."""
        with self.among_variables(False):
            return self.value(syntax)

    def variable(self, syntax: Syntax) -> Expr:
        """A value in which new names are variables."""
        return self.randomly(lambda: self.value(syntax))

    def randomly(self, read: Callable[[], N]) -> N:
        """New small letters are parameters, like the k of X = k, unless nothing else is random."""
        before = set(self.new)
        with self.among_variables():
            node = read()
        if node.is_random or self.bound:
            return node

        def promote(part: Node) -> Node | None:
            if isinstance(part, ex.Parameter) and part.name in self.new and part.name not in before:
                self.new[part.name] = "variable"
                return ex.Variable(part.name)
            return part if isinstance(part, Term) else None

        return cast(N, rewrite(node, promote))

    @contextmanager
    def placed(self, syntax: Syntax) -> Iterator[None]:
        """Give a place to the errors of builders that Python and the notation share."""
        try:
            yield
        except Misuse as problem:
            raise self.error(problem.message, syntax) from None
        except ExactProbError as problem:
            raise problem.at(self.source.place_of(syntax)) from None

    def kind(self, name: str) -> Kind | None:
        """Under a sum over i, an earlier p_i is out of sight."""
        is_hidden = self.notes and name.partition("_")[2] in self.bound
        return None if is_hidden else self._kind(name)

    def _kind(self, name: str) -> Kind | None:
        known = self.scope.names.get(name)
        return known.kind if known else self.new.get(name)

    def family_kind(self, base: str) -> Kind | None:
        """The kind of B_1, B_2 and their like."""
        return self._kind(self.family_member(base))

    def family_member(self, base: str) -> str:
        """The first of B_1, B_2 and their like that is a name of its own, or nothing."""
        return next((n for n in (*self.scope.names, *self.new) if n.startswith(f"{base}_")), "")

    def knows(self, name: str) -> bool:
        return name in self.bound or self.kind(name) is not None

    def values(self, name: str) -> tuple[Value, ...] | None:
        known = self.scope.names.get(name)
        if known is None or known.values or self.ranges is None:
            return known.values if known else None
        return self.ranges(name)

    def named(self, name: str, kind: Kind, syntax: Syntax) -> Any:
        """The node for `name`, which becomes of this kind if it is new."""
        known = self.kind(name)
        self.check_free(name, syntax)
        self.met.add(name)
        if known is None:
            if "=" in name and syntax.parts and kind != "parameter" and self.ahead.has_graph:
                raise self.error("Put an intervention straight after a name: Y_{X=0}.", syntax)
            if syntax.type == "NAME":
                self._check_new(name, kind, syntax)
            known = self.new[name] = kind
        return NODE_OF_KIND[known](name)

    def member(self, name: str, syntax: Syntax) -> ex.Variable | Event:
        """The event or variable that a graph or an intervention names."""
        is_event = not self.kind(name) and self.ahead.is_event_member(name)
        node = self.named(name, "event" if is_event else "variable", syntax)
        if not isinstance(node, ex.Variable | Event) or self.kind(name.split("_")[0]) == "sequence":
            advice = "Give the graph first, or use another name."
            raise self.invalid(
                f"{name} is already a parameter, or of a sequence.\n{advice}", syntax
            )
        return node

    def _check_new(self, name: str, kind: Kind, syntax: Syntax) -> None:
        """Refuse a name that clashes with an earlier one: in its capitals, or as its letter."""
        for other in islice(reversed(self.scope.names.keys()), _RECENT_NAMES):  # type: ignore[call-overload]
            if len(name) > 2 and other.lower() == name.lower() and name not in GREEK:
                raise self.invalid(
                    f"{name} is not known, but {other} is.\n"
                    f"Write {other}, or give this one a name that differs by more than capitals.",
                    syntax,
                )
            if len(name) == 1 and name in other and self._completes(other, name, kind):
                letters = other[::2] if JOINED.fullmatch(other) else other
                raise self.error(
                    f"{other} came earlier as a name of its own. Now that {name} is a name too, it "
                    f"can be read in two ways: as that name, or as {' and '.join(letters)} "
                    f"together.\nWrite {' '.join(other)} there with spaces, or rename it.",
                    syntax,
                )

    def _completes(self, word: str, name: str, kind: Kind) -> bool:
        """Whether with this new name, an earlier word could be a product of its own kind."""
        letters = word[::2] if JOINED.fullmatch(word) else word
        if not (name in letters and word.isalpha() and 1 < len({*letters}) == len(letters) < 4):
            return False
        kinds = {kind if letter == name else self.kind(letter) for letter in letters}
        own = self.kind(word)
        possible = {own, "parameter"} if own == "variable" else {own}
        return kinds <= possible and not (self.in_formula or self.ahead.has(word, "whole"))

    @contextmanager
    def _with(self, setting: str, value: object) -> Iterator[None]:
        outer, vars(self)[setting] = vars(self)[setting], value
        try:
            yield
        finally:
            vars(self)[setting] = outer

    def binding(self, *names: str) -> AbstractContextManager[None]:
        return self._with("bound", (*self.bound, *names))

    def among_variables(self, random: bool = True) -> AbstractContextManager[None]:
        return self._with("random", random)

    def strictly(self) -> AbstractContextManager[None]:
        return self._with("is_lenient", False)

    @contextmanager
    def formula(self) -> Iterator[None]:
        """The letters of a density are its own: they are new to it, and stay new after it."""
        new = dict(self.new)
        with self._with("new", new), self._with("in_formula", True), self.among_variables(False):
            yield

    def quote(self, syntax: Syntax) -> str:
        return self.source.quote(syntax)

    def error(self, message: str, syntax: Syntax) -> ParseError:
        return self.source.error(message, syntax)

    def invalid(self, message: str, syntax: Syntax) -> InvalidVariable:
        return InvalidVariable(message, place=self.source.place_of(syntax))
