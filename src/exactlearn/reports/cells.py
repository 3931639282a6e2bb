"""One cell of a table, and the work on it that any worker can do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from exactlearn.core.bounds import Bounds, Number
from exactlearn.core.errors import InputError, NotExact, TooLarge
from exactlearn.core.stopping import reason_of
from exactlearn.measures.problem import Problem
from exactlearn.results.result import Result
from exactlearn.results.solving import run
from exactlearn_solvers.runtime.limits import LimitReached, Limits

TOO_LARGE, INVALID = "too large", "invalid"
REFUSALS = (InputError, NotExact, LimitReached, MemoryError)


@dataclass(frozen=True, eq=False)
class Outcome(Bounds):
    """Proved bounds. `failure` is `TOO_LARGE` or `INVALID` if the cell was refused, and `note` says what stopped it."""

    engine: str = ""
    seconds: float = 0.0
    failure: str = ""
    note: str = ""

    @staticmethod
    def of(result: Result) -> "Outcome":
        return Outcome(result.lower, result.upper, result.engine, result.seconds)

    def within(self, proved_elsewhere: Bounds) -> "Outcome":
        both = self & proved_elsewhere
        return replace(self, lower=both.lower, upper=both.upper)


@dataclass
class Cell:
    problem: Problem
    outcome: Outcome = Outcome()
    certificate: str | None = None  # The file written for it.

    @property
    def result(self) -> Result:
        outcome = self.outcome
        return Result(
            outcome.lower, outcome.upper, problem=self.problem, engine=outcome.engine, seconds=outcome.seconds
        )

    @property
    def entry(self) -> Number | str:
        """What the table shows: `4`, `29/9`, `4..6`, or why nothing is known."""
        outcome = self.outcome
        if outcome.exact:
            return outcome.lower
        return outcome.failure if outcome.failure and outcome.upper is None else outcome.bounds

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {"note": self.outcome.note or None, "certificate": self.certificate}


@dataclass(frozen=True)
class Solver:
    """How each cell is solved. Only bounds travel back from a worker, never a strategy or a search's table."""

    engine: str
    time_limit: float | None
    memory_limit: int | None
    report: Callable[[str], None] | None = None

    def _run(self, cell: Cell) -> Result:
        limits = Limits(self.time_limit, self.memory_limit, on_check=self.report)
        # A copy, so that the table does not hold on to every cell's tabulated distance.
        return run(replace(cell.problem), self.engine, limits, cell.outcome)

    def solve(self, cell: Cell) -> Outcome:
        try:
            return Outcome.of(self._run(cell))
        except REFUSALS as error:
            return _refused(error)

    def certify(self, cell: Cell) -> Any:
        """Return the certificate of an exact cell, or an `Outcome` that says why there is none."""
        try:
            result = self._run(cell)
            if result.value != cell.outcome.lower:
                return Outcome(note=f"solving it again gave {result.value}")
            return result.certificate(time_limit=self.time_limit, memory_limit=self.memory_limit)
        except REFUSALS as error:
            return _refused(error)


def _refused(error: Exception) -> Outcome:
    if isinstance(error, TooLarge):
        return Outcome(failure=TOO_LARGE, note=str(error))
    return Outcome(failure=INVALID if isinstance(error, InputError) else "", note=reason_of(error))
