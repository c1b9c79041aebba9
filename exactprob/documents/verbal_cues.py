"""Finds the cues in the prose beside a formula: supposing, concluding, asking, or a new problem."""

import re
from fractions import Fraction

from exactprob.algebra import numbers
from exactprob.documents.segments import Mood

_CUES = re.compile(
    r"\b(?:(?P<supposing>suppos\w+|assum\w+|let|if|when(?:ever)?|unless|whether|given|instead|"
    r"consider|imagine|say|told|another|were|would|changes?|now)"
    r"|(?P<concluding>so|then|thus|hence|therefore|gives|giving|get|obtain|yields|find|follows|"
    r"conclude|answer|solution|recall|since|because|finally|consequently|that is|i\.e))\b",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)[.?!](?=[\s*_]|$)|\\item\b")
FRESH_START = re.compile(
    r"\b(suppos|assum|consider|imagine|instead|another|different|second\b|next\b|now\b|new\b|"
    r"twice|doubl|halv|chang|(?:in|de)creas|reduc|updat|revis|this time|with(?:out)? replacement|"
    r"a (?:half|third|quarter|fifth|tenth)\b)"
    r"|\\item\b|^\s*\(?\d+[.)]\s",
    re.I | re.M,
)
"""Words that may open another problem."""
PROBLEM = re.compile(
    r"\b(problem|exercise|example|question|task|exm|exr|exer|quiz|Q\d|ejer|ejemplo|exemp|eserc|esempio|aufgabe|beispiel)",
    re.I,
)
SAME_PROBLEM = re.compile(
    r"^\W*(?:\w+\W+)?(\w{0,3}(?:sol|answer|proof)|lösung|corrig|resp|subq|working|part\b|step\b|hint)"
    r"|^\W*\(?[a-h]\)",
    re.I,
)
CONTINUED = re.compile(r"continu|cont['’]?d|cont\.|revisit|again|same\b", re.I)
RUN_IN_HEADING = (
    r"^[ \t]*(?:\\noindent\s*)?(?:\*\*?|__|\\textbf\{|\\emph\{|\{\\bf |:::+ *\{?[#.]?)?"
    r"(?P<title>(?:Problem|Exercise|Example|Question|Task)(?: \d+[\w.]*|(?=[.:*}]))[^\n$\\=]{0,20}"
    r"|ex[mr]-|(?<=[#.])(?:example|exercise))"
)
ALTERING = re.compile(
    r"[ ~]*(?:in\b(?= \$?\d)|(?:out of|times|plus|minus|over|divided|squared|choose|to \d|"
    r"per (?:\$?\d+|hundred|thousand|million|mille)|"
    r"hundred|thousand|million|billion|trillion|degrees|cents?|mod|modulo)\b)|(?:k|m|bn)\b",
    re.I,
)
_DENIAL = re.compile(
    r"(?:\b(?:not|never|cannot)|n['’]t)[*_}]* (?:\w+ )?(?:conclude|say|write|mean|follow|true)\b|"
    r"\b(?:wrong|incorrect|false|tempting|a mistake),? (?:to|that)\b|\b(?:wrongly|mistakenly|"
    r"incorrectly) (?:conclud|writ|comput|claim|say|think)|"
    r"\b(?:common|classic|typical|find the|spot the) (?:error|mistake|fallacy)|true or false|"
    r"\b(?:argue[sd]|reasoned|might (?:guess|think|expect)|falsch|n'a pas|faux|incorrecto)\b",
    re.I,
)
CASE = re.compile(
    r"\b(?:if|when|under|assum\w+|suppos\w+)\b.{0,60}?"
    r"\b(?:(?:in)?dependen|exclusive|disjoint|subset|H_?\{?[01a]\b|null\b|alternative)",
    re.I | re.S,
)
"""A sentence that takes up one of several cases, in words."""

SAME_VALUE = re.compile(r"\s*,?\s*(?:which|that) (?:is the same as|is equal to|equals)\s*")
_REJECTED = re.compile(
    r"\b(?:is|be|was) (?:\w+ly )?(?:wrong|impossible|absurd|incorrect|false\b(?! [pn]))|"
    r"a contradiction|imposible|unmöglich",
    re.I,
)
INDEPENDENT = re.compile(r"\bind[eéi]p[ea]nd(?!ent of)|unabhängig", re.I)
DISJOINT = re.compile(r"\b(?:disj[ou]|mutually exclu|incompatib)", re.I)
HEDGED = re.compile(r"\?|n't|\b(?:not?|non|nicht|pas|whether|pairwise|conditionally|even)\b", re.I)
ESTIMATED = re.compile(
    r"app?roxima(?:t(?:ion|e\b|ing)|[cnr])|simul|estimat|monte carlo|central limit|\bCLT\b|"
    r"continuity corr|empirical|stirling|close to normal|the code",
    re.I,
)
_PLAIN_WORD = re.compile(
    "probability|chance|mean|variance|expected|expectation|required|"
    "so|then|thus|hence|therefore|consequently|finally|now|also|and|but|that|this|these|it|is|are"
    "|was|we|you|have|has|get|gets|obtain|find|see|give|gives|giving|which|recall|note|words|"
    "other|in|the|a|of|to|value|values|answer|result|equals|equal|follows|indeed|clearly|simply|"
    "entonces|luego|por|tanto|así|tenemos|es|que|donc|alors|ainsi|on|dann|ist|gilt|somit"
)
_REASON = re.compile(r"(?:by|using|from|since|because|\w+ting|applying|plugging|por|par|nach)\b")
_SETTING = re.compile(r"(?:for|with|at|after|over|among|under|within|bei|avec|pour|para|con)\b")
_MARKUP = re.compile(r"\$\$.*?\$\$|\$[^$]*\$|\\\(.*?\\\)|\\\[.*?\\\]|\\\w+(?:\{[^}]*\})?", re.S)
_WORD = re.compile(r"[^\W\d_]{2,}")
_INTRODUCTION = re.compile(
    r"\b[Ll]et\W+(?P<let>[A-Z]\w{0,3})\W+(?:now )?(?:be|denote|stand)\b|"
    r"\b[Ww]rite\W+(?P<write>[A-Z]\w{0,3})\W+for\b"
)
_ENGLISH = re.compile(r"\b(?:the|and|that|then|with|this|hence|thus|by|are|from|for)\b", re.I)
_FOREIGN = re.compile(
    r"\b(?:der|das|und|ist|sei|nun|wir|eine?n?|le|la|les|que|soit|une?|est|el|los|sea|una|il|che|"
    r"sia|seja|uma?|het|een|och|att|jest)\b|[à-öø-ž\u0400-\u1cff\u3040-\ud7af]|[α-ω]{3}",
    re.I,
)
_ALTERED = re.compile(r"\b(?:of|times|plus|minus|over|by|twice|half|and|to|from|than|with)\s*$")
_SAID = re.compile(
    r"\s+(?:is|equals|=)\s+(?:\$|\\\()?(\d*\.?\d+(?:/\d+|\\?%)?)(?:\$|\\\))?"
    r"(?=\s*(?:[,;)]|\.(?!\d)|and\b|$))",
    re.M,
)


