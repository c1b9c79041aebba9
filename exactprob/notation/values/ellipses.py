"""Fills in the dots of X_1 + ... + X_5, of 1, 3, ..., 9 and of their like."""

from itertools import pairwise

from exactprob.notation.context import Context
from exactprob.notation.syntax import Syntax, tree

MOST_FILLED = 10_000
_MOST_EVENTS = 8


def check_few(context: Context, events: int, syntax: Syntax) -> None:
    """Each event that a document joins doubles the work on it."""
    if context.notes and events > _MOST_EVENTS:
        raise context.error(f"More than {_MOST_EVENTS} events are not written out.", syntax)


def filled(context: Context, syntax: Syntax) -> Syntax:
    """A list, sum or the like, with each term that its dots stand for."""
    parts = syntax.parts
    while (dots := next((i for i, p in enumerate(parts) if p.type == "DOTS"), None)) is not None:
        if not 0 < dots < len(parts) - 1 or parts[dots - 1].text != parts[dots + 1].text:
            raise unclear(context, syntax)
        earlier = parts[: dots - 1 : 2]
        if dots > 2 and parts[dots - 3].text != parts[dots - 1].text:
            raise unclear(context, syntax)
        terms = _between(earlier, parts[dots + 2])
        if terms is None or len(parts) > 2 * MOST_FILLED:
            raise unclear(context, syntax)
        middle = [part for term in terms for part in (term, parts[dots + 1])]
        parts = [*parts[:dots], *middle, *parts[dots + 2 :]]
    return tree(syntax.type, parts) if parts is not syntax.parts else syntax


def unclear(context: Context, syntax: Syntax) -> Exception:
    return context.error(
        f"It is not clear what the dots in {context.quote(syntax)} stand for.\n"
        f"They go between terms that differ by equal steps, at most {MOST_FILLED:,} of them. "
        "Write the terms out, or use sum_{i=1}^{n}.",
        syntax,
    )


def shown_leaves(syntax: Syntax) -> list[Syntax]:
    return [leaf for leaf in syntax.leaves() if leaf.text not in ("{", "}")]


def texts_of(syntax: Syntax) -> list[str]:
    return [leaf.text for leaf in shown_leaves(syntax)]


def changed_leaves(first: list[Syntax], last: list[Syntax]) -> list[int]:
    if len(first) != len(last):
        return []
    return [i for i, (a, b) in enumerate(zip(first, last, strict=True)) if a.text != b.text]


def differences(first: Syntax, last: Syntax) -> dict[int, int]:
    """By how much each whole number grows, if nothing else changes."""
    a, b = shown_leaves(first), shown_leaves(last)
    changed = changed_leaves(a, b)
    if not all(t.text.isdigit() and len(t.text) < 20 for i in changed for t in (a[i], b[i])):
        return {}
    return {i: int(b[i].text) - int(a[i].text) for i in changed}


def _between(earlier: list[Syntax], last: Syntax) -> list[Syntax] | None:
    start = earlier[-1]
    total, leaves = differences(start, last), shown_leaves(start)
    steps = {i: 1 if difference > 0 else -1 for i, difference in total.items()}
    known = [differences(a, b) for a, b in pairwise(earlier)]
    subscripts = all(leaves[i - 1].type == "SUB" for i in total)
    if known and (known[-1] or not subscripts):
        steps = known[-1]
        if any(other != steps for other in known if other):
            return None
    if not total or steps.keys() != total.keys():
        return None
    counts = {total[i] / steps[i] for i in total}
    count = counts.pop()
    if counts or not count.is_integer() or not 0 < count <= MOST_FILLED:
        return None
    return [
        with_texts(start, {i: str(int(leaves[i].text) + k * step) for i, step in steps.items()})
        for k in range(1, int(count))
    ]


def with_texts(syntax: Syntax, texts: dict[int, str]) -> Syntax:
    """`syntax` with other texts for the leaves at these positions."""
    leaves = shown_leaves(syntax)
    new = {id(leaves[i]): text for i, text in texts.items()}

    def copy(part: Syntax) -> Syntax:
        if text := new.get(id(part)):
            return part.become("NUMBER" if text.isdigit() else "NAME", text)
        return tree(part.type, [copy(p) for p in part.parts]) if part.parts else part

    return copy(syntax)
