"""The search for a least total as Python sees it: rounds of growing work, which leave bounds and a tree."""

import hashlib
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from exactlearn_solvers.bits.sets import NONE, Ints, words_for
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.memo import grown, new_memo
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.games.teamwork import Membership, SharedTable, Team, joining
from exactlearn_solvers.mean import branching
from exactlearn_solvers.mean.branching import (
    AMONG,
    CROWDED,
    LEVEL,
    MARK,
    MAX_DEPTH,
    NO_ROOM,
    NUMBER,
    QUERY,
    STOPPED,
    Effort,
)
from exactlearn_solvers.mean.layout import INFINITE, arrays_of
from exactlearn_solvers.mean.symmetry import symmetries
from exactlearn_solvers.runtime import stoppable
from exactlearn_solvers.runtime.callbacks import Callback
from exactlearn_solvers.runtime.limits import LimitReached, Limits

NO_GROUP, NO_TIES = np.empty((0, 0), np.int32), np.empty(0, np.int64)
FIRST_QUOTA, GROWTH = 2**23, 4  # Steps in a round.
SIDE_QUOTA, SIDE_SHARE = 2**29, 16  # From this round on, each bound gets a share of work beside the full search.
SYMMETRY_WORK = 4  # Steps per cell, after which the symmetry is sought.
MEETING_GAP = stoppable.STEPS_WITHOUT_THREAD  # So a kernel calls back only from a thread of its own.
FIRST_SLOTS = 2**13

Moves = dict[tuple[int, int], int]  # The query for each set of a tree, which is known by its first item and its size.


@dataclass(eq=False)
class Task:
    """A set of several items, with bounds on its total and the tree that achieves the upper one."""

    items: Ints
    group: Permutations = field(default_factory=lambda: NO_GROUP)
    lower: int = 0
    upper: int = INFINITE
    moves: Moves = field(default_factory=dict)
    width: int = 3  # Of the next narrow search.
    stride: int = 1  # By which the lower bound is next raised.


def fits(weights: list[int]) -> bool:
    """Whether no total of these weights can overflow."""
    return sum(weights) * (len(weights) + 2) < INFINITE


