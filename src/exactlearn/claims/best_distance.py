"""`best_distance`: `best(cs_min)`, as a result of the game under the distance that was found."""

from dataclasses import dataclass, replace
from typing import Any

from exactlearn.core.errors import Interrupted
from exactlearn.measures.problem import Problem
from exactlearn.results.result import Result
from exactlearn.results.solving import solve
from exactlearn.results.strategy import Strategy
from exactlearn_solvers.runtime.limits import DEFAULT_MEMORY


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BestDistance(Result):
    """Bounds on the least `cs_min`. Under the matrix `distance`, `strategy` achieves the upper one."""

    distance: Any = None
    metric: bool = False

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"distance": None if self.distance is None else self.distance.tolist()}

    def __str__(self) -> str:
        least = f"the least cs_min of {self.problem.cls.name} over all {'metrics' if self.metric else 'distances'}"
        return f"{least} is {self.lower}" if self.exact else f"{least} is in {self.bounds} (proved bounds)"


def best_distance(
    cls: Any,
    metric: bool = False,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> BestDistance:
    """Return the least `cs_min` of `cls` over all distances, or all metrics, with a distance that achieves it.

    Args:
        cls: A `ConceptClass` or a matrix, of up to 256 concepts and 32 instances.
        metric: Whether the distance must be a metric.
        time_limit: Seconds, after which the result has proved bounds and the best distance so far.
        memory_limit: Bytes for the formula and each search. By default 1.5 GB.
        progress: Whether to show the bounds on stderr, once two seconds have passed.

    >>> best = best_distance(["101", "001", "011", "010"])
    >>> best.value, best.distance.shape
    (2, (3, 3))
    """
    memory = memory_limit or DEFAULT_MEMORY
    try:
        found = solve(
            cls, "best(cs_min)", metric=metric, time_limit=time_limit, memory_limit=memory_limit, progress=progress
        )
    except Interrupted as stop:
        raise Interrupted(_as_game(stop.result, metric, memory)) from None
    return _as_game(found, metric, memory)


def _as_game(found: Result, metric: bool, memory: int) -> BestDistance:
    distance = found.witness and found.witness.distance
    problem = Problem.of(found.problem.cls, "cs_min", "discrete" if distance is None else distance)
    best = BestDistance(
        found.lower, found.upper, problem=problem, engine=found.engine, seconds=found.seconds, metric=metric
    )
    if found.upper is None:
        return best
    strategy = Strategy(problem, problem.game.policy(problem, memory), found.upper)
    return replace(best, strategy=strategy, distance=distance)
