"""Learning from contrastive examples: the poster's learners, their teachers, and their exact worst cases."""

from exactlearn.core.moves import Query, Reply
from exactlearn.learners.contrastive.boxes import clauses, monomials, monotone_monomials, rectangles, thresholds
from exactlearn.learners.contrastive.choosing import learner_for
from exactlearn.learners.contrastive.learner import Learner
from exactlearn.learners.contrastive.playing import run, run_against, worst_case
from exactlearn.learners.contrastive.reductions import by_radius, self_directed

__all__ = [
    "Learner",
    "Query",
    "Reply",
    "by_radius",
    "clauses",
    "learner_for",
    "monomials",
    "monotone_monomials",
    "rectangles",
    "run",
    "run_against",
    "self_directed",
    "thresholds",
    "worst_case",
]
