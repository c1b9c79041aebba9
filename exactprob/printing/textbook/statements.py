"""Says a statement in a clause, with words wherever a book has no sign."""

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import sequences as sq
from exactprob.model import statements as st
from exactprob.model.causes import CausalGraph
from exactprob.model.networks import ConditionalTable
from exactprob.model.node import Expr, Node, outermost, walk
from exactprob.model.scope import Declaration
from exactprob.model.terms import Given, conditions, probability
from exactprob.printing.textbook import laws, processes
from exactprob.printing.textbook.prose import (
    Prose,
    Wording,
    equation,
    is_formula,
    maths,
    series,
    words,
    words_of,
)


def clause(node: Node, out: Wording) -> Prose:
    """An event that stands alone is claimed to be certain, so "not A or B" is an inclusion."""
    match node:
        case Declaration():
            return _declared(node, out)
        case CausalGraph():
            latent = [maths(out.name(name)) for name in node.latent]
            unseen = f", with {series(latent)} unobserved" if latent else ""
            return f"the causal graph consists of {series(map(maths, out.drawn(node)))}{unseen}"
        case st.Structure():
            return _structure(node, out)
        case st.ForAll(index, of, statement):
            return f"{clause(statement, out)} for all {out.maths(ev.Member(index, of))}"
        case ev.And((ev.Or((ev.Not(a), b)), ev.Or((ev.Not(c), d)))) if (a, b) == (d, c):
            if is_set(node):
                return maths(f"{out.show(a)} = {out.show(b)}")
            return f"{clause(a, out)} if and only if {clause(b, out)}"
        case ev.Or((ev.Not(a), b)):
            if is_set(node):
                return maths(rf"{out.show(a)} \subseteq {out.show(b)}")
            return f"if {clause(a, out)}, then {clause(b, out)}"
        case ev.Not(st.Independent() | st.Disjoint() as denied):
            return _structure(denied, out, "not ")
        case ev.Not(operand) if node.contains(st.Structure):
            return f"it is false that {clause(operand, out)}"
        case ev.And(parts) | ev.Or(parts) if node.contains(st.Structure | Declaration):
            joint = "and" if isinstance(node, ev.And) else "or"
            return f", {joint} ".join(clause(part, out) for part in parts)
    return out.maths(node)


def is_set(node: Node) -> bool:
    """Whether it is an event made of named events alone."""
    return node.is_random and all(
        isinstance(part, ev.Event | ev.Not | ev.And | ev.Or) for part in walk(node)
    )


def _declared(node: Declaration, out: Wording) -> Prose:
    name = out.maths(node.node)
    if isinstance(node.definition, sq.Process):
        return clause(node.definition, out)
    if node.definition is not None:
        if not is_formula(meaning := out.defining(node.definition)):
            return f"{name} is {meaning}"
        if node.kind == "event" and not is_set(node.definition):
            meaning = maths(out.bracket(out.show(node.definition), "{}"))
        return equation(out.show(node.node), meaning)
    if node.values is None:
        return f"{name} is {'an event' if node.kind == 'event' else 'a random variable'}"
    if labels := dict(node.labels):
        each = (
            out.item(ex.literal(v)) + (f" ({words(labels[v])})" if v in labels else "")
            for v in node.values
        )
        return f"{name} takes the values {series(each)}"
    return out.maths(ev.Member(ex.Variable(node.name), ev.Values((*map(ex.literal, node.values),))))


def _structure(node: st.Structure, out: Wording, denial: str = "") -> Prose:
    each = [_subject(part, out) for part in node.children[len(node.given) :] if not _has_law(node)]
    given = f" given {maths(out.all_of(node.given))}" if node.given else ""
    match node:
        case st.Follows(variable, law):
            return _follows(variable, law, _with_parents(node), out)
        case sq.Process():
            before = _given(_with_parents(node), out)
            said = processes.clause(node, out)
            return (
                before
                + "the variables " * bool(before and words_of(said).startswith(" are "))
                + said
            )
        case ConditionalTable():
            return "; ".join(clause(row, out) for row in node.laws())
        case st.Possible(event):
            return out.maths(ev.Compare(">", probability(event, *node.given), ex.ZERO))
        case st.Counts():
            return _given(node.given, out) + _counts(node, out)
        case st.Independent():
            return f"{series(each)} are {denial}{'conditionally ' * bool(given)}independent{given}"
        case st.Disjoint():
            return f"{series(each)} are {denial}{'pairwise ' * (len(each) > 2)}disjoint{given}"
        case st.Partition():
            return f"{series(each)} form a partition{given or ' of the sample space'}"
    only = "depends on the earlier ones only through those on which it is conditioned"
    return f"{_given(node.given, out)}each of {series(each)} {only}"


def _has_law(node: st.Structure) -> bool:
    return isinstance(node, st.Follows | sq.Process | ConditionalTable | st.Counts)


def _subject(block: Node, out: Wording) -> Prose:
    if isinstance(block, sq.Sequence):
        return f"the sequence {maths(out.bracket(out.show(sq.Element(block, out.index(block)))))}"
    if isinstance(block, ev.Compare | ev.Member):
        return maths(out.bracket(out.show(block), "{}"))
    return out.maths(block)


def _with_parents(node: st.Follows | sq.Process) -> Given:
    """A law with a variable among its parameters is the law given that variable."""
    inside = node.children[len(node.given) + 1 :]
    named = frozenset[str]().union(*[part.mentions for part in node.given])
    parents = [x for part in inside for x in outermost(part, ex.Variable) if x.name not in named]
    return conditions(*node.given, *parents)


def _given(given: Given, out: Wording) -> Prose:
    return f"given {maths(out.all_of(given))}, " if given else ""


def _follows(variable: Expr, law: st.Law, given: Given, out: Wording) -> Prose:
    said = laws.predicate(law, variable, out)
    are_variables = all(isinstance(part, Expr) for part in given)
    after = f" given {maths(out.all_of(given))}" if given else ""
    if said.verb == "is" and is_formula(said.rest):
        subject = out.conditioned(out.show(variable), given if are_variables else ())
        return maths(rf"{subject} \sim {laws.symbol(law, out)}") + after * (not are_variables)
    return f"{_given(given, out)}{out.maths(variable)} {said.verb} {said.rest}"


def _counts(node: st.Counts, out: Wording) -> Prose:
    def tupled(items: tuple[Node, ...]) -> Prose:
        return maths(out.bracket(out.listed(items))) if items[1:] else out.item(items[0])

    values = series(tupled(tuple(map(ex.literal, key))) for key, _ in node.cells)
    shares = series(out.maths(entry) for _, entry in node.cells)
    return f"{tupled(node.variables)} takes the values {values} in the proportions {shares}"
