"""Tells a list of facts as a paragraph: "Suppose that …. Let …."."""

from collections.abc import Iterator, Sequence
from itertools import chain, cycle, groupby

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import statements as st
from exactprob.model.node import Node, Proposition
from exactprob.model.scope import Declaration
from exactprob.model.sequences import Summary
from exactprob.model.terms import Term, probability
from exactprob.printing.line_breaks import broken
from exactprob.printing.textbook import laws, prose
from exactprob.printing.textbook.prose import Prose, maths, series
from exactprob.printing.textbook.statements import clause, is_set
from exactprob.printing.textbook.symbols import Textbook
from exactprob.printing.widths import page_width, width

_WIDEST_INLINE, _MOST_CLAUSES, _LONGEST_SENTENCE = 190, 4, 80
_MOST_IN_A_ROW = 5
_FURTHER = ("Suppose also that ", "Suppose further that ")
_GAP = r", \qquad "


def told(facts: Sequence[Proposition], out: Textbook, opening: str) -> Prose:
    """With no `opening` they are not supposed: the words before them have led up to them."""
    supposed = bool(opening)
    facts = [part for fact in facts for part in _parts(fact)]
    out.glossary.stated.update(facts if supposed else ())
    ranges = [fact for fact in facts if fact.parameters and not fact.mentions] * supposed
    ranges = [fact for fact in ranges if not isinstance(fact, Declaration)]
    further = _FURTHER[::-1] if opening == _FURTHER[0] else _FURTHER
    openings = chain([opening], cycle(further if supposed else ["Also, "]))
    sentences: list[Prose] = []
    for kind, run in groupby([fact for fact in facts if fact not in ranges], _kind):
        members = list(run)
        known = frozenset[str]().union(*[fact.parameters for fact in members])
        for said in _definitions(members, out) if kind == "let" else _clauses(members, kind, out):
            due = out.glossary.introductions()
            if kind != "let" and not due and sentences and _runs_on(sentences[-1], said):
                sentences[-1] = f"{sentences[-1][:-1]}, and that {said}."
                continue
            start = "Let " if kind == "let" else next(openings)
            start = start.replace("that ", "that, ") if said.startswith("given") else start
            sentences += [due, f"{start}{said}."]
        if own := [fact for fact in ranges if fact.parameters <= known]:
            sentences[-1] = f"{sentences[-1][:-1]}, where {series(map(out.maths, own))}."
            ranges = [fact for fact in ranges if fact not in own]
    if ranges:
        goes_on = sentences and sentences[-1].startswith("Let ") and _is_simple(sentences[-1])
        start = f"{sentences.pop()[:-1]}, and let" if goes_on else "Let"
        sentences.append(f"{start} {series(map(out.maths, ranges))}.")
    return prose.with_asides_once(" ".join(filter(None, sentences)))


def _is_simple(said: Prose) -> bool:
    return "," not in prose.words_of(said) and not prose.has_display(said)


def _runs_on(sentence: Prose, said: Prose) -> bool:
    """Two short suppositions make one sentence."""
    is_short = len(prose.words_of(sentence + said)) < _LONGEST_SENTENCE
    return sentence.startswith("Suppose") and _is_simple(sentence + said) and is_short


def _parts(fact: Proposition) -> list[Proposition]:
    """Statements that were typed on one line, but with 0 < p < 1 kept whole."""
    if not isinstance(fact, ev.And) or fact.is_random:
        return [fact]
    parts: list[Proposition] = []
    for part in ev.conjuncts(fact):
        last = [*ev.conjuncts(parts[-1])][-1] if parts else None
        is_rising = isinstance(last, ev.Compare) and last.relation[0] == "<"
        if is_rising and last and isinstance(part, ev.Compare) and last.children[1] == part.left:
            part = ev.all_of(parts.pop(), part)
        parts.append(part)
    return parts


def _kind(fact: Proposition) -> str:
    if isinstance(fact, Declaration) and fact.definition is not None:
        return "let"
    is_numeric = isinstance(fact, ev.Compare | ev.And | st.Possible) and fact.contains(Term)
    return "values" if is_numeric and not fact.contains(st.Structure) else "model"


