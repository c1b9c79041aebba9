"""Spells out what working leaves to the graph: Y(1), Y_x, Y^{a=1} and P(y | do(x))."""

from itertools import pairwise

from exactprob.model.causes import CausalGraph
from exactprob.notation.syntax import DEEPEST_NESTING, Syntax, after_group, at, top_level
from exactprob.notation.tokens.excerpt import Excerpt

Tokens = list[Syntax]
_SETTING = ("do(=", "do()", "_{=", "^{=")


def _items(tokens: Tokens) -> list[tuple[Tokens, Tokens]]:
    """The items between commas and bars, each after its mark."""
    marks = [i for i in top_level(tokens) if tokens[i].type in ("COMMA", "BAR")]
    cuts = pairwise([-1, *marks, len(tokens)])
    return [(tokens[max(i, 0) : i + 1], tokens[i + 1 : j]) for i, j in cuts]


def _equation(name: str, value: Tokens) -> Tokens:
    return [value[0].become("NAME", name), value[0].become("RELATION", "="), *value]


class Speller:
    """`treated` are the names that the text is seen to set."""

    def __init__(self, excerpt: Excerpt, graph: CausalGraph, tokens: Tokens) -> None:
        self.excerpt, self.graph = excerpt, graph
        runs = ([token.text for token in tokens[i : i + 4]] for i in range(len(tokens) - 3))
        self.treated = {c.upper() for a, b, c, d in runs if a + b + d in _SETTING}

    def member(self, letter: Syntax) -> str | None:
        """The X of which x or x' is a value."""
        name, known = letter.text.rstrip("'"), self.excerpt.scope.names.get(letter.text)
        is_free = letter.type == "NAME" and (known is None or known.kind == "parameter")
        is_value = is_free and name.islower() and name.upper() in self.graph.diagram.parents
        return name.upper() if is_value else None

    def spelt(self, tokens: Tokens, depth: int = 0) -> Tokens:
        done = Tokens()
        for start, end in pairwise([*top_level(tokens), len(tokens)]):
            part, before = tokens[start:end], at(done, len(done) - 1)
            if part[0].text == "'" and self.member(before):
                part = [done.pop().become("NAME", f"{before.text}'")]
            elif part[1:] and part[-1].type == "CLOSE" and depth < DEEPEST_NESTING:
                part[1:-1] = self.spelt(part[1:-1], depth + 1)
                if before.text in ("P", "do", "E") or (before.text == "p" and self.member(part[1])):
                    done[-1] = before.become("CALL", "P") if before.text == "p" else before
                    part[1:-1] = [t for m, i in _items(part[1:-1]) for t in m + self._event(i)]
            first = len(done) - 1 - (before.type in ("SUB", "POWER"))
            is_script = before.type in ("SUB", "POWER") or part[0].text == "("
            if is_script and (own := self._potential(at(done, first), before, part)):
                done[first:], part = [], own
            done += part
        return done

    def _event(self, item: Tokens) -> Tokens:
        """The y of P(y) is Y = y, and y_x is Y_x = y."""
        if not (name := self.member(at(item, 0))):
            return item
        subject, *value = _equation(name, item[:1])
        is_set = item[2:] and item[1].type == "SUB" and after_group(item, 2) == len(item)
        is_set = is_set and item[2].type != "NUMBER"
        left = self._potential(subject, item[1], item[2:]) if is_set else [subject] * (not item[1:])
        return [*left, *value] if left else item

    def _potential(self, subject: Syntax, mark: Syntax, script: Tokens) -> Tokens:
        """The subject with its settings in full, or nothing if the script is not of that kind."""
        diagram, written = self.graph.diagram, "".join(t.text for t in script).strip("{()}")
        is_own = f"{subject.text}_{written}" in self.excerpt.scope.names and mark.type == "SUB"
        is_power = mark.type == "POWER" and written[:1].isdigit() and written not in ("0", "1")
        if subject.type != "NAME" or subject.text not in diagram.parents or is_own or is_power:
            return []
        inside, done = script, [subject, subject.become("SUB", "_"), script[0].become("OPEN", "{")]
        while inside[1:] and after_group(inside, 0) == len(inside):
            inside = inside[1:-1]
        causes = diagram.ancestors([subject.text]) - {subject.text, *self.graph.latent}
        rest = causes - {at(item, 0).text.rstrip("'").upper() for _, item in _items(inside)}
        unnamed = diagram.in_order(rest & self.treated or rest)
        for comma, item in _items(inside):
            name, sign = self.member(at(item, 0)) or at(item, 0).text, at(item, 1).text
            if name in causes and (sign == "=" or (sign == "_") == (name == item[0].text)):
                done += comma + _equation(name, item[2:] if sign == "=" and item[2:] else item)
            elif [token.type for token in item] != ["NUMBER"] or not unnamed:
                return []
            elif unnamed[1:]:
                one, other = (f"{subject.text}_{{{n}={item[0].text}}}" for n in unnamed[:-3:-1])
                return [self.excerpt.ambiguous_token(subject.start, script[-1].end, one, other)]
            else:
                done += comma + _equation(unnamed[0], item)
        return [*done, script[-1].become("CLOSE", "}")]
