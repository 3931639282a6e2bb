"""The fewest queries that separate all pairs, between refuted budgets below and separating sets above.

The search starts from a sample of the gaps. What fails on those fails on all. What hits them is tried on the whole
game, and the gaps that it misses join the sample. A search that proves slow gets every gap, if they fit, and symmetry.
"""

import math
from collections.abc import Callable

import numpy as np

from exactlearn_solvers.bits.sets import Ints, words_for
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.separating.branching import Branching
from exactlearn_solvers.separating.pairs import Pairs
from exactlearn_solvers.separating.reduction import reduced
from exactlearn_solvers.separating.swaps import Swaps

SAMPLED_PAIRS = 2**15
HEAD_START = 2**25  # In steps, which take about a nanosecond.
FIRST_SLICE, LAST_SLICE = 2**14, 2**23
STEPS_TO_REDUCE = 2**11
SWAPS_SHARE = 8
NOTHING = np.empty(0, np.int64)

Report = Callable[[int, Ints], str]  # Takes a lower bound and a separating set, and gives the progress line.


def by_counting(game: Game) -> int:
    """A lower bound. Call a reply *rare* unless it is its query's largest.

    Of k queries with up to b replies, only comb(k, j) (b - 1)^j items can give j rare replies. So the items need some
    number of rare replies in all, and the queries must have that many items outside their largest.
    """
    sizes = np.bitwise_count(game.replies).sum(axis=1, dtype=np.int64)
    outside = np.sort(game.size - np.maximum.reduceat(sizes, game.starts[:-1]))[::-1]
    kinds = int(np.diff(game.starts).max()) - 1
    for asked, supply in enumerate(np.cumsum(outside).tolist(), 1):
        items, rare = game.size, 0
        while items > 0 and rare <= asked:
            items -= math.comb(asked, rare) * kinds**rare
            supply -= max(items, 0)  # Each of these items gives at least one more.
            rare += 1
        if items <= 0 <= supply:
            break
    return asked


class Separation:
    """The bounds for a game of two items or more, whose replies do not change with the set."""

    def __init__(self, game: Game, limits: Limits, report: Report) -> None:
        self.game, self.limits, self._report = game, limits, report
        self.lower, self.best = by_counting(game), np.arange(game.queries)
        self._check()
        self._pairs = Pairs(game, limits)
        self._room = limits.memory // (48 * words_for(game.queries) + 256)  # In gaps, with their copies and indices.
        self._gaps = np.empty((0, words_for(game.queries)), np.uint64)
        self._partners = max(1, min(SAMPLED_PAIRS // game.size, game.size))
        self._work = 0

    def narrow(self, lower: int) -> None:
        """Close the bounds, given one that is known. A limit may stop this at any point."""
        self.lower = max(self.lower, lower)
        self._complete(NOTHING)
        head_start = HEAD_START + self._pairs.count * self._pairs.steps_each // 8
        while self.lower < len(self.best) and self._work < head_start:
            self._search(is_symmetric=False, until=head_start)
        if self.lower < len(self.best):
            every_gap = self._pairs.gaps(NOTHING, self.game.size, self._room)
            self._gaps = every_gap if len(every_gap) <= self._room else self._gaps
        while self.lower < len(self.best):
            self._search(is_symmetric=True, until=math.inf)

    def _check(self) -> None:
        self.limits.check(self._report(self.lower, self.best))

    def _complete(self, asked: Ints) -> bool:
        """Add queries greedily until all pairs are separated, and keep the best set. Return whether none was needed."""
        before = len(asked)
        while len(missed := self._pairs.gaps(asked, self._partners, self._room // 4)):
            self._gaps = np.concatenate([self._gaps, missed])
            rest = reduced(missed, self.game.queries, self.limits)
            swaps = Swaps(rest)
            while (more := swaps.advance(len(rest.queries), LAST_SLICE)) is None:
                self._check()
            asked = np.concatenate([asked, rest.queries[more]])
        if len(asked) < len(self.best):
            self.best = np.sort(asked)
        self._check()
        if len(asked) > before and self.lower < len(self.best):  # A near miss of this set would fail on these pairs.
            close = self._pairs.gaps(asked, self._partners, self._room // 4, barely=True)
            self._gaps = np.concatenate([self._gaps, close])
        return len(asked) == before

    def _swapped(self, swaps: Swaps, steps: int) -> Ints | None:
        """Give the local search its turn, which is shorter once it has had a head start."""
        return swaps.advance(len(self.best) - 1, steps if self._work < HEAD_START else steps // SWAPS_SHARE)

    def _search(self, is_symmetric: bool, until: float) -> None:
        """Search the gaps at hand until the bounds meet, the gaps prove too few, or the work is done."""
        if len(self._gaps) > self._room:
            raise LimitReached("the pairs that matter do not fit the memory limit")
        problem = reduced(self._gaps, self.game.queries, self.limits)
        group = problem.symmetries(self.limits) if is_symmetric else np.empty((0, len(problem.queries)), np.int32)
        swaps, branching = Swaps(problem), None
        steps, stride, last_work = FIRST_SLICE, 1, 0
        while self.lower < len(self.best) and self._work < until:
            if branching is None or branching.budget >= len(self.best):
                budget = min(self.lower + stride, len(self.best)) - 1
                branching = Branching(problem, group, budget, self.limits.memory // 2)
            found = self._swapped(swaps, steps)
            if found is None:
                found = branching.advance(steps)
            if found is not None and not self._complete(problem.queries[np.unique(found)]):
                self._work += len(self._gaps) * STEPS_TO_REDUCE
                return
            if branching.has_failed:
                self.lower = branching.budget + 1
                stride = 2 * stride if branching.work < 2 * last_work else 1  # Hurry while budgets cost alike.
                last_work, branching = branching.work, None
            elif found is None:
                self._work += steps
                steps = min(2 * steps, LAST_SLICE)
            self._check()
