"""The costliest run of a learner that a teacher can force."""

import math
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from exactlearn.core.bounds import Bounds
from exactlearn.core.play import Run
from exactlearn.core.stopping import keeping
from exactlearn_solvers.runtime.limits import LimitReached, Limits

Position = TypeVar("Position", bound=Hashable)
BYTES_PER_ENTRY = 600


def check_room(limits: Limits, entries: int, status: str, bytes_each: int = BYTES_PER_ENTRY) -> None:
    """Stop if the time is up, or if this many stored positions or fractions would pass the memory limit."""
    limits.check(status)
    if entries * bytes_each > limits.memory:
        raise out_of_memory(limits)


def out_of_memory(limits: Limits) -> LimitReached:
    return LimitReached(f"the memory limit of {limits.memory / 2**20:,.0f} MB ran out")


@dataclass(frozen=True, repr=False, kw_only=True)
class WorstCase(Bounds):
    """Proved bounds on a learner's cost over all targets and replies, and a `run` that reaches an exact one."""

    learner: str
    run: Run | None = None

    def __str__(self) -> str:
        return self.stated(f"the worst case of {self.learner}", "is")

    def __repr__(self) -> str:
        return f"<WorstCase {self.learner}: {self.bounds}>"


class CostliestPath(Generic[Position]):
    """The costliest path through an acyclic graph of positions, without recursion.

    `moves(position)` gives (cost, move, next position). No path from a position costs more than its `ceiling`.
    """

    def __init__(
        self,
        moves: Callable[[Position], Iterable[tuple[int, Any, Position]]],
        limits: Limits,
        ceiling: Callable[[Position], float] = lambda _: math.inf,
    ) -> None:
        self.moves, self.limits, self.ceiling = moves, limits, ceiling
        self.solved: dict[Position, tuple[int, Any, Position | None]] = {}
        self.reached = 0

    def value(self, start: Position) -> int:
        stack = [] if start in self.solved else [(0, self._solve(start))]
        while stack:
            spent, search = stack[-1]
            check_room(self.limits, len(self.solved) + len(stack), f"the worst case is at least {self.reached}")
            if step := next(search, None):
                self.reached = max(self.reached, spent + step[0])
                stack.append((spent + step[0], self._solve(step[1])))
            else:
                stack.pop()
        return self.solved[start][0]

    def _solve(self, position: Position) -> Generator[tuple[int, Position], None, None]:
        """Yield each unsolved successor that matters, and go on once it is solved."""
        best: tuple[int, Any, Position | None] = (-1, None, None)
        ceiling = self.ceiling(position)
        for cost, move, after in self.moves(position):
            if after not in self.solved:
                if best[0] >= 0 and cost + self.ceiling(after) <= best[0]:
                    continue
                yield cost, after
            if cost + self.solved[after][0] > best[0]:
                best = (cost + self.solved[after][0], move, after)
            if best[0] >= ceiling:
                break
        self.solved[position] = (max(best[0], 0), *best[1:])

    def path(self, start: Position) -> Iterator[Any]:
        """The moves of a costliest path from a solved position."""
        _, move, after = self.solved[start]
        while after is not None:
            yield move
            _, move, after = self.solved[after]

    def worst_case(self, learner: str, start: Position, replay: Callable[[Iterator[Any]], Run]) -> WorstCase:
        """Search within the limits. `replay` turns the moves into a run."""

        def so_far() -> WorstCase:
            ceiling = self.ceiling(start)
            return WorstCase(self.reached, None if ceiling == math.inf else int(ceiling), learner=learner)

        with keeping(so_far):
            value = self.value(start)
            return WorstCase(value, value, learner=learner, run=replay(self.path(start)))
        return so_far()
