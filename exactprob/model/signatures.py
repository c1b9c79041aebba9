"""How the constructors and methods of sequences are spelled, in Python and worksheets alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from exactprob.errors import Misuse
from exactprob.model import sequences as sq
from exactprob.model.expressions import ONE, Label, Tuple
from exactprob.model.node import Node
from exactprob.model.scope import did_you_mean

Form = Literal["law", "number", "flag", "values", "chances", "rule"]
"""How an argument is read. In all of them a list or a tuple is a Tuple, a set is Values or
Integers, `i: ...` is an AtIndex, and a dictionary is a Table whose keys are values and whose
entries are arithmetic, sets or dictionaries.

- "number" and "rule": arithmetic.
- "flag": true or false, which become the Numbers 1 and 0.
- "values": a bare word is a Label, alone or in a list, unless it is a declared name.
- "chances": as "values", but what stands in a list is arithmetic.
"""


@dataclass(frozen=True)
class Signature:
    """The first `positional` arguments may go without their keywords; the first `required` must
    be given. With `repeats`, the only argument may come any number of times."""

    arguments: Mapping[str, Form]
    required: int = 0
    positional: int = 1
    repeats: bool = False

    def form(self, which: int | str) -> Form:
        """How to read the argument at this position or with this keyword."""
        if isinstance(which, str):
            return self.arguments.get(which, "number")
        forms = list(self.arguments.values())
        return forms[min(which, len(forms) - 1)] if forms else "number"


CONSTRUCTORS: dict[str, Signature] = {
    "iid": Signature({"law": "law", "size": "number"}, 1, 2),
    "draws": Signature(
        {"urn": "values", "size": "number", "replace": "flag", "attributes": "values"}, 1, 2
    ),
    "chain": Signature(
        {"step": "chances", "start": "chances", "states": "values", "absorbing": "values"}, 1, 0
    ),
    "emitting": Signature({"rows": "chances", "values": "values"}, 1),
}

_WHICH = Signature({"which": "values"}, 1)
SUMMARIES: dict[str, Signature] = {
    **dict.fromkeys(("sum", "mean", "product", "max", "min"), Signature({"each": "rule"})),
    "smallest": Signature({"rank": "number"}, 1),
    **dict.fromkeys(("distinct", "pattern", "most_alike"), Signature({})),
    **dict.fromkeys(("count", "first", "longest_run", "hitting_time"), _WHICH),
    "waiting_time": Signature({"run": "values"}, 1, repeats=True),
}

LONG_RUN = dict.fromkeys(("stationary", "limiting"), Signature({"state": "values"}, 1))


def bound(
    name: str, signature: Signature, positional: list[Node], keywords: dict[str, Node]
) -> dict[str, Node]:
    """Each argument under its keyword."""
    names = list(signature.arguments)
    usage = ", ".join(n if i < signature.positional else f"{n}=..." for i, n in enumerate(names))
    hint = f"Write {name}({usage})."
    if len(positional) > min(signature.positional, len(names)):
        raise Misuse(f"{name} got too many arguments without a keyword.\n{hint}")
    found = dict(zip(names, positional, strict=False))
    for keyword, node in keywords.items():
        if keyword not in names:
            raise Misuse(f"{name} has no argument {keyword}.{did_you_mean(keyword, names)}\n{hint}")
        if keyword in found:
            raise Misuse(f"{name} got {keyword} twice.\n{hint}")
        found[keyword] = node
    for keyword in names[: signature.required]:
        if keyword not in found:
            raise Misuse(f"{name} needs its {keyword}.\n{hint}")
    return found


def spelled(process: sq.Process) -> tuple[str, list[Node], dict[str, Node]]:
    """The constructor, positional arguments and keywords that read back as `process`."""
    match process:
        case sq.Iid(_, law, size):
            return "iid", [law] if size is None else [law, size], {}
        case sq.Draws(_, urn, size, attributes, replace):
            keywords: dict[str, Node] = {"replace": ONE} if replace else {}
            if attributes:
                keywords["attributes"] = Tuple(tuple(map(Label, attributes)))
            return "draws", [urn] if size is None else [urn, size], keywords
        case sq.Chain(_, step, start):
            return "chain", [], {"step": step} if start is None else {"start": start, "step": step}
    assert isinstance(process, sq.Emitting)
    return "emitting", [process.rows], {}
