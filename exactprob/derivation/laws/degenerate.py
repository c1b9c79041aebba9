"""The moments of what is constant at a special value of a parameter, as exp(tX) is at t = 0."""

from collections.abc import Iterator

import sympy

from exactprob.derivation.knowledge import Knowledge
from exactprob.derivation.laws.finding import instance, law_of
from exactprob.derivation.laws.spans import surely
from exactprob.derivation.rule import Rewrite, rule
from exactprob.derivation.writing import formula
from exactprob.inference.parameters import plain
from exactprob.laws.discrete import Hypergeometric
from exactprob.model import expressions as ex
from exactprob.model.node import outermost
from exactprob.model.symbolic import to_sympy
from exactprob.model.terms import Moment, Term


@rule("the variable is constant", on=Moment, basis="cited")
def of_a_constant(term: Moment, known: Knowledge) -> Iterator[Rewrite]:
    """E[c] = c, and Var(c) = 0."""
    subject = term.arguments[0]
    equations = (each for each in known.parameters.conditions if isinstance(each, sympy.Eq))
    special = {each.lhs: each.rhs for each in equations if each.lhs.is_Symbol}
    if not special or term.given_variables:
        return
    if term.kind == "E" and subject.parameters and not any(outermost(subject, Term)):
        letters = {x: sympy.Dummy() for x in outermost(subject, ex.Variable)}
        value = to_sympy(subject, letters.get).xreplace(special)
        if value.is_number:
            yield Rewrite(formula(value, known.uses_decimals), cost=0.1)
    elif term.kind == "Var" and (found := law_of(subject, term, known)):
        member = instance(known.lowered(found.law), known)
        if isinstance(member, Hypergeometric):
            low, high = map(plain, member.support)
            ends = ((a, b) for a in sympy.Max.make_args(low) for b in sympy.Min.make_args(high))
            if surely(sympy.Or(*[a >= b for a, b in ends]), known):
                yield Rewrite(ex.ZERO, cost=0.1)


RULES = (of_a_constant,)
