"""The steps of a typed proof that are made in words."""

import re
from collections.abc import Iterator, Sequence

from exactprob.checking.judge import Judge
from exactprob.checking.proofs.reading import Assertion
from exactprob.derivation.steps import Deduction
from exactprob.model import expressions as ex
from exactprob.model.node import Proposition, walk
from exactprob.model.sequences import Process
from exactprob.model.statements import Independent

_UNSURE = re.compile(
    r"(?i)\?|\b(contradict\w*|counterexample|false|untrue|wrong|unsure|guess|dependent"
    r"|(not|n't) (true|hold|follow|sure|know|independent|equal)\w*"
    r"|(do|does|is|are|can)n['’]?t|cannot|by what (we|is) \w+ to"
    r"|(by|from|using|assum\w+|suppose) (that )?(the|this|our) "
    r"(claim|conclusion|result|statement))\b"
)


def _meaning(statement: Proposition) -> object:
    """The same for each order in which a statement of independence may list things."""
    if not isinstance(statement, Independent):
        return statement
    blocks = (b.items if isinstance(b, ex.Tuple) else [b] for b in statement.blocks)
    return frozenset(map(frozenset, blocks)), frozenset(statement.given)


def misstatements(
    text: str, said: Sequence[Assertion], claim: Proposition, judge: Judge
) -> Iterator[str]:
    """Words of doubt, the claim as a reason, and reasons that the facts do not give."""
    if words := _UNSURE.search(text):
        yield f'It has the words "{words[0]}", and they are not checked.'
    facts = [fact.statement for fact in judge.engine.world.facts]
    for each in said:
        if _meaning(each.statement) == _meaning(claim):
            if each.is_reason:
                yield f'It gives the claim as a reason: "{each.words}".'
            continue
        is_given = _meaning(each.statement) in map(_meaning, facts)
        if not is_given and judge.decision(each.statement).status != "always":
            yield f'"{each.words}" does not follow from the facts.'
    stated = [claim, *[premise.statement for premise in judge.engine.premises]]
    has_any = any(isinstance(part, Independent | Process) for s in stated for part in walk(s))
    if re.search(r"(?i)\bindependen", text) and not has_any:
        yield "It speaks of independence, and none is given."


def follows_the_key(text: str, said: Sequence[Assertion], deductions: Sequence[Deduction]) -> bool:
    """Whether it draws each of the key's conclusions in turn, and names the rule for each."""
    drawn = iter(_meaning(each.statement) for each in said)
    names = [re.sub(r"^the | rule.*| \(.*", "", d.principle.name).lower() for d in deductions]
    in_turn = all(_meaning(deduction.conclusion) in drawn for deduction in deductions)
    return len(deductions) > 1 and in_turn and all(name in text.lower() for name in names)
