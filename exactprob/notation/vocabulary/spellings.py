"""The many ways to write each sign, in plain text, Unicode and LaTeX."""

import re

from exactprob.model.names import GREEK

_OTHER_RELATIONS = r"""\leftarrow \leftrightarrow \Leftarrow \impliedby \ll \gg \lesssim
    \gtrsim \supset \supseteq \subsetneq \succ \prec \nsim"""
_SIGNS = {
    ("RELATION", "="): r"= == \equiv ≡",
    (
        "RELATION",
        "≈",
    ): r"≈ ≃ ≅ ≐ ≒ ~= =~ \fallingdotseq \approx \simeq \doteq \cong \approxeq \thickapprox",
    ("RELATION", "!="): r"!= ≠ \ne \neq",
    ("RELATION", "<"): r"< \lt \textless",
    ("RELATION", "<="): r"<= =< ≤ ⩽ ≦ \le \leq \leqslant \leqq",
    ("RELATION", ">"): r"> \gt \textgreater",
    ("RELATION", ">="): r">= ≥ ⩾ ≧ \ge \geq \geqslant \geqq",
    ("RELATION", "in"): r"∈ \in",
    ("RELATION", "not in"): r"∉ \notin",
    ("RELATION", "subset"): r"⊂ ⊆ \subset \subseteq",
    ("RELATION", "independent"): r"⊥ ⊥⊥ ⟂ ⫫ _||_ \perp \bot \Perp \upmodels",
    ("RELATION", "to"): r"-> → ⟶ \to \rightarrow \longrightarrow",
    ("RELATION", "∝"): r"∝ \propto \varpropto",
    **{("RELATION", sign): sign for sign in _OTHER_RELATIONS.split()},
    ("RELATION", r"\gets"): r"← ⟵ \gets",
    ("RELATION", "choose"): r"\choose",
    ("RELATION", "over"): r"\over",
    ("AND", "and"): r"∩ ∧ \cap \wedge \land \&",
    ("AND", "without"): r"∖ \setminus \smallsetminus \backslash",
    ("OR", "or"): r"∪ ∨ \cup \vee \lor",
    ("NOT", "¬"): r"¬ \neg \lnot",
    ("IMPLIES", "implies"): r"=> ==> ⇒ ⟹ ∴ \implies \Rightarrow \Longrightarrow \therefore",
    ("IMPLIES", "iff"): r"<=> ⇔ ⟺ \iff \Leftrightarrow \Longleftrightarrow",
    ("FOR", "for"): r"∀ \forall",
    ("PLUS", "+"): "+",
    ("PLUS", "-"): "- − – ‐ ‑",
    ("PLUS", "±"): r"± +/- \pm",
    ("TIMES", "*"): r"* × · ⋅ ∙ ∗ • \cdot \times \ast \centerdot \cdotp",
    ("TIMES", "/"): r"/ ÷ ∕ ⁄ \div \slash",
    ("TIMES", "mod"): r"\bmod \mod",
    ("POWER", "^"): "^ **",
    ("SUB", "_"): r"_ \_",
    ("POSTFIX", "!"): "!",
    ("POSTFIX", "'"): r"' ′ ’",
    ("POSTFIX", "%"): r"% \% \percent",
    ("COMMA", ","): ",",
    ("COMMA", ";"): ";",
    ("PAIR", ":"): r": \colon \mapsto ↦",
    ("BAR", "|"): r"| \vert \lvert \rvert \|",
    ("BAR", "given"): r"∣ \mid",
    ("DEFINE", ":="): r":= ≔ ≜ ≝ \coloneqq \coloneq \triangleq",
    ("FOLLOWS", "~"): "~",
    ("FOLLOWS", "sim"): r"∼ \sim \thicksim",
    ("DOTS", "..."): r"... .. … ⋯ \dots \ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots",
    ("STOP", "."): ".",
    ("ALIGN", "&"): "&",
    ("ROW", "\\\\"): r"\\ \cr \newline \tabularnewline",
    ("GAP", " "): r"\quad \qquad \hfill",
    ("OPEN", "("): r"( \lparen",
    ("CLOSE", ")"): r") \rparen",
    ("OPEN", "["): r"[ \lbrack",
    ("CLOSE", "]"): r"] \rbrack",
    ("OPEN", "{"): "{",
    ("CLOSE", "}"): "}",
    ("OPEN", "\\{"): r"\{ \lbrace",
    ("CLOSE", "\\}"): r"\} \rbrace",
    ("OPEN", "⌊"): r"⌊ \lfloor",
    ("CLOSE", "⌋"): r"⌋ \rfloor",
    ("OPEN", "⌈"): r"⌈ \lceil",
    ("CLOSE", "⌉"): r"⌉ \rceil",
    ("NAME", "oo"): r"∞ \infty",
    ("NAME", "false"): r"∅ \emptyset \varnothing",
    ("NAME", "c"): r"∁ \complement",
    ("NAME", "'"): r"\prime",
    ("NAME", "ell"): r"\ell",
    ("OPERATOR", "sum"): r"∑ \sum",
    ("OPERATOR", "product"): r"∏ \prod",
    ("OPERATOR", "lim"): r"\lim",
    ("OPERATOR", "union"): r"⋃ \bigcup \bigvee",
    ("OPERATOR", "intersection"): r"⋂ \bigcap \bigwedge",
    ("INTEGRAL", "integral"): r"∫ \int",
    ("FUNCTION", "P"): r"ℙ \Pr \P \Prob \prob \PP",
    ("FUNCTION", "E"): r"𝔼 \E \EE",
    ("FUNCTION", "Var"): r"𝕍 \Var \var",
    ("FUNCTION", "Cov"): r"\Cov \cov",
    ("FUNCTION", "Corr"): r"\Corr \corr \Cor",
    ("FUNCTION", "SD"): r"\SD \sd",
    ("FUNCTION", "indicator"): "𝟙 𝕀",
    ("FUNCTION", "sqrt"): "√",
}
_OPERATORS = "exp ln log sin cos tan arcsin arccos arctan sinh cosh tanh min max"

