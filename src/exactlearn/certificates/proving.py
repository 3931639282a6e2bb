"""What a prover is given, and how it is found from the measure."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, singledispatch
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.questions import Fields, question, written_number
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.measures.measure import Measure
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import LimitReached, Limits

Prover = Callable[["Task"], Fields]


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
    def rows(self) -> dict[Hashable, int]:
        return {name: row for row, name in enumerate(self.problem.cls.concepts)}

    @cached_property
    def columns(self) -> dict[Hashable, int]:
        return {name: x for x, name in enumerate(self.problem.cls.instances)}

    @cached_property
    def meter(self) -> checker.Meter:
        return _Meter(self.limits)

    @cached_property
    def claim(self) -> Any:
        """The checker's reading of the question, whose definitions a prover may use."""
        lower, upper = map(written_number, (self.lower, checker.MAX_NUMBER - 1 if self.upper is None else self.upper))
        bounds = {"lower": lower, "upper": upper, "value": upper if upper == lower else None}
        try:
            return checker.read_claim(self.question | bounds, self.meter)
        except checker.Rejected as complaint:
            raise TooLarge(f"the checker cannot read {self.problem}: {complaint}") from None

    def by_rules(self, lower_proof: Prover, upper_proof: Prover, plain_upper: float) -> Fields:
        """Call the prover of each bound that is not plain."""
        fields: Fields = {"upper": plain_upper if self.upper is None else self.upper}
        for key, prover, is_needed in (
            ("lower_proof", lower_proof, self.lower > 1),
            ("upper_proof", upper_proof, fields["upper"] < plain_upper),
        ):
            if is_needed:
                fields[key] = prover(self)
        return fields

    @property
    def shown(self) -> Any:
        """The witness, for a bound that needs it."""
        if self.witness is None or getattr(self.witness, "samples", None) == {}:
            raise LimitReached(f"the search for {self.problem} stopped before it had a witness of its bounds")
        return self.witness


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
