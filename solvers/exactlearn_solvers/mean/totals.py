"""The least total of a game under weights of any size.

Weights too large for a kernel are rounded down to multiples of a unit. A tree's total then falls by less than a unit
per query and item. So the rounded search bounds the total, and shows which queries can be optimal; only those are
compared in Python's integers.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.games.teamwork import Team
from exactlearn_solvers.mean.driver import MeanSearch, Moves, Task, fits
from exactlearn_solvers.mean.layout import INFINITE
from exactlearn_solvers.runtime.limits import Limits

MAX_LOSS = 2**16  # A set this much lighter than the one that was rounded is rounded anew.
Set = tuple[int, ...]


@dataclass(frozen=True)
class Rounded:
    """A search on some `items`, whose weights are counted in whole units."""

    search: MeanSearch
    items: Ints
    unit: int
    is_exact: bool


class Totals:
    """Bounds on the total of a game whose weights fall, a win aside. With `first`, that query is asked first.

    `report()` hears of progress at every look at the clock, and gives the progress line.
    """

    def __init__(
        self, game: ReplyMatrix, weights: list[int], first: int, limits: Limits, report: Callable[[], str]
    ) -> None:
        self.game, self.weights, self.first = game, weights, first
        self.limits = Limits(limits.remaining, limits.memory, on_check=lambda _: limits.check(report()))
        self.everyone = np.arange(len(weights))
        self.sets = [self.everyone] if first == NONE else game.parts(self.everyone, first)
        self.sets = [items for items in self.sets if len(items) > 1]
        self.paid = 0 if first == NONE else self._cost(self.everyone, first)
        self.tasks = [Task(items) for items in self.sets]
        self.unit = self._unit(weights)
        self.exact: dict[Set, tuple[int, int]] = {}  # Totals and queries, where the weights are rounded.
        self._priced: dict[Task, tuple[int, int]] = {}  # A rounded upper bound, and the true total of its tree.
        self.is_settled = False

    @staticmethod
    def _unit(weights: list[int]) -> int:
        return 1 if fits(weights) else sum(weights) * (len(weights) + 2) // (INFINITE // 2)

    def _cost(self, items: Ints, query: int) -> int:
        return sum(self.weights[item] for item in items[self.game.codes[items, query] != self.game.win].tolist())

    def _unfolded(self, items: Ints, query_for: Callable[[Ints], int]) -> tuple[int, Moves]:
        pending, total, moves = [items], 0, {}
        while pending:
            items = pending.pop()
            moves[items.item(0), len(items)] = query = query_for(items)
            total += self._cost(items, query)
            pending += [part for part in self.game.parts(items, query) if len(part) > 1]
        return total, moves

    @property
    def lower(self) -> int:
        return self.upper if self.is_settled else self.paid + self.unit * sum(task.lower for task in self.tasks)

    @property
    def upper(self) -> int:
        """That of `moves`, where a set without a move is split in any way."""
        return self.paid + sum(map(self._upper, self.tasks))

    def _upper(self, task: Task) -> int:
        if self.is_settled:
            return self.exact[tuple(task.items.tolist())][0]
        if self.unit == 1 and task.moves:
            return task.upper
        if self._priced.get(task, (None,))[0] != task.upper:
            if task.moves:
                total = self._unfolded(task.items, lambda items: task.moves[items.item(0), len(items)])[0]
            else:
                rounds = min(len(task.items) - 1, self.game.codes.shape[1])
                total = rounds * sum(self.weights[item] for item in task.items.tolist())
            self._priced[task] = task.upper, total
        return self._priced[task][1]

    @property
    def moves(self) -> Moves:
        return {key: query for task in self.tasks for key, query in task.moves.items()}

    def close(self, lower: int = 0, team: Team | None = None) -> None:
        """`lower` is a bound on the total that an earlier run proved."""
        if not self.tasks:
            return
        rounded = self._rounded(self.everyone)
        if self.first == NONE and rounded.is_exact:
            self.tasks[0].lower = lower
        rounded.search.close(self.tasks, self.first, team)
        if not rounded.is_exact:
            for items in self.sets:
                self._settle(items, rounded)
            trees = [self._unfolded(items, lambda part: self.exact[tuple(part.tolist())][1]) for items in self.sets]
            self.tasks, self.is_settled = [Task(items, moves=tree[1]) for items, tree in zip(self.sets, trees)], True

    def _rounded(self, items: Ints) -> Rounded:
        weights = [self.weights[item] for item in items.tolist()]
        unit = self._unit(weights)
        game = self.game if len(items) == len(self.weights) else replace(self.game, codes=self.game.codes[items])
        return Rounded(MeanSearch(game, [weight // unit for weight in weights], self.limits), items, unit, unit == 1)

    def _settle(self, items: Ints, rounded: Rounded) -> None:
        """Fill in `exact` for a set, and for all that an optimal tree might lead to."""
        pending: list[tuple[Ints, Rounded, dict[int, list[Ints]] | None]] = [(items, rounded, None)]
        while pending:
            self.limits.check()
            items, rounded, splits = pending.pop()
            if (key := tuple(items.tolist())) in self.exact:
                continue
            if splits is not None:
                self.exact[key] = min(
                    (self._cost(items, query) + sum(self.exact[tuple(part.tolist())][0] for part in parts), query)
                    for query, parts in splits.items()
                )
                continue
            if MAX_LOSS * self._unit([self.weights[item] for item in key]) < rounded.unit:
                rounded = self._rounded(items)
            splits = self._promising(items, rounded)
            pending.append((items, rounded, splits))
            pending += [(part, rounded, None) for parts in splits.values() for part in parts]

    def _promising(self, items: Ints, rounded: Rounded) -> dict[int, list[Ints]]:
        """The queries that may be optimal, with their parts of several items."""
        task = Task(np.searchsorted(rounded.items, items))
        total, query = rounded.search.total(task, INFINITE)
        queries = [query] if rounded.is_exact else rounded.search.ties(task, total + len(items) ** 2).tolist()
        splits = {}
        for query in queries:
            parts = [part for part in self.game.parts(items, query) if len(part) > 1]
            splits[self._cost(items, query), frozenset(map(bytes, parts))] = query, parts
        return dict(splits.values())
