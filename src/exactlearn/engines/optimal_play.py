"""Perfect play in any position of a query game."""

from functools import cached_property
from typing import Any

import numpy as np

from exactlearn.measures.problem import Problem
from exactlearn_solvers.bits.sets import Ints, from_int, unpack
from exactlearn_solvers.runtime.limits import Limits


class Oracle:
    """Answers questions about positions by searching. A position is the set of remaining concepts, a bit per row."""

    def __init__(self, problem: Problem, limits: Limits | None = None, groups: dict[bytes, Any] | None = None) -> None:
        self.problem, self.limits, self.groups = problem, limits or Limits(), groups
        self.rules = problem.rules(self.limits)
        self.is_self_directed = problem.measure == "sd" and problem.model is None

    @cached_property
    def search(self) -> Any:
        if self.is_self_directed:
            from exactlearn_solvers.mistakes.self_directed import MistakeSearch

            cls, symmetries = self.rules.cls, self.rules.game(self.limits).symmetries
            assert symmetries is not None
            return MistakeSearch(cls.codes, len(cls.labels), self.limits, symmetries)
        from exactlearn_solvers.search.driver import Search

        return Search(self.problem.ending.game(self.rules, self.limits), self.limits, self.groups)

    def items(self, remaining: int) -> Ints:
        return np.flatnonzero(unpack(from_int(remaining, self.rules.words), len(self.rules.cls)))

    def is_finished(self, remaining: int) -> bool:
        return self.problem.ending.answer(remaining) is not None

    def value(self, remaining: int) -> int:
        """The least worst-case cost from a position."""
        if self.is_finished(remaining):
            return 0
        return int(self.search.narrow(self.items(remaining), 1, remaining.bit_count() - 1, lambda *_: "searching"))

    def suffices(self, remaining: int, budget: int) -> bool:
        """Whether a position can be finished within a budget."""
        if budget < 0 or remaining.bit_count() - 1 <= budget or self.is_finished(remaining):
            return budget >= 0
        return budget > 0 and self.search.decide(self.items(remaining), budget, "searching") <= budget

    def move(self, remaining: int, budget: int) -> int:
        """The number of a query that keeps an unfinished position within a budget that suffices."""
        query = self.search.move(self.items(remaining), budget)
        if query is None:
            raise ValueError(f"no strategy finishes this position at a cost of {budget}")
        return int(query)


class SearchPolicy:
    """A strategy's moves, found by searching again when they are first wanted. So a result holds no table."""

    def __init__(self, problem: Problem, memory: int) -> None:
        self.problem, self.memory = problem, memory
        self.groups: dict[bytes, Any] = {}  # The symmetry that the solve found, which is small and slow to find again.

    @cached_property
    def _oracle(self) -> Oracle:
        return Oracle(self.problem, Limits(memory=self.memory), dict(self.groups))

    def __call__(self, remaining: int, budget: int) -> int:
        return self._oracle.move(remaining, budget)

    def __reduce__(self) -> tuple[Any, ...]:
        return SearchPolicy, (self.problem, self.memory)
