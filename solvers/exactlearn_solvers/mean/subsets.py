"""Bounds on the totals of subsets, for a prover. Weights come in any order and size, and sets are lists of rows."""

from dataclasses import replace

import numpy as np

from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.mean.driver import MeanSearch, Task, fits
from exactlearn_solvers.mean.glances import glance
from exactlearn_solvers.mean.layout import INFINITE
from exactlearn_solvers.mean.symmetry import symmetries
from exactlearn_solvers.mean.totals import Totals
from exactlearn_solvers.runtime.limits import Limits


class Subsets:
    """Inside, the items are the rows by falling weight. Large weights are rounded down to multiples of `unit`."""

    def __init__(self, game: ReplyMatrix, weights: list[int], limits: Limits) -> None:
        self.rows = np.array(sorted(range(len(weights)), key=lambda row: -weights[row]))
        self.places, self.limits = np.argsort(self.rows), limits
        self.game, self.weights = replace(game, codes=game.codes[self.rows]), sorted(weights, reverse=True)
        self.unit = 1 if fits(weights) else sum(weights) * (len(weights) + 2) // (INFINITE // 2)
        self.rounded = np.array([weight // self.unit for weight in self.weights])
        self.search = MeanSearch(self.game, self.rounded.tolist(), limits)
        self.columns, self.labels = np.ascontiguousarray(self.game.codes.T), int(game.codes.max()) + 1

    def task(self, rows: list[int]) -> Task:
        return Task(np.sort(self.places[rows]))

    def glance(self, task: Task) -> tuple[int, int, Ints]:
        """See `glances.glance`. The bounds count units."""
        self.limits.check()
        return glance(self.columns, self.labels, self.game.win, self.rounded, task.items)

    def total(self, task: Task, wanted: int) -> int:
        """The total, or a lower bound that is at least `wanted`."""
        found = self.unit * self.search.total(task, min(-(-wanted // self.unit), INFINITE))[0]
        if found >= wanted or self.unit == 1:
            return found
        game, weights = replace(self.game, codes=self.game.codes[task.items]), [self.weights[i] for i in task.items]
        totals = Totals(game, weights, NONE, self.limits, str)
        totals.close()
        return totals.lower

    def symmetries(self) -> Permutations:
        ranks = np.unique(np.array(self.weights, object), return_inverse=True)[1]
        return symmetries(self.game, ranks, self.limits)

    def written(self, generator: Permutations) -> tuple[list[int], list[int]]:
        """The images of the rows, and of the queries."""
        count = len(self.rows)
        return self.rows[generator[self.places]].tolist(), (generator[count:] - count).tolist()
