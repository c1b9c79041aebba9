"""Sets the sentences in which a rule gives its key idea, before the display that uses it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from exactprob.derivation.rule import Explanation
from exactprob.derivation.steps import Calculation, Proof, Step, Working
from exactprob.model.events import ALWAYS
from exactprob.model.expressions import ONE
from exactprob.model.node import Node, rewrite
from exactprob.model.statements import Follows
from exactprob.model.terms import Moment, Probability
from exactprob.printing.textbook import summaries
from exactprob.printing.textbook.prose import Prose, in_line, maths
from exactprob.printing.textbook.statements import clause
from exactprob.printing.textbook.symbols import Textbook

_GAP = re.compile(r"#(\d+)(s?)|#([A-Za-z])")
_SIGNS = {
    "E": Moment("E", (ONE,)),
    "P": Probability(ALWAYS),
    "V": Moment("Var", (ONE,)),
    "C": Moment("Cov", (ONE, ONE)),
}


def before(
    calculation: Calculation, working: Working | Proof, names: dict[Node, Node], out: Textbook
) -> Prose:
    """Each is said once a page, and a rule gives its reason just once in a working."""
    above = working.calculations[: working.calculations.index(calculation)]
    used = {step.rule for each in above for step in each if step is not unexplained(step)}
    each = [
        said
        for step in calculation
        for said in _of(step)
        if said.role != "reason" or step.rule not in used
    ]
    if calculation is working.calculations[0]:
        each[:0] = [said for said in _of(working.calculations[-1][0]) if said.role == "opening"]
    return " ".join(filter(None, _new(each, names, out))) if out.style.rules else ""


def unexplained(step: Step) -> Step:
    """Without the remark and the grounds whose place the sentences take."""
    if all(said.role == "background" for said in _of(step)):
        return step
    return replace(step, remark="", because=())


def _of(step: Step) -> list[Explanation]:
    return [said for change in step.changes if change.source for said in change.source.explained]


def _new(each: list[Explanation], names: dict[Node, Node], out: Textbook) -> Iterator[Prose]:
    for explanation in each:
        if (key := (explanation.text, explanation.gaps)) not in out.glossary.letters:
            out.glossary.letters[key] = ""
            said = _filled(explanation, names, out)
            yield from (out.glossary.introductions(), said)


def _filled(explanation: Explanation, names: dict[Node, Node], out: Textbook) -> Prose:
    gaps = [rewrite(gap, names.get) for gap in explanation.gaps]

    def in_maths(found: re.Match[str]) -> str:
        if not (letter := found[3]):
            return (out.show if found[2] else out.inline)(gaps[int(found[1])])
        if letter in _SIGNS:
            return re.split(r"\\left|[\[(]", out.show(_SIGNS[letter]))[0]
        if ("helper", letter) not in out.glossary.letters:
            out.glossary.letters["helper", letter] = out.glossary.spare(letter, out.is_taken)
        return out.name(out.glossary.letters["helper", letter])

    def in_words(found: re.Match[str]) -> Prose:
        gap = gaps[int(found[1])]
        if isinstance(gap, Follows):
            return in_line(clause(gap, out))
        return summaries.kind(gap, out) if found[2] else out.item(gap)

    def formula(part: str) -> Prose:
        return maths(_GAP.sub(in_maths, part.strip("$")), displayed=part.startswith("$$"))

    parts = re.split(r"(\$\$[^$]+\$\$|\$[^$]+\$)", explanation.text)
    parts[::2] = [_GAP.sub(in_words, part) for part in parts[::2]]
    parts[1::2] = map(formula, parts[1::2])
    return "".join(parts)
