"""Whether variables are independent: their joint law must be the product of their own laws."""

import itertools

import sympy

from exactprob.algebra.calculus.known import Known
from exactprob.errors import Undecided, Undefined, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.finite.rows import valued
from exactprob.inference.independence import Names, items, name_of
from exactprob.inference.laws import unsettled
from exactprob.inference.laws.claims.by_moments import by_moment
from exactprob.inference.laws.claims.densities import Densities, Pairs
from exactprob.inference.laws.integration.sections import Section, opened, pinned
from exactprob.inference.laws.joint.dependence import Dependence
from exactprob.inference.parameters import plain
from exactprob.inference.results import Decision
from exactprob.model import expressions as ex
from exactprob.model.node import Expr
from exactprob.model.statements import Independent
from exactprob.model.terms import Moment, expectation


def left_open(dependence: Dependence, claim: Independent) -> Decision | None:
    """The product of the laws makes them independent, and nothing else ties two of them."""
    model = dependence.model
    names = [name for block in claim.blocks if (name := name_of(block))]
    if model.spare or len(names) < len(claim.blocks) or not dependence.holds(claim):
        return None
    for pair in itertools.combinations(names, 2):
        product = ex.Mul(tuple(valued(model.node(name)) for name in pair))
        plain = all(name_of(part) for part in claim.given_variables)
        if plain and unsettled.varies(model, expectation(product, claim.condition)):
            return Decision("sometimes", "The facts give their laws, but not how they go together.")
    return None


def decided(dependence: Dependence, claim: Independent, unfixed: Names) -> Decision | None:
    densities = Densities(dependence.model, claim, unfixed)
    blocks = _unsettled_blocks(claim)
    for first, second in itertools.combinations(blocks, 2) if not claim.given_variables else ():
        term = Moment("Cov", (first[0], second[0]), given=claim.given)
        if _exists(term, densities) and (found := by_moment(dependence, claim, term, sympy.S.Zero)):
            return found
    if len({v for block in blocks for v in block}) < sum(map(len, blocks)):
        return None
    if (same := _is_product(densities, blocks)) is None:
        return None
    reason = f"Their joint law is {'' if same else 'not '}the product of their own laws."
    return Decision("always" if same else "never", reason)


def _unsettled_blocks(claim: Independent) -> list[list[Expr]]:
    """Without the variables that the conditions fix, which are independent of anything."""
    fixed, given = pinned(claim).keys(), set(opened(claim.given_variables))
    blocks = [dict.fromkeys(map(valued, items(block))) for block in claim.blocks]
    kept = [[v for v in block if v not in given and not v.mentions <= fixed] for block in blocks]
    return [block for block in kept if block]


def _exists(term: Moment, densities: Densities) -> bool:
    """Whether it has a value wherever the claim's conditions are possible."""
    engine = densities.engine
    needs = None
    with attempt(Undefined, Undecided, Undetermined):
        needs = engine.solve(term).conditions
    if not needs:
        return needs is not None
    return engine.parameters.also(plain(densities.defined())).implies(sympy.And(*needs))


def _is_product(densities: Densities, blocks: list[list[Expr]]) -> bool | None:
    """Each block needs a pmf or density of total 1, or both sides could be 0 for want of one."""
    everyone = [variable for block in blocks for variable in block]
    smooth = set(filter(densities.is_continuous, everyone))
    points = {
        v: densities.node_of(densities.argument(whole=densities.is_whole(v), smooth=v in smooth))
        for v in everyone
    }

    def joint(variables: list[Expr], within: Section, known: Known) -> sympy.Expr:
        for v in variables:
            within = densities.taking(within, v, points[v], smooth=v in smooth)
        return densities.total(within, known)

    def sides(within: Section, whole: sympy.Expr, known: Known) -> Pairs:
        if len(blocks) < 2:
            return []
        for block in blocks:
            moving = [variable for variable in block if variable in smooth]
            if moving and not densities.has_density(*within.spikes, *moving):
                shown = ", ".join(map(densities.engine.show, moving))
                raise Undecided(f"The law of {shown} here has neither a pmf nor a density.")
        product = sympy.Mul(*[joint(block, within, known) for block in blocks])
        return [(joint(everyone, within, known) * whole ** (len(blocks) - 1), product)]

    return densities.agree(sides)
