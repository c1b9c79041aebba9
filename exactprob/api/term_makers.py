"""Makes terms: quantities that a population may determine."""

from exactprob.api.handles import Either, Term
from exactprob.errors import Misuse
from exactprob.model import events as ev
from exactprob.model.causes import Do
from exactprob.model.handle import Arguments
from exactprob.model.node import Unread
from exactprob.model.terms import Moment, MomentKind, Probability
from exactprob.model.terms import Term as TermNode


def P(*events: object, given: object = None) -> Term:
    """The probability that all of `events` happen.

    >>> from exactprob import indicators
    >>> A, D = indicators("A D")
    >>> print(P(D == 1, given=A == 0) == 0.18)
    P(D = 1 | A = 0) = 0.18
    """
    if not events:
        raise Misuse("P needs an event, as in P(A) or P(X > 2).")
    read = Arguments()
    nodes = [read.proposition(event) for event in events]
    for event, node in zip(events, nodes, strict=True):
        if isinstance(event, Either):
            *rest, last = (repr(type(event)(part, read.declarations)) for part in node.children)
            raise Misuse(
                'In P(a | b), the bar could mean "given" or "or". Write one of:\n'
                f"  P({rest[0]}, given={last})\n  P(any_of({', '.join(rest)}, {last}))"
            )
        if any(isinstance(part, Do) for part in ev.conjuncts(node)):
            raise Misuse("An intervention is not an event. Write P(Y == 1, given=do(X == 1)).")
        if not node.is_random and node.contains(TermNode) and not node.contains(Unread):
            raise Misuse(f"{event!r} is a statement, not an event. Ask population.decide(...).")
    return Term(Probability(ev.all_of(*nodes), given=read.given(given)), read.declarations)


def _moment(kind: MomentKind, variables: tuple[object, ...], given: object) -> Term:
    read = Arguments()
    if any(isinstance(variable, Either) for variable in variables):
        raise Misuse(
            f'In {kind}(a | b), the bar could mean "given" or "or". '
            f"Write {kind}(a, given=b) or {kind}(any_of(a, b))."
        )
    node = Moment(kind, tuple(map(read.expr, variables)), given=read.given(given))
    return Term(node, read.declarations)


def E(variable: object, *, given: object = None) -> Term:
    """The expectation.

    >>> print(E("X + Y", given="Y > 0"))
    E[X + Y | Y > 0]
    """
    return _moment("E", (variable,), given)


def Var(variable: object, *, given: object = None) -> Term:
    """The variance.

    >>> print(Var("X") == 2)
    Var(X) = 2
    """
    return _moment("Var", (variable,), given)


def SD(variable: object, *, given: object = None) -> Term:
    """The standard deviation.

    >>> print(SD("X") == 1.5)
    SD(X) = 1.5
    """
    return _moment("SD", (variable,), given)


def Cov(first: object, second: object, *, given: object = None) -> Term:
    """The covariance.

    >>> print(Cov("X", "Y") == -1)
    Cov(X, Y) = -1
    """
    return _moment("Cov", (first, second), given)


def Corr(first: object, second: object, *, given: object = None) -> Term:
    """The correlation.

    >>> print(Corr("X", "Y") > 0)
    Corr(X, Y) > 0
    """
    return _moment("Corr", (first, second), given)
