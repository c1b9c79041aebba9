"""Grades hand calculations, and knows the mistakes that are made in them."""

from exactprob.checking.findings import Findings
from exactprob.checking.grading import grade
from exactprob.checking.mistakes.catalogue import WrongAnswer, wrong_answers
from exactprob.checking.results import Result
from exactprob.checking.steps import Step

__all__ = ["Findings", "Result", "Step", "WrongAnswer", "grade", "wrong_answers"]
