"""The quantities that a census or a claim may name, computed for many small classes at once."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.claims.universe import MAX_INSTANCES, SYMMETRIES, Tables, class_of, cube
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.learners.counterexamples.expectation import expected
from exactlearn.learners.counterexamples.learners import LEARNERS
from exactlearn.measures.dimension import ceiling
from exactlearn.measures.problem import MEASURES, WITH_DISTANCE, Problem
from exactlearn.results.result import Result
from exactlearn.results.solving import run
from exactlearn_solvers.bits.intrinsics import ONE
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.dimensions import batch
from exactlearn_solvers.mistakes.self_directed import mistake_bounds
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.stoppable import LOWER, UPPER, call
from exactlearn_solvers.search.batch import depths

SIZES = ("concepts", "instances")
# A learner's expected cost under uniform weights: for the worst target, or the mean. Its bare name is the worst.
COSTS = {f"{learner}{end}": (learner, end[1:] or "worst") for learner in LEARNERS for end in ("", "_worst", "_mean")}
QUANTITIES = (*MEASURES, *SIZES, *COSTS)

STEPS_PER_CLASS = 2**18  # A class that needs more leaves the compiled loop, for a search that minds the clock.
_LOOPS = {
    "vc": batch.shattered_sets,
    "littlestone": batch.shattered_trees,
    "td": batch.longest_keys,
    "rtd": batch.peelings,
    "xtd": batch.hardest_patterns,
    "nctd": batch.markings,
}


def symmetry_of(names: Iterable[str]) -> str:
    """The largest symmetry that all these quantities respect."""

    def respected(name: str) -> str:
        if name in COSTS:  # A learner that breaks ties by the order of the rows respects none.
            untied = COSTS[name][0] in ("randomized", "arbitrary", "pac") or name == "optimal_mean"
            return "flips" if untied else "none"
        return "permutations" if name.startswith("cs_") else "flips"

    return min(map(respected, names), key=SYMMETRIES.index, default="flips")


def solved(cls: ConceptClass, measure: str, limits: Limits, **options: Any) -> Result:
    """Solve one class exactly, or raise `LimitReached`."""
    result = run(Problem.of(cls, measure, **options), "auto", limits)
    if not result.exact:
        limits.check()
        raise LimitReached(str(result))
    return result


def cost(cls: ConceptClass, name: str, limits: Limits) -> Fraction:
    learner, summary = COSTS[name]
    found = expected(cls, learner, rounds=0, time_limit=limits.remaining, progress=False)
    if not found.exact:
        limits.check()
        raise LimitReached(found.stopped)
    return getattr(found, summary)


class TooManyGames(Exception):
    """A batch has solved as many contrastive games as it was allowed."""


class Batch:
    """Binary classes of one shape, with at most 64 concepts. `games` counts the contrastive games solved for them."""

    def __init__(self, tables: Tables, limits: Limits, max_games: float = math.inf) -> None:
        self.tables, self.limits, self.games, self.max_games = tables, limits, 0, max_games
        self.rows, self.cells = call(batch.bitsets, np.ascontiguousarray(tables))
        self.count, self.concepts, self.instances = tables.shape
        self.starts, self.symbols = 2 * np.arange(self.instances + 1), np.arange(2 * self.instances) % 2

    def values(self, name: str, ranks: Ints | None = None) -> NDArray[Any]:
        """Return a quantity for each class. `ranks` is one distance for all, or one for each."""
        self.limits.check()
        if name in SIZES or not self.count:
            return np.full(self.count, getattr(self, name, 0))
        if name in COSTS:
            return np.array([cost(class_of(table), name, self.limits) for table in self.tables], object)
        if name in _LOOPS:
            return self._dimension(name)
        if name in WITH_DISTANCE:
            assert ranks is not None
            columns, menu = np.arange(self.instances), ranks.reshape(-1, self.instances)
            picks = np.resize(np.arange(len(menu)), (self.count, self.instances))
            return self.contrastive(name, np.arange(self.count), columns, picks, menu)
        if name == "sd":
            return self._self_directed()
        if name == "eq":
            # The reply to a hypothesis is a cell that contradicts it, or the hypothesis itself.
            wrong = self.cells[np.arange(self.count)[:, None, None], self.starts[:-1] + 1 - self.tables, 0]
            accepted = np.resize(ONE << np.arange(self.concepts, dtype=np.uint64), (self.count, self.concepts, 1))
            return self._depths(np.concatenate([wrong, accepted], axis=2))
        shifting = np.tile(self.symbols, self.count) if name == "cs_dyn" else None
        return self._depths(self.cells.reshape(self.count, self.instances, 2), shifting)

    def contrastive(self, measure: str, classes: Ints, columns: Ints, picks: Ints, menu: Ints) -> Ints:
        """Solve a game per entry g of `classes`, where `columns[q]` may be asked under the row `menu[picks[g, q]]`."""
        self.games += len(classes)
        if self.games > self.max_games:
            raise TooManyGames
        orders = np.argsort(menu, axis=1, kind="stable")
        layout = self.cells[classes], self.starts, self.symbols
        games = call(batch.contrast_games, *layout, columns, picks, menu.copy(), orders, measure == "cs_prox")
        return depths(games[0], games[1], games[2], None, self.limits)

    def _depths(self, replies: Words, symbols: Ints | None = None) -> Ints:
        _, queries, each = replies.shape
        reply_starts, query_starts = np.arange(0, replies.size + 1, each), np.arange(self.count + 1) * queries
        return depths(replies.ravel(), reply_starts, query_starts, symbols, self.limits)

    def _self_directed(self) -> Ints:
        if self.instances <= MAX_INSTANCES:
            # Every class is part of the cube, whose columns here come in reverse.
            subsets = np.bitwise_or.reduce(ONE << self.rows[:, :, 0, 0], axis=1)
            return mistake_bounds(cube(self.instances), subsets, self.limits)
        everyone = np.array([2**self.concepts - 1], np.uint64)
        return np.concatenate([mistake_bounds(table, everyone, self.limits) for table in self.tables])

    def _dimension(self, name: str) -> Ints:
        progress = np.tile([0, STEPS_PER_CLASS, 0, ceiling(name, self.concepts, self.instances)], (self.count, 1))
        _LOOPS[name](self.rows, self.cells, self.starts, self.symbols, progress)
        for unsettled in np.flatnonzero(progress[:, LOWER] < progress[:, UPPER]):
            progress[unsettled, LOWER] = solved(class_of(self.tables[unsettled]), name, self.limits).value
        return progress[:, LOWER].copy()
