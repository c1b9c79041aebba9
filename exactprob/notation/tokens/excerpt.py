"""A text to be read, with all that its tokens may depend on."""

from dataclasses import dataclass

from exactprob.model.scope import Scope
from exactprob.notation.naming.foresight import Foresight
from exactprob.notation.syntax import Source
from exactprob.notation.tokens.tex_macros import Macros


@dataclass(frozen=True)
class Excerpt(Source):
    """Without `ahead`, no word is taken for a product. `working` is a run of calculation.

    `notes` are the working of a document, whose writer cannot be asked to spell it another way.
    """

    scope: Scope
    macros: Macros
    ahead: Foresight | None = None
    working: bool = False
    notes: bool = False
