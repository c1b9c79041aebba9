"""The routes that a question may ask for with `by`. They change the working, never the value."""

from dataclasses import dataclass

from exactprob.model.node import Node

NAMES = (
    "definition", "Bayes", "complement", "conditioning", "indicators", "symmetry",
    "cdf", "mgf", "convolution", "Jacobian",
)  # fmt: skip


@dataclass(frozen=True)
class Approach:
    """One of `NAMES`. For "conditioning", `on` has the events and variables, if any were named."""

    name: str
    on: tuple[Node, ...] = ()
