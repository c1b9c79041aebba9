"""Takes a call apart: its arguments, its keywords, and what stands after its bar."""

from dataclasses import dataclass, field

from exactprob.notation.context import Context
from exactprob.notation.inspection import split
from exactprob.notation.syntax import Syntax
from exactprob.notation.values import ellipses


@dataclass
class Call:
    """`content` is all that stands before any bar, and `arguments` are its items."""

    name: str
    syntax: Syntax
    content: Syntax | None = None
    given: Syntax | None = None
    arguments: list[Syntax] = field(default_factory=list)
    keywords: dict[str, Syntax] = field(default_factory=dict)
    scripts: list[Syntax] = field(default_factory=list)

    def exactly(self, context: Context, count: int, example: str) -> list[Syntax]:
        if len(self.arguments) != count or self.keywords:
            wanted = "one argument" if count == 1 else f"{count} arguments"
            raise context.error(f"{self.name} takes {wanted}.\nWrite it as {example}.", self.syntax)
        return self.arguments


def opened(context: Context, name: str, syntax: Syntax, group: Syntax) -> Call:
    """The call of `name` on what is between the brackets of `group`."""
    found = Call(name, syntax)
    opening = group.parts[0].text if group.type == "group" else None
    if opening == "{" and len(group.parts) == 3 and group.parts[1].type == "group":
        return opened(context, name, syntax, group.parts[1])
    if opening and opening + group.parts[-1].text in ("(]", "[)"):
        raise context.error("These brackets do not match.\nUse a matching pair.", group)
    if opening is not None and len(group.parts) == 2:
        return found
    found.content, found.given = split(group.parts[1] if opening else group)
    content = found.content
    for item in (ellipses.filled(context, content) if content.type == "list" else content).items:
        if item.type != "item" or item.parts[0].type != "KEYWORD":
            found.arguments.append(item)
        elif found.keywords.setdefault(item.parts[0].text, item.parts[1]) is not item.parts[1]:
            raise context.error(f"{item.parts[0].text}= is given twice.\nGive it once.", item)
    return found
