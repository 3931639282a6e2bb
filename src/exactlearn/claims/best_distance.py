"""`best_distance`: `best(cs_min)`, as a result of the game under the distance that was found."""

from dataclasses import dataclass, replace
from typing import Any

from exactlearn.core.errors import InputError, Interrupted
from exactlearn.core.names import show
from exactlearn.measures.expressions import measure_of
from exactlearn.measures.problem import Problem
from exactlearn.results.result import Result
from exactlearn.results.solving import solve
from exactlearn.results.strategy import Strategy
from exactlearn_solvers.runtime.limits import DEFAULT_MEMORY

KINDS = {"hamming": "weighted Hamming distances", "graph": "weights of its graph"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BestDistance(Result):
    """Bounds on the least `cs_min`. Under the matrix `distance`, `strategy` achieves the upper one.

    With `among`, it comes from the `weights`, by coordinate or by edge.
    """

    distance: Any = None
    weights: dict[Any, int] | None = None
    metric: bool = False
    among: str | None = None
    least: Result  # Of the measure `best`. Its certificate covers every distance in the range.

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict() | {"distance": None if self.distance is None else self.distance.tolist()}
        if self.weights is not None:
            fields["weights"] = list(self.weights.values())
            fields |= {"edges": [list(map(show, edge)) for edge in self.weights]} if self.among == "graph" else {}
        return fields

    def __str__(self) -> str:
        kind = KINDS[self.among] if self.among else "metrics" if self.metric else "distances"
        least = f"the least cs_min of {self.problem.cls.name} over all {kind}"
        return f"{least} is {self.lower}" if self.exact else f"{least} is in {self.bounds} (proved bounds)"


def best_distance(
    cls: Any,
    metric: bool = False,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
    *,
    among: str | None = None,
    graph: Any = None,
) -> BestDistance:
    """Return the least `cs_min` of `cls` over all distances, or all metrics, with a distance that achieves it.

    Args:
        cls: A `ConceptClass` or a matrix, of up to 1,024 concepts and 64 instances.
        metric: Whether the distance must be a metric.
        time_limit: Seconds, after which the result has proved bounds and the best distance so far.
        memory_limit: Bytes for the formula and each search. By default 1.5 GB.
        progress: Whether to show the bounds on stderr, once two seconds have passed.
        among: "hamming" to choose only a weight for each coordinate, or "graph" only a length for each edge.
        graph: For "graph": a graph or another distance, whose neighbours are joined. By default the class's distance.

    >>> best = best_distance(["101", "001", "011", "010"])
    >>> best.value, best.distance.shape
    (2, (3, 3))
    """
    measure: Any = measure_of("best(cs_min)", metric=metric, among=among)
    if graph is not None and measure.among != "graph":
        raise InputError("a graph applies only to a search among graph distances")
    memory = memory_limit or DEFAULT_MEMORY
    try:
        found = solve(cls, measure, graph, time_limit=time_limit, memory_limit=memory_limit, progress=progress)
    except Interrupted as stop:
        raise Interrupted(_as_game(stop.result, measure, memory)) from None
    return _as_game(found, measure, memory)


def _as_game(found: Result, measure: Any, memory: int) -> BestDistance:
    distance = found.witness and found.witness.distance
    problem = Problem.of(found.problem.cls, "cs_min", "discrete" if distance is None else distance)
    best = BestDistance(
        found.lower, found.upper, problem=problem, engine=found.engine, seconds=found.seconds,
        metric=measure.metric, among=measure.among, least=found,
    )  # fmt: skip
    if found.upper is None:
        return best
    strategy = Strategy(problem, problem.game.policy(problem, memory), found.upper)
    return replace(best, strategy=strategy, distance=distance, weights=found.witness.weights)
