"""The steps of a typed proof that are made in words."""

import re
from collections.abc import Iterator, Sequence

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.checking.proofs.formulas import Formulas
from exactprob.checking.proofs.sentences import Remark
from exactprob.derivation.steps import Deduction
from exactprob.inference.engine import Engine
from exactprob.laws import families
from exactprob.laws.family import Univariate
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Proposition, walk
from exactprob.model.sequences import Process
from exactprob.model.statements import Follows, Independent
from exactprob.model.terms import DensityAt, Moment, Probability

_CIRCULAR = re.compile(
    r"(?i)\b(by|from|using|use|since|if|assum\w+|suppose) (that )?((the|this) )?(claim|result)\b"
)
_FUNCTIONS = {"=": "pmf", "<=": "cdf", ">": "tail survival function"}


def _meaning(statement: Proposition) -> object:
    """The same for each order in which a statement of independence may list things."""
    if not isinstance(statement, Independent):
        return statement
    blocks = (b.items if isinstance(b, ex.Tuple) else [b] for b in statement.blocks)
    return frozenset(map(frozenset, blocks)), frozenset(statement.given)


def is_among(statement: Proposition, others: Sequence[Proposition]) -> bool:
    return _meaning(statement) in map(_meaning, others)


def is_same_law(first: Follows, second: Follows, formulas: Formulas) -> bool:
    """Of one variable, whichever keywords the two are written with."""
    if (first.variable, first.given) != (second.variable, second.given) or first.law.is_random:
        return False
    one, other = families.member(first.law), families.member(second.law)
    if not (isinstance(one, Univariate) and isinstance(other, Univariate)):
        return False
    x = sympy.Symbol("value0x")
    is_alike = (one.discrete, one.support) == (other.discrete, other.support)
    return is_alike and formulas.is_zero(one.at(x) - other.at(x))


def misstatements(text: str, claim: Proposition, engine: Engine) -> Iterator[str]:
    """Harmless words that are not so here."""
    if words := _CIRCULAR.search(text):
        yield f'It has the words "{words[0]}", and they are not checked.'
    stated = [claim, *[premise.statement for premise in engine.premises]]
    has_any = any(isinstance(part, Independent | Process) for s in stated for part in walk(s))
    if re.search(r"(?i)\bindependen", text) and not has_any:
        yield "It speaks of independence, and none is given."


def citations(facts: Sequence[Proposition], deductions: Sequence[Deduction]) -> list[str]:
    """The names of the stated laws' formulas, and of the key's rules."""
    laws = [fact.law.family for fact in facts if isinstance(fact, Follows)]
    kinds = "formula", "distribution function", "cdf", "pmf", "mgf", "density"
    rules = [each.principle.name for each in deductions]
    return [*rules, *[f"{law} {kind}" for law in laws for kind in kinds]]


def function_names(term: Expr) -> str:
    """What a law's formula for this term may be called."""
    match term:
        case Probability(ev.Compare(relation)):
            return _FUNCTIONS.get(relation, "")
    return "pdf density" if isinstance(term, DensityAt) else "mgf" * isinstance(term, Moment)


def is_just(stated: Condition, needed: Sequence[Condition], engine: Engine) -> bool:
    """Whether a stated range is the one that is needed, but for its ends."""
    whole = [each for each in needed if isinstance(each, sympy.Contains)]
    closed = sympy.And(*needed).replace(sympy.Gt, sympy.Ge).replace(sympy.Lt, sympy.Le)
    region = engine.parameters
    return region.also(*needed).implies(stated) and region.also(stated, *whole).implies(closed)


def follows_the_key(text: str, said: Sequence[Remark], deductions: Sequence[Deduction]) -> bool:
    """Whether it draws each of the key's conclusions in turn, and names the rule for each."""
    drawn = iter(_meaning(each.statement) for each in said if each.statement)
    names = [re.sub(r"^the | rule.*| \(.*", "", d.principle.name).lower() for d in deductions]
    in_turn = all(_meaning(deduction.conclusion) in drawn for deduction in deductions)
    return len(deductions) > 1 and in_turn and all(name in text.lower() for name in names)
