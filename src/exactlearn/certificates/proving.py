"""What a prover is given, and how it is found from the measure."""

from dataclasses import dataclass
from functools import cached_property, singledispatch
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.questions import Fields, question
from exactlearn.core.errors import InputError
from exactlearn.measures.measure import Measure
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import LimitReached, Limits


@dataclass(frozen=True)
class Task:
    """Bounds to prove, with the witness or the policy that the solve left. `upper` may be None."""

    problem: Problem
    lower: Any
    upper: Any
    limits: Limits
    witness: Any = None
    policy: Any = None

    @cached_property
    def question(self) -> Fields:
        return question(self.problem, self.limits)

    @cached_property
    def meter(self) -> checker.Meter:
        return _Meter(self.limits)


class _Meter(checker.Meter):
    """Lets a prover use the checker's definitions under the library's limits."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.kept = limits, 0

    def check(self, keep: int = 0, borrow: int = 0) -> None:
        self.limits.check("writing the certificate")
        self.kept += keep
        if self.kept + borrow > self.limits.memory:
            raise LimitReached("the proof does not fit in the memory limit")


@singledispatch
def prove(measure: Measure, task: Task) -> Fields:
    """The fields that prove the task's bounds. If it has no upper bound, they give one as `upper`."""
    raise InputError(f"the checker does not know the rules of {measure}")
