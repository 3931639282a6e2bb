"""What `solve` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import InputError
from exactlearn.measures.problem import DIMENSIONS, Problem

if TYPE_CHECKING:
    from exactlearn.certificates.certificate import Certificate


@dataclass(frozen=True, eq=False, repr=False)
class Result(Bounds):
    """Proved bounds on a measure.

    `strategy` achieves `upper`. A dimension has a `witness` in its place. A class beyond tables has the
    `evidence` that its bounds rest on.
    """

    problem: Problem
    lower: int
    upper: int | None
    engine: str
    strategy: Any = None
    witness: Any = None
    evidence: Any = None
    seconds: float = 0.0

    @property
    def measure(self) -> str:
        return self.problem.measure

    def certificate(self, *, time_limit: float | None = None, memory_limit: int | None = None) -> "Certificate":
        """Prove both bounds in a form that `check` accepts. This searches again, and costs about one more solve."""
        from exactlearn.certificates.writing import certify

        return certify(self, time_limit, memory_limit)

    def first_queries(self, *, time_limit: float | None = None, memory_limit: int | None = None) -> list[Any]:
        """Every query with which an optimal strategy can begin."""
        from exactlearn.engines.search import first_queries

        if self.measure in DIMENSIONS:
            raise InputError(f"{self.measure} is not a query game, so it has no first queries")
        return first_queries(self, time_limit, memory_limit)

    def to_dict(self) -> dict[str, Any]:
        """The fields that `solve --json` prints."""
        problem = self.problem
        return {
            "value": self.lower if self.exact else None,
            "lower": self.lower,
            "upper": self.upper,
            "exact": self.exact,
            "measure": self.measure,
            "class": problem.cls.name,
            "distance": problem.distance_name,
            "eps": str(problem.eps) if problem.eps else None,
            "goal": problem.goal if problem.eps else None,
            "engine": self.engine,
            "seconds": round(self.seconds, 4),
        }

    def __str__(self) -> str:
        if self.exact:
            return f"{self.problem} = {self.lower}"
        return f"{self.problem} is in {self.bounds} (proved bounds, not an exact value)"

    def __repr__(self) -> str:
        return f"<Result {self}>"

    def _repr_html_(self) -> str:
        from exactlearn.reports.html import result_html

        return result_html(self)
