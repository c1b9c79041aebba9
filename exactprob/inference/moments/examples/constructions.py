"""Shows that moments fit together by a standard construction, which needs no search.

Call a variable anchored if it has a range or a law. Make those independent wherever no fact ties
them. Any other is then a line in those plus Normal noise, if the matrix of second moments is
semidefinite. A variable whose law or moments are stated given others is drawn last.
"""

import itertools
from collections.abc import Iterator

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.errors import Undecided, Undetermined
from exactprob.inference.attempts import attempt
from exactprob.inference.finite.rows import valued
from exactprob.inference.independence import Names
from exactprob.inference.moments.examples import couplings
from exactprob.inference.moments.examples.ties import joined
from exactprob.inference.moments.expansion import Monomial, as_variable, covaried, degree
from exactprob.inference.moments.moment_facts import Stated, Support
from exactprob.inference.moments.system import System
from exactprob.inference.results import Premise
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.facts import Fact
from exactprob.model.node import Expr, Proposition
from exactprob.model.statements import Independent
from exactprob.model.symbolic import from_sympy
from exactprob.model.terms import Moment, expectation


def is_constructed(system: System) -> bool:
    """Whether some variables have these moments, given that the requirements can be met."""
    stated = system.stated
    if system.has_curves or stated.unread:
        return False
    if any(not event.mentions <= stated.covered for event in stated.implied):
        return False
    last = stated.ranged.intersection(stated.inner)
    if last & (stated.covered | _used(system)) or not all(map(stated.stays_in_range, last)):
        return False
    if _is_lone(system):
        return True
    if any(degree(monomial) > 2 for monomial in system.stated_monomials):
        return False
    if not stated.is_plainly_independent and any(_links(system)):
        return False
    groups = [names for names in joined(_links(system)) if not _stays_apart(system, names)]
    if not all(_can_be_normal(system, names) for names in groups):
        return False
    if (more := list(_choices(system))) or last:
        stronger = Stated(stated.engine, (*stated.premises, *[Premise(s, Fact(s)) for s in more]))
        stronger.supports = {n: own for n, own in stronger.supports.items() if n not in last}
        system = System(stronger, system.expansion.laws.restricted(stronger.rest))
    unknown = system.expansion.unknowns.values()
    if not system.has_all_minors or not all(_is_met(system, m) for m in list(unknown)):
        return False
    also = [*_through_normals(system, Names().union(*groups)), *_varying(system)]
    return not (more or also) or system.point(*also) is not None


def _used(system: System) -> Names:
    """The names whose unknown moments are in the facts."""
    return Names().union(*[as_variable(m).mentions for m in system.stated_monomials], system.sides)


def _is_lone(system: System) -> bool:
    """Up to the fourth moment, a semidefinite Hankel matrix is enough (Hamburger)."""
    stated, monomials = system.stated, system.stated_monomials
    is_free = len(stated.names) == 1 and not stated.ranged
    return is_free and all(degree(m) <= 4 for m in monomials) and system.has_all_minors


def _links(system: System) -> list[Names]:
    stated = system.stated
    return [
        *[as_variable(monomial).mentions for monomial in system.stated_monomials],
        *[outer | {name} for name, (outer, _) in stated.inner.items()],
        *[statement.mentions for statement in stated.laws],
    ]


def _stays_apart(system: System, names: Names) -> bool:
    """Whether the construction keeps all that is stated of the independence of some tied names."""
    stated = system.stated
    anchored = names & stated.ranged - stated.inner.keys()
    ties = joined(link for link in _links(system) if link <= anchored)
    for statement in stated.independence:
        met = [block.mentions & names for block in statement.blocks if block.mentions & names]
        if len(met) < 2 or (names <= stated.covered and names.isdisjoint(_used(system))):
            continue
        if not all(own <= anchored for own in met) or any(
            sum(not own.isdisjoint(tie) for own in met) > 1 for tie in ties
        ):
            return False
    return True


def _can_be_normal(system: System, names: Names) -> bool:
    """Then they are independent wherever they are uncorrelated. One with a law rises with one."""
    stated = system.stated
    for statement in stated.independence:
        met = [block.mentions & names for block in statement.blocks if block.mentions & names]
        if names & system.sides and sum(not own <= system.sides for own in met) > 1:
            return False
    anchored = names & {*stated.ranged, *stated.inner} - system.sides
    shaped = _shaped(system, names)
    tied = any(link & shaped and len(link & anchored) > 1 for link in _links(system))
    has_means = any(mean.mentions & names for mean in _means_given(system))
    return anchored <= stated.covered - stated.inner.keys() and not (tied or has_means)


def _shaped(system: System, names: Names) -> Names:
    stated = system.stated
    lawful = names & stated.covered - system.sides
    return Names(n for n in lawful if stated.engine.values(n) or not stated.is_gaussian(n))


