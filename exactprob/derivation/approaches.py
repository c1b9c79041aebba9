"""The routes that a question may ask for with `by`. They change the working, never the value."""

from collections.abc import Sequence
from dataclasses import dataclass

from exactprob.errors import Misuse
from exactprob.model.node import Node

STEPS: dict[str, tuple[str, ...]] = {
    "definition": (
        "definition of conditional probability", "definition of expectation", "the mean as a sum",
        "the mean as an integral", "integrating the density", "summing the mass function",
        "the conditional law", "the marginal law", "equally likely outcomes", "from the table",
        "counting in the table", "polar coordinates", "definition of a quantile",
        "the least value whose cdf reaches the level",
    ),
    "Bayes": ("Bayes' theorem", "Bayes' theorem for laws"),
    "complement": ("complement", "the opposite event"),
    "conditioning": (
        "total probability", "total expectation", "total variance",
        "total probability over the parameter", "total expectation over the parameter",
        "total probability for densities", "conditioning on the first step",
        "conditioning on the next trial", "conditioning on the number of terms",
        "cases for the first draw",
    ),
    "indicators": (
        "indicators and linearity", "indicators of single places and of pairs",
        "an indicator for each value", "the mean of an indicator", "the variance of an indicator",
        "the k-th trial is a record with probability 1/k",
    ),
    "symmetry": (
        "symmetry of the draws", "every order is equally likely", "each element has an equal share",
        "the gaps are alike", "each is as likely as any other to be the extreme",
        "a trial is as likely to have one rank as another", "linearity, with every term alike",
    ),
    "cdf": (),
    "mgf": (),
    "convolution": ("convolution",),
    "Jacobian": ("change of variable",),
}  # fmt: skip
"""For each route, the everyday steps that take it. A rule made with `by=` takes its route too."""
NAMES = tuple(STEPS)


@dataclass(frozen=True)
class Approach:
    """One of `NAMES`. For "conditioning", `on` has the events and variables, if any were named."""

    name: str
    on: tuple[Node, ...] = ()

    def refusal(self, others: Sequence[str]) -> Misuse:
        """For a question that it does not fit, where `others` are the routes that do."""
        asked = "conditioning on that" if self.on else self.name
        usable = ", ".join(f"`by {name}`" for name in others)
        usable = " or ".join(usable.rsplit(", ", 1))
        advice = f"Use {usable}, or leave" if others else "No other route applies. Leave"
        return Misuse(f"This cannot be worked by {asked}.", f"{advice} out `by`.")
