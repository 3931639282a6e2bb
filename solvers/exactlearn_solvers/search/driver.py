"""The search as Python sees it: decide a budget, close in on the value, or prove a bound."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games import lemmas
from exactlearn_solvers.games.game import Game, Permutations
from exactlearn_solvers.games.lemmas import NONE, Lemma
from exactlearn_solvers.games.memo import grown, new_memo
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.search.frame_symmetry import root_group
from exactlearn_solvers.search.layout import DECIDED, NEEDS_ROOM, OPEN, Space
from exactlearn_solvers.search.machine import BUILT, NEW, advance
from exactlearn_solvers.search.schedule import Coach
from exactlearn_solvers.search.space import footprint, grown_pairs, new_space, with_own_stack
from exactlearn_solvers.symmetry.groups import point_orbits

HEAD_START = 50_000_000  # The work that the lower bound has to itself, and ten times more without a time limit.
UPPER_SHARE = 8


class Stack:
    """One question in progress: can these items be finished within this budget?"""

    def __init__(self, space: Space, coach: Coach) -> None:
        self.space, self.coach = space, coach
        self.items: Ints | None = None
        self.budget = NONE

    @property
    def work(self) -> int:
        return int(self.space.state["work"][0])

    def ask(self, items: Ints, budget: int) -> None:
        """Start on a set that is not yet finished. The root's view is kept if `items` is the same array as before."""
        state, root = self.space.state[0], self.space.frames[0]
        state["depth"] = 0
        if items is self.items and root["words"]:
            root["failures"] = BUILT
            self.coach.restart()
        else:
            state["serial"] += 1
            self.space.ints[: len(items)] = items
            root["size"], root["sets_top"], root["words"], root["serial"] = len(items), 0, 0, state["serial"]
            root["failures"], root["symmetry"] = NEW, NONE
        root["budget"], root["bound"], root["start"] = budget, OPEN, state["work"]
        self.items, self.budget = items, budget