def _through_normals(system: System, names: Names) -> Iterator[Condition]:
    """Only a share of the variance of such a variable follows its Normal."""
    if shaped := list[Expr](map(ex.Variable, _shaped(system, names))):
        shares = dict.fromkeys(shaped, sympy.S.Zero)
        with attempt(Undecided, Undetermined):
            shares = {x: couplings.normal_share(system.expansion.laws, x) for x in shaped}
        yield from system.with_less_spread(shares)


def _means_given(system: System) -> list[Moment]:
    factors = {factor for monomial in system.expansion.unknowns.values() for factor, _ in monomial}
    return [factor for factor in factors if isinstance(factor, Moment)]


def _varying(system: System) -> Iterator[Condition]:
    """The means given X can be any variables, if X has values enough to tell theirs apart.

    A lone Y may have a range, if X can be continuous: X then reveals Y with some probability.
    """
    stated, means = system.stated, _means_given(system)
    if not means:
        return
    x, *others = {part for mean in means for part in mean.given}
    (name,) = x.mentions if isinstance(x, ex.Variable) and not others else ("",)
    names = next((group for group in joined(_links(system)) if name in group), Names())
    is_tied = any(x in dict(monomial) for monomial in system.stated_monomials)
    has_lumps = name in stated.covered or stated.supports.get(name, Support()).whole
    if (
        not names
        or not names.isdisjoint(stated.inner)
        or (names & stated.ranged - {name} and (has_lumps or len(names) > 2))
        or any(statement.mentions & names for statement in stated.independence)
        or not all(isinstance(mean.arguments[0], ex.Variable) for mean in means)
        or (stated.engine.values(name) and (is_tied or len(names) > 2))
    ):
        yield sympy.false
    else:
        yield system.formula(Moment("Var", (ex.Variable(name),))) > 0
        yield from system.ranges.room()


def _choices(system: System) -> Iterator[Proposition]:
    """What the construction settles that the facts leave open."""
    stated = system.stated
    used = _used(system)
    for name in sorted(used.intersection(stated.inner)):
        outer, known = stated.inner[name]
        used |= outer
        if known.keys() == {"E"}:
            given = tuple(map(ex.Variable, sorted(outer)))
            spread = ex.Parameter(f"?variance of {name}")
            yield ev.Compare("=", Moment("Var", (ex.Variable(name),), given=given), spread)
    anchored = used & stated.ranged
    yield from _whole_means(system, anchored)
    links = [link for link in _links(system) if link <= stated.covered]
    links += [mean.mentions for mean in _means_given(system)]
    blocks = [names & anchored for names in joined([*links, *[[name] for name in anchored]])]
    if len(blocks := sorted(map(sorted, filter(None, blocks)))) > 1:  # type: ignore[arg-type]
        nodes = stated.engine.scope.names
        yield Independent(tuple(ex.Tuple(tuple(valued(nodes[n].node) for n in b)) for b in blocks))


def _whole_means(system: System, names: Names) -> Iterator[Proposition]:
    """The variances that a whole variable may have are known only once its mean is."""
    supports = system.stated.supports
    terms = [expectation(ex.Variable(n)) for n in sorted(names) if supports.get(n, Support()).whole]
    vague = {term: mean for term in terms if system.free(mean := system.formula(term))}
    for point in itertools.islice(system.points(*system.ranges.room()), 1) if vague else ():
        for term, mean in vague.items():
            if (value := mean.xreplace(point)).is_number and not value.has(sympy.CRootOf):
                yield ev.Compare("=", term, from_sympy(value))


def _is_met(system: System, monomial: Monomial) -> bool:
    """Whether the construction can give this moment any value that the requirements allow."""
    stated, names = system.stated, as_variable(monomial).mentions
    factors = [factor for factor, _ in monomial]
    plain = all(isinstance(f, ex.Variable) or f.mentions <= system.sides for f in factors)
    if any(isinstance(factor, Moment) for factor in factors):
        return all(isinstance(factor, Moment) for factor in factors) and degree(monomial) == 2
    if not plain or not names.isdisjoint(stated.inner):
        return False
    if not names <= stated.ranged:
        return True
    if names <= system.sides:
        return system.is_known_cell(monomial)
    if len(names) == 1:
        return names <= stated.supports.keys() - stated.covered and system.fills_range(*names)
    if any(names <= mean.mentions for mean in _means_given(system)):
        return monomial not in system.stated_monomials
    if not covaried(monomial) or any(map(stated.engine.values, names)):
        return False
    group = next((group for group in joined(_links(system)) if names <= group), names)
    lawful = group & stated.covered
    is_pair = lawful == names and stated.are_alone(names) and not system.is_open(monomial)
    return names <= stated.covered and (is_pair or all(map(stated.is_gaussian, lawful)))
