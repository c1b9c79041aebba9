"""Sets arithmetic, functions and labels as a book does, and notes how to read them back."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, node_class
from exactprob.model.scope import Scope
from exactprob.model.terms import Among, Moment
from exactprob.printing.plain import Plain
from exactprob.printing.printer import AT_FACTOR, AT_PRODUCT, AT_SUM, Level, Printed, unmarked
from exactprob.printing.style import Style
from exactprob.printing.textbook.glossary import Glossary, Shorthand
from exactprob.printing.textbook.prose import Wording, maths
from exactprob.printing.textbook.statements import is_set
from exactprob.printing.widths import width

_FUNCTIONS = {
    "beta": r"\mathrm{B}", "lowergamma": r"\gamma", "uppergamma": r"\Gamma",
    "sign": r"\operatorname{sgn}",
}  # fmt: skip
_SHORT = 32
_LETTER = r"(?:[a-df-zA-DF-OQ-Z]|\\(?:[a-z]+a|mu|nu|pi|rho|tau|phi|psi))(?:[_^]\{[^{}]*\})*"


@node_class
class Slot(Expr):
    """Any argument, in a reading."""

    number: int = 1


class _Meanings(Plain):
    def on_Slot(self, node: Slot) -> Printed:
        return f"#{node.number}", Level.ATOM


class Formulas(Wording):
    def __init__(
        self, scope: Scope | None, style: Style | None, among: Among, glossary: Glossary
    ) -> None:
        super().__init__(scope, style, among)
        self.glossary, self._is_small = glossary, False

    def is_taken(self, name: str) -> bool:
        """So is T where there is a T_1, and P and E always."""
        names = (*self.scope.names, *self.glossary.taken, "P", "E")
        return any(other == name or other.startswith(f"{name}_") for other in names)

    def name(self, name: str) -> str:
        r"""With \varepsilon and its like, if that is how the user writes them."""

        def variant(command: re.Match[str]) -> str:
            return rf"\var{command[1]}" if f"var{command[1]}" in self.glossary.taken else command[0]

        return re.sub(r"\\(epsilon|phi|theta|rho)(?![a-z])", variant, super().name(name))

    def reads(self, printed: str, meaning: Node) -> str:
        """Notes what `printed` stands for, and gives it in one piece."""
        plain = _Meanings(self.scope, self.style, self.among).show(meaning, Level.POWER)
        self.glossary.readings[unmarked(printed)] = unmarked(plain)
        return unmarked(printed)

    on_Slot = _Meanings.on_Slot

    def on_Shorthand(self, node: Shorthand) -> Printed:
        return self.reads(node.latex, node.meaning) if node.meaning else node.latex, Level.ATOM

    def on_Label(self, node: ex.Label) -> Printed:
        if node.text in self.scope.names or not node.text.strip():
            return super().on_Label(node)
        return self.reads(self.bare_label(node.text), node), Level.ATOM

    def on_Pow(self, node: ex.Pow) -> Printed:
        if node.exponent == ex.ONE:
            return self.piece(node.base) if _is_symbolic(node.base) else self._factor(node.base)
        if isinstance(node.base, ex.Apply) and node.base.function == "log":
            power = self.script("^", self.slashed(node.exponent))
            inside = self.show(node.base.arguments[0], Level.ATOM)
            return self.bracket(rf"\ln {inside}") + power, Level.POWER
        if isinstance(node.base, Moment) and self.show(node.base).endswith("]"):
            power = self.script("^", self.slashed(node.exponent))
            return self.bracket(self.show(node.base)) + power, Level.POWER
        return super().on_Pow(node)

    def _factor(self, node: Expr) -> Printed:
        return self.show(node, Level.POWER), Level.POWER

    def on_Mul(self, node: ex.Mul) -> Printed:
        """A 1 among numbers shows what was put in, but before a letter it shows nothing."""
        factors = node.factors
        if any(_is_symbolic(f) or isinstance(f, ex.Apply) for f in factors):
            factors = tuple(factor for factor in factors if factor != ex.ONE)
        bases = [getattr(factor, "base", factor) for factor in factors]
        if (
            len(bases) > 1
            and not bases[0].children
            and _is_symbolic(bases[0])
            and bases[0] in bases[1:]
        ):
            if bases[2:3] == bases[:1] and getattr(factors[1], "function", "") == "exp":
                halves = (
                    self.show(ex.multiply(*x), Level.PRODUCT) for x in (factors[:2], factors[2:])
                )
                return rf"{AT_PRODUCT} \cdot ".join(halves), Level.PRODUCT
            rest, level = self.piece(ex.multiply(*factors[1:]))
            rest = self.held((rest, level), Level.PRODUCT if factors[2:] else Level.POWER)
            return rf"{self.show(factors[0], Level.POWER)}{AT_PRODUCT} \cdot {rest}", Level.PRODUCT
        return (
            super().on_Mul(replace(node, factors=factors)) if factors[1:] else self.piece(*factors)
        )

    @contextmanager
    def _small(self) -> Iterator[None]:
        """Where there is little height, as in a fraction or a sentence, short ones have a slash."""
        outer, self._is_small = self._is_small, True
        try:
            yield
        finally:
            self._is_small = outer

    def inline(self, node: Node) -> str:
        with self._small():
            return self.show(node)

    def slashed(self, node: Node) -> str:
        with self._small():
            return super().slashed(node)

    def all_of(self, parts: tuple[Node, ...]) -> str:
        if parts[1:] and self.glossary.intersects and all(map(is_set, parts)):
            return rf"{AT_SUM} \cap ".join(self.show(part, Level.NEGATED) for part in parts)
        with self._small():
            return super().all_of(parts)

    def unsigned(self, written: str) -> Printed:
        is_short = self._is_small and re.fullmatch(r"\d{1,12}/\d{1,12}", written)
        return (written, Level.QUOTIENT) if is_short else super().unsigned(written)

    def on_Div(self, node: ex.Div) -> Printed:
        is_small = self._is_small
        with self._small():
            above, below = self.piece(node.numerator), self.piece(node.denominator)
        if is_small and all(width(x) < _SHORT and "/" not in x for x, _ in (above, below)):
            return (
                f"{self.held(above, Level.PRODUCT)}/{self.held(below, Level.POWER)}",
                Level.QUOTIENT,
            )
        return self._fraction(above, below)

    def on_Between(self, node: ex.Between) -> Printed:
        shown, level = super().on_Between(node)
        body = self.show(node.body)
        plain = f"[{body}]"
        is_low = shown.startswith(plain)
        return rf"\Bigl[ {body} \Bigr]{shown[len(plain) :]}" if is_low else shown, level

    def _conjuncts(self, parts: Iterable[Node]) -> list[Printed]:
        """With x > 0 and x < 1 as 0 < x < 1."""
        parts = list(parts)
        for at, (low, high) in enumerate(pairwise(list(parts))):
            if isinstance(low, ev.Compare) and isinstance(high, ev.Compare):
                signs = low.relation[0] + high.relation[0]
                if signs == "><" and low.left == high.left and parts[at] is low:
                    parts[at] = ev.Compare(ev.MIRRORED[low.relation], low.right, low.left)
        return super()._conjuncts(parts)

    def on_Cases(self, node: ex.Cases) -> Printed:
        """The finite value comes first."""
        match node:
            case ex.Cases(((ex.INFINITY, beyond) as last, (_, within) as first)):
                if within == ev.complement(beyond):
                    node = ex.Cases((first, last))
        return super().on_Cases(node)

    def on_Integers(self, node: ev.Integers) -> Printed:
        match node:
            case ev.Integers(ex.Number(int(low)), ex.Number(int(high))) if 0 <= high - low < 3:
                return self.piece(ev.Values(tuple(map(ex.Number, range(low, high + 1)))))
        return super().on_Integers(node)

    def times(self, left: Expr, right: Expr, before: str, after: str) -> str:
        if isinstance(left, ex.Number) and not _is_symbolic(right) and after.startswith("("):
            return rf"{AT_PRODUCT} \cdot "
        if left == ex.ZERO:
            return rf"{AT_PRODUCT} \cdot "
        is_short = re.fullmatch(rf"[\d.]+|{_LETTER}", before) and re.fullmatch(_LETTER, after)
        if is_short and not isinstance(left, ex.Number):
            return f"{AT_FACTOR} "
        is_bracketed = isinstance(left, ex.Number) and after.startswith(("(", "\\")) and is_short
        return "" if is_bracketed else super().times(left, right, before, after)

    def on_Apply(self, node: ex.Apply) -> Printed:
        if node.function not in _FUNCTIONS:
            return super().on_Apply(node)
        slots = tuple(Slot(at + 1) for at in range(len(node.arguments)))
        name = _FUNCTIONS[node.function]
        self.reads(name + self.bracket(self.listed(slots)), replace(node, arguments=slots))
        return name + self.bracket(self.listed(node.arguments)), Level.ATOM

    def apply_exp(self, x: Expr) -> Printed:
        """With x (-a - b) as -(a + b) x."""
        *rest, last = x.factors if isinstance(x, ex.Mul) else (x,)
        if rest and isinstance(last, ex.Add):
            opposites = [term.operand for term in last.terms if isinstance(term, ex.Neg)]
            if len(opposites) == len(last.terms):
                x = ex.Neg(ex.multiply(ex.add(*opposites), *rest))
        return super().apply_exp(x)

    def apply_harmonic(self, n: Expr) -> Printed:
        glossary, k = self.glossary, self.show(self.index(n, "nk"))
        if "harmonic" not in glossary.letters:
            name = glossary.letters["harmonic"] = self.name(glossary.spare("Hh", self.is_taken))
            total = maths(rf"1 + 1/2 + \dots + 1/{k}")
            glossary.due.append((maths(f"{name}_{{{k}}}"), f"the harmonic number {total}"))
        name = glossary.letters["harmonic"]
        self.reads(f"{name}_{{#1}}", ex.Apply("harmonic", (Slot(),)))
        return name + self.script("_", self.show(n)), Level.ATOM

    def on_AtLeast(self, node: ev.AtLeast) -> Printed:
        each = self.listed(self.show(part, Level.NEGATED) for part in node.parts)
        return self.reads(
            rf"\text{{at least {node.count} of }} {each} \text{{ occur}}", node
        ), Level.JOINED

    def on_RangeOf(self, node: ev.RangeOf) -> Printed:
        return self.reads(rf"\text{{the range of }} {self.show(node.variable)}", node), Level.ATOM


def _is_symbolic(node: Expr) -> bool:
    return bool(node.mentions or node.parameters) or ex.Dummy in map(
        type, (node, *node.descendants)
    )
