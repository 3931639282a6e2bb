"""The search as Python sees it: decide a budget, close in on the value, or prove a bound."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games import lemmas
from exactlearn_solvers.games.game import Game, Groups
from exactlearn_solvers.games.lemmas import Lemma
from exactlearn_solvers.games.memo import grown, new_memo
from exactlearn_solvers.games.searching import Report
from exactlearn_solvers.games.teamwork import Membership, SharedTable, Team, joining
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.search.allocation import footprint, grown_pairs, new_arrays, with_own_stack
from exactlearn_solvers.search.descent import Descent
from exactlearn_solvers.search.frame_symmetry import root_group
from exactlearn_solvers.search.layout import DECIDED, NEEDS_ROOM, NEVER, OPEN, SHIFTING, SearchArrays
from exactlearn_solvers.search.machine import advance, start_root
from exactlearn_solvers.search.meeting import path_of, take_seats
from exactlearn_solvers.search.packings import new_shelf
from exactlearn_solvers.search.schedule import Schedule
from exactlearn_solvers.search.stock import with_stock
from exactlearn_solvers.symmetry.chains import Chain
from exactlearn_solvers.symmetry.groups import point_orbits

HEAD_START = 50_000_000  # The work that the full search has to itself, and ten times more without a time limit.
NARROW_SHARE = 8
FIRST_STRATEGY = 12  # The work, per item and query, that the narrow search of an unlisted game has to itself.
STEP_COST = 20_000  # Of a return to Python.
SLOW = 10_000_000  # The work after which a search gets a stock, a shelf of packings, and a table up to symmetry.
STOCK_SHARE = 10  # A stack's stock takes at most this part of the memory.
SMALL_GROUP = 25_000  # Entries. The chain of a larger group takes longer to build, and so waits longer.


class Stack:
    """One question in progress: can these items be finished within this budget?"""

    def __init__(self, arrays: SearchArrays, schedule: Schedule) -> None:
        self.arrays, self.schedule = arrays, schedule
        self._work: Ints = arrays.state["work"]
        self.items: Ints | None = None
        self.budget, self.width = NONE, NEVER

    @property
    def work(self) -> int:
        return self._work.item()

    def ask(self, items: Ints, budget: int, width: int = NEVER) -> None:
        """Start on a set that is not yet finished. The root's view is kept if `items` is the same array as before."""
        size = NONE if items is self.items else len(items)
        if size != NONE:
            self.arrays.ints[:size] = items
        if start_root(self.arrays.state, self.arrays.frames, size, budget, min(width, NEVER)):
            self.schedule.restart()
        self.items, self.budget, self.width = items, budget, width


