"""Sets summaries, densities and quantiles in a book's symbols, or else gives them a letter."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model import statements as st
from exactprob.model import terms
from exactprob.model.node import Expr, Node, outermost, walk
from exactprob.model.scope import Declaration
from exactprob.printing.printer import Level, Printed, unmarked
from exactprob.printing.textbook import laws, statements, summaries
from exactprob.printing.textbook.formulas import Formulas, Slot
from exactprob.printing.textbook.prose import Prose, as_maths, maths
from exactprob.printing.widths import width

_OPERATORS = {"sum": r"\sum", "product": r"\prod", "max": r"\max", "min": r"\min"}
_LETTERS = {
    "first": "TUV", "waiting_time": "TUV", "count": "NKM", "distinct": "DK", "longest_run": "LR",
    "most_alike": "MK", "sum": "S", "max": "M", "mean": "M",
}  # fmt: skip
_WIDEST_SUBSCRIPT = 56
_HALF = ex.divide(ex.ONE, ex.Number(2))


class Textbook(Formulas):
    def letter(
        self, key: object, wanted: Iterable[str], said: Callable[[str], tuple[str, Prose]]
    ) -> str:
        """The letter for `key`. For a new one, `said` gives its general form and its meaning."""
        glossary = self.glossary
        if key not in glossary.letters:
            own = self._name_for(key)
            glossary.letters[key] = self.name(own or glossary.spare(wanted, self.is_taken))
            form, meaning = said(glossary.letters[key])
            glossary.due.append((maths(form), meaning))
        return glossary.letters[key]

    def _name_for(self, key: object) -> str | None:
        """The user's own name for it."""
        named = (d for d in self.scope.names.values() if d.definition is not None)
        return next((d.name for d in named if self.key_of(d.definition) == key), None)

    def key_of(self, node: Node | None) -> Node | None:
        if isinstance(node, ev.Compare) and isinstance(node.left, sq.Summary):
            return replace(node, left=summaries.canonical(node.left, self.scope))
        return summaries.canonical(node, self.scope) if isinstance(node, sq.Summary) else node

    def lettered(self, node: Node, wanted: str, meaning: Callable[[], Prose]) -> Printed:
        """What varies with the index of a sum can have no one letter, and is said in its place."""
        if _free_dummies(node):
            return self.reads(f"({as_maths(meaning())})", node), Level.ATOM
        name = self.letter(node, wanted, lambda name: (name, meaning()))
        return name if self._name_for(node) else self.reads(name, node), Level.ATOM

    def abbreviate(self, node: Node, wanted: str) -> str:
        """Gives a letter to what does have a symbol."""
        return self.lettered(node, wanted, lambda: self.defining(node))[0]

    def defining(self, node: Node) -> Prose:
        key = self.key_of(node)
        found = self._symbol(key) if isinstance(key, sq.Summary) else None
        return self.meaning(node) or (maths(found[0]) if found else self.maths(node))

    def _family(
        self, member: Callable[[Expr], Expr], at: Expr, wanted: str, form: str, index: ex.Dummy
    ) -> Printed:
        """One letter for all the members, such as D_n or N(t)."""
        general = member(Slot())

        def said(name: str) -> tuple[str, Prose]:
            return form % (name, self.show(index)), self.meaning(member(index)) or ""

        name = self.letter(general, wanted, said)
        self.reads(form % (name, "#1"), general)
        return form % (name, self.slashed(at)), Level.ATOM

    def meaning(self, node: Node) -> Prose | None:
        """A noun phrase for what has no symbol."""
        match key := self.key_of(node):
            case sq.Summary() if self._symbol(key) is None:
                return summaries.described(key, self)
            case ev.Compare("=", sq.Summary(of, "pattern"), pattern):
                said = summaries.pattern_clause(of, pattern, self)
                return said and f"the event that {said}"
        return None

    def on_Compare(self, node: ev.Compare) -> Printed:
        if getattr(node.left, "method", "") == "pattern" and node.relation in ("=", "!="):
            event = self.key_of(replace(node, relation="="))
            if isinstance(event, ev.Compare) and (meaning := self.meaning(event)):
                if node.relation == "!=":
                    return self.piece(ev.Not(event))
                return self.lettered(event, "ABCD", lambda: meaning)
        return super().on_Compare(node)

    def _introduce(
        self, key: object, form: Callable[[], str], meaning: Callable[[], Prose]
    ) -> None:
        """Says what a symbol means, the first time that it is used."""
        if key not in self.glossary.letters:
            self.glossary.letters[key] = ""
            self.glossary.due.append((maths(form()), meaning()))

    def on_Sequence(self, node: sq.Sequence) -> Printed:
        if summaries.is_sample(node, self.scope):
            i = self.index(node)
            self._introduce(
                node, lambda: self.show(sq.Element(node, i)), lambda: summaries.draw(node, i, self)
            )
        return self.on_RandomName(node)

    def on_Element(self, node: sq.Element) -> Printed:
        def written(index: Expr) -> str:
            name = self.show(node.sequence)
            name = (f"({name})" if "_" in name else name) + self.script("_", self.slashed(index))
            return f"{self.word(node.attribute)}({name})" if node.attribute else name

        if node.attribute or "_" in node.sequence.name:
            self.reads(written(Slot()), replace(node, index=Slot()))
        return written(node.index), Level.ATOM

    def on_Slice(self, node: sq.Slice) -> Printed:
        return self.bracket(as_maths(summaries.elements(node, self))), Level.ATOM

    def on_Summary(self, node: sq.Summary) -> Printed:
        node = summaries.canonical(node, self.scope)
        if node not in self.glossary.letters and (found := self._symbol(node)):
            is_new_mean = node.method == "mean" and not (
                _free_dummies(node) or self._name_for(node)
            )
            if node.method == "smallest" or is_new_mean:
                self._introduce((node,), lambda: found[0], lambda: summaries.described(node, self))
            return self.reads(found[0], node), found[1]
        wanted, of = summaries.initial(node) + _LETTERS.get(node.method, "U"), node.of
        if not self._name_for(node):
            if (t := summaries.deadline_of(node, self.scope)) is not None:
                return self._arrivals(node, t)
            endless = replace(node, of=replace(of, high=None))
            varies = _free_dummies(node) or node.method == "distinct"
            if of.high is not None and varies and not _free_dummies(endless):
                n = self.index(node, "nk")
                return self._family(
                    lambda n: replace(node, of=replace(of, high=n)), of.high, wanted, "%s_{%s}", n
                )
        return self.lettered(node, wanted, lambda: summaries.described(node, self))

    def _arrivals(self, node: sq.Summary, t: Expr) -> Printed:
        i = self.index(t)
        total = sq.Summary(replace(node.of, high=i), "sum")

        def by(time: Expr) -> Expr:
            return replace(node, arguments=(sq.AtIndex(i, ev.Compare("<=", total, time)),))

        return self._family(by, t, "NK", "%s(%s)", self.index(i, "tsu"))

    def _symbol(self, node: sq.Summary) -> Printed | None:
        of, method = node.of, node.method
        if method in _OPERATORS:
            return self._operator_over(node)
        name = of.sequence.name
        if of.attribute or of.low is not None or "_" in name:
            return None
        if method == "smallest" and of.high is None:
            self.reads(f"{self.name(name)}_{{(#1)}}", replace(node, arguments=(Slot(),)))
            return f"{self.name(name)}_{{({self.show(node.arguments[0])})}}", Level.ATOM
        own = self.scope.names.get(f"{name}_bar")
        if method == "mean" and not node.arguments and (own is None or own.definition == node):
            size = self.script("_", self.show(of.high)) if of.high is not None else ""
            return rf"\overline{{{self.name(name)}}}{size}", Level.ATOM
        return None

    def _operator_over(self, node: sq.Summary) -> Printed | None:
        of, i = node.of, self.index(node)
        (low, high), body = summaries.ends(of, self.scope), summaries.element(of, i)
        rule = next(iter(node.arguments), sq.AtIndex(i, body))
        assert isinstance(rule, sq.AtIndex)
        is_short = low == ex.ONE and high in (ex.Number(2), ex.Number(3))
        if node.method == "sum" and not node.arguments and (is_short or isinstance(high, ex.Dummy)):
            terms = summaries.listed(low, high, lambda k: self.show(replace(body, index=k)), " + ")
            return terms, Level.SUM
        index, is_whole = self.show(rule.index), (of.low, of.high) == (None, None)
        if high is None or not self._is_defined_throughout(rule, of):
            if not is_whole:
                return None
            limits = self.script("_", index)
        elif node.method in ("max", "min"):
            within = rf"{self.show(low)} \le {index} \le {self.show(high)}"
            limits = self.script("_", index if is_whole else within)
        else:
            limits = self.script("_", f"{index}={self.show(low)}") + self.script(
                "^", self.show(high)
            )
        sign = _OPERATORS[node.method] + limits
        sign = sign if node.method in ("max", "min") else rf"{{\textstyle{sign}}}"
        each = rule.body if isinstance(rule.body, Expr) else ex.Indicator(rule.body)  # type: ignore[arg-type]
        return f"{sign} {self.show(each, Level.OPERATOR)}", Level.OPERATOR

    def _is_defined_throughout(self, rule: sq.AtIndex, of: sq.Slice) -> bool:
        """Indices at which the rule lacks an element are left out, so then no limits are shown."""
        whole = summaries.ends(sq.Slice(of.sequence), self.scope)
        return all(
            x.index == rule.index and summaries.ends(sq.Slice(x.sequence), self.scope) == whole
            for x in outermost(rule.body, sq.Element)
            if rule.index in walk(x.index)
        )

    def on_LongRun(self, node: sq.LongRun) -> Printed:
        if node.method == "limiting" or node.given or node.among:
            n = self.index(node, "nk")
            event = ev.Compare("=", sq.Element(node.sequence, n), node.state)
            chance = terms.Probability(event, given=node.given, among=node.among)
            return self.reads(self.show(ex.Limit(n, ex.INFINITY, chance)), node), Level.OPERATOR
        chain = maths(self.bracket(self.show(sq.Element(node.sequence, self.index(node, "nk")))))
        meaning = f"the stationary distribution of the chain {chain}"
        name = self.letter(
            ("stationary", node.sequence), ["pi", "nu", "rho"], lambda x: (x, meaning)
        )
        if isinstance(node.state, ex.Number):
            self.reads(f"{name}_{{#1}}", replace(node, state=Slot()))
        return self.reads(name + self.script("_", self.show(node.state)), node), Level.ATOM

    def _below(self, variable: Expr, at: Expr, *, is_alone: bool = True) -> str:
        """A variable as a subscript. If it would be hard to read, the capital of its point."""
        if isinstance(variable, ex.Tuple):
            pairs = zip(variable.items, getattr(at, "items", variable.items), strict=True)
            return ",".join(self._below(x, point, is_alone=False) for x, point in pairs)
        shown = self.slashed(variable)
        is_crowded = width(shown) > _WIDEST_SUBSCRIPT or re.search(r"\\(?:frac|max|min|sum)", shown)
        if isinstance(variable, ex.Variable | sq.Element) or (is_alone and not is_crowded):
            return shown
        point = getattr(at, "name", "")
        return self.abbreviate(variable, point.upper() * (point in [*"uvwyzmst"]) + "UVW")

    def _function_of(
        self, node: terms.DensityAt | terms.Quantile, symbol: str, at: Expr
    ) -> Printed:
        """f_{X|Y}(x | y) where each condition gives a variable a value, and else f_X(x | A)."""
        points = at.items if isinstance(at, ex.Tuple) else (at,)
        slots = tuple(Slot(k + 1) for k in range(len(points)))
        given = [part for part in node.given if isinstance(part, ev.Compare)]
        are_values = given and len(given) == len(node.given) and all(
            part.relation == "=" and isinstance(part.left, ex.Variable) and not part.right.is_random
            for part in given
        )  # fmt: skip
        below = self._below(node.variable, at)
        below += rf" \mid {','.join(self.show(part.left) for part in given)}" * bool(are_values)
        conditions = tuple(part.right for part in given) if are_values else node.given
        name, bare = symbol + self.script("_", below), replace(node, given=conditions)
        name = f"{{{name}}}" if self._population(node)[0] else name
        general = type(node)(node.variable, ex.Tuple(slots) if slots[1:] else slots[0])
        general = replace(general, given=node.given, among=node.among)
        self.reads(self.term(name, self.listed(slots), bare)[0], general)
        return unmarked(self.term(name, self.listed(points), bare)[0]), Level.ATOM

    def on_DensityAt(self, node: terms.DensityAt) -> Printed:
        return self._function_of(node, "f", node.at)

    def name_median(self, node: terms.Quantile) -> None:
        is_plain = node.level == _HALF and not (node.given or node.among)
        if is_plain and ("median", node) not in self.glossary.letters:
            letter = self.glossary.letters["median", node] = self.glossary.spare("m", self.is_taken)
            meaning = f"the median of {self.maths(node.variable)}"
            self.glossary.due.append((maths(self.name(letter)), meaning))

    def on_Quantile(self, node: terms.Quantile) -> Printed:
        x = node.variable
        if letter := self.glossary.letters.get(("median", node)):
            return self.reads(self.name(letter), node), Level.ATOM
        if node.level == _HALF:
            return self.term(self.word("median"), self.show(x), node)
        is_plain = isinstance(x, ex.Variable) and len(x.name) == 1 and x.name.isupper()
        if not (is_plain and isinstance(node.level, ex.Number)) or node.given or node.among:
            return self._function_of(node, "F^{-1}", node.level)
        assert isinstance(x, ex.Variable)
        p, small = self.show(self.index(node, "pq")), x.name.lower()
        if ("quantile", x) not in self.glossary.letters:
            self.glossary.letters["quantile", x] = small
            meaning = f"the {maths(p)}-quantile of {self.maths(x)}"
            self.glossary.due.append((maths(f"{small}_{{{p}}}"), meaning))
        return self.reads(small + self.script("_", self.slashed(node.level)), node), Level.ATOM

    def on_Law(self, node: st.Law) -> Printed:
        return as_maths(laws.predicate(node, ex.Variable("X"), self).rest), Level.ATOM

    def on_Structure(self, node: st.Structure | Declaration) -> Printed:
        return as_maths(statements.clause(node, self)), Level.RELATION

    on_Follows = on_Counts = on_Process = on_ConditionalTable = on_Declaration = on_Structure
    on_CausalGraph = on_Structure


def _free_dummies(node: Node) -> set[Node]:
    if isinstance(node, ex.Dummy):
        return {node}
    found = set[Node]().union(*map(_free_dummies, node.children))
    return found - {node.index} if isinstance(node, sq.AtIndex | ex.Binder | ex.Limit) else found
