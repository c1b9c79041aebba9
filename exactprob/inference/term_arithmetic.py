"""The value of a term, or of arithmetic of terms, from what the methods give."""

from dataclasses import replace
from typing import Any

import sympy

from exactprob.algebra import deadline
from exactprob.algebra.booleans import branches, compared, count_branches, is_algebraic, negation
from exactprob.algebra.kinds import Condition
from exactprob.algebra.normal import with_phi
from exactprob.algebra.polynomials import tidy
from exactprob.errors import Misuse, Undecided, Undefined, Undetermined
from exactprob.inference import each_value, provisos
from exactprob.inference.engine import Engine
from exactprob.inference.parameters import plain
from exactprob.inference.results import Answer
from exactprob.inference.subranges import shortened
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Expr, Node, Proposition, map_children, outermost, rewrite, walk
from exactprob.model.outcomes import evaluator
from exactprob.model.substitution import substitute
from exactprob.model.symbolic import RELATIONS, from_sympy, to_sympy
from exactprob.model.terms import Probability, Term

_UNEVALUATED = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)
_LARGEST_FACTORED = 400
_MOST_BRANCHES = 16


def solve(engine: Engine, expr: Expr) -> Answer:
    """The value wherever the question is defined: no answer leaves here with provisos."""
    found = _of_term(engine, expr) if isinstance(expr, Term) else _of_terms(engine, expr)
    if found.provisos:
        found = provisos.covered(engine, expr, _plain(engine, found))
    return _tidied(engine, expr, found)


def _of_term(engine: Engine, term: Term) -> Answer:
    if term.condition == ev.NEVER:
        raise Undefined(f"{engine.show(term)} is undefined: its condition is impossible.")
    if isinstance(term, Probability) and not term.given and term.event in (ev.ALWAYS, ev.NEVER):
        return Answer(sympy.Integer(term.event == ev.ALWAYS))
    if isinstance(term, Probability) and not (term.mentions or term.contains(Term)):
        indicator = sympy.Piecewise((1, _truth(term.event)), (0, True))
        return Answer(indicator, (_truth(term.condition),))
    needs: list[Condition] = []
    if term.contains(Term):
        term = map_children(term, lambda child: _with_inner_values(engine, child, needs))
    rows = each_value.assignments(engine, term.given_variables) if term.given_variables else None
    answer = _by_cases(engine, term, rows) if rows else engine.first(lambda m: m.value(term))
    if answer is None:
        raise engine.no_method(term)
    return replace(answer, conditions=(*needs, *answer.conditions)) if needs else answer


def _truth(event: Proposition) -> Condition:
    """The condition on the parameters that an event amounts to, when nothing in it is random."""

    def leaf(part: Node) -> sympy.Basic | None:
        if not isinstance(part, ev.Compare):
            return None
        if not part.parameters:
            return sympy.S(bool(evaluator(part)({})))
        return compared(RELATIONS[part.relation], to_sympy(part.left), to_sympy(part.right))

    return to_sympy(event, leaf)


def _with_inner_values(engine: Engine, node: Node, needs: list[Condition]) -> Any:
    """P(X > E[X]) with the mean put in, and E[E[X | Y]] with a function of Y, where known."""

    def rule(part: Node) -> Node | None:
        if not isinstance(part, Term):
            return None
        try:
            rows = each_value.assignments(engine, part.given_variables)
            if part.given_variables and rows:
                answers = _row_answers(engine, part, rows)
                return ex.Cases(tuple((from_sympy(a.value), event) for event, a in answers))
            answer = engine.solve(part)
        except deadline.OutOfTime:
            raise
        except (Undetermined, Undecided):
            return part
        needs.extend(answer.conditions)
        random: dict[Node, Node] = {ex.Parameter(n): ex.Variable(n) for n in part.mentions}
        return substitute(from_sympy(answer.value), random)  # type: ignore[no-any-return]

    return rewrite(node, rule)


def _row_answers(
    engine: Engine, term: Term, rows: list[dict[Expr, Expr]]
) -> list[tuple[Proposition, Answer]]:
    found = []
    for row in rows:
        fixed = each_value.fixing(term, row)
        if each_value.is_possible(engine, fixed.condition):
            found.append((each_value.event_of(row), engine.solve(fixed)))
    if not found:
        raise Undefined(f"{engine.show(term)} is undefined: its condition is impossible.")
    return found