class QuerySearch:
    """The `Search` for the fewest queries."""

    def __init__(self, game: Game, limits: Limits, groups: Groups | None = None) -> None:
        """`groups` is where the root's symmetry is kept, and may come from an earlier search of this game."""
        self.game, self.limits = game, limits
        self.details: list[Any] = []
        self.groups = {} if groups is None else groups
        self.chain: Chain | None = None
        self.stacks = [self._new_stack(new_arrays(game, limits))]

    def decide(self, items: Ints, budget: int, status: str = "") -> int:
        return self._decide(items, budget, status, self._head_start, NARROW_SHARE)[0]

    def move(self, items: Ints, budget: int) -> int | None:
        bound, stack = self._decide(items, budget, "finding the strategy", HEAD_START, 1)
        return None if bound > budget else int(stack.arrays.moves["query"][stack.arrays.frames["move"][0]])

    def orbits(self, items: Ints) -> list[int]:
        group = root_group(self.game, items, self.groups, self.limits)
        return point_orbits(group, self.game.size, self.game.queries).tolist()

    def narrow(self, items: Ints, lower: int, upper: int, report: Report, team: Team | None = None) -> int:
        head_start = self._head_start
        if self.game.table is not None:  # Refuting even a small budget may be slow, so a strategy comes first.
            head_start = -NARROW_SHARE * FIRST_STRATEGY * self.game.size * self.game.queries
        if team is not None and not team.is_leader:  # One narrow search is enough.
            head_start = NEVER
        race, status = self._race(items, lower, upper, head_start, NARROW_SHARE), report(lower, upper)
        with joining(team, SharedTable("worst case", True, self)) as membership:
            while lower < upper:
                self.limits.check(status)
                if found := next(race):
                    lower, upper, _ = found
                    status = report(lower, upper)
                elif membership is not None:
                    self._meet(membership)
        return lower

    def prove(self, items: Ints, bound: int, side: int) -> list[Lemma]:
        # Entries made without the log name no lemma.
        self._share(memo=new_memo(self.game.words, 256), log=lemmas.new_log(side), stock=np.empty(0, np.int32))
        del self.stacks[1:]
        self.stacks[0].items = None
        try:
            budget, head_start = (bound, HEAD_START) if side == lemmas.UPPER else (bound - 1, NEVER)
            self._make_room(self.stacks[0], False)
            found, stack = self._decide(items, budget, "writing the certificate", head_start, 1)
            if (found <= budget) != (side == lemmas.UPPER):
                raise AssertionError(f"the bound {bound} does not hold")
            proof = lemmas.needed(stack.arrays.log, int(stack.arrays.frames["lemma"][0]), self.details, self.limits)
            for lemma in proof:
                if self.chain and lemma.rule in (lemmas.SOLVED_IMAGE, lemmas.HARD_IMAGE):
                    lemma.details[:] = self.chain.steps(*lemma.details[:2])
            return proof
        finally:
            self._share(log=lemmas.new_log())
            del self.stacks[1:]
            self.stacks[0].items = None
            self.details.clear()

    @property
    def _head_start(self) -> int:
        return HEAD_START * (10 if self.limits.seconds == math.inf else 1)

    def _decide(self, items: Ints, budget: int, status: str, head_start: int, share: int) -> tuple[int, Stack]:
        race = self._race(items, budget, budget + 1, head_start, share)
        while (found := next(race)) is None:
            self.limits.check(status)
        lower, upper, stack = found
        return upper if upper <= budget else lower, stack

    def _race(
        self, items: Ints, lower: int, upper: int, head_start: int, share: int
    ) -> Iterator[tuple[int, int, Stack] | None]:
        """The full search raises the lower bound. After a head start, a narrow one gets 1 / `share` as much work.

        Yield every few milliseconds, with the new bounds and the stack that found one if there are any.
        """
        full, descent = self.stacks[0], Descent()
        start, narrow_work = full.work, 0
        for stack in self.stacks:
            stack.budget = NONE
        while True:
            stack, budget, width = full, lower, NEVER
            # Past the number of queries, a narrow search is the full one.
            is_of_use = descent.width < 2 * self.game.queries or lower < upper - 1
            if narrow_work * share < full.work - start - head_start and is_of_use:
                stack, budget, width = self._narrow_stack(), descent.budget(lower, upper), descent.width
            if (stack.budget, stack.width) != (budget, width):
                stack.ask(items, budget, width)
            before = stack.work
            bound = self._step(stack)
            if stack is not full:
                narrow_work += stack.work - before + STEP_COST
            if bound == OPEN:
                yield None
                continue
            stack.budget = NONE
            if stack is not full:
                descent.hear(budget, bound)
            if bound > budget and stack.arrays.frames["lemma"][0] < NONE:  # A guess.
                yield None
                continue
            lower, upper = (bound, upper) if bound > budget else (lower, bound)
            yield lower, upper, stack

    def _meet(self, membership: Membership) -> None:
        """Only the full search is shared. Until it has begun, it has no path to speak of."""
        full = self.stacks[0]
        if not membership.team.is_due():
            return
        if full.budget == NONE:
            membership.meet([0])
        elif seats := membership.meet(path_of(full.arrays)):
            take_seats(full.arrays, seats)

    def _narrow_stack(self) -> Stack:
        if len(self.stacks) == 1:
            self.stacks.append(self._new_stack(with_own_stack(self.stacks[0].arrays)))
        return self.stacks[1]

    def _new_stack(self, arrays: SearchArrays) -> Stack:
        return Stack(arrays, Schedule(self.game, self.details, self.groups, self.limits))

    def _step(self, stack: Stack) -> int:
        """Search for a few milliseconds. Return the bound, or `OPEN` if it is not yet known."""
        status = advance(stack.arrays, stack.work + stack.schedule.next_slice(stack.work))
        if status == DECIDED:
            return int(stack.arrays.frames["bound"][0])
        self._make_room(stack, status == NEEDS_ROOM)
        if stack.work >= SLOW:
            self._equip(stack)
        stack.schedule.attend(stack.arrays)
        return OPEN

    def _equip(self, stack: Stack) -> None:
        """Give a slow search its stock, its shelf, and the chain of the first group that is found for a root."""
        state, table = stack.arrays.state[0], self.game.table
        overlaps = not state["is_partition"] if table is None else table.radii is not None
        if overlaps and state["kind"] != SHIFTING and not len(stack.arrays.stock):
            stack.arrays = with_stock(
                stack.arrays, min(self.limits.memory // STOCK_SHARE, self._free() - self.memo.nbytes)
            )
        added: dict[str, Any] = {}
        if not len(stack.arrays.shelf) and state["kind"] != SHIFTING:
            added["shelf"] = new_shelf(self.game.size)
        group = next(iter(self.groups.values()), None)
        if self.chain is None and group is not None and stack.work >= SLOW * group.size // SMALL_GROUP:
            self.chain = Chain(group, self.game.size, self.limits)
            added |= {"chain": self.chain.table} if self.chain.levels else {}
        for other in self.stacks if added else []:
            other.arrays = other.arrays._replace(**added)

    def _make_room(self, stack: Stack, is_full: bool) -> None:
        """Grow the table and the log as they fill, and a full stack, within the memory limit."""
        log = lemmas.with_room(stack.arrays.log, int(stack.arrays.state["log_room"][0]), self.limits.memory // 2)
        if log is not stack.arrays.log:
            self._share(log=log)
        elif is_full:
            stack.arrays = self._with_deeper_stack(stack)
        arrays = stack.arrays
        self.grow_memo()
        pairs = grown_pairs(arrays, self.limits.memory)
        if pairs is not arrays.pairs:
            for other in self.stacks:
                other.arrays = other.arrays._replace(pairs=pairs)
                other.arrays.state["pair_mask"] = len(pairs) // (arrays.state["query_words"] + 2) - 1

    @property
    def memo(self) -> Ints:
        return self.stacks[0].arrays.memo

    def grow_memo(self) -> None:
        if (memo := grown(self.memo, self._free)) is not self.memo:
            self._share(memo=memo)

    def _share(self, **shared: Any) -> None:
        for stack in self.stacks:
            stack.arrays = stack.arrays._replace(**shared)

    def _free(self) -> int:
        """The bytes that the table may take. A tenth is kept back for what Python holds."""
        first, *others = (stack.arrays for stack in self.stacks)
        own = sum(getattr(arrays, name).nbytes for arrays in others for name in ("sets", "moves", "ints", "stock"))
        return self.limits.memory * 9 // 10 - footprint(first) + first.memo.nbytes - own

    def _with_deeper_stack(self, stack: Stack) -> SearchArrays:
        arrays = stack.arrays
        frame, queries = arrays.frames[arrays.state["depth"][0]], self.game.queries
        needs = {
            "frames": arrays.state["depth"][0] + 2,
            "moves": frame["first"] + 2 * queries,
            "ints": frame["ints_top"] + frame["orbits"] - frame["items"],
        }
        short = [name for name, need in needs.items() if need > len(getattr(arrays, name))]
        for name in short or ["sets"]:
            old = getattr(arrays, name)
            extra = max(len(old) // 2, needs.get(name, 0) - len(old))
            if (len(old) + extra) * old.itemsize > self._free() - arrays.memo.nbytes:
                self._share(memo=new_memo(self.game.words, 4096))  # The stack cannot be done without.
                arrays = arrays._replace(memo=stack.arrays.memo)
                if (len(old) + extra) * old.itemsize > self._free():
                    raise LimitReached("the search does not fit in the memory limit")
            longer: Any = np.empty(len(old) + extra, old.dtype)
            longer[: len(old)] = old
            arrays = arrays._replace(**{name: longer})
        return arrays
