"""Learning from random counter-examples: the learners of Bhatia's paper, their exact costs, and simulation."""

from exactlearn.learners.counterexamples.expectation import Expectation, expected
from exactlearn.learners.counterexamples.learners import LEARNERS
from exactlearn.learners.counterexamples.learners import Proposer as Learner
from exactlearn.learners.counterexamples.pac import pac_rounds
from exactlearn.learners.counterexamples.setting import Candidates as VersionSpace
from exactlearn.learners.counterexamples.simulation import simulate
from exactlearn.learners.counterexamples.teachers import run, worst_case

__all__ = [
    "LEARNERS",
    "Expectation",
    "Learner",
    "VersionSpace",
    "expected",
    "pac_rounds",
    "run",
    "simulate",
    "worst_case",
]
