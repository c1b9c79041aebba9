"""The groups of benchmarks. Each checks its values, and yields a table's header and its rows."""

import json
import math
import sys
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean

from benchmarks.measuring import Job, fastest, once, process_seconds

ROOT = Path(__file__).parents[1]
NETWORKS = ROOT.parent / "shared" / "networks"

_COMPARED = ("Workload", "exactprob", "Beside", "Its time", "Speed-up")
_TIMED = ("Workload", "exactprob")
_THEOREMS = (
    "Chouldechova",
    "Independence and separation",
    "Independence and sufficiency",
    "Separation and sufficiency",
    "Kleinberg, Mullainathan and Raghavan",
)


class Disagreement(Exception):
    """Two values that should be the same are not."""


def _require(holds, workload):
    if not holds:
        raise Disagreement(f"The values for {workload} do not agree.")


def _close(ours, floats):
    """pyAgrum reads a file's numbers in single precision."""
    return all(math.isclose(a, b, abs_tol=1e-6) for a, b in zip(ours, floats, strict=True))


def _at_a_point(job):
    return once(Job("references.at_a_point", job)).value


def _number(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def _time(seconds):
    return f"{_number(seconds)} s" if seconds >= 1 else f"{_number(seconds * 1000)} ms"


def _compared(workload, ours, peer, theirs):
    return workload, _time(ours), peer, _time(theirs), _number(theirs / ours)


def peers():
    """Small models, beside the exact libraries lea and icepool."""
    yield _COMPARED
    ratios = []
    for name, job, peer in (
        ("bayes", Job("models.bayes"), "lea"),
        ("dice10", Job("models.dice", 10), "icepool"),
        ("dice100", Job("models.dice", 100), "icepool"),
        ("birthday", Job("models.birthday"), "icepool"),
        ("full_house", Job("models.full_house"), "icepool"),
        ("mean_given_max", Job("models.mean_given_max"), "icepool"),
        ("hmm200", Job("models.hidden_chain", 200), "lea"),
    ):
        ours, theirs = fastest(job, Job(f"peers.{name}"))
        _require(ours.value == theirs.value, name)
        ratios.append(theirs.seconds / ours.seconds)
        yield _compared(f"`{name}`", ours.seconds, peer, theirs.seconds)
    yield "Geometric mean", "", "", "", _number(geometric_mean(ratios))


def networks():
    """Reading a BIF file and answering its questions, beside pgmpy and pyAgrum in floats."""
    asked = defaultdict(list)
    for query in json.loads((NETWORKS / "answers.json").read_text(encoding="utf-8")):
        asked[query["network"]].append(query)
    yield "Network", "exactprob", "Memory", "pgmpy", "Speed-up", "pyAgrum", "Speed-up"
    over_pgmpy, over_pyagrum = [], []
    for name, queries in asked.items():
        arguments = (
            str(NETWORKS / f"{name}.bif"),
            [(query["target"], query["state"], query["evidence"]) for query in queries],
        )
        sides = ("models", "with_pgmpy", "with_pyagrum")
        ours, *others = fastest(*[Job(f"{side}.network_queries", *arguments) for side in sides])
        _require(ours.value == [Fraction(query["exact"]) for query in queries], name)
        row = [name, _time(ours.seconds), f"{ours.peak:.0f} MB"]
        for theirs, ratios in zip(others, (over_pgmpy, over_pyagrum), strict=True):
            if theirs.value is None:
                row += ["cannot read it", ""]
                continue
            _require(_close(ours.value, theirs.value), name)
            ratios.append(theirs.seconds / ours.seconds)
            row += [_time(theirs.seconds), _number(ratios[-1])]
        yield row
    means = [_number(geometric_mean(ratios)) for ratios in (over_pgmpy, over_pyagrum)]
    yield "Geometric mean", "", "", "", means[0], "", means[1]


def symbols():
    """Beside sympy.stats."""
    yield _COMPARED
    jobs = Job("models.bayes_in_symbols"), Job("with_sympy.bayes_in_symbols")
    _require(len(set(map(_at_a_point, jobs))) == 1, "Bayes")
    ours, theirs = fastest(*jobs)
    yield _compared("Bayes with three symbols", ours.seconds, "sympy.stats", theirs.seconds)
    ours, theirs = fastest(Job("models.dice", 5), Job("with_sympy.dice", 5))
    _require(ours.value == theirs.value, "5 dice")
    yield _compared("Sum of 5 dice", ours.seconds, "sympy.stats", theirs.seconds)


def fairness():
    """A frame with four groups, beside fairlearn and scikit-learn."""
    yield _COMPARED
    frame = Job("data.people", 100_000)
    ours, theirs = fastest(Job("data.audit", frame), Job("data.metric_frame", frame))
    _require(_close(ours.value, theirs.value), "the audit")
    yield _compared("Audit of 100,000 rows", ours.seconds, "`MetricFrame`", theirs.seconds)
    frame = Job("data.people", 1_000_000)
    ours, theirs = fastest(Job("data.sweep", frame), Job("data.roc", frame))
    _require(_close(ours.value, once(Job("data.accuracies", frame)).value), "the sweep")
    workload = "Sweep of 1,000,000 rows over 400 thresholds"
    yield _compared(workload, ours.seconds, "`roc_curve`", theirs.seconds)


def start():
    """The whole process of the command line, imports included."""
    yield _COMPARED
    solve = [Path(sys.executable).with_name("exactprob"), "solve"]
    commands = (
        [*solve, ROOT / "exactprob/examples/census.prob"],
        [sys.executable, "-c", "import sympy"],
    )
    runs = [[process_seconds(command) for command in commands] for _ in range(9)]
    (ours, printed), (theirs, _) = map(min, zip(*runs, strict=True))
    _require("1096/7873" in printed, "census.prob")
    yield _compared("`exactprob solve census.prob`", ours, "`import sympy`", theirs)


def _checked(function, *arguments):
    """The fastest run of a model whose value the reference of the same name confirms."""
    (run,) = fastest(Job(f"models.{function}", *arguments))
    known = once(Job(f"references.{function}", *arguments)).value
    _require(_close(run.value, known) if function == "bounds" else run.value == known, function)
    return run


def _bounds(facts):
    return _checked("bounds", once(Job("references.facts_on_ten_events", facts)).value)


def large():
    """Models that are too large for the peers' general methods."""
    yield _TIMED
    yield "Sum of 1,000 dice", _time(_checked("dice", 1000).seconds)
    yield "Hidden chain of 2,000 steps", _time(_checked("hidden_chain", 2000).seconds)
    job = Job("models.hidden_chain_in_symbols", 50)
    _require(_at_a_point(job) == once(Job("references.hidden_chain", 50)).value, "the chain")
    yield "Hidden chain of 50 steps with two symbols", _time(fastest(job)[0].seconds)
    yield "Bounds on 10 events from 30 facts", _time(_bounds(30).seconds)


def _notes(lines):
    (run,) = fastest(Job("courses.checked", Job("courses.notes", lines)))
    right = Counter(run.value)["exact"] + Counter(run.value)["rounded"]
    _require(right == len(run.value) >= 8 * lines // 20, "the notes")
    return run


def _digits(value):
    return f"{math.log10(value.denominator) + 1:,.0f}" if isinstance(value, Fraction) else ""


def growth():
    """Time, and memory beyond the imports and the input, at ten times the size."""
    yield "Workload", "Size", "Time", "Growth", "Memory", "Digits of the denominator"
    for workload, size, measure in (
        ("Steps of a hidden chain", 2000, lambda n: _checked("hidden_chain", n)),
        ("Dice in a sum", 1000, lambda n: _checked("dice", n)),
        ("Facts of a network", 400, lambda n: _checked("linked_facts", n)),
        ("Facts on 10 events, for bounds", 30, _bounds),
        ("Rows of an audit", 100_000, lambda n: _of_rows("audit", n)),
        ("Rows of a sweep", 1_000_000, lambda n: _of_rows("sweep", n)),
        ("Lines of notes", 2000, _notes),
    ):
        usual, larger = measure(size), measure(10 * size)
        yield (
            workload,
            f"{size:,}; {10 * size:,}",
            f"{_time(usual.seconds)}; {_time(larger.seconds)}",
            f"{_number(larger.seconds / usual.seconds)} times",
            f"{usual.added:.0f}; {larger.added:.0f} MB",
            "; ".join(filter(None, map(_digits, (usual.value, larger.value)))),
        )


def _of_rows(function, rows):
    return fastest(Job(f"data.{function}", Job("data.people", rows)))[0]


def teaching():
    """Fairness theorems, an exam and a set of notes."""
    yield _TIMED
    for name in _THEOREMS:
        (run,) = fastest(Job("courses.theorem", name))
        _require(run.value == "always", name)
        yield f"Deciding the theorem: {name}", _time(run.seconds)
    (run,) = fastest(Job("courses.exam", 30))
    _require(run.value == 30, "the exam")
    yield "30 versions of a five-question exam, with keys", _time(run.seconds)
    yield "Checking 2,000 lines of notes", _time(_notes(2000).seconds)


def cases():
    """The published questions of tests/cases, in one process, each with its working."""
    found = once(Job("courses.cases")).value
    counts = Counter(state for _, state, _ in found)
    _require(not counts["wrong"], ", ".join(name for name, state, _ in found if state == "wrong"))
    yield "Measure", "exactprob"
    for measure, count in (
        ("Answered, and right", counts["right"] + counts["verified"]),
        ("With verified working", counts["verified"]),
    ):
        yield measure, f"{count} of {len(found)} ({count / len(found):.1%})"
    found.sort(key=lambda question: question[2], reverse=True)
    yield "Median question", _time(found[len(found) // 2][2])
    for name, _, seconds in found[:3]:
        yield f"Among the slowest: {name}", _time(seconds)


GROUPS = {
    group.__name__: group
    for group in (peers, networks, symbols, fairness, start, large, growth, teaching, cases)
}