def mood(before: str, after: str, earlier: Mood) -> tuple[Mood, bool]:
    """The mood that `before` leads to, and whether a sentence ended in it."""
    *ended, sentence = _SENTENCE_END.split(before)
    cues = [match.lastgroup for match in _CUES.finditer(sentence)]
    end = _SENTENCE_END.search(after)
    found: Mood = "bare" if ended or "\n\n" in before else earlier
    if end and end[0] == "?" and "\n\n" not in after[: end.start()] and found != "supposing":
        found = "asking"
    if cues:
        found = "concluding" if cues[-1] == "concluding" else "supposing"
    elif found == "bare" and re.search(r"(?<![\\{])\b[A-Za-z]{2}", sentence):
        found = "plain"
    return found, bool(ended) or "\n\n" in before


def sentence_round(text: str, start: int, end: int) -> tuple[str, str]:
    """The parts of its sentence before and after a stretch of `text`."""
    before, after = text[max(0, start - 300) : start].rstrip(), text[end : end + 300]
    lead, rest = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    return lead.rpartition("\n\n")[2], rest.partition("\n\n")[0]


def starts_a_problem(title: str) -> bool:
    is_new = not (CONTINUED.search(title) or SAME_PROBLEM.search(title))
    return bool(PROBLEM.search(title)) and is_new


def has_sentence(prose: str) -> bool:
    """Whether a sentence of a few words ends in these."""
    *ended, _ = _SENTENCE_END.split(prose[-2000:])
    return any(
        len(_WORD.findall(re.sub(r"(?m)^\s*#.*|\\\w+(\{[^}]*\})?", "", s))) > 2 for s in ended
    )


def names_introduced(words: str) -> set[str]:
    """The A of "let A be" and of "write A for"."""
    return {match["let"] or match["write"] for match in _INTRODUCTION.finditer(words)}


def is_foreign_paragraph(before: str, after: str) -> bool:
    """Whether a paragraph starts in words that are not English, whose cues would be missed."""
    _, gap, words = before[-2000:].rpartition("\n\n")
    words = re.sub(r"\$[^$]*\$|\\\w+", "", f"{words} {after}")
    is_worded = len(_WORD.findall(words)) > 2 or len(re.findall(r"[\u3040-\u9fff]", words)) > 5
    return bool(gap and is_worded and _FOREIGN.search(words) and not _ENGLISH.search(words))


def denies(lead: str, rest: str) -> bool:
    """Whether a sentence says that the maths between its two parts is false."""
    return bool(_DENIAL.search(lead) or _REJECTED.search(rest))


def _own_words(words: str) -> list[str]:
    found = _WORD.findall(_MARKUP.sub(" ", words).lower())
    return [word for word in found if not _PLAIN_WORD.fullmatch(word)]


def only_connects(lead: str) -> bool:
    """Whether the start of a sentence, such as "so we get", can bring no new circumstance."""
    return not _own_words(lead)


def sets_a_scene(lead: str) -> bool:
    """Whether a sentence opens with a phrase, such as "over two hours," that gives no reason."""
    words = _MARKUP.sub(" ", lead).lower().strip(" \n\t*-#")
    words = re.sub(r"^(?:\(?\w\)|(?:so|then|thus|hence|and|now)\b)\W*", "", words)
    phrase, comma, _ = words.partition(",")
    is_reason = _REASON.match(phrase) and not re.search("normal|poisson|rule of", phrase)
    return bool((comma or _SETTING.match(phrase)) and _own_words(phrase) and not is_reason)


def numbers_in(prose: str) -> set[numbers.Exact]:
    """The numbers in some words, each also taken as a percentage."""
    texts = re.findall(r"\d{0,15}\.?\d{1,15}(?:/\d{1,15})?", prose)
    found = {value for text in texts if (value := numbers.from_text(text)) is not None}
    return found | {Fraction(value) / 100 for value in found}


def value_said(before: str, text: str, position: int) -> re.Match[str] | None:
    """The "is 0.3" after a term, unless the term is only part of what is 0.3."""
    if _ALTERED.search(before[-20:]) and not before.rstrip().endswith(("value of", ", and")):
        return None
    return _SAID.match(text, position)
