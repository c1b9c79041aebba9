"""What is said of a quantity that is undetermined or undefined, and of a claim's status."""

from collections.abc import Sequence

import sympy

from exactprob.algebra.kinds import Condition
from exactprob.algebra.reals import find_point
from exactprob.algebra.semialgebraic.describing import simplest
from exactprob.errors import Undefined, Undetermined
from exactprob.inference import as_facts
from exactprob.inference.engine import Engine
from exactprob.inference.partial.linear.polyhedra import Spread
from exactprob.inference.partial.problem import Problem
from exactprob.inference.results import Conditions
from exactprob.model import events as ev
from exactprob.model.node import Expr, Node, walk
from exactprob.model.statements import Independent
from exactprob.model.terms import Conditional, Term
from exactprob.printing.textbook.prose import series

SOMETIMES = "It holds in some distributions that fit the facts, and fails in others."


def by_parameters(
    problem: Problem, holding: Condition, failing: Condition
) -> tuple[Conditions, str]:
    """The exact conditions for a claim, if the parameters settle it, and a sentence about them."""
    show, context = problem.engine.show, problem.context
    if find_point([*context, holding, failing], tidy=False) is None:
        exact = simplest(holding, [*context, holding | failing])
        return tuple(sympy.And.make_args(exact)), f"It holds just when {show(exact)}."
    sentences = [SOMETIMES]
    for verb, own, other in ("holds", holding, failing), ("fails", failing, holding):
        if (certain := simplest(own & ~other, [*context, holding | failing])) is not sympy.false:
            sentences.append(f"It {verb} in all of them just when {show(certain)}.")
    return (), " ".join(sentences)


def undefined(problem: Problem, node: Node) -> Undefined:
    show = problem.engine.show
    for part in walk(node):
        if isinstance(part, Conditional) and part.given and not problem.allows(part.condition):
            own = [c for c in ev.conjuncts(part.condition) if c not in problem.populations]
            return Undefined(
                f"{show(node)} is undefined: the facts give its condition, "
                f"{show(ev.all_of(*own or [part.condition]))}, probability 0.\n"
                "Condition on something possible."
            )
    if getattr(node, "kind", None) == "Corr":
        why = "a correlation needs both variances above zero"
    else:
        why = "wherever the facts hold, it divides by zero or has a condition of probability 0"
    return Undefined(f"{show(node)} is undefined: {why}.")


def undetermined(
    problem: Problem, expr: Expr, spread: Spread, advice: Sequence[Node] = ()
) -> Undetermined:
    """`advice` has statements to add, and terms whose values to state."""
    show, scope = problem.engine.show, problem.engine.scope
    missing = as_missing(problem.engine, advice)
    lines = [f"{show(expr)} is not determined: the facts allow {_allowed(problem, spread)}."]
    if spread.usually:
        value, when = map(show, spread.usually)
        lines = [
            f"{show(expr)} is not determined: it is {value} only so long as {when}.",
            f"If that holds, add: {when}",
        ]
        missing = (when,)
    elif problem.endless:
        missing = ()
        names = series([show(as_facts.name_node(scope, name)) for name in problem.endless])
        lines.append(f"They do not list all the values of {names}. If there are few, state them.")
    elif advice and isinstance(advice[0], Independent):
        lines.append(_unlinked(problem, advice[0]))
        lines.append(f"If they are independent, add: {series(missing)}")
    elif len(advice) == 1 and advice[0] == expr:
        lines.append("No simpler fact was found that would settle it: state it, or use its bounds.")
    elif advice:
        values = "the value" if len(advice) == 1 else "the values"
        lines.append(f"To settle it, state {values} of {series([*map(show, advice)])}.")
    return Undetermined("\n".join(lines), bounds=spread.extent, missing=missing)


def as_missing(engine: Engine, needs: Sequence[Node]) -> tuple[str, ...]:
    """Each as a fact to add, in the user's syntax, with "?" for a term's value."""
    show, equals = engine.show, "==" if engine.world.syntax == "python" else "="
    return tuple(f"{show(n)} {equals} ?" if isinstance(n, Term) else show(n) for n in needs)


def _allowed(problem: Problem, spread: Spread) -> str:
    if (extent := spread.extent) is None:
        return "more than one value"
    low, high = problem.engine.show(extent.low), problem.engine.show(extent.high)
    text = f"{'anything' if spread.is_interval else 'values'} from {low} to {high}"
    ends = (extent.low, extent.at_low, low), (extent.high, extent.at_high, high)
    unmet = [shown for end, at, shown in ends if at is None and not end.has(sympy.oo, -sympy.oo)]
    return text + ["", f", but not {''.join(unmet)} itself", ", but neither end"][len(unmet)]


def _unlinked(problem: Problem, advice: Independent) -> str:
    names = series([problem.engine.show(block) for block in advice.blocks])
    they = "the two" if len(advice.blocks) == 2 else "they"
    if advice.given:
        return f"They do not say how {names} go together."
    what = "probabilities" if all(isinstance(b, ev.Event) for b in advice.blocks) else "laws"
    return f"They give the {what} of {names}, but not how {they} go together."
