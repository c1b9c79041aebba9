"""Spells out what working leaves to the graph: Y(1), Y_x, Y^{a=1} and P(y | do(x))."""

from dataclasses import dataclass
from itertools import pairwise

from exactprob.model.causes import CausalGraph, Do, Potential
from exactprob.model.node import walk
from exactprob.notation.syntax import Syntax, after_group, at, top_level
from exactprob.notation.tokens.excerpt import Excerpt

Tokens = list[Syntax]


def spelt_out(tokens: Tokens, excerpt: Excerpt) -> Tokens:
    graph = excerpt.scope.graph
    if graph is None or not excerpt.working:
        return tokens
    speller, joined = _Speller(excerpt, graph, set()), Tokens()
    for index, token in enumerate(tokens):
        before, (first, second) = at(tokens, index - 1), (at(tokens, index + n) for n in (1, 2))
        if token.text == "'" and speller.member(before):
            token = Syntax("NAME", f"{joined.pop().text}'", before.start, token.end, before.gap)
        elif token.text + first.text in ("do(", "_{", "^{") and at(tokens, index + 3).text == "=":
            speller.treated.add(second.text.upper() if speller.member(second) else second.text)
        joined.append(token)
    for declared in excerpt.scope.names.values():
        for part in walk(declared.definition) if declared.definition else ():
            if isinstance(part, Do | Potential):
                speller.treated.update(name.name for name, _ in part.settings)
    return speller.spelt(joined)


def _items(tokens: Tokens) -> list[tuple[Tokens, Tokens]]:
    """The items between commas and bars, each after its mark."""
    marks = [i for i in top_level(tokens) if tokens[i].type in ("COMMA", "BAR")]
    cuts = pairwise([-1, *marks, len(tokens)])
    return [(tokens[max(start, 0) : start + 1], tokens[start + 1 : end]) for start, end in cuts]


def _equation(name: str, value: Tokens) -> Tokens:
    return [value[0].become("NAME", name), value[0].become("RELATION", "="), *value]


@dataclass
class _Speller:
    """`treated` are the names that the text or a definition is seen to set."""

    excerpt: Excerpt
    graph: CausalGraph
    treated: set[str]

    def member(self, letter: Syntax) -> str | None:
        """The X of which x or x' is a value."""
        name, known = letter.text.rstrip("'"), self.excerpt.scope.names.get(letter.text)
        is_free = letter.type == "NAME" and (known is None or known.kind == "parameter")
        is_value = is_free and name.islower() and name.upper() in self.graph.diagram.parents
        return name.upper() if is_value else None

    def spelt(self, tokens: Tokens) -> Tokens:
        done, starts = Tokens(), top_level(tokens)
        for start, end in pairwise([*starts, len(tokens)]):
            part, before = tokens[start:end], at(done, len(done) - 1)
            if part[1:] and part[-1].type == "CLOSE" and self._is_shallow(part):
                part[1:-1] = self.spelt(part[1:-1])
                if before.text in ("P", "do", "E"):
                    part[1:-1] = self._events(part[1:-1], before.text == "E")
            scripted = before.type in ("SUB", "POWER")
            subject = at(done, len(done) - 1 - scripted)
            if (scripted or part[0].text == "(") and (own := self._potential(subject, before, part)):
                done[len(done) - 1 - scripted :], part = [], own
            done += part
        return done

    def _is_shallow(self, tokens: Tokens) -> bool:
        return sum(token.type == "OPEN" for token in tokens) < 100

    def _events(self, tokens: Tokens, is_mean: bool) -> Tokens:
        """The y of P(y) is Y = y, and y_x is Y_x = y."""
        done = Tokens()
        for mark, item in _items(tokens):
            name = item and (mark or not is_mean) and self.member(item[0])
            if name:
                subject, *value = _equation(name, item[:1])
                is_script = at(item, 1).type == "SUB" and after_group(item, 2) == len(item)
                own = is_script and not at(item, 2).text.isdigit() and item[2:]
                left = self._potential(subject, item[1], own) if own else [subject] * (not item[1:])
                item = [*left, *value] if left else item
            done += mark + item
        return done

    def _potential(self, subject: Syntax, mark: Syntax, script: Tokens) -> Tokens:
        """The subject with its settings in full, or nothing if the script is not of that kind."""
        diagram, written = self.graph.diagram, "".join(t.text for t in script).strip("{()}")
        is_own = f"{subject.text}_{written}" in self.excerpt.scope.names and mark.type == "SUB"
        is_power = mark.type == "POWER" and written.isdigit() and int(written[:2]) > 1
        if subject.type != "NAME" or subject.text not in diagram.parents or is_own or is_power:
            return []
        causes = diagram.ancestors([subject.text]) - {subject.text, *self.graph.latent}
        inside = script
        while inside[1:] and after_group(inside, 0) == len(inside):
            inside = inside[1:-1]
        items = [item for _, item in _items(inside)]
        named = {at(item, 0).text.rstrip("'").upper() for item in items}
        unnamed = diagram.in_order((causes - named) & self.treated or causes - named)
        done = [subject, subject.become("SUB", "_"), script[0].become("OPEN", "{")]
        for item in items:
            name = self.member(at(item, 0)) or at(item, 0).text
            if name in causes and (not item[1:] or item[1].text in ("=", "_")):
                done += _equation(name, item[2:] if item[2:] and item[1].text == "=" else item)
            elif [token.type for token in item] != ["NUMBER"] or not unnamed:
                return []
            elif unnamed[1:]:
                readings = (f"{subject.text}_{{{n}={item[0].text}}}" for n in unnamed[:-3:-1])
                first, second = readings
                return [self.excerpt.ambiguous_token(subject.start, script[-1].end, first, second)]
            else:
                done += _equation(unnamed[0], item)
            done.append(script[-1].become("COMMA", ","))
        return [*done[:-1], script[-1].become("CLOSE", "}")]
