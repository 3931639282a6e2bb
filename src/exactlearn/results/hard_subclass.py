"""A small subclass with the value of the whole class."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import count

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import Bounds, Number
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.measures.dimension import Dimension
from exactlearn.measures.optimal_play import OptimalPlay
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn.measures.query_game import QueryGame
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.supervision import supervised

SMALLEST_SECONDS = 3  # For proving a subclass smallest, where no time limit says how long to try.
MAX_CONCEPTS = 2**10  # With more, that is tried by counting and packings alone.
MAX_QUERIES = 2**16  # With more, no packing is looked for.


class HardSubclass(ConceptClass):
    """A subclass with the value of the whole class, which falls if any concept is removed.

    `is_smallest` says that no subclass with fewer concepts has that value. False means that this is not proved.
    """

    is_smallest: bool


def check_monotone(problem: Problem) -> None:
    """Refuse a problem whose value may rise on a subclass, since a subclass is then no reason for it."""
    measure = problem.measure
    reason = "" if measure.is_monotone else measure.may_rise
    if not reason and problem.goal == "hypothesis" and problem.ending.tolerance:
        reason = 'a subclass has fewer hypotheses to end on; goal="diameter" does not depend on them'
    if reason:
        raise InputError(f"{measure} has no hard subclass, since it may rise when concepts are removed: {reason}")


def hard_subclass(problem: Problem, value: Number, limits: Limits) -> HardSubclass:
    problem.tabulate(limits)
    check_monotone(problem)
    shrinking = _Shrinking(problem, int(value), limits)
    shrinking.to_minimal()
    with suppress(LimitReached):
        shrinking.to_smallest()
    part = shrinking.part(shrinking.members)
    hard = object.__new__(HardSubclass)
    vars(hard).update(vars(part), name=f"hard subclass of {problem.cls.name}", is_smallest=shrinking.is_smallest)
    return hard


class _Shrinking:
    """`members` always has the value, and no subclass of fewer than `floor` concepts has."""

    def __init__(self, problem: Problem, value: int, limits: Limits) -> None:
        self.problem, self.value, self.job = problem, value, limits
        # A game's search keeps its limits, so each stage sets its deadline on this one object.
        self.limits = Limits(None, limits.memory, on_check=limits.check)
        self.play = None
        if isinstance(problem.measure, QueryGame):
            self.play = OptimalPlay(problem.rules(self.limits), self.limits)
        self.members, self.floor = (1 << len(problem.cls)) - 1, self._by_counting()
        self.is_hard = cache(self._is_hard)

    @property
    def is_smallest(self) -> bool:
        return self.members.bit_count() <= self.floor

    def part(self, members: int) -> ConceptClass:
        cls = self.problem.cls
        part = cls.restrict([cls.concepts[row] for row in elements(members)])
        if self.problem.distance is not None:
            part.distance = self.problem.distance
        return part

    def _by_counting(self) -> int:
        measure, instances = self.problem.measure, self.problem.cls.shape[1]
        if isinstance(measure, Dimension):
            return next(size for size in count(1) if measure.ceiling(size, instances) >= self.value)
        if self.play is None:
            return 2 if self.value else 1
        return 2**self.value if self.problem.game.counts_mistakes else self.value + 1 - self.play.rules.owed()

    def _is_hard(self, members: int) -> bool:
        self.limits.check(f"a subclass of {self.members.bit_count():,} concepts has the value")
        if members.bit_count() < self.floor:
            return False
        if self.play:
            return not self.play.suffices(members, self.value - 1)
        problem = self.problem
        distance = None if problem.distance is None else problem.distances
        progress = Progress("a subclass", self.limits, Bounds())
        problem.measure.narrow(replace(problem, cls=self.part(members), distance=distance), progress)
        return bool(progress.bounds.value >= self.value)

    @cached_property
    def game(self) -> Game | None:
        """The game, if a packing bounds its value and it can be listed."""
        if self.play is None or self.problem.game.counts_mistakes or self.problem.ending.tolerance or self.floor < 2:
            return None
        with suppress(TooLarge):
            if len(self.play.rules.queries) <= MAX_QUERIES:
                return self.play.rules.game(self.limits)
        return None

    def to_minimal(self) -> None:
        from exactlearn_solvers.sat.packing import greedy_packing
        from exactlearn_solvers.sat.smallest import minimal

        if self.is_smallest:
            return
        # Concepts with like shares of the labels tend to form a pattern, whatever the order of the rows.
        ties = -self.problem.cls.codes.sum(axis=1, dtype="int64")
        if self.game and (rows := greedy_packing(self.game, self.floor, ties, self.limits)):
            self.members = sum(1 << row for row in rows)
        else:
            self.members = minimal(self.members, self.is_hard)

    def to_smallest(self) -> None:
        from exactlearn_solvers.sat.packing import fits_formula, packing
        from exactlearn_solvers.sat.smallest import ever_smaller

        seconds = SMALLEST_SECONDS if self.job.seconds == float("inf") else self.job.remaining / 2
        self.limits.seconds = self.limits.elapsed + seconds
        if not self.is_smallest and (game := self.game) and fits_formula(game):
            half = self.limits.share(seconds / 2)
            with suppress(LimitReached):
                if rows := supervised(lambda: packing(game, self.floor, half), half, uses_z3=False):
                    self.members = sum(1 << row for row in rows)
                else:
                    self.floor += 1
        if not self.is_smallest and (size := len(self.problem.cls)) <= MAX_CONCEPTS:
            for members in ever_smaller(size, self.members.bit_count(), self.floor, self.is_hard, self.limits):
                self.members = members
            self.floor = self.members.bit_count()
