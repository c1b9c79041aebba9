"""Says in a clause how a sequence comes about: trials, draws from an urn, or a chain."""

from typing import Any

from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model import processes
from exactprob.model import sequences as sq
from exactprob.model.node import Expr
from exactprob.model.statements import Table
from exactprob.printing.textbook import laws, summaries
from exactprob.printing.textbook.prose import Prose, Wording, maths, series, words

_LARGEST_MATRIX = 8


def clause(process: sq.Process, out: Wording) -> Prose:
    """Without its conditions."""
    if isinstance(process, sq.Emitting):
        return _emissions(process, out)
    low, high = processes.extent(process)
    how = "with" if getattr(process, "replace", False) else "without"
    if isinstance(process, sq.Draws) and high and summaries.is_sample(process.sequence, out.scope):
        size = out.maths(high)
        sample = f"hand of {size} cards" if summaries.is_deck(process) else f"sample of {size}"
        return f"a {sample} is drawn at random, {how} replacement, from {_urn(process, out)}"
    each = maths(summaries.listed(low, high, lambda i: out.show(sq.Element(process.sequence, i))))
    if isinstance(process, sq.Chain):
        return f"{each} is a Markov chain {_chain(process, out)}"
    if isinstance(process, sq.Draws):
        verb = "is" if high == ex.ONE else "are"
        return f"{each} {verb} drawn at random, {how} replacement, from {_urn(process, out)}"
    assert isinstance(process, sq.Iid)
    said = laws.predicate(process.law, laws.EACH, out)
    if process.law.family == "Mass":
        said = laws.predicate(process.law, sq.Element(process.sequence, out.index(process)), out)
    return f"{each} are independent, {said.of_each}"


def _urn(draws: sq.Draws, out: Wording) -> Prose:
    urn = draws.urn
    if not isinstance(urn, Table):
        return out.maths(urn)
    if not any(isinstance(entry, Expr) for _, entry in urn.entries):
        if _is_standard_deck(urn):
            return f"a standard deck of {maths('52')} cards"
        sides = series(f"each {out.item(name)} in {out.maths(side)}" for name, side in urn.entries)
        whole = "a deck with one card" if summaries.is_deck(draws) else "a set with one item"
        return f"{whole} for {sides}"
    if all(summaries.is_word(item) for item, _ in urn.entries):
        total = processes.computed(ex.add(*[n for _, n in urn.entries if isinstance(n, Expr)]))
        held = series(
            f"{out.maths(count)} {out.item(item) if count == ex.ONE else summaries.kind(item, out)}"
            for item, count in urn.entries
        )
        return f"{held} ({out.maths(total)} in all)" if isinstance(total, ex.Number) else held
    held = series(f"{out.maths(count)} marked {out.item(item)}" for item, count in urn.entries)
    marks = f", where a mark gives the {series(map(words, draws.attributes or ['']))}"
    return f"an urn holding {held}" + marks * bool(draws.attributes)


def _is_standard_deck(urn: Table) -> bool:
    """With its ranks named, or numbered in the usual way."""
    sides: dict[Any, Any] = {getattr(name, "text", ""): side for name, side in urn.entries}
    if sides.keys() != {"rank", "suit"} or len(getattr(sides["suit"], "items", ())) != 4:
        return False
    ranks = getattr(sides["rank"], "items", ())
    is_named = len(ranks) == 13 and any(isinstance(rank, ex.Label) for rank in ranks)
    return is_named or sides["rank"] == ev.Integers(ex.ONE, ex.Number(13))


def _chain(chain: sq.Chain, out: Wording) -> Prose:
    rows: dict[Expr, Any] = {state: dict(row.entries) for state, row in _rows(chain.step)}
    first, start = sq.Element(chain.sequence, ex.ZERO), ""
    if chain.start is not None and len(chain.start.entries) == 1:
        start = f", started at {out.maths(ev.Compare('=', first, chain.start.entries[0][0]))},"
    elif chain.start is not None and len(rows) <= _LARGEST_MATRIX:
        chances = dict(chain.start.entries)
        each = out.listed(out.slashed(chances.get(state, ex.ZERO)) for state in rows)
        start = f", with initial distribution {maths(out.bracket(each))} and"
    elif chain.start is not None:
        start = f", in which {out.maths(first)} takes {laws.chances(chain.start, out)},"
    if len(rows) > _LARGEST_MATRIX:
        return f"on {_states(list(rows), out)}{start} which {_moves(chain, out)}"
    entries = [[row.get(state, ex.ZERO) for state in rows] for row in rows.values()]
    shown = maths(laws.matrix(entries, out), displayed=True)
    return f"on the states {series(map(out.item, rows))}{start} with transition matrix {shown}"


def _rows(table: Table) -> list[tuple[Expr, Table]]:
    return [(state, row) for state, row in table.entries if isinstance(row, Table)]


def _states(states: list[Expr], out: Wording) -> Prose:
    values: list[Any] = list(map(ex.value_of, states))
    is_run = all(type(v) is int and v == values[0] + at for at, v in enumerate(values))
    is_long = is_run and len(states) > 3
    return out.maths(ev.Integers(states[0], states[-1]) if is_long else ev.Values(tuple(states)))


def _moves(chain: sq.Chain, out: Wording) -> Prose:
    """States whose rows are shifts of one another are told together."""
    i = out.index(chain)
    alike: dict[Any, list[tuple[Expr, Table]]] = {}
    for state, row in _rows(chain.step):
        ends = [state, *[target for target, _ in row.entries]]
        if all(isinstance(end, ex.Number) for end in ends):
            shifts = [(processes.computed(ex.subtract(to, state)), p) for to, p in row.entries]
            key: Any = tuple((i if d == ex.ZERO else ex.add(i, d), p) for d, p in shifts)
        else:
            key = row.entries if ends[1:] != [state] else ((i, ex.ONE),)
        alike.setdefault(key, []).append((state, row))
    said = []
    for steps, members in alike.items():
        states = [state for state, _ in members]
        if [target for target, _ in steps] == [i]:
            said.append(f"stays for ever once it reaches {series(map(out.item, states), 'or')}")
            continue
        source = f"each {out.maths(i)} in {_states(states, out)}"
        if len(members) == 1:
            source, steps = out.item(states[0]), members[0][1].entries
        targets = series(f"to {out.item(to)} with probability {out.maths(p)}" for to, p in steps)
        said.append(f"moves from {source} {targets}")
    said.sort(key=lambda part: part.startswith("stays"))
    return "; ".join(said[:-1]) + ("; and " if said[1:] else "") + said[-1]


def _emissions(process: sq.Emitting, out: Wording) -> Prose:
    i = out.index(process)
    seen, source = sq.Element(process.sequence, i), sq.Element(process.source, i)
    each = [
        f"given {out.maths(ev.Compare('=', source, state))}, it takes {laws.chances(row, out)}"
        for state, row in _rows(process.rows)
    ]
    return f"each {out.maths(seen)} depends only on {out.maths(source)}: {'; '.join(each)}"
