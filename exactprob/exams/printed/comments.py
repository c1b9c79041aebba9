"""Says what a key's comments tell `exactprob check`, so that it can grade the solutions."""

from exactprob.api.fact_lists import as_lines
from exactprob.exams.paper import Part, Question


def facts(question: Question, at: int) -> list[str]:
    """Worksheet lines that set up the population of a part afresh, if it is a new one."""
    contexts = [part.query_context for part in question.parts]
    is_new = not at or contexts[at].world != contexts[at - 1].world
    is_new = is_new or question.parts[at - 1].counterexample is not None
    return ["reset", *as_lines(contexts[at])] if is_new else []


def before_asking(part: Part) -> list[str]:
    """A claim that the author puts to the student, in their own words, may well be false."""
    return ["skip"] if part.kind == "true-false" and part.prompt == part.bare_prompt else []


def before_solving(part: Part) -> list[str]:
    """A counterexample is worked under its own facts."""
    return ["reset", *as_lines(part.counterexample)] if part.counterexample else []
