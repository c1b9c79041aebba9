"""Tells the deductions that end a proof, without repeating what has just been said."""

from collections.abc import Iterator, Sequence

from exactprob.derivation.steps import Proof, ends
from exactprob.derivation.telling.reasons import Reason, grammar_of
from exactprob.model import events as ev
from exactprob.model.node import Node

Parts = list[str | Node]
Conclusion = tuple[Parts, Node]


def _is_same(first: Node | None, second: Node | None) -> bool:
    if isinstance(first, ev.Compare) and first != second:
        first = ev.Compare(ev.MIRRORED[first.relation], first.right, first.left)
    return first == second


def sentences(proof: Proof) -> Iterator[Conclusion]:
    """The words that lead up to each conclusion, and the conclusion."""
    shown = [ends(calculation) for calculation in proof.calculations]
    said: list[Node | None] = [*shown]
    for at, deduction in enumerate(proof.deductions):
        name, conclusion = deduction.principle.name, deduction.conclusion
        if deduction.argument:
            yield [*deduction.argument, f" Hence, by {name}, "], conclusion
            continue
        just_said = shown if at == 0 else said[-1:]
        if not name and _is_same(conclusion, said[-1] if said else None):
            continue
        new = [p for p in deduction.premises if not any(_is_same(p, x) for x in just_said)]
        goes_on = len(new) < len(deduction.premises) or (at == 0 and bool(shown))
        is_last = deduction is proof.deductions[-1]
        yield _opening(name, new, "hence" if is_last else "so", goes_on), conclusion
        said.append(conclusion)


def _opening(name: str, premises: Sequence[Node], joint: str, goes_on: bool) -> Parts:
    """A principle's name may be a whole sentence, with its full stop."""
    if name.endswith("."):
        return [f"{name[0].upper()}{name[1:]} {joint.capitalize()} "]
    is_clause = bool(name) and grammar_of(name) == "clause"
    grounds: Parts = [*[name] * is_clause, *premises]
    joints = ["since ", *[", "] * (len(grounds) - 2), " and "]
    parts: Parts = [part for pair in zip(joints, grounds, strict=False) for part in pair]
    parts += [", "] * bool(parts)
    if name and not is_clause:
        how = Reason(name).adverbial.translate(dict.fromkeys(range(32)))
        parts.append(f"it follows {how} that " if parts and how.startswith("by ") else f"{how}, ")
    elif parts:
        parts.append("we have ")
    if goes_on or not parts:
        parts = [f"{joint}, " if parts else f"{joint} ", *parts]
    first = parts[0]
    return [first[:1].upper() + first[1:] if isinstance(first, str) else first, *parts[1:]]