def _by_cases(engine: Engine, term: Term, rows: list[dict[Expr, Expr]]) -> Answer:
    def named(node: Node) -> sympy.Symbol | None:
        if isinstance(node, ex.Label):
            return sympy.Symbol(node.text)
        return sympy.Symbol(engine.show(node)) if node in term.given_variables else None

    answers = _row_answers(engine, term, rows)
    pieces = [(a.value, to_sympy(event, named)) for event, a in answers]
    same = len({value for value, _ in pieces}) == 1
    value = pieces[0][0] if same else sympy.Piecewise(*pieces)
    return Answer(value, tuple(c for _, a in answers for c in a.conditions), "taking each value")


def _of_terms(engine: Engine, expr: Expr) -> Answer:
    """Term by term if each has a value, and otherwise as a whole."""
    if expr.is_random:
        shown = engine.show(expr)
        raise Misuse(f"{shown} is random, so it has no one value. Ask for its mean or its law.")
    try:
        return _term_by_term(engine, expr)
    except deadline.OutOfTime:
        raise
    except (Undetermined, Undecided) as error:
        failure = error
    if (answer := engine.first(lambda method: method.combined(expr))) is not None:
        return answer
    if isinstance(failure, Undecided):
        raise failure
    extent = engine.first(lambda method: method.bounds(expr))
    if extent is not None and extent.low == extent.high:
        return Answer(extent.low, extent.conditions)
    if extent is None and not _is_affine(expr):
        raise Undecided(f"No method settles {engine.show(expr)}. By itself, {failure.message}")
    message = f"{engine.show(expr)} is not determined, because {failure.message}"
    raise Undetermined(message, bounds=extent, missing=failure.missing)


def _is_affine(expr: Expr) -> bool:
    """Whether `expr` is a·t + b for a single term t, and so is undetermined if t is."""
    terms = set(outermost(expr, Term))
    t = sympy.Dummy()
    line = to_sympy(expr, lambda node: t if node in terms else None).as_poly(t)
    return len(terms) == 1 and line is not None and line.degree() == 1 and line.LC().is_number


def _term_by_term(engine: Engine, expr: Expr) -> Answer:
    answers: list[Answer] = []
    general = not any(term.given_variables for term in outermost(expr, Term))

    def leaf(node: Node) -> sympy.Basic | None:
        if isinstance(node, ex.Integral) and not node.body.mentions:
            return None  # Any terms are in its limits, as a median may be.
        if isinstance(node, ex.Sum | ex.Product | ex.Integral) and node.mentions:
            answers.append(_over_index(engine, node))
        elif isinstance(node, Term):
            if any(isinstance(part, ex.Dummy) and part in bound for part in walk(node)):
                raise engine.no_method(expr)
            answer = engine.solve(node)
            answers.append(provisos.as_provisos(answer, engine.parameters) if general else answer)
        else:
            return None
        return answers[-1].value

    bound = {part.index for part in _outside_terms(expr) if isinstance(part, ex.Binder | ex.Limit)}
    value = to_sympy(expr, leaf)
    divisors = [part.denominator for part in _outside_terms(expr) if isinstance(part, ex.Div)]
    needs = [
        sympy.Ne(sympy.numer(sympy.together(to_sympy(divisor, leaf))), 0)
        for divisor in divisors
        if (divisor.parameters or divisor.mentions) and bound.isdisjoint(walk(divisor))
    ]
    if value.has(*_UNEVALUATED):
        from exactprob.algebra import calculus

        value = calculus.evaluated(value, engine.parameters.conditions)
    value = _factored(value) if answers else value
    used = dict.fromkeys(answer.method for answer in answers if answer.method)
    conditions = (*[c for answer in answers for c in answer.conditions], *needs)
    unsure = tuple(c for answer in answers for c in answer.provisos)
    answer = Answer(value, conditions, " and ".join(used), unsure)
    return _case_by_case(engine, answer) if general and answers else answer


def _case_by_case(engine: Engine, answer: Answer) -> Answer:
    """Arithmetic of values in cases, as one list of cases. Where it is oo - oo it is undefined."""
    is_short = 1 < count_branches(answer.value) <= _MOST_BRANCHES
    if not is_short or answer.value.is_Piecewise:
        return answer
    region = engine.parameters.also(*filter(is_algebraic, answer.conditions))
    whens: dict[sympy.Expr, list[Condition]] = {}
    for value, when in branches(answer.value):
        if not region.readily_implies(negation(when)):
            is_void = value.has(sympy.nan, sympy.zoo)
            whens.setdefault(sympy.nan if is_void else _factored(value), []).append(when)
    defined = shortened(negation(sympy.Or(*whens.pop(sympy.nan, []))), region)
    pieces = []
    for value, each in whens.items():
        pieces.append((value, shortened(sympy.Or(*each), region)))
        region = region.also(negation(pieces[-1][1]))
    value = sympy.Piecewise(*pieces) if pieces else sympy.nan
    return replace(answer, value=value, conditions=(*answer.conditions, defined))