def _definitions(members: Sequence[Node], out: Textbook) -> Iterator[Prose]:
    """A name that is defined here is not introduced again."""
    short: list[Prose] = []
    for member in members:
        assert isinstance(member, Declaration) and member.definition is not None
        key, meaning = out.key_of(member.definition), out.meaning(member.definition)
        if meaning or isinstance(key, Summary):
            out.glossary.letters[key] = out.show(member.node)
        if meaning:
            said = f"{out.maths(member.node)} be {meaning}"
        elif width(formula := out.show(member)) > _WIDEST_INLINE or r"\begin" in formula:
            said = _display([formula], out)
        else:
            short.append(maths(formula))
            continue
        yield from [series(short)] if short else []
        yield said
        short = []
    yield from [series(short)] if short else []


def _clauses(members: Sequence[Proposition], kind: str, out: Textbook) -> Iterator[Prose]:
    if kind == "values":
        each = [out.show(member) for member in members]
        is_short = sum(map(width, each)) <= _WIDEST_INLINE and len(each) < 4
        yield series(map(out.maths, members)) if is_short else _display(each, out)
        return
    waiting: list[Prose] = []
    for said in _model(members, out):
        is_simple = _is_simple(said)
        if waiting and (not is_simple or len(waiting) == _MOST_CLAUSES):
            yield _joined(waiting)
            waiting = []
        if is_simple:
            waiting.append(said)
        else:
            yield said
    yield from [_joined(waiting)] if waiting else []


def _joined(clauses: list[Prose]) -> Prose:
    return ", that ".join(clauses[:-1]) + ", and that " * bool(clauses[1:]) + clauses[-1]


def _model(members: Sequence[Proposition], out: Textbook) -> Iterator[Prose]:
    """Formulas that follow one another are one clause, with their independence if that is next."""
    waiting: list[Proposition] = []
    for at, fact in enumerate(members):
        if copies := _copies(members[at:]):
            each = laws.predicate(copies[0].law, laws.EACH, out).of_each
            yield from [series(clause(other, out) for other in waiting)] if waiting else []
            yield f"{series(out.maths(x.variable) for x in copies)} are independent, {each}"
            yield from _model(members[at + len(copies) + 1 :], out)
            return
        is_certain = is_set(fact) and clause(fact, out) == out.maths(fact)
        member = ev.Compare("=", probability(fact), ex.ONE) if is_certain else fact
        if waiting and _is_independence_of(member, waiting):
            yield f"{series(clause(law, out) for law in waiting)} are independent"
        elif prose.is_formula(said := clause(member, out)):
            waiting.append(member)
            continue
        else:
            yield from [series(clause(other, out) for other in waiting)] if waiting else []
            yield said
        waiting = []
    yield from [series(clause(other, out) for other in waiting)] if waiting else []


def _copies(facts: Sequence[Proposition]) -> list[st.Follows]:
    """The opening facts, if they give one law to variables that the next makes independent."""
    first, alike = facts[0], list[st.Follows]()
    if not isinstance(first, st.Follows) or first.law.family == "Mass":
        return []
    for fact in facts:
        if not (isinstance(fact, st.Follows) and fact.law == first.law):
            return alike if _is_independence_of(fact, alike) else []
        alike.append(fact)
    return []


def _is_independence_of(fact: Proposition, stated: Sequence[Proposition]) -> bool:
    is_bare = all(
        isinstance(law, st.Follows) and law.mentions == law.variable.mentions for law in stated
    )
    variables = {law.variable for law in stated if isinstance(law, st.Follows)}
    return is_bare and isinstance(fact, st.Independent) and set(fact.children) == variables


def _display(formulas: list[str], out: Textbook) -> Prose:
    """In as few rows as they fit, with about as many in each."""
    each = [_rows(formulas, most, out) for most in range(1, _MOST_IN_A_ROW + 1)]
    rows = min(each, key=len)
    body = r" \\ ".join(rows)
    return maths(
        rf"\begin{{gathered}} {body} \end{{gathered}}" if rows[1:] else body, displayed=True
    )


def _rows(formulas: list[str], most: int, out: Textbook) -> list[str]:
    room, rows = page_width(out.style), list[str]()
    for formula in formulas:
        if rows and rows[-1].count(_GAP) + 1 < most and width(rows[-1] + _GAP + formula) <= room:
            rows[-1] += _GAP + formula
            continue
        rows[-1:] = [f"{row}," for row in rows[-1:]]
        fits = width(formula) <= room or r"\begin" in formula
        rows += [formula] if fits else broken(formula, room, width, out.sign("*"))
    return rows
