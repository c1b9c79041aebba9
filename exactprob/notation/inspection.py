"""What a syntax tree spells by its shape alone: a name, a phrase, a power, a complement."""

import re

from exactprob.model.names import ACCENTS, GREEK
from exactprob.notation.syntax import NAMES, Syntax


def is_small_letter(name: str) -> bool:
    """Whether it is written as constants and indices are: k, x_1, theta."""
    base = re.sub(r"^Δ(?=.)|[\d']+$", "", name.partition("_")[0])
    return base.islower() and (len(base) == 1 or base in (*GREEK, "ell"))


def split(syntax: Syntax) -> tuple[Syntax, Syntax | None]:
    """What stands before a bar, and what stands after it."""
    return (syntax.parts[0], syntax.parts[2]) if syntax.type == "given" else (syntax, None)


def is_whole(syntax: Syntax) -> bool:
    syntax = syntax.bare()
    return syntax.type == "NUMBER" and syntax.text.isdigit()


def is_superscript(mark: Syntax) -> bool:
    return mark.type == "script" and mark.parts[0].type == "POWER"


def is_subscript(mark: Syntax) -> bool:
    return mark.type == "script" and mark.parts[0].type == "SUB"


def is_power(syntax: Syntax) -> bool:
    return syntax.type == "postfix" and is_superscript(syntax.parts[1])


def is_complement(mark: Syntax) -> bool:
    """Whether it is the mark of A' or A^c."""
    return mark.text == "'" or (is_superscript(mark) and script_text(mark) in ("c", "C", "'"))


def name_of(syntax: Syntax) -> str | None:
    """The canonical name that `syntax` spells, with its accents and subscripts."""
    syntax = syntax.bare()
    parts = syntax.parts
    if syntax.type in NAMES:
        return syntax.text
    if syntax.type == "call" and parts[0].text in (*ACCENTS, "cal") and len(parts) == 2:
        inner = name_of(parts[1])
        if inner is None:
            return None
        base, mark, subscript = inner.partition("_")
        if subscript == "cal":
            return f"{inner}_{parts[0].text}"
        return f"{base}_{parts[0].text}{mark}{subscript}"
    if syntax.type == "postfix" and is_subscript(parts[1]):
        inner, below = name_of(parts[0]), script_text(parts[1])
        return None if inner is None or below is None else f"{inner}_{below}"
    return None


def names_in(syntax: Syntax) -> set[str]:
    """The names in it, with their subscripts, other than those of functions."""
    if name := name_of(syntax):
        return {name}
    return {name for part in syntax.parts[syntax.type == "own" :] for name in names_in(part)}


def script_text(script: Syntax) -> str | None:
    """A subscript as part of a name."""
    below = script.parts[-1].bare()
    if len(script.parts) == 2 and (name := name_of(below)):
        return name
    leaves = [leaf for part in script.parts[1:] for leaf in part.leaves()]
    if below.type == "group" and below.parts[0].text == "[":
        return None
    kept = [leaf for leaf in leaves if leaf.text not in ("{", "}")]
    return "".join(leaf.text for leaf in kept) or None


def phrase(syntax: Syntax) -> str | None:
    """Words and numbers side by side or hyphenated, as one text: "2 heads", "left-handed"."""
    if syntax.type not in ("product", "sum"):
        return None
    leaves = syntax.leaves()
    for leaf, following in zip(leaves, [*leaves[1:], leaves[0]], strict=True):
        hyphen = leaf.type == "PLUS" and leaf.text == "-" and not leaf.gap and not following.gap
        if leaf.type not in ("NAME", "PROSE", "NUMBER") and not hyphen:
            return None
    return "".join(" " * bool(leaf.gap) + leaf.text for leaf in leaves).strip()