def _factored(value: sympy.Expr) -> sympy.Expr:
    is_short = value.free_symbols and sympy.count_ops(value) < _LARGEST_FACTORED
    is_ratio = is_short and not value.has(sympy.oo, -sympy.oo) and value.is_rational_function()
    return tidy(value) if is_ratio else value


def _outside_terms(node: Node) -> list[Node]:
    if isinstance(node, Term):
        return []
    return [node, *[part for child in node.children for part in _outside_terms(child)]]


def _over_index(engine: Engine, node: ex.Binder) -> Answer:
    """A sum or an integral of terms, whose index is a parameter between the limits."""
    index = ex.Parameter(f"{node.index.name}_index")
    limits = tuple(map(to_sympy, (index, node.low, node.high)))
    span: ev.Set = ev.Integers(node.low, node.high)
    if isinstance(node, ex.Integral):
        is_endless = limits[1] == -sympy.oo or limits[2] == sympy.oo
        if not (is_endless or engine.parameters.implies(limits[1] <= limits[2])):
            raise engine.no_method(node)
        span = ev.Interval(node.low, node.high, includes_low=False, includes_high=False)
    there = engine.restricted(engine.premises, to_sympy(ev.Member(index, span)))
    body = there.solve(_multiplied(substitute(node.body, {node.index: index})))
    # An integral takes no notice of a point at which its integrand has no value.
    holes = [sympy.Ne(limits[0], 0)] if isinstance(node, ex.Integral) else []
    holes += [sympy.Ne(abs(hole.lhs), 0) for hole in holes]
    needs = tuple(condition for condition in body.conditions if condition not in holes)
    if any(limits[0] in condition.free_symbols for condition in needs):
        raise engine.no_method(node)
    over = to_sympy(replace(node, body=ex.Parameter(index.name))).func
    return Answer(over(body.value, limits), needs, body.method)


def _multiplied(body: Expr) -> Expr:
    """P(A | B) P(B) as P(A, B), which has a value at an index where B is impossible too."""
    match body:
        case ex.Mul((Probability() as a, Probability() as b)) if a.condition == b.event:
            if not (b.given or a.given_variables) and a.among == b.among:
                return replace(b, event=ev.all_of(a.event, b.event))
    return body


def _with_moduli(engine: Engine, value: sympy.Expr) -> sympy.Expr:
    """|a| for the root of a^2, since parameters are real."""
    roots = [x for x in value.atoms(sympy.Pow) if abs(x.exp) == sympy.S.Half and x.base.is_Pow]
    return value.xreplace({root: engine.parameters.sharpen(root) for root in roots})


def _plain(engine: Engine, answer: Answer) -> Answer:
    """In symbols with no assumptions, and with each condition once."""
    conditions, unsure = (
        tuple(dict.fromkeys(plain(sympy.S(condition)) for condition in each))
        for each in (answer.conditions, answer.provisos)
    )
    value = with_phi(plain(_with_moduli(engine, answer.value)))
    return Answer(value, conditions, answer.method, unsure)


def _tidied(engine: Engine, expr: Expr, answer: Answer) -> Answer:
    """The answer in plain symbols with only the conditions that matter; never an inexact one."""
    if answer.value.is_Rational and not answer.conditions:
        return answer
    answer = _plain(engine, answer)
    value = answer.value
    if value.has(sympy.nan, sympy.zoo) or (value.is_number and value.is_extended_real is False):
        raise Undefined(f"{engine.show(expr)} is undefined: it has no real value.")
    if value.has(sympy.Float, *_UNEVALUATED):
        raise Undecided(f"No closed form was found for {engine.show(expr)}.")
    needs = tuple(c for c in answer.conditions if not engine.parameters.implies(c))
    if needs and not engine.parameters.allows(sympy.And(*needs)):
        raise Undefined(
            f"{engine.show(expr)} is undefined: it needs "
            f"{engine.show(sympy.And(*needs))}, which the facts rule out."
        )
    return Answer(value, needs, answer.method)
