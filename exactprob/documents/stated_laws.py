"""Adopts the laws, definitions and structure that a document's maths gives to its names."""

import re
from dataclasses import replace

from exactprob.documents.passage import Passage
from exactprob.documents.standing import standing
from exactprob.errors import ExactProbError
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Proposition
from exactprob.model.scope import Declaration
from exactprob.model.statements import Follows, Partition
from exactprob.notation import Link
from exactprob.notation.syntax import BeyondLimit

_LAW = re.compile(r"(\w+)[^\w=]{0,9}(?:\\sim(?![a-z])|∼|~ ?(?=(?:[BNU]|[\\A-Z][^(~=]{1,24})\())")


def takes_law(passage: Passage) -> bool:
    """Whether the maths at hand states a law, which puts an end to all earlier givens on it."""
    maths = passage.maths
    stated = _LAW.search(maths.text)
    if stated is None or re.match(r"[^|]*=", maths.text[: stated.end()].replace(r"\mid", "|")):
        return False
    view = passage.view(wide=False)
    own = tuple(given for given in view.givens if stated[1] not in given.names)
    try:
        statement = passage.reader(replace(view, givens=own)).statement(maths.text, maths.place)
    except BeyondLimit:
        raise
    except ExactProbError as error:
        if "=" in maths.text:
            return False
        passage.givens.forget(lambda given: stated[1] in given.names)
        passage.skip(maths.place, maths.text, error.message)
        return True
    laws = [part for part in ev.conjuncts(statement) if isinstance(part, Follows)]
    laws = [law for law in laws if isinstance(law.variable, ex.Variable | ex.Tuple)]
    told = [fact.statement.variable for fact in view.facts if isinstance(fact.statement, Follows)]
    for law in laws:
        if law.variable not in told:
            _afresh(passage, law.variable.mentions, law, in_part=bool(law.given))
    return bool(laws)


def take_definition(passage: Passage, links: list[Link]) -> None:
    """Adopts the definition of a new variable, as in "let S = X + Y"."""
    left, node = links[0].expression, links[-1].expression
    if len(links) != 2 or links[1].sign != "=" or not isinstance(node, Expr):
        return
    supposed = isinstance(left, ex.Variable) and passage.maths.mood == "supposing"
    if not isinstance(left, ex.Parameter | ex.Variable) or not (supposed or left.parameters):
        return
    plain = node.children and not node.parameters and not isinstance(node, ex.Cases | ex.Indicator)
    is_new = left.name not in {*passage.view().told.scope.names, *node.mentions}
    if plain and node.is_random and is_new:
        defined = Declaration(left.name, "variable", definition=node)
        _afresh(passage, frozenset([left.name]), defined)


def take_signs(passage: Passage, links: list[Link]) -> None:
    """The results + and - of a test, or T+ and T-, are opposites unless the facts say otherwise."""
    view = passage.view()
    nodes = [link.expression for link in links if isinstance(link.expression, Expr)]
    names = {*view.scope.names, *[name for node in nodes for name in node.mentions]}
    for plus in sorted(name for name in names if name.endswith("+") and f"{name[:-1]}-" in names):
        pair = Partition((ev.Event(plus), ev.Event(f"{plus[:-1]}-")))
        stated = [fact.statement for fact in view.world.facts]
        if not any(isinstance(s, Partition) and plus in s.mentions for s in stated):
            fact = Fact(pair, view.told.among, passage.maths.place)
            if standing(fact, view, passage.givens) == "new":
                passage.adopt(fact)


def _afresh(
    passage: Passage, names: frozenset[str], statement: Proposition, in_part: bool = False
) -> None:
    """A law under a condition is only `in_part` of what is known, and leaves the rest standing."""
    givens, view = passage.givens, passage.view()
    old = [
        given.fact
        for given in view.givens
        if not names.isdisjoint(given.names) and (given.doubtful or not in_part)
    ]
    givens.withdraw(old)
    fact = Fact(statement, view.told.among, passage.maths.place)
    if standing(fact, passage.view(), givens) != "new":
        old += givens.forget_doubtful(statement)
    if standing(fact, passage.view(), givens) == "new":
        passage.adopt(fact, old=old)
    else:
        passage.skip(passage.maths.place, passage.maths.text, "It does not fit the facts so far.")
