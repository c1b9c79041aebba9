"""An automaton that keeps some statistics up to date, and forgets what is no longer needed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from exactprob.errors import Undecided
from exactprob.inference.sequences.automaton import accumulators
from exactprob.inference.sequences.automaton.accumulators import NEVER, TALLIES, Tally
from exactprob.inference.sequences.automaton.counter_caps import CounterCaps
from exactprob.inference.sequences.automaton.online_statistics import Seen, View
from exactprob.inference.sequences.statistics.canonical import HERE, Statistic
from exactprob.inference.sequences.statistics.indices import dummies, split, whole
from exactprob.model import events as ev
from exactprob.model import expressions as ex
from exactprob.model.node import Node, Proposition, rewrite
from exactprob.model.outcomes import Evaluator, NoValue, evaluator

Memory = tuple[tuple[bool, Any], ...]
"""For each register, whether it has finished; then its value if so, and its tally if not."""

TIME = "time"
FORGOTTEN = (True, None)


class NoElement(NoValue):
    """An element is asked for at a random index that never comes."""


class Values(dict[str, Any]):
    """The value of each statistic that has one."""

    def __missing__(self, key: str) -> Any:
        if key.startswith("at"):
            raise NoElement(
                "An element here does not exist, because its index may never come.\n"
                "Condition on the index being finite."
            )
        raise NoValue("A summary here has no value, because it may have too few elements.")


@dataclass(eq=False)
class Register:
    """`users` read it while they run; the question reads it until the time `until`."""

    key: str
    statistic: Statistic
    tally: Tally
    body: Evaluator
    low: Evaluator
    high: Evaluator
    earliest: int
    latest: int
    views: set[str]
    inputs: list["Register"]
    users: list["Register"] = field(default_factory=list)
    until: int = -1


class Registers:
    """Names the views and the statistics of a question, inner ones first."""

    def __init__(self, ceilings: CounterCaps) -> None:
        self.ceilings = ceilings
        self.views: dict[str, View] = {}
        self.all: dict[str, Register] = {}
        self._keys: dict[Node, str] = {}

    def view(self, view: View) -> str:
        key = self._keys.setdefault(view, f"view {len(self._keys)}")
        self.views[key] = view
        return key

    def named(self, node: Node, since: int = 0) -> Any:
        """`node` with a variable for each statistic and view; it is first read at `since`."""

        def rule(part: Node) -> Node | None:
            match part:
                case Statistic():
                    return ex.Variable(self.register(part).key)
                case ex.Dummy():
                    return ex.Variable(TIME)
                case Seen(view, index):
                    base, offset = split(index)
                    if base is not None and not isinstance(base, ex.Dummy):
                        raise Undecided("An index here is a symbol. Give it a value.")
                    if base is not None and offset == 0:
                        return ex.Variable(self.view(view))
                    return ex.Variable(self.register(_recalled(part, since)).key)
            return None

        return rewrite(node, rule)

    def register(self, statistic: Statistic) -> Register:
        if statistic not in self._keys:
            made = self.built(statistic)
            self._keys[statistic] = made.key
            self.all[made.key] = made
        return self.all[self._keys[statistic]]

    def built(self, statistic: Statistic) -> Register:
        """A register that is not kept in the memory, though those that it reads are."""
        if _is_symbolic(statistic):
            raise Undecided("An index or a size here is a symbol. Give it a value.")
        earliest = whole(statistic.low) or 0
        is_prefix = bool(dummies(statistic.high))
        low, high = (
            self.named(ex.Number(NEVER) if end == ex.INFINITY or dummies(end) else end)
            for end in (statistic.low, statistic.high)
        )
        body = self.named(statistic.body, earliest)
        names = low.mentions | high.mentions | body.mentions
        latest = min(evaluator(high)(dict.fromkeys(names, 2 * NEVER)), NEVER)
        tally, ceilings = self._tally(statistic), self.ceilings
        always_matters = statistic in ceilings.exact or statistic in ceilings.awaited or is_prefix
        if statistic.method == "first" and not always_matters:
            latest = min(latest, max(ceilings.cap[statistic], earliest))
        inputs = [self.all[name] for name in sorted(names) if name in self.all]
        made = Register(
            key=f"{statistic.method} {len(self._keys)}",
            statistic=statistic,
            tally=tally,
            body=evaluator(body),
            low=evaluator(low),
            high=evaluator(high),
            earliest=earliest,
            latest=-1 if is_prefix else max(latest, earliest),
            views=set(names).intersection(self.views),
            inputs=inputs,
        )
        for register in inputs:
            register.users.append(made)
        _extend(made)
        return made

    def _tally(self, statistic: Statistic) -> Tally:
        method, ceilings = statistic.method, self.ceilings
        if method == "smallest":
            return accumulators.smallest(whole(statistic.rank) or 0)
        counts = statistic in ceilings.cap or statistic in ceilings.modulus
        if method in ("sum", "longest_run") and counts and statistic not in ceilings.exact:
            return accumulators.capped(method, ceilings.cap[statistic], ceilings.modulus[statistic])
        return TALLIES.get(method) or TALLIES["at"]

    def behind(self, registers: Iterable[Register]) -> list[Register]:
        """Those in the memory that these are or read, in the order in which to update them."""
        found, pending = set(), list(registers)
        while pending:
            if (register := pending.pop()) not in found:
                found.add(register)
                pending += register.inputs
        return [register for register in self.all.values() if register in found]


def _is_symbolic(statistic: Statistic) -> bool:
    def has_symbol(end: Node) -> bool:
        plain = not isinstance(end, Statistic)
        return plain and (isinstance(end, ex.Parameter) or any(map(has_symbol, end.children)))

    return any(map(has_symbol, (statistic.low, statistic.high, statistic.rank)))


def _recalled(seen: Seen, since: int) -> Statistic:
    """The register that holds an element from a fixed index, or from some steps back."""
    base, offset = split(seen.index)
    if base is None:
        return Statistic(HERE, seen.index, seen.index, Seen(seen.view, HERE), "at")
    nearer = Seen(seen.view, ex.Add((HERE, ex.Number(offset + 1))))
    return Statistic(HERE, ex.Number(since - 1), HERE, nearer, "previous")


def _extend(register: Register) -> None:
    """What runs alongside a register has to run for as long as it does."""
    for inner in register.inputs:
        if dummies(inner.statistic.high):
            inner.latest = max(inner.latest, register.latest)
            _extend(inner)


def checker(event: Proposition) -> Callable[[Values], bool]:
    """A comparison with an element that does not exist fails."""
    happens = evaluator(event)

    def check(values: Values) -> bool:
        try:
            return bool(happens(values))
        except NoElement:
            if isinstance(event, ev.Compare | ev.Member):
                return False
            raise

    return check


def outward(values: Values) -> Values:
    """The values as the question reads them."""
    late = [key for key, value in values.items() if value is NEVER]
    return Values(values | dict.fromkeys(late, ex.INFINITY)) if late else values


class Machine:
    """`checks` are the conditions to test at each time, once their statistics have finished."""

    def __init__(
        self, registers: list[Register], checks: dict[int, list[Callable[[Values], bool]]]
    ) -> None:
        self.registers = registers
        self.checks = checks
        self.start: Memory = tuple((False, register.tally.start) for register in registers)
        place = {register: k for k, register in enumerate(registers)}
        self._passing = [
            (k, register.until, [place.get(user) for user in register.users])
            for k, register in reversed(list(enumerate(registers)))
            if register.until < NEVER
        ]
        self._reading = [
            (r, s.method, bool(r.users) or r.until < NEVER, s.low.is_random or s.high.is_random)
            for r, s in ((register, register.statistic) for register in registers)
        ]

    def step(self, time: int, memory: Memory, values: Values) -> Memory | None:
        """The memory after the elements at `time`, or None if a check fails.

        `values` comes with the views, and is left with what each register then reads as.
        """
        values[TIME] = time
        after = []
        for (register, method, is_read, moves), (done, held) in zip(
            self._reading, memory, strict=True
        ):
            shown = held
            if not done:
                last = min(register.latest, register.high(values)) if moves else register.latest
                if register.earliest <= time <= last and (
                    not moves or register.low(values) <= time
                ):
                    held = register.tally.step(held, _body(register, method, values), time)
                done = time >= last or (method == "first" and held is not NEVER)
                if method != "previous" and (done or is_read):
                    shown = register.tally.value(held)
                held = shown if done else held
            if shown is not None:
                values[register.key] = shown
            after.append((done, held))
        if time in self.checks and not all(check(outward(values)) for check in self.checks[time]):
            return None
        for k, until, users in self._passing:
            if time >= until and all(user is not None and after[user][0] for user in users):
                after[k] = FORGOTTEN
        return tuple(after)

    def values(self, memory: Memory) -> Values:
        """What the registers hold, as the question reads it."""
        found = [
            (register.key, held if done else register.tally.value(held))
            for register, (done, held) in zip(self.registers, memory, strict=True)
        ]
        return outward(Values((key, value) for key, value in found if value is not None))


def _body(register: Register, method: str, values: Values) -> Any:
    if method != "previous":
        return register.body(values)
    try:
        return register.body(values)
    except NoValue:  # Before the first element there is nothing to recall.
        return None