SIGNS: dict[str, tuple[str, str]] = {
    **{f"\\{word}": ("FUNCTION", word) for word in _OPERATORS.split()},
    **{spelling: ("LETTER", word) for word in GREEK for spelling in (f"\\{word}", f"\\var{word}")},
    **{letter: ("LETTER", word) for word, letter in GREEK.items()},
    **{spelling: meaning for meaning, line in _SIGNS.items() for spelling in line.split()},
}
"""The type and text of the token that each spelling stands for."""

WORDS: dict[str, tuple[str, str]] = {
    "and": ("AND", "and"), "or": ("OR", "or"), "not": ("NOT", "not"), "given": ("BAR", "given"),
    "in": ("RELATION", "in"), "choose": ("RELATION", "choose"), "mod": ("TIMES", "mod"),
    "implies": ("IMPLIES", "implies"), "iff": ("IMPLIES", "iff"),
    "if": ("PAIR", "if"), "for": ("FOR", "for"), "percent": ("POSTFIX", "%"),
    "times": ("TIMES", "*"), "plus": ("PLUS", "+"), "minus": ("PLUS", "-"),
}  # fmt: skip
BIG_OPERATORS = {
    **dict.fromkeys(("sum", "Sum", "SUM", "Sigma"), "∑"),
    **dict.fromkeys(("prod", "Prod", "product", "Pi"), "∏"),
    "lim": r"\lim",
    "int": "∫",
}
"""Words that are operators where limits follow them."""

