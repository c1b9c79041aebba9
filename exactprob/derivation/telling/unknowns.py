"""Gives short letters to the unknowns of simultaneous equations, such as first-step ones."""

from collections.abc import Sequence
from dataclasses import replace

from exactprob.derivation.steps import Calculation
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, outermost
from exactprob.model.sequences import Chain, Element, LongRun
from exactprob.model.terms import Probability, Term
from exactprob.printing.textbook.glossary import Shorthand
from exactprob.printing.textbook.prose import Prose, maths, series
from exactprob.printing.textbook.summaries import process_of
from exactprob.printing.textbook.symbols import Textbook


def unknowns(calculations: Sequence[Calculation]) -> list[Term]:
    """The terms that are each written in terms of the others, and not brought to a value."""
    equations = {
        calculation[0].before: set(outermost(calculation[-1].after, Term))
        for calculation in calculations
        if calculation[-1].after.mentions
    }
    found = [term for term in equations if isinstance(term, Term) and not isinstance(term, LongRun)]
    is_system = len(found) > 1 and all(equations[term] <= set(found) for term in found)
    are_alike = len({type(term) for term in found}) == 1 and any(term.given for term in found)
    return found if is_system and are_alike else []


def lettered(terms: list[Term], out: Textbook) -> tuple[dict[Node, Node], Prose]:
    """A letter for each, and the sentence that says so. A chain's go by their starting state."""
    wanted = "huw" if isinstance(terms[0], Probability) else "meu"
    letter = out.name(out.glossary.spare(wanted, out.is_taken))
    states = [_start(term) for term in terms]
    by_state = None not in states and len({term.children[1:] for term in terms}) == 1
    below = [out.show(s) if by_state and s else str(at) for at, s in enumerate(states)]
    names: dict[Node, Node] = {
        term: Shorthand(f"{letter}_{{{index}}}", term)
        for term, index in zip(terms, below, strict=True)
    }
    if by_state:
        i, first = out.index(terms[0], "sij"), terms[0]
        given = (ev.Compare("=", first.given[0].children[0], i),)  # type: ignore[arg-type]
        general = replace(first, given=given)
        chain = process_of(given[0].left.sequence, out.scope)  # type: ignore[attr-defined]
        for state, _ in chain.step.entries if isinstance(chain, Chain) else ():
            term = replace(first, given=(replace(given[0], right=state),))
            names.setdefault(term, Shorthand(f"{letter}_{{{out.show(state)}}}", term))
        return names, f"Write {maths(f'{letter}_{{{out.show(i)}}} = {out.show(general)}')}."
    each = series(maths(f"{out.show(names[term])} = {out.show(term)}") for term in terms)
    wait, *rests = (getattr(term, "arguments", [term])[0] for term in terms)
    is_a_wait = all(isinstance(rest, ex.Add) and rest.terms[0] == wait for rest in rests)
    return names, f"Write {each}{' for the mean numbers of trials still needed' * is_a_wait}."


def _start(term: Term) -> Node | None:
    match term.given:
        case (ev.Compare("=", Element(index=ex.ZERO), ex.Number() | ex.Label() as state),):
            return state
    return None
