"""The notation that output is written in, which a user sets once."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from typing import Any

from exactprob.algebra.runtime.scoped_option import ScopedOption
from exactprob.errors import Misuse
from exactprob.model.scope import did_you_mean

CHOICES: dict[str, tuple[str | bool, ...]] = {
    "probability": ("P", r"\Pr", r"\mathbb{P}"),
    "subscript": (False, True),
    "conjunction": (",", r"\cap"),
    "complement": ("^c", "'", r"\neg"),
    "numbers": ("fractions", "decimals"),
    "rules": (True, False),
    "detail": ("normal", "brief", "full"),
}
_RANGES = {"digits": range(1, 1001), "width": range(30, 10_001)}
_OTHER_SPELLINGS = {
    "Pr": r"\Pr", "mathbb": r"\mathbb{P}", r"\mathbb P": r"\mathbb{P}", "comma": ",",
    "cap": r"\cap", "∩": r"\cap", "c": "^c", "prime": "'", "neg": r"\neg", "not": r"\neg",
}  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Style:
    r"""How formulas are written.

    `subscript` names the population on every term, and not only where it changes. `digits` are
    the significant digits of a rounded value. `numbers` is for computed values: stated ones stay
    as they were written. `rules` names the rule beside each step, and `detail` is "brief", "normal"
    or "full", for fewer or more lines of working. `width` is the length of a line
    in characters; the default also fits the page of a LaTeX article.

    >>> Style(probability=r"\Pr", digits=3).digits
    3
    """

    probability: str = "P"
    subscript: bool = False
    conjunction: str = ","
    complement: str = "^c"
    digits: int = 4
    numbers: str = "fractions"
    rules: bool = True
    detail: str = "normal"
    width: int = 88

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            value = getattr(self, option)
            chosen = _OTHER_SPELLINGS.get(value, value) if isinstance(value, str) else value
            if chosen not in choices:
                listed = [_shown(choice) for choice in choices]
                raise Misuse(
                    f"{option}={_shown(value)} is not a style.{did_you_mean(_shown(value), listed)}"
                    f"\nChoose one of: {' or '.join(listed)}"
                )
            object.__setattr__(self, option, chosen)
        for option, allowed in _RANGES.items():
            value = getattr(self, option)
            if type(value) is not int or value not in allowed:
                raise Misuse(
                    f"{option}={value!r} is not a style.\n"
                    f"Give a whole number from {allowed[0]} to {allowed[-1]}."
                )

    def changed(self, **options: Any) -> "Style":
        """This style, but for `options`."""
        known = [option.name for option in fields(self)]
        for option in options:
            if option not in known:
                raise Misuse(
                    f"There is no style option {option}.{did_you_mean(option, known)}\n"
                    f"The options are {', '.join(known)}."
                )
        return replace(self, **options)


def _shown(choice: object) -> str:
    if not isinstance(choice, str):
        return repr(choice)
    return f'r"{choice}"' if "\\" in choice else f'"{choice}"'


_shared = ScopedOption(Style())
_own: ContextVar[Style | None] = ContextVar("the style of the innermost block", default=None)


def current_style() -> Style:
    return _own.get() or _shared.value


@contextmanager
def overriding(options: Mapping[str, Any]) -> Iterator[None]:
    """Options that hold in this thread alone, such as those of one worksheet."""
    token = _own.set(current_style().changed(**options) if options else _own.get())
    try:
        yield
    finally:
        _own.reset(token)


class _Change(AbstractContextManager[Style]):
    """Inside a block it is that block's, and ends with it. Elsewhere it is the process's."""

    def __init__(self, style: Style) -> None:
        self._style, self._outer = style, _own.get()
        self._block = nullcontext(_own.set(style)) if self._outer else _shared.set(style)

    def __enter__(self) -> Style:
        self._block.__enter__()
        _own.set(self._style)
        return self._style

    def __exit__(self, *raised: object) -> None:
        _own.set(self._outer)
        self._block.__exit__(None, None, None)

    def _ipython_display_(self) -> None:
        """A notebook cell that ends by setting the style shows nothing."""


def set_style(**options: Any) -> AbstractContextManager[Style]:
    """Change the options of `Style` for the process, or for one `with` block in its own thread.

    >>> with set_style(numbers="decimals", rules=False) as style:
    ...     style.numbers
    'decimals'
    """
    return _Change(current_style().changed(**options))
