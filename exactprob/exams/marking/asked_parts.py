"""What a part asks, as a marker needs it: the names on the paper, and which values are right."""

from dataclasses import dataclass

import sympy

from exactprob.algebra.caching import cached_property
from exactprob.api.query_context import QueryContext
from exactprob.checking.idioms import implied_names
from exactprob.derivation.points import differ
from exactprob.errors import Undecided
from exactprob.exams.marking.formula_comparison import Function
from exactprob.exams.paper import Part
from exactprob.inference.parameters import plain
from exactprob.model.node import Expr, Node
from exactprob.model.terms import DensityAt


@dataclass(frozen=True)
class Asked:
    part: Part

    @cached_property
    def _read(self) -> tuple[QueryContext, Expr]:
        """Only when it is needed, since a true-false part asks a claim and has no term."""
        return self.part.query_context.read(self.part.asked, "term")

    @property
    def context(self) -> QueryContext:
        return self._read[0]

    @property
    def term(self) -> Expr:
        return self._read[1]

    @cached_property
    def _stated(self) -> list[Node]:
        engine = self.part.query_context.engine
        definitions = [declared.definition for declared in engine.scope.names.values()]
        return [*[fact.statement for fact in engine.world.facts], *filter(None, definitions)]

    @cached_property
    def known(self) -> set[str]:
        """The names on the paper. Those of varied numbers are not: a student's p is their own."""
        engine = self.part.query_context.engine
        random = {name for name, own in engine.scope.names.items() if own.kind != "parameter"}
        shown = [node.parameters | node.mentions for node in (self.part.asked, *self._stated)]
        return random.union(implied_names(engine), *shown)

    @cached_property
    def arguments(self) -> set[str]:
        """The letters that the question brings in, such as the x of a density."""
        of_model = [node.parameters for node in self._stated if node.mentions or node.is_random]
        return set(self.part.asked.parameters).difference(*of_model)

    def value_of(self, typed: Expr) -> sympy.Expr:
        engine = self.context.read(typed, "term")[0].engine
        return plain(engine.solve(engine.lower(typed, self.context.among)).value)

    def function(self, value: sympy.Expr) -> Function:
        engine = self.context.engine
        region = engine.parameters
        if self.part.kind != "bounds":
            answer = engine.answer(self.term, self.context.among)
            region = region.also(*answer.conditions, *answer.provisos)
        is_density = isinstance(self.term, DensityAt)
        return Function.of(value, region, self.arguments, is_density=is_density)

    def is_right(self, typed: Expr, value: sympy.Expr) -> bool:
        """Whether it is `value`, as closely as the paper asks."""
        found = self.value_of(typed)
        if found.free_symbols or value.free_symbols:
            return self.function(value).difference([(found, sympy.true)]) is None
        if found.is_finite and value.is_finite and not self.part.precision.is_exact:
            return self.part.precision.accepts(value, found)
        if (differs := differ(found, value, {})) is None:
            raise Undecided("This has no real value.")
        return not differs
