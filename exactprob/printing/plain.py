"""Prints statements, laws and sequences, which completes the plain notation."""

from exactprob.laws.families import FAMILIES
from exactprob.laws.own import arguments_in
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model import statements as st
from exactprob.model.causes import CausalGraph
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Node
from exactprob.model.scope import Declaration
from exactprob.model.signatures import spelled
from exactprob.printing.printer import AT_SUM, Level, Printed
from exactprob.printing.probability import Probability


class Plain(Probability):
    truth = "true"

    def on_Table(self, node: st.Table) -> Printed:
        entries = [f"{self.show(key)}: {self.show(value)}" for key, value in node.entries]
        return self.bracket(self.listed(entries), "{}"), Level.ATOM

    def on_Formula(self, node: st.Formula) -> Printed:
        parts: list[Node | str] = [node.body] if node.on == ev.ALWAYS else [node.body, node.on]
        if arguments_in(node.body, node.on) != node.dummies:
            of = ex.Tuple(node.dummies) if len(node.dummies) > 1 else node.dummies[0]
            parts.append(self.keyword("of", of))
        return self.listed(parts), Level.ATOM

    def on_Law(self, node: st.Law) -> Printed:
        given = dict(node.arguments)
        if tuple(given) in (("formula",), FAMILIES[node.family].positional):
            return self.call(node.family, *given.values())
        return self.call(node.family, *[self.keyword(*argument) for argument in node.arguments])

    def on_ConditionalTable(self, node: ConditionalTable) -> Printed:
        return self.piece(ev.all_of(*node.laws()))

    def on_Structure(self, node: st.Structure) -> Printed:
        """A call that is named as its class is: independent(A, B | C), possible(A)."""
        items = self.listed(node.children[len(node.given) :])
        return self.call(type(node).__name__.lower(), self.conditioned(items, node.given))

    def drawn(self, node: CausalGraph) -> list[str]:
        """The edges, and then the members that have none."""
        signs = (self.sign("->"), node.arrows), (self.sign("<->"), node.confounded)
        edges = [f"{self.name(a)} {sign} {self.name(b)}" for sign, own in signs for a, b in own]
        joined = {name for edge in (*node.arrows, *node.confounded) for name in edge}
        return edges + [self.show(m) for m in node.members if m.name not in joined]

    def on_CausalGraph(self, node: CausalGraph) -> Printed:
        latent = [f"{self.name(name)} [latent]" for name in node.latent]
        return f"graph {self.listed([*self.drawn(node), *latent])}", Level.STATEMENT

    def on_Follows(self, node: st.Follows) -> Printed:
        variable = self.conditioned(self.show(node.variable), node.given)
        return self.related(variable, "~", self.show(node.law))

    def on_Counts(self, node: st.Counts) -> Printed:
        cells = [(ex.literal(key if len(key) > 1 else key[0]), entry) for key, entry in node.cells]
        items = self.listed([*node.variables, st.Table(tuple(cells))])
        return self.call("counts", self.conditioned(items, node.given))

    def on_ForAll(self, node: st.ForAll) -> Printed:
        over = self.show(ev.Member(node.index, node.of))
        statement = self.show(node.statement)
        return f"{statement}{AT_SUM} {self.sign('for all')} {over}", Level.STATEMENT

    def defined(self, name: Node, definition: Printed) -> Printed:
        return f"{self.show(name)} {self.sign(':=')} {definition[0]}", Level.STATEMENT

    def on_Declaration(self, node: Declaration) -> Printed:
        if isinstance(node.definition, sq.Process):
            return self.piece(node.definition)
        if node.definition is not None:
            return self.defined(node.node, self.piece(node.definition))
        if node.values is None:
            return self.call("events", node.node) if node.kind == "event" else self.piece(node.node)
        values: Node = ev.Values(tuple(map(ex.literal, node.values)))
        if node.labels and len(node.labels) == len(node.values):
            values = st.Table(tuple((ex.literal(v), ex.Label(word)) for v, word in node.labels))
        return self.related(self.name(node.name), "in", self.show(values))

    def on_Process(self, node: sq.Process) -> Printed:
        name = self.conditioned(self.show(node.sequence), node.given)
        return f"{name} {self.sign(':=')} {self.constructor(node)}", Level.STATEMENT

    def constructor(self, node: sq.Process, *first: str) -> str:
        word, positional, keywords = spelled(node)
        options = [
            self.keyword(option, self.truth if option == "replace" else value)
            for option, value in keywords.items()
        ]
        source = f"{self.show(node.source)}." if isinstance(node, sq.Emitting) else ""
        return source + self.call(word, *first, *positional, *options)[0]

    def attribute(self, sequence: sq.Sequence, attribute: str | None) -> str:
        return self.show(sequence) + (f".{self.word(attribute)}" if attribute else "")

    def on_Element(self, node: sq.Element) -> Printed:
        index = self.bracket(self.show(node.index), "[]")
        return self.attribute(node.sequence, node.attribute) + index, Level.ATOM

    def on_Slice(self, node: sq.Slice) -> Printed:
        ends = [self.show(end) if end else "" for end in (node.low, node.high)]
        span = self.bracket(":".join(ends), "[]") if any(ends) else ""
        return self.attribute(node.sequence, node.attribute) + span, Level.ATOM

    def on_AtIndex(self, node: sq.AtIndex) -> Printed:
        return f"{self.show(node.index)}: {self.show(node.body)}", Level.STATEMENT

    def method(self, owner: Node, word: str, *arguments: Node | str) -> Printed:
        return f"{self.show(owner, Level.ATOM)}.{self.call(word, *arguments)[0]}", Level.ATOM

    def on_Summary(self, node: sq.Summary) -> Printed:
        return self.method(node.of, node.method, *node.arguments)

    def on_LongRun(self, node: sq.LongRun) -> Printed:
        method = f"{self.show(node.sequence)}.{self.word(node.method)}"
        return self.term(method, self.show(node.state), node)
