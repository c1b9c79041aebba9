"""Reads the looser events of a document's notes: P(3), P({HH, HT}), P(A/B) and provisos."""

from itertools import accumulate

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition
from exactprob.notation.context import Context
from exactprob.notation.inspection import is_whole
from exactprob.notation.syntax import NAMES, Syntax, after_group

_IN_AN_OUTCOME = NAMES | {"NUMBER", "OPEN", "CLOSE", "COMMA", "SUB", "SIGN"}


def listed(context: Context, syntax: Syntax) -> Proposition | None:
    """Outcomes in braces are values of one hidden variable, and so exclude each other."""
    if syntax.type != "group" or syntax.parts[0].text != "\\{" or not syntax.inside:
        return None
    members = syntax.inside
    if any(leaf.type not in _IN_AN_OUTCOME for member in members for leaf in member.leaves()):
        return None
    if not members[1:] and (members[0].type == "PROSE" or context.knows(members[0].text)):
        return None
    return one_of(context, members)


def one_of(context: Context, members: list[Syntax]) -> Proposition:
    values: list[ex.Number | ex.Label] = []
    for member in members:
        text = "".join(leaf.text for leaf in member.leaves() if leaf.text not in ("{", "}"))
        context.check_free(f" {text}", member)
        if context.kind(text) == "event":
            raise context.source.ambiguous(member, "an event", "one outcome of a set")
        is_number = is_whole(member) and len(text) < 10 and str(int(text)) == text
        values.append(ex.Number(int(text)) if is_number else ex.Label(text))
    is_numeric = all(isinstance(value, ex.Number) for value in values)
    hidden = ex.Variable("the number" if is_numeric else "the outcome")
    return ev.any_of(*[ev.Compare("=", hidden, value) for value in values])


def with_bars(tokens: list[Syntax]) -> list[Syntax]:
    """The slash of P(A/B) or P(X > 3/X > 1) is a bar, and that of P(a < X/Y < b) is not."""
    done = tokens[:]
    for start in [i + 1 for i, t in enumerate(tokens) if (t.type, t.text) == ("CALL", "P")]:
        inside = tokens[start : after_group(tokens, start)]
        depths = accumulate((t.type == "OPEN") - (t.type == "CLOSE") for t in inside)
        top = [i for i, depth in enumerate(depths) if depth == 1]
        slashes = [i for i in top if inside[i].text == "/" and inside[i + 1 :]]
        slashes = [i for i in slashes if inside[i + 1].type != "NUMBER"]
        if len(slashes) != 1 or any(token.type == "BAR" for token in inside):
            continue
        slash, relations = slashes[0], [i for i in top if inside[i].type == "RELATION"]
        is_between = relations and relations[0] < slash < relations[-1]
        left, right = inside[slash - 1].text, inside[slash + 1].text
        if not relations or (is_between and right == inside[1].text and not left.isupper()):
            done[start + slash] = inside[slash].become("BAR", "given")
    return done
