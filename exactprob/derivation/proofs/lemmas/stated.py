"""Lemmas that use one fact, write out a definition, or put in a value that the laws give."""

from collections.abc import Iterator
from dataclasses import replace

from exactprob.derivation.proofs import principles, values
from exactprob.derivation.proofs.lemmas.lemma import Lemma, View
from exactprob.derivation.rules import stated
from exactprob.derivation.steps import ends
from exactprob.derivation.writing import replaced
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, outermost
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment, Term

_WORKED_OUT = principles.algebra("as found above")


def facts(part: Expr, view: View) -> Iterator[Lemma]:
    """Each fact with the part alone on one side, or that is a line in it."""
    quantities = view.quantities
    own = quantities.algebra(part)
    for fact in quantities.comparisons:
        if fact.relation == "!=":
            continue
        left, right = map(quantities.algebra, fact.children)
        line = (left - right).as_poly(own) if own.is_Symbol else None
        if own in (left, right):
            relation = fact.relation if own == left else ev.MIRRORED[fact.relation]
            after = fact.right if own == left else fact.left
            cost = 0.7 if after.mentions else 0.3
            yield Lemma(
                principles.GIVEN,
                part,
                after,
                relation,
                (fact,),
                cost,
                is_basic=True,
                is_routine=relation == "=" and not after.mentions,
            )
        elif line is not None and line.degree() == 1 and line.LC().is_Rational:
            relation = fact.relation if line.LC() > 0 else ev.MIRRORED[fact.relation]
            terms: dict[Expr, Expr] = {
                ex.Parameter(quantities.symbol(t).name): t for t in outermost(fact, Term)
            }
            after = replaced(from_sympy(-line.TC() / line.LC()), terms)
            yield Lemma(
                principles.GIVEN, part, after, relation, (fact,), is_basic=True, because=(fact,)
            )


def definitions(part: Expr, view: View) -> Iterator[Lemma]:
    for rewrite in stated.definition(part, view.known):
        by = principles.identity("definition")
        yield Lemma(by, part, rewrite.after, cost=0.7, is_basic=True, because=rewrite.because)


def worked_out(part: Expr, view: View) -> Iterator[Lemma]:
    """A mean or a variance of variables that have laws."""
    known = view.known
    if isinstance(part, Moment) and view.has_laws(part):
        working = values.working(part, known)
        if working and all(map(known.parameters.implies, working.conditions)):
            shown = ends(working.calculations[-1])
            assert shown is not None
            lemma = Lemma(_WORKED_OUT, part, shown.right, premises=(shown,), is_basic=True)
            yield replace(lemma, calculations=working.calculations, cost=0.3 * len(working.steps))
