"""Grades hand calculations, and knows the mistakes that are made in them."""

from exactprob.checking.carried_results import Result
from exactprob.checking.graded_steps import Step
from exactprob.checking.grading import Findings, grade
from exactprob.checking.mistakes.catalogue import WrongAnswer, wrong_answers

__all__ = ["Findings", "Result", "Step", "WrongAnswer", "grade", "wrong_answers"]
