"""Writes out each `clf.NAME` of a sheet. Names are looked up on the class, and no text is run."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from exactprob import printing
from exactprob.algebra import numbers
from exactprob.api.handles import Statement, Term
from exactprob.api.population import Population, context_of
from exactprob.errors import ExactProbError, ParseError
from exactprob.fairness import Classifier, Condition
from exactprob.fairness.rates import listed, named
from exactprob.model.expressions import Number
from exactprob.notation.sheets import Line
from exactprob.printing.blocks import Block, Paragraph

_NAME = re.compile(r'"[^"]*"|`[^`]*`|(?<![\w\\.])(\w+)(?=\.[^\W\d])')
_ATTRIBUTE = re.compile(r"\.(\w+)(\(\s*)?")


@dataclass
class Classifiers:
    """Each is built where it is used, so that it knows the values and the graph stated by then."""

    population: Callable[[], Population]
    numbers: Mapping[str, object]
    arguments: dict[str, Line] = field(default_factory=dict)
    _facts: list[Line] = field(default_factory=list)
    _said: str = ""

    @contextmanager
    def spelt_out(self, line: Line) -> Iterator[Line]:
        """The line in the ordinary notation, whose columns may no longer be the writer's."""
        text, found = line.text, [*self._references(line)]
        with _blaming(line) if found else nullcontext():
            for at, (*_, value) in reversed(found):
                if not isinstance(value, Statement | Term):
                    advice = [f"Add one of: {', '.join(x)}." for x in [_public(value)] if x]
                    raise ParseError(f"{text[at]} is not a condition or a number.", *advice)
                how = "term" if isinstance(value, Term) else "claim"
                context, node = context_of(self.population()).read(value, how)
                written, is_whole = printing.text(node, context.scope), text[at] == line.text
                self._facts += [line] * (is_whole and line.keyword in (None, "replacing"))
                text = written if is_whole else f"{text[: at.start]}({written}){text[at.stop :]}"
            yield replace(line, text=text)

    def subject(self, asked: Line) -> list[Block]:
        """Names the conditions that are asked about, and those assumed if they are news."""

        def titles(*lines: Line) -> str:
            chains = [chain for line in lines for _, chain in self._references(line)]
            met = [[x.title for x in chain if isinstance(x, Condition)] for chain in chains]
            return listed(dict.fromkeys(own[-1] for own in met if own))

        before, self._said, about = self._said, titles(*self._stated()), titles(asked)
        words = f"Assume {self._said}. " * (self._said not in (before, ""))
        words += f"Consider {about}." * bool(about)
        return [Paragraph(words.strip())] if words else []

    def explained(self, line: Line, read: Callable[[str, Line], Any]) -> Any:
        """`CONDITION assuming …, … between …, …`; by default, assuming the stated conditions."""
        rest, *pairs = line.split(r"\s+between\s+")
        asked, *clauses = rest.split(r",?\s+assuming\s+")
        if not (chain := self._whole(asked)):
            return None
        parts = [part for each in clauses for part in each.split(r",|\sand\s")] or self._stated()
        assumed = [(self._whole(part) or [read("claim", part)])[-1] for part in parts]
        pair = [self._value(part) for each in pairs for part in each.split(r",|\sand\s")]
        return chain[0].explain(chain[-1], assuming=assumed, between=pair or None)

    def _stated(self) -> list[Line]:
        context = context_of(self.population())
        places = {fact.place for fact in context.world.facts if fact.among == context.among}
        return [line for line in self._facts if line.place in places]

    def _whole(self, line: Line) -> list[Any]:
        return next((x for at, x in self._references(line) if line.text[at] == line.text), [])

    def _references(self, line: Line) -> Iterator[tuple[slice, list[Any]]]:
        """Where each is, and its classifier followed by the value after each dot."""
        end = 0
        for name in _NAME.finditer(line.text):
            if name[1] not in self.arguments or name.start() < end:
                continue
            own, end = self.arguments[name[1]], name.end()
            chain = [self._called(Classifier, own, population=self.population())]
            while (known := _public(chain[-1])) and (match := _ATTRIBUTE.match(line.text, end)):
                with _blaming(line.part(end + 1)):
                    value, end = getattr(chain[-1], named(known, match[1], "name")), match.end(1)
                if inspect.ismethod(value):
                    inside, *closed = line.part(match.end()).split(r"\)")
                    if not (match[2] and closed):
                        raise ParseError(f"Give {match[1]} its arguments, as in {match[1]}(…).")
                    value = self._called(value, inside)
                    end = line.text.index(")", match.end() + len(inside.text)) + 1
                chain.append(value)
            yield slice(name.start(), end), chain

    def _called(self, function: Any, arguments: Line, **given: object) -> Any:
        signature, unnamed = inspect.signature(function), []
        free = {n: n for n, p in signature.parameters.items() if p.kind != p.VAR_POSITIONAL}
        free.pop("population", None)
        with _blaming(arguments):
            for item in [item for item in arguments.split(",") if item.text]:
                if free and (match := re.match(r"([a-z_]{2,})\s*=(?!=)", item.text)):
                    keyword = free.pop(named(free, match[1], "further keyword"))
                    given[keyword] = self._value(item.part(match.end()))
                else:
                    unnamed.append(self._value(item))
            try:
                signature.bind(*unnamed, **given)
            except TypeError as error:
                raise ParseError(f"In {function.__name__}(…): {error}.") from None
            return function(*unnamed, **given)

    def _value(self, item: Line, depth: int = 0) -> object:
        """A list, a tuple, a label, a truth value or a number; or text, for the population."""
        text, items = item.text, [each for each in item.part(1, -1).split(",") if each.text]
        if depth < 2 and re.fullmatch(r"[\[{].*[\]}]|\([^()]*,[^()]*\)", text, re.DOTALL):
            return (tuple if text[0] == "(" else list)(self._value(x, depth + 1) for x in items)
        if re.fullmatch(r""""[^"]*"|'[^']*'""", text):
            return text[1:-1]
        if (number := numbers.from_text(text)) is not None:
            return number if isinstance(number, int) else Number(number, text)
        return self.numbers.get(text, {"true": True, "false": False}.get(text.lower(), text))


@contextmanager
def _blaming(line: Line) -> Iterator[None]:
    try:
        yield
    except ExactProbError as error:
        error.place = line.place
        raise


def _public(value: object) -> dict[str, str]:
    """The names on a classifier, or on anything else that the fairness package made."""
    is_own = type(value).__module__.startswith("exactprob.fairness.")
    return {name: name for name in dir(value) if is_own and name[0] != "_"}