class Search:
    """Questions about one game, which share a table of bounds. Sets are sorted arrays of items, and not finished."""

    def __init__(self, game: Game, limits: Limits, groups: dict[bytes, Permutations] | None = None) -> None:
        """`groups` is where the root's symmetry is kept, and may come from an earlier search of this game."""
        self.game, self.limits = game, limits
        self.details: list[Any] = []
        self.groups = {} if groups is None else groups
        self.stacks = [self._new_stack(new_space(game, limits))]

    def decide(self, items: Ints, budget: int, status: str = "") -> int:
        """Return an upper bound within a budget of one or more, or else a lower bound above it."""
        stack = self.stacks[0]
        stack.ask(items, budget)
        while (bound := self._step(stack)) == OPEN:
            self.limits.check(status)
        return bound

    def move(self, items: Ints, budget: int) -> int | None:
        """Return a first query with which the budget is enough."""
        if self.decide(items, budget, "finding the strategy") > budget:
            return None
        space = self.stacks[0].space
        return int(space.moves["query"][space.frames["move"][0]])

    def orbits(self, items: Ints) -> list[int]:
        """For each query, the least one that a symmetry of the set maps onto it."""
        group = root_group(self.game, items, self.groups, self.limits)
        return point_orbits(group, self.game.size, self.game.queries).tolist()

    def narrow(self, items: Ints, lower: int, upper: int, report: Callable[[int, int], str]) -> int:
        """Close the bounds and return the value. `report` hears each improvement, and returns a progress line.

        The lower bound rises from below. A second stack brings the upper bound down, for when a limit comes first.
        """
        rising, start = self.stacks[0], self.stacks[0].work
        head_start = HEAD_START * (10 if self.limits.seconds == math.inf else 1)
        rising.budget, status = NONE, report(lower, upper)
        while lower < upper:
            self.limits.check(status)
            stack, budget = rising, lower
            if (late := rising.work - start - head_start) > 0 and lower < upper - 1:
                if len(self.stacks) == 1:
                    self.stacks.append(self._new_stack(with_own_stack(rising.space)))
                    self.stacks[1].space.state["work"] = 0
                if self.stacks[1].work < late // UPPER_SHARE:
                    stack, budget = self.stacks[1], upper - 1 - (upper - lower) // 4
            if stack.budget != budget or stack.items is not items:
                stack.ask(items, budget)
            if (bound := self._step(stack)) != OPEN:
                lower, upper = (bound, upper) if bound > budget else (lower, bound)
                stack.budget, status = NONE, report(lower, upper)
        return lower

    def prove(self, items: Ints, bound: int, side: int) -> list[Lemma]:
        """Search again with the log on, and return the lemmas for a lower bound of two or more, or an upper bound."""
        stack = self.stacks[0]
        self.stacks, stack.items = [stack], None
        # Entries made without the log name no lemma.
        stack.space = stack.space._replace(memo=new_memo(self.game.words, 256), log=lemmas.new_log(side))
        self._make_room(stack, False)
        try:
            found = self.decide(items, bound - (side == lemmas.LOWER), "writing the certificate")
            if found < bound if side == lemmas.LOWER else found > bound:
                raise AssertionError(f"the bound {bound} does not hold")
            return lemmas.needed(stack.space.log, int(stack.space.frames["lemma"][0]), self.details, self.limits)
        finally:
            stack.space, stack.items = stack.space._replace(log=lemmas.new_log()), None
            self.details.clear()

    def _new_stack(self, space: Space) -> Stack:
        return Stack(space, Coach(self.game, self.details, self.groups, self.limits))

    def _step(self, stack: Stack) -> int:
        """Search for a few milliseconds. Return the bound, or `OPEN` if it is not yet known."""
        status = advance(stack.space, stack.work + stack.coach.next_slice(stack.work))
        if status == DECIDED:
            return int(stack.space.frames["bound"][0])
        self._make_room(stack, status == NEEDS_ROOM)
        stack.coach.help(stack.space)
        return OPEN

    def _make_room(self, stack: Stack, is_full: bool) -> None:
        """Grow the table and the log as they fill, and a full stack, within the memory limit."""
        log = lemmas.with_room(stack.space.log, int(stack.space.state["log_room"][0]), self.limits.memory // 2)
        if log is not stack.space.log:
            stack.space = stack.space._replace(log=log)
        elif is_full:
            stack.space = self._with_deeper_stack(stack)
        space = stack.space
        if (memo := grown(space.memo, self._free)) is not space.memo:
            self._share(memo)
        if (pairs := grown_pairs(space, self.limits.memory)) is not space.pairs:
            for other in self.stacks:
                other.space = other.space._replace(pairs=pairs)
                other.space.state["pair_mask"] = len(pairs) // (space.state["query_words"] + 2) - 1

    def _share(self, memo: Ints) -> None:
        for stack in self.stacks:
            stack.space = stack.space._replace(memo=memo)

    def _free(self) -> int:
        """The bytes that the table may take. A tenth is kept back for what Python holds."""
        first, *others = (stack.space for stack in self.stacks)
        own = sum(space.sets.nbytes + space.moves.nbytes + space.ints.nbytes for space in others)
        return self.limits.memory * 9 // 10 - footprint(first) + first.memo.nbytes - own

    def _with_deeper_stack(self, stack: Stack) -> Space:
        space = stack.space
        frame, queries = space.frames[space.state["depth"][0]], self.game.queries
        needs = {
            "frames": space.state["depth"][0] + 2,
            "moves": frame["first"] + 2 * queries,
            "ints": frame["ints_top"] + frame["orbits"] - frame["items"],
        }
        for name in [name for name, need in needs.items() if need > len(getattr(space, name))] or ["sets"]:
            old = getattr(space, name)
            extra = max(len(old) // 2, needs.get(name, 0) - len(old))
            if (len(old) + extra) * old.itemsize > self._free() - space.memo.nbytes:
                self._share(new_memo(self.game.words, 4096))  # The table can be done without, and the stack cannot.
                space = space._replace(memo=stack.space.memo)
                if (len(old) + extra) * old.itemsize > self._free():
                    raise LimitReached("the search does not fit in the memory limit")
            longer = np.empty(len(old) + extra, old.dtype)
            longer[: len(old)] = old
            space = space._replace(**{name: longer})
        return space