SPACES = frozenset({r"\,", r"\;", r"\:", r"\>", "\\ ", "\\\n", "\\\t", r"\enspace", r"\thinspace"})
SPACES |= {r"\medspace", r"\thickspace", r"\space", r"\enskip", r"\nobreakspace"}
_SIZES = [f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm")]
_LAYOUT = r"""\! \$ £ € \pounds \euro \displaystyle \textstyle \scriptstyle \limits
    \nolimits \middle \notag \nonumber \rm \bf \it \sf \tt \small \large \Large \footnotesize
    \normalsize \strut \mathstrut \allowbreak \displaybreak \qedhere \qed \xspace \relax \pause
    \protect \unskip \textdollar \texteuro ¥ \yen ₹ \scriptscriptstyle \scriptsize \tiny \LARGE
    \huge \Huge \boldmath \negthinspace \negmedspace \negthickspace \nobreak \smallskip \medskip
    \bigskip \hfil \centering \noindent"""
SILENT = frozenset([*_SIZES, *_LAYOUT.split(), "\ufe0f"])
TICKS = frozenset({*"✓✔✅☑∎□■", r"\checkmark", r"\blacksquare", r"\square", r"\Box"})
"""After a value these say nothing. In place of one they are blanks."""

BLANK = "This is a blank, or a question.\nPut a value there."
_UNREAD = r"""\det \gcd \sup \inf \arg \dim \limsup \liminf \top \intercal \circ \oplus \otimes
    \odot \bigoplus \nabla \exists \vdots \ddots \aleph \uparrow \downarrow \triangle \vec \mp
    \bigtriangleup \mathfrak \star \dagger \bullet \partial ∂ \dot \langle \rangle \genfrac \pmod
    \clubsuit \diamondsuit \heartsuit \spadesuit"""
UNREAD = frozenset(_UNREAD.split())
"""Standard signs that the notation has no meaning for."""

OVERLAYS = ("uncover", "only", "visible", "invisible", "onslide", "action", "alert")
"""Beamer's commands that show their argument on some of a frame's slides."""

WITH_OPTIONS = frozenset(
    f"\\{name}"
    for name in ("color", "textcolor", "colorbox", "bbox", "smash", "num", "xrightarrow", "rule")
)

TEXT_COMMANDS = frozenset(
    f"\\{name}"
    for name in ("text", "textrm", "textbf", "textit", "textsf", "textsc", "textup", "textnormal",
                 "mbox", "hbox", "emph")
)  # fmt: skip
FONTS = frozenset(
    f"\\{name}"
    for name in ("mathrm", "mathit", "mathsf", "mathtt", "mathbf", "boldsymbol", "bm", "pmb",
                 "operatorname", "mathbb", "mathds", "mathbbm", "Bbb", "mathnormal")
)  # fmt: skip
BLACKBOARD: dict[str, tuple[str, str]] = {
    "P": ("FUNCTION", "P"), "E": ("FUNCTION", "E"), "V": ("FUNCTION", "Var"),
    "I": ("FUNCTION", "indicator"), "1": ("FUNCTION", "indicator"),
    "R": ("NAME", "Reals"), "Z": ("NAME", "Integers"), "N": ("NAME", "Naturals"),
}  # fmt: skip

_BUILT_IN = {
    (2, r"\@frac({#1},{#2})"): "frac dfrac tfrac cfrac nicefrac sfrac",
    (2, r"\@binomial({#1},{#2})"): "binom dbinom tbinom",
    (1, r"\@hat{#1}"): "hat widehat",
    (1, r"\@bar{#1}"): "bar overline",
    (1, r"\@tilde{#1}"): "tilde widetilde",
    (1, r"\@cal{#1}"): "mathcal mathscr",
    (1, r"\@abs{#1}"): "abs",
    (1, "#1"): "boxed ensuremath mathop mathrel mathbin mathord mathopen mathclose smash lefteqn "
    "underline num fbox mathclap mathllap mathrlap clap llap rlap bbox Aboxed shoveleft shoveright",
    (1, "{#1}"): "cancel bcancel xcancel",
    (2, "#1"): "alt",
    (2, "#2"): "underset textcolor colorbox class cssId style href htmlClass raisebox scalebox",
    (2, "{#2}"): "cancelto",
    (3, "#3"): "fcolorbox multicolumn",
    (1, ""): "label color phantom hphantom vphantom vspace tag footnote index require noalign",
    (2, ""): "rule",
    (0, r"\quad\text{because}"): "because",
    (1, r"\hline"): "cline",
    (1, r"\to"): "xrightarrow",
    (0, r"\to"): "leadsto rightsquigarrow",
    (1, r"\implies"): "xRightarrow",
    (1, r"\overset{#1}{=}"): "xlongequal",
    (1, r"\quad\text{(#1)}"): "eqref ref",
    (1, r"\\"): "intertext shortintertext",
    (0, r"\int\int"): "iint",
    (0, r"\mathrm{d}"): "dd diff",
}
BUILT_IN = {f"\\{name}": macro for macro, names in _BUILT_IN.items() for name in names.split()}
"""LaTeX commands that are macros over the signs above; \\@name is the function of that name."""


def unread(sign: str) -> str:
    """The message for one of UNREAD."""
    return f"The sign {sign} is not read.\nWrite this without it."


ARROWS = {
    "both": r"<-+>|[↔⟷]|\\(?:long)?leftrightarrow(?![A-Za-z])",
    "other": r"@-[->@]|[<-]-@|--(?!>)|[–—](?!>)",
    "right": r"(?:--?|[–—−])>|[→⟶]|\\(?:to|(?:long)?rightarrow)(?![A-Za-z])",
    "left": r"<--?|[←⟵]|\\(?:gets|(?:long)?leftarrow)(?![A-Za-z])",
}
GRAPH_LINE = re.compile(
    r"\s*+(?:(?=(?:p?dag|[mp]ag)\s*\{\s*(?:[\w\"{]|\Z))|(?i:graph)(?:\s*:(?!=)|\b)\s*+(?!in\b)(?="
    rf"[^=~<][^=~]*?(?:{'|'.join(ARROWS.values())})(?!\s*oo)(?![\d.])"
    r"|[(\"\s]*+(?:(?:strict )?(?:p?dag|[mp]ag|(?:di)?graph)\b[^{\n]*)?\{"
    r"|(?:(?:[\w\u0300-\u036f]++|`[^`]*`)\s*+(?:[,;]\s*+|\Z|(?=\[)))*+(?:\Z|\[[a-z]+\])))"
)
"""The start of a graph. Any other line that starts with the word is about a thing of that name."""
