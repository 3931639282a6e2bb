"""Proved bounds on a named learner's expected cost, by passes of the compiled search that grow ever finer."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from gmpy2 import mpq

from exactlearn.core.bounds import Bounds
from exactlearn.learners.counterexamples import bounding, kernel
from exactlearn.learners.counterexamples.bounding import CLOSING, DEPTH, OPTIMAL, STEPS, Plan, Stack
from exactlearn.learners.counterexamples.chain import mean_of
from exactlearn.learners.counterexamples.kernel import Indices
from exactlearn.learners.counterexamples.learners import Majority, Proposer
from exactlearn.learners.counterexamples.positions import grown, new_positions
from exactlearn.learners.counterexamples.setting import Candidates, Setting, bitset
from exactlearn.learners.counterexamples.simulation import fits_kernel, task_of, work_for
from exactlearn.learners.runs import out_of_memory
from exactlearn_solvers.bits.sets import Ints, Words, pack, set_of
from exactlearn_solvers.runtime.limits import LimitReached, Limits

KINDS = (*kernel.KINDS, "optimal")
MAX_CONCEPTS = 20_000
MAX_DEPTH = 100
FLOAT_BITS = 900  # No posterior may fall below 2^-900, so none underflows.
MAX_GROUP = 1200
SLICE = 2**19  # Steps between looks at the limits, a few milliseconds.
CLOSING_STEPS = 2**23
HEAD_START = 2**24  # Steps, after which symmetry repays its cost.
FINEST_GRAIN = 1e-60


def can_bound(setting: Setting, learner: Proposer) -> bool:
    return fits_kernel(setting, learner, KINDS) and len(setting.cls) <= MAX_CONCEPTS


class Search:
    """A stack and a table for `bounding.advance`. The concepts are renumbered in the task's order."""

    def __init__(self, setting: Setting, learner: Proposer) -> None:
        self.setting, self.learner, kind = setting, learner, KINDS.index(learner.name)
        self.may_use_symmetry = kind > kernel.MAX_MIN  # The others' ties depend on the order of rows and columns.
        task = task_of(setting, learner if kind < OPTIMAL else Majority(), None, 0)
        self.order = order = task.order
        self.task = task._replace(rows=task.rows[order], prior=task.prior[order])
        self.work = work_for(self.task, len(setting.labels), 0, 0)
        cells, self.starts = self._cells()
        count, words = len(order), cells.shape[1]
        self.plan = Plan(
            cells,
            np.repeat(setting.weights.astype(float), np.diff(self.starts)),
            self._close(words),
            np.arange(count, dtype=np.int32)[None],
            np.zeros((2, count, 1), np.uint32),
            kind,
            key_words=words * (2 if kind in (kernel.RANDOMIZED, OPTIMAL) else 1),
            total=float(setting.total),
            wait=setting.total / int(setting.weights.min()) if kind == kernel.PAC else 1.0,
        )
        depth = min(count, len(setting.weights) + 1, MAX_DEPTH)
        if self.plan.key_words > words:  # Each round may spread the posterior by the total weight.
            spare = FLOAT_BITS - int(setting.prior.sum()).bit_length()
            depth = min(depth, max(1, spare // setting.total.bit_length() - 1))
        depth += 1
        self.stack = Stack(
            np.zeros(CLOSING + 1, np.int64),
            np.empty(MAX_GROUP, np.uint32),
            np.zeros(depth, bounding.FRAME),
            np.zeros((depth, count), bounding.TARGET),
            np.empty((depth, count), np.int32),
            np.empty((depth, len(cells)), np.int32),
            np.zeros((depth, self.plan.key_words), np.uint64),
            np.empty((depth, self.plan.key_words), np.uint64),
            np.empty((depth, count), np.int32),
        )
        self.table = new_positions()

    def _cells(self) -> tuple[Words, Ints]:
        columns = []
        for column in self.setting.codes[self.order].T:
            self.setting.limits.check()
            columns.append(pack(column == np.unique(column)[:, None]))
        return np.concatenate(columns), np.cumsum([0, *map(len, columns)])

    def _close(self, words: int) -> Words:
        setting, rows = self.setting, self.order.tolist()
        close = np.empty((len(rows) if setting.threshold > 1 else 0, words), np.uint64)
        for place in range(len(close)):
            setting.limits.check()
            close[place] = pack(
                np.array([g < setting.threshold for g in setting.gaps(setting.codes[rows[place]], rows)])
            )
        return close

    @property
    def steps(self) -> int:
        return int(self.stack.state[STEPS])

    def begin(self, grain: float, mass: Any) -> None:
        """Start a pass at the whole class."""
        stack, count = self.stack, len(self.order)
        root = stack.frames[0]
        root["phase"], root["size"], root["proposal"] = bounding.FRESH, count, kernel.UNKNOWN
        root["grain"] = grain
        stack.rows[0] = np.arange(count)
        stack.sets[0, : self.plan.cells.shape[1]] = set_of(np.arange(count), count)
        stack.targets["mass"][0] = mass
        stack.targets["belief"][0] = 1 / count if self.plan.key_words == self.plan.cells.shape[1] else self.task.prior

    def advance(self, steps: int) -> bool:
        """Go on for about so many steps, and say whether the pass is over."""
        stack, end = self.stack, self.steps + steps
        while True:
            reason = bounding.advance(self.task, self.work, self.plan, stack, self.table, end)
            frame, rows = stack.frames[stack.state[DEPTH]], stack.rows[stack.state[DEPTH]]
            if reason == bounding.WHICH_PROPOSAL:
                space = Candidates(self.setting, bitset(self.order[rows[: frame["size"]]]))
                (frame["proposal"],) = np.flatnonzero(self.order == self.learner.propose(space))
                return False
            if reason != bounding.FULL:
                return reason == bounding.FINISHED
            larger = grown(self.table, self.plan.key_words + 1 + 2 * len(rows), self.setting.limits.memory)
            if larger is None:
                raise out_of_memory(self.setting.limits)
            self.table = larger

    def use_symmetry(self) -> None:
        """Merge positions from now on. The old keys stay right, since each is a position itself."""
        from exactlearn_solvers.symmetry.automorphisms import automorphisms

        setting, count, self.may_use_symmetry = self.setting, len(self.order), False
        everyone = set_of(np.arange(count), count)
        group = _elements(automorphisms(count, self.plan.cells, self.starts, everyone, setting.limits), setting.limits)
        colours = np.concatenate([np.unique(v, return_inverse=True)[1] for v in (setting.prior, setting.weights)])
        group = np.ascontiguousarray(group[(colours[group] == colours).all(axis=1), :count])
        marks = np.random.default_rng(0).integers(2**32, size=(2, count), dtype=np.uint32)
        self.plan = self.plan._replace(group=group, marks=np.ascontiguousarray(marks[:, group.T]))


def _elements(generators: Indices, limits: Limits) -> Indices:
    """List the group of as many of the first generators as keep it within `MAX_GROUP`."""
    group = [np.arange(generators.shape[1], dtype=np.int32)]
    for count in range(1, len(generators) + 1):
        larger, seen = list(group), {element.tobytes() for element in group}
        for element in larger:
            limits.check()
            for product in generators[:count, element]:
                if product.tobytes() not in seen:
                    seen.add(product.tobytes())
                    larger.append(product)
            if len(larger) > MAX_GROUP:
                return np.array(group)
        group = larger
    return np.array(group)


class Intervals:
    """`mean` bounds the cost averaged with `odds`, and `costs` each target's. For "optimal", `odds` is the prior.

    The kernel rounds to nearest, and `error` is added on both sides. With u = 2^-53, n concepts, m instances and D
    frames, a gap is off by a factor of at most 1 + (m + 1)u. A round adds m + 4 roundings to a belief, and a
    normalisation n + 1 that only its last use feels, so a belief is off by at most 1 + 2D(m + 4)u + (n + 1)u. A
    position's bound is a sum of at most n + m terms in turn, whose coefficients are chances that add up to at most 1,
    or the least of such sums. So it inherits its children's absolute error, and adds at most 8(D + 1)(n + m + 4)uC,
    where C bounds every cost. That also covers underflow in a term, and "optimal" choosing by rounded sums. Beliefs
    themselves never underflow, by `FLOAT_BITS`. Whether a proposal is accepted, and every tie, is decided exactly.
    """

    def __init__(self, setting: Setting, learner: Proposer, odds: Sequence[int]) -> None:
        self.setting, self.learner, self.odds = setting, learner, odds
        self.mean = Bounds()
        self.costs = [Bounds()] * len(odds)

    def narrow(self, tolerance: Fraction) -> bool:
        """Search until the bounds are this close, or say that floats cannot get there. A limit keeps its work."""
        search = Search(self.setting, self.learner)
        (count, width), depth = self.setting.codes.shape, len(search.stack.frames)
        most = math.ceil(min(count, width) * search.plan.wait) + 1
        self.error = Fraction(8 * depth * (depth + 1) * (count + width + 4) * most, 2**53)
        total = sum(self.odds)
        mass = np.array([odds / total for odds in self.odds])[search.order]
        grain, factor, last = 1.0, 4.0, 1
        while grain > FINEST_GRAIN:
            self.setting.limits.check()
            start = search.steps
            search.begin(grain, mass)
            self._finish_pass(search)
            assert self.mean.upper is not None
            if (gap := self.mean.upper - self.mean.lower) <= max(tolerance, 3 * self.error):
                return gap <= tolerance
            # Each pass should take a few times as long as the last.
            factor = min(max(3.0, factor * 3 * last / (search.steps - start)), 64.0)
            grain, last = grain / factor, search.steps - start
        return False

    def _finish_pass(self, search: Search) -> None:
        try:
            while not search.advance(SLICE):
                self.setting.limits.check(f"{self.learner.name}: the mean is in {self.mean.decimals}")
                if search.may_use_symmetry and search.steps >= HEAD_START:
                    search.use_symmetry()
        except LimitReached:
            search.stack.state[CLOSING] = 1
            if search.advance(CLOSING_STEPS):
                self._read(search)
            raise
        self._read(search)

    def _read(self, search: Search) -> None:
        root, error = search.stack.targets[0][np.argsort(search.order)], self.error
        lows, highs = (list(map(mpq, root[side].tolist())) for side in ("low", "high"))
        if search.plan.kind != OPTIMAL:
            self.costs = [old & Bounds(low - error, high + error) for old, low, high in zip(self.costs, lows, highs)]
        low, high = (mean_of(dict(enumerate(side)), self.odds) for side in (lows, highs))
        self.mean &= Bounds(low - error, high + error)