class MeanSearch:
    """A game whose items have whole weights that fit, in falling order."""

    def __init__(self, game: ReplyMatrix, weights: list[int], limits: Limits) -> None:
        self.game, self.limits = game, limits
        self.space, self.view = arrays_of(game, np.array(weights, np.int64))
        self.branches = max(self.space.labels, 2)  # No query has more.
        self.room = limits.memory // 4
        self.memos: dict[int, Ints] = {}  # By width.
        self.membership: Membership | None = None
        self.path = np.zeros(1 + LEVEL * (MAX_DEPTH + 2), np.int64)

    def _memo(self, width: int) -> Ints:
        """The table for a width. Of the narrow searches, only the latest keeps one."""
        if width not in self.memos:
            self.memos = {old: memo for old, memo in self.memos.items() if INFINITE in (old, width)}
            most = min(FIRST_SLOTS, self.room // 256, 4 << min(len(self.game.codes), 20))
            self.memos[width] = new_memo(words_for(len(self.game.codes)), 1 << most.bit_length() - 1)
        return self.memos[width]

    def _run(self, width: int, quota: int, task: Task, *arguments: Any) -> Any:
        """Call the search, and again with a larger table whenever it finds its own crowded."""
        may_grow = True
        while True:
            self.limits.check()
            meeting = None
            if self.membership is not None:
                self.membership.meet([0])  # For a search of many short calls.
                meeting, self.path[0] = Callback(partial(self._meet, width)), MEETING_GAP
            address = meeting.address if meeting else 0
            memo, counters = self._memo(width), stoppable.new_progress(0, 0)
            effort = Effort(width, self.room // MAX_DEPTH, may_grow, address, MEETING_GAP, self.path)
            asked = self.space, self.view, memo, task.items, task.group, *arguments, effort, quota, self.room
            found, stop = stoppable.run(branching.search, asked, counters, self.limits, "")
            if stop is None and meeting is not None:
                stop = meeting.error
            if stop is not None:
                raise stop
            if found[0] == NO_ROOM:
                raise LimitReached(f"the search ran out of memory, or went {MAX_DEPTH:,} queries deep")
            if found[0] != CROWDED:
                return found
            self.grow_memo(width)
            may_grow = self.memos[width] is not memo

    @property
    def memo(self) -> Ints:
        return self._memo(INFINITE)

    def grow_memo(self, width: int = INFINITE) -> None:
        room = 5 * self.room // 2 if width == INFINITE else self.room // 2
        self.memos[width] = grown(self.memos[width], lambda: room)

    def _meet(self, width: int, depth: int) -> bool:
        """Meet the team from within the kernel, and say whether that must start again on a larger table."""
        assert self.membership is not None
        if width != INFINITE:  # A narrow search has a table of its own, so nobody can take a part of it over.
            self.membership.meet([0])
            return False
        levels, memo = self.path[1:].reshape(-1, LEVEL)[: depth + 1], self.memo
        if seats := self.membership.meet(levels[:, MARK].tolist()):
            levels[:, NUMBER : AMONG + 1] = seats
        return self.memo is not memo

    def _cost(self, items: Ints, query: int) -> int:
        return int(self.space.weights[items] @ (self.game.codes[items, query] != self.game.win))

    def first_bound(self, items: Ints, width: int = INFINITE) -> tuple[int, int]:
        """A quick lower bound on the total of a sorted set of several items, and its note."""
        return branching.first_bound(self.space, self.view, self._memo(width), items, stoppable.new_progress(0, 0))

    def total(self, task: Task, budget: int, quota: int = INFINITE, width: int = INFINITE) -> tuple[int, int]:
        """The total and its query if it is below the budget, else a lower bound that is not, or else `STOPPED`."""
        lower, note = self.first_bound(task.items, width)
        if note <= QUERY or (lower := max(lower, task.lower)) >= budget:
            return lower, note
        return self._run(width, quota, task, lower, note, budget, NO_TIES, False)[:2]

    def ties(self, task: Task, budget: int) -> Ints:
        """Queries with a total below the budget: one at least for each way to split the set, up to its symmetry."""
        flags = np.zeros(self.space.stride, np.int64)
        note = branching.note_of.py_func(0, self.branches)
        self._run(INFINITE, INFINITE, task, 0, note, budget, flags, False)
        return np.flatnonzero(flags)

    def below(self, task: Task, query: int) -> list[Task]:
        """The parts of several items that a query leaves, each with its symmetry."""
        parts = [Task(items) for items in self.game.parts(task.items, query) if len(items) > 1]
        if len(task.group) and len(fixing := branching.group_fixing(self.space, task.group, query)):
            for part in parts:
                part.group = branching.group_below(self.space, fixing, task.items, query, part.items.item(0))
        return parts

    def adopt(self, task: Task, width: int = INFINITE) -> None:
        """Read a tree off a width's table, and keep it if it is the best so far."""
        pending, total, moves = [task], 0, Moves()
        while pending:
            part = pending.pop()
            # What the table has forgotten is searched for again. If that is slow, it is done with the symmetry.
            quota = FIRST_QUOTA if len(part.group) else INFINITE
            found, _, nodes = self._run(width, quota, part, 0, 0, 0, NO_TIES, True)
            if found == STOPPED:
                query = self.total(part, INFINITE, width=width)[1]
                found = self._cost(part.items, query)
                nodes = np.array([[part.items[0], len(part.items), query]])
                pending += self.below(part, query)
            total += int(found)
            moves |= {(first, size): query for first, size, query in nodes.tolist()}
        if total < task.upper:
            task.moves, task.upper = moves, total

    def close(self, tasks: list[Task], first: int = NONE, team: Team | None = None) -> None:
        """Make the bounds of each task meet. They are the whole game, or the parts that the query `first` leaves."""
        # Records name queries, which a user's model may number otherwise in another process.
        kind = "" if team is None else f"mean {hashlib.sha256(self.game.codes.tobytes()).hexdigest()}"
        with joining(team, SharedTable(kind, False, self)) as self.membership:
            self._close(tasks, first)
        self.membership = None

    def _close(self, tasks: list[Task], first: int) -> None:
        for task in tasks:
            self.limits.check()
            task.lower = max(task.lower, self.first_bound(task.items)[0])
        for task in tasks:
            self.adopt(task, 1)
        quota, has_groups = max(FIRST_QUOTA, SYMMETRY_WORK * self.game.codes.size), False
        while unsolved := [task for task in tasks if task.lower < task.upper]:
            for task in unsolved:
                if quota >= SIDE_QUOTA:
                    self._lower_the_upper(task, quota // SIDE_SHARE)
                    self._raise_the_lower(task, quota // SIDE_SHARE)
                self._search(task, task.upper, quota)
            quota *= GROWTH
            if not has_groups and any(task.lower < task.upper for task in tasks):
                has_groups = True
                whole = Task(np.arange(len(self.game.codes)), symmetries(self.game, self.space.weights, self.limits))
                for task, same in zip(tasks, [whole] if first == NONE else self.below(whole, first), strict=True):
                    task.group = same.group

    def _search(self, task: Task, budget: int, quota: int) -> bool:
        """Search in full for a total below the budget, and say whether that ended."""
        found = self.total(task, budget, quota)[0]
        task.lower = max(task.lower, found)
        if found != STOPPED and found < budget:
            self.adopt(task)
        return found != STOPPED

    def _lower_the_upper(self, task: Task, quota: int) -> None:
        """Try ever more queries for each set."""
        while task.width < len(self.view.queries):
            if (found := self.total(task, task.upper, quota, task.width)[0]) == STOPPED:
                return
            if found < task.upper:
                self.adopt(task, task.width)
            task.width *= 3

    def _raise_the_lower(self, task: Task, quota: int) -> None:
        """Refute ever larger budgets."""
        task.stride = max(task.stride // 2, task.lower >> 10, 1)
        while task.lower + 2 * task.stride < task.upper and self._search(task, task.lower + task.stride, quota):
            task.stride *= 2
