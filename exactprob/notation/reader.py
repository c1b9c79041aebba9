"""The way in: text and a scope to nodes."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from exactprob.errors import ExactProbError, ParseError, Place
from exactprob.model import events as ev
from exactprob.model.node import Expr, Node, Proposition, Unread
from exactprob.model.scope import Scope
from exactprob.model.statements import Law
from exactprob.model.terms import Given
from exactprob.notation.context import Context, Descent, Ranges
from exactprob.notation.grammar import parse
from exactprob.notation.inspection import split
from exactprob.notation.naming.foresight import Foresight
from exactprob.notation.naming.survey import Survey
from exactprob.notation.propositions import assertions, connectives, law_calls, outcomes
from exactprob.notation.syntax import Syntax, tree
from exactprob.notation.tokens import passes, runs
from exactprob.notation.tokens.excerpt import Excerpt
from exactprob.notation.tokens.tex_macros import Macros, defined_in
from exactprob.notation.values import ellipses, operands, operators, own_functions, unread
from exactprob.notation.vocabulary.spellings import GRAPH_LINE

T = TypeVar("T")
Read = Callable[[Context, Syntax], T]
Form = Literal["fact", "claim", "working", "notes", "event", "variable", "list"]
_IN_A_TERM = {"event": "P({})", "variable": "E[{}]", "list": "independent({})"}
_DESCENT = Descent(operators.node, connectives.event)
_IN_WORDS = "What follows this sign is not maths."
FORESIGHT = 100
"""How many of the statements to come are worth giving to a Reader."""


@dataclass(frozen=True)
class Surroundings:
    """The facts and the questions of the worksheet that a text stands in."""

    facts: Survey
    questions: Survey


@dataclass(frozen=True)
class Chain:
    """Expressions with a sign between each two: "=", "≈", "<", "<=", ">" or ">=".

    `places` and `texts` say where each expression starts and how it was written.
    """

    expressions: tuple[Expr, ...]
    signs: tuple[str, ...]
    places: tuple[Place, ...]
    texts: tuple[str, ...]


@dataclass(frozen=True)
class Link:
    """One expression of a chain, or the reason that it cannot be read, with the sign before it.

    The first `is_implied` if an arrow leads to its chain. A `proviso` such as "for 0 < x < 1" is
    on every link of the chain that it restricts.
    """

    sign: str | None
    expression: Expr | ExactProbError
    place: Place
    text: str
    has_unit: bool = False
    is_implied: bool = False
    proviso: Proposition | None = None


class Reader:
    r"""Reads plain text and LaTeX, mixed freely, with the names of `scope`.

    `macros` is a LaTeX preamble. `ranges` gives the values of a variable that has none declared.
    The statements that come `later`, and the whole `sheet`, settle whether the X of
    independent(X, Y) or the N of Binomial(N, p) is a variable, and whether `np` is a product.

    >>> Reader(Scope()).term(r"\Pr(A \mid B)") == Reader(Scope()).term("P(A | B)")
    True
    """

    def __init__(
        self,
        scope: Scope,
        macros: str | Macros = "",
        ranges: Ranges | None = None,
        later: Iterable[str] = (),
        sheet: Surroundings | None = None,
    ) -> None:
        self.scope = scope
        self.macros = defined_in(macros) if isinstance(macros, str) else macros
        self.ranges = ranges
        self.later = later
        self.sheet = sheet

    def statement(self, text: str, place: Place | None = None) -> Proposition:
        """A fact, or several joined by commas or semicolons. `X in {0, 1}` declares X."""
        if self._is_graph(text):
            return self.graph(text, place)
        return self._stated(*self._tokens(text, place, "fact"), assertions.statement)

    def graph(self, text: str, place: Place | None = None) -> Proposition:
        """Arrows, or dagitty's text, with or without the word "graph" before them."""
        from exactprob.notation import graphs

        return graphs.read(self._context(text, place, "fact"))

    def claim(self, text: str, place: Place | None = None) -> Proposition:
        """A statement that is asked about, and so declares nothing."""
        if self._is_graph(text):
            advice = "State it on a line of its own, and ask about independent(X, Y | Z)."
            raise ParseError(f"A graph is a fact, not a claim.\n{advice}", place=place or Place())
        context, tokens = self._tokens(text, place, "claim")
        context.is_claim = True
        if label := re.match(r"\s*\((\d+)\)\s+(?=[^\W\d]|\\[A-Z])", text):
            raise context.source.ambiguous(
                tokens[1], f"the factor in {label[1]} * …", "a label to leave out"
            )
        return self._stated(context, tokens, assertions.claim)

    def _is_graph(self, text: str) -> bool:
        return bool(GRAPH_LINE.match(text)) and re.findall(r"\w+", text)[0] not in self.scope.names

    def _stated(
        self, context: Context, tokens: list[Syntax], read: Read[Proposition]
    ) -> Proposition:
        parts = passes.statements_in(tokens, context.source)
        return ev.all_of(*[self._parsed(context, part, read) for part in parts])

    def term(self, text: str, place: Place | None = None) -> Expr:
        """Arithmetic of terms, numbers and parameters."""
        return self._read(text, place, Context.value)

    def event(self, text: str, place: Place | None = None) -> Proposition:
        return self._read(text, place, connectives.event, "event")

    def variable(self, text: str, place: Place | None = None) -> Expr:
        """What may stand inside E[ ]."""
        return self._read(text, place, Context.variable, "variable")

    def conditional(self, text: str, place: Place | None = None) -> tuple[Proposition, Given]:
        """What may stand inside P( )."""
        return self._conditioned(text, place, connectives.event, "event")

    def given(self, text: str, place: Place | None = None) -> Given:
        return self._read(text, place, connectives.given, "list")

    def names(self, text: str, place: Place | None = None) -> tuple[tuple[Node, ...], Given]:
        """A list of events, variables and sequences, with any conditions."""

        def read(context: Context, syntax: Syntax) -> tuple[Node, ...]:
            listed = ellipses.filled(context, syntax) if syntax.type == "list" else syntax
            return tuple(assertions.block(context, item) for item in listed.items)

        return self._conditioned(text, place, read, "list")

    def law(self, text: str, place: Place | None = None) -> Law:
        return self._read(text, place, law_calls.law)

    def chain(self, text: str, place: Place | None = None) -> Chain:
        """One run of working, such as P(A) = 1/3 ≈ 0.33."""
        first, *others = self.chains(text, place)
        if others:
            raise ParseError(
                "A second chain of working starts here.\nBegin the line with =, or give it apart.",
                place=others[0].places[0],
            )
        return first

    def chains(self, text: str, place: Place | None = None) -> tuple[Chain, ...]:
        """Working in which rows, commas or arrows may start further chains."""
        found = []
        for links in self.links(text, place):
            expressions = []
            for link in links:
                if isinstance(link.expression, ExactProbError):
                    raise link.expression
                expressions.append(link.expression)
            signs = tuple(link.sign for link in links if link.sign)
            places, texts = tuple(k.place for k in links), tuple(k.text for k in links)
            found.append(Chain(tuple(expressions), signs, places, texts))
        if not found:
            raise _empty(place)
        return tuple(found)

    def notes(self, text: str, place: Place, functions: Collection[str] = ()) -> list[list[Link]]:
        """The chains of a document's maths, where `functions` are known to be the writer's own."""
        context, tokens = self._tokens(text, place, "notes")
        found = runs.in_notes(outcomes.with_bars(tokens), context.source)
        sides = []
        for side in [side for run in found for side in run.expressions if side]:
            with suppress(ParseError):
                sides.append(self._syntax(context, side))
        context.functions = {*functions}
        context.new = dict.fromkeys(operands.constants_as_letters(tokens), "parameter")
        own_functions.survey(context, sides)
        return [self._noted(context, run) for run in found]

    def _noted(self, context: Context, run: runs.Run) -> list[Link]:
        links = self._links(context, run)
        if run.proviso:
            span = tree("proviso", run.proviso)
            proviso: Proposition = Unread(context.quote(span))
            with suppress(ExactProbError):
                proviso = self._parsed(context, run.proviso, connectives.proviso)
            links = [replace(link, proviso=proviso) for link in links]
        return [replace(link, is_implied=run.is_implied) for link in links[:1]] + links[1:]

    def laws(self, text: str, place: Place) -> list[Proposition]:
        """Each reading of a document's X ~ N(0, 4) or its like, the commonest first."""
        if re.search(r"(?:\\sim|∼)\s*(?:\$|\\\))\Z", text):
            raise ParseError(_IN_WORDS, place=place)
        found, problems = [], []
        for convention in range(2):
            context, tokens = self._tokens(text, place, "fact")
            context.convention = convention + 1
            try:
                found.append(self._stated(context, tokens, assertions.statement))
            except ExactProbError as problem:
                problems.append(problem)
        if not found:
            raise problems[0]
        return [*dict.fromkeys(found)]

    def links(self, text: str, place: Place | None = None) -> list[list[Link]]:
        """The chains of `text`, keeping all that can be read of each."""
        context, tokens = self._tokens(text, place, "working")
        return [self._links(context, run) for run in runs.in_working(tokens, self.scope)]

    def _links(self, context: Context, run: runs.Run) -> list[Link]:
        links: list[Link] = []
        for index, tokens in enumerate(run.expressions):
            sign = run.signs[index - 1] if index else None
            if not tokens and not index:
                continue
            around = tokens or [run.signs[index - 1]]
            span = Syntax("", "", min(t.start for t in around), max(t.end for t in around))
            new = dict(context.new)
            expression: Expr | ExactProbError
            try:
                if not tokens:
                    unfinished = "Nothing follows this sign.\nFinish the step."
                    raise context.error(_IN_WORDS if context.notes else unfinished, span)
                expression = self._parsed(context, tokens, _side)
            except ExactProbError as problem:
                expression, context.new = problem, new
            written = " ".join(context.source.text[span.start : span.end].split())
            place = context.source.place_of(span)
            shown = sign.text if sign and links else None
            links.append(Link(shown, expression, place, written, index in run.units))
        return links

    def _tokens(self, text: str, place: Place | None, form: Form) -> tuple[Context, list[Syntax]]:
        context = self._context(text, place, form)
        return context, passes.tokens_of(context.source)

    def _context(self, text: str, place: Place | None, form: Form) -> Context:
        ahead = self._foresight(text, form)
        modes = form in ("working", "notes"), form == "notes"
        excerpt = Excerpt(text, place or Place(), self.scope, self.macros, ahead, *modes)
        return Context(excerpt, self.ranges, ahead, _DESCENT)

    def _foresight(self, text: str, form: Form) -> Foresight:
        """One question says nothing of the kinds of names in another."""
        own = Survey([_IN_A_TERM.get(form, "{}").format(text)], self.macros)
        facts = [Survey(self.later, self.macros), *([self.sheet.facts] if self.sheet else [])]
        questions = [self.sheet.questions] if self.sheet else []
        if form == "fact":
            return Foresight(self.scope, [own, *facts], questions)
        return Foresight(self.scope, facts, [own], questions)

    def _syntax(self, context: Context, tokens: list[Syntax]) -> Syntax:
        def whole(tokens: list[Syntax]) -> Syntax:
            tokens = passes.run("expression", tokens, context.source)
            if not tokens:
                raise _empty(context.source.place)
            if not context.ahead.has_graph:
                return parse(tokens, context.source)
            from exactprob.notation import interventions

            return interventions.marked(context, parse(tokens, context.source))

        try:
            return whole(tokens)
        except ParseError:
            if not context.notes:
                raise
            return whole(unread.sealed(context, tokens))

    def _parsed(self, context: Context, tokens: list[Syntax], read: Read[T]) -> T:
        syntax = self._syntax(context, tokens)
        try:
            return read(context, own_functions.marked(context, syntax) if context.notes else syntax)
        except RecursionError:
            raise context.source.too_deep(syntax) from None
        except ExactProbError as problem:
            raise problem.at(context.source.place_of(syntax)) from None

    def _read(self, text: str, place: Place | None, read: Read[T], form: Form = "claim") -> T:
        return self._parsed(*self._tokens(text, place, form), read)

    def _conditioned(
        self, text: str, place: Place | None, read: Read[T], form: Form
    ) -> tuple[T, Given]:
        def both(context: Context, syntax: Syntax) -> tuple[T, Given]:
            left, right = split(syntax)
            return read(context, left), connectives.given(context, right)

        return self._read(text, place, both, form)


def _side(context: Context, syntax: Syntax) -> Expr:
    if context.notes:
        unread.check_numbers(context, syntax)
    node = context.value(syntax)
    if isinstance(node, Unread):
        raise context.unread[node]
    return node


def _empty(place: Place | None) -> ParseError:
    return ParseError("There is nothing here to read.", place=place or Place())
