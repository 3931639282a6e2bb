"""Equivalence queries that may propose any labelling. These are too many to list, so they go column by column.

Call a cell *hard* if a query less does not finish the set's part in it. Some labelling keeps the budget unless a column
has two hard cells, and asking for a column keeps it unless that has one. Cells are as in `contrast`.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, ZERO, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words, set_of
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.searching import Report
from exactlearn_solvers.games.teamwork import Team
from exactlearn_solvers.runtime import stoppable
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.stoppable import STEPS, spent
from exactlearn_solvers.symmetry.chains import LEVELS, Chain, follow, heaviest_path

MAX_REMEMBERED_SETS = 2**20
SYMMETRY_COST = 2**22  # The steps that take about as long as finding the group of a small table.
FIRST_MOVED = 3  # Under a smaller budget, a search is quicker than finding the image.
EASY, HARD, OPEN = range(3)


class LabellingSearch:
    """With `membership`, query x asks for column x. `number` gives the query that proposes a cell per column."""

    def __init__(
        self, size: int, cells: Words, starts: Ints, membership: bool, number: Callable[[Ints], int],
        group: Callable[[], Permutations], limits: Limits,
    ) -> None:  # fmt: skip
        """`group` finds the symmetry of all the items, and is called once the search has proved slow."""
        self.group, self.chain = group, np.empty(0, np.int64)
        self.size, self.cells, self.starts = size, cells, starts
        self.membership, self.number, self.limits = membership, number, limits
        words = cells.shape[1]
        slots = max(1, min(size**2, MAX_REMEMBERED_SETS, limits.memory // 64 // words))
        self.table = np.zeros((slots, 2 * words + 1), np.uint64)  # A set, its core if it is hard, and the budget.

    def _is_hard(self, members: Words, budget: int) -> bool:
        if np.bitwise_count(members).sum() < 2 << budget:  # The commonest symbols halve the set at each query.
            return False
        while True:
            arguments = self.cells, self.starts, members, budget, self.membership, self.table, self.chain
            counters = stoppable.new_progress(budget, self.size.bit_length() - 1)
            steps = stoppable.UNLIMITED if len(self.chain) else SYMMETRY_COST * (1 + self.cells.size // 1000)
            outcome, stop = stoppable.run(_decide, arguments, counters, self.limits, "the cost", steps)
            if stop is not None:
                raise stop
            if outcome != OPEN:
                return bool(outcome == HARD)
            self.chain = Chain(self.group(), self.size, self.limits).table

    def decide(self, items: Ints, budget: int, status: str = "") -> int:
        self.limits.check(status)
        return budget + self._is_hard(set_of(items, self.size), min(budget, len(items).bit_length()))

    def narrow(self, items: Ints, lower: int, upper: int, report: Report, team: Team | None = None) -> int:
        upper = min(upper, len(items).bit_length() - 1)
        while lower < upper and self.decide(items, lower, report(lower, upper)) > lower:
            lower += 1
        report(lower, lower)
        return lower

    def move(self, items: Ints, budget: int) -> int | None:
        parts, budget = self.cells & set_of(items, self.size), min(budget, len(items).bit_length() - 1)
        sizes = np.bitwise_count(parts).sum(axis=1)
        columns = [sorted(np.flatnonzero(sizes[a:b]) + a, key=sizes.item) for a, b in pairwise(self.starts)]

        def hard(cells: list[int]) -> list[int]:
            return [cell for cell in cells if self._is_hard(parts[cell], budget - 1)]

        proposal = []
        for cells in columns:
            smaller = hard(cells[:-1])
            if len(smaller) > 1 or (smaller and hard(cells[-1:])):
                asked = (x for x, cells in enumerate(columns) if len(cells) > 1 and not hard(cells))
                return next(asked, None) if self.membership else None
            proposal.append((smaller or cells)[-1])
        return self.number(np.array(proposal))

    def orbits(self, items: Ints) -> None:
        """The queries are too many to sort into orbits."""


@kernel
def _decide(
    cells: Words, starts: Ints, members: Words, budget: int, membership: bool, table: Words, chain: Ints, steps: Ints
) -> int:
    """Return whether a set is `HARD` for its budget, or `OPEN` if it was stopped."""
    levels, words, width = budget + 1, len(members), len(starts) - 1
    # Level k has the budget k. Its `found[k]` `cores` are hard subsets of its cells, the first two from one column.
    # Their union is hard too, and goes up a level as `core`.
    sets, core = np.zeros((levels, words), np.uint64), np.zeros(words, np.uint64)
    cores, found = np.zeros((levels, width + 2, words), np.uint64), np.zeros(levels, np.int64)
    sizes, untried = np.zeros((levels, len(cells)), np.int64), np.zeros((levels, len(cells)), np.int64)
    column, evenness = np.zeros(levels, np.int64), np.zeros((levels, width), np.int64)
    for word in range(words):
        sets[budget, word] = members[word]
    # From `first_moved` up, a level works on the image of its set, and `sources` has the item behind each image.
    first_moved = FIRST_MOVED if len(chain) and chain[LEVELS] else levels
    sources, items = np.empty((levels, 64 * words), np.int64), np.empty(128 * words, np.int64)
    k, outcome = budget, OPEN
    while not spent(steps, cells.size):
        if outcome == OPEN:
            if k >= first_moved:
                steps[STEPS] += _take_image(chain, sets[k], sources[k], items)
            outcome = _recall(table, sets[k], k, core)
            if outcome == OPEN:
                _count(cells, sets[k], sizes[k])
                _rank_columns(starts, sizes[k], evenness[k], 1 << k)
                column[k], found[k] = NONE, 0
        else:
            if k == budget:
                return outcome
            k += 1
            if outcome == HARD:
                if k > first_moved:
                    _rename(core, sources[k - 1], items)
                for word in range(words):
                    cores[k, found[k], word] = core[word]
                found[k] += 1
                if found[k] == 2:  # No labelling will do, so each column that splits the set is asked for in turn.
                    _rank_columns(starts, sizes[k], evenness[k], 1 if membership else 64 * words)
                if found[k] >= 2:
                    column[k] = NONE
                    _strike_columns(
                        cells, starts, cores[k], 0 if found[k] == 2 else found[k] - 1, found[k], evenness[k]
                    )
            outcome = OPEN
        if outcome != OPEN:
            continue
        cell = NONE if column[k] == NONE else _next_cell(starts, untried[k], column[k], found[k] == 0)
        if cell == NONE and (found[k] < 2 or column[k] == NONE):
            found[k] = 0 if found[k] < 2 else found[k]
            x = _largest(evenness[k], 0, width, NONE)
            column[k], outcome = x, HARD if x == NONE and found[k] else OPEN
            if x != NONE:
                evenness[k, x] = 0
                for part in range(starts[x], starts[x + 1]):
                    untried[k, part] = sizes[k, part] if sizes[k, part] >= 1 << k else 0
                cell = _next_cell(starts, untried[k], x, found[k] == 0)
        if cell != NONE:
            k -= 1
            for word in range(words):
                sets[k, word] = sets[k + 1, word] & cells[cell, word]
            continue
        outcome = HARD if outcome == HARD else EASY
        entry = table[_slot(sets[k], k, len(table))]
        for word in range(words):
            core[word] = ZERO
            for one in range(found[k] if outcome == HARD else 0):
                core[word] |= cores[k, one, word]
            entry[word], entry[words + word] = sets[k, word], core[word]
        entry[2 * words] = k
    return OPEN


@inner
def _list(members: Words, items: Ints) -> int:
    """Move the members to a list, and count them."""
    size = 0
    for word in range(len(members)):
        while members[word]:
            items[size] = 64 * word + lowest(members[word])
            members[word] &= members[word] - ONE
            size += 1
    return size


@inner
def _take_image(chain: Ints, members: Words, sources: Ints, items: Ints) -> int:
    """Replace a set by the image that its whole orbit shares, and return the work."""
    size = _list(members, items)
    path, work = heaviest_path(at(chain, 0), at(items, 0), size)
    follow(at(chain, 0), path, at(items, 0), size, at(items, size))
    for i in range(size):
        image = items[size + i]
        members[image >> 6] |= bit(image)
        sources[image] = items[i]
    return work


@inner
def _rename(members: Words, names: Ints, items: Ints) -> None:
    for i in range(_list(members, items)):
        members[names[items[i]] >> 6] |= bit(names[items[i]])


@inner
def _slot(members: Words, budget: int, slots: int) -> int:
    mixed = np.uint64(budget)
    for word in members:
        mixed = (mixed ^ word ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(33)) % slots  # type: ignore[return-value]


@inner
def _recall(table: Words, members: Words, budget: int, core: Words) -> int:
    """Settle a set of two or more without search, if that can be done."""
    words, missing = len(members), 2
    if budget == 0:
        for word in range(words):
            rest = members[word]
            while rest and missing:
                rest, missing = rest & (rest - ONE), missing - 1
            core[word] = members[word] ^ rest
        return HARD
    entry, outcome = table[_slot(members, budget, len(table))], EASY
    if entry[2 * words] != np.uint64(budget):
        return OPEN
    for word in range(words):
        if entry[word] != members[word]:
            return OPEN
        core[word] = entry[words + word]
        outcome = HARD if core[word] else outcome
    return outcome


@inner
def _count(cells: Words, members: Words, sizes: Ints) -> None:
    for cell in range(len(cells)):
        sizes[cell] = 0
        for word in range(len(members)):
            sizes[cell] += popcount(cells[cell, word] & members[word])


@inner
def _largest(values: Ints, first: int, last: int, skipped: int) -> int:
    """The place of the largest positive value, or `NONE`."""
    best = NONE
    for place in range(first, last):
        if place != skipped and values[place] > (0 if best == NONE else values[best]):
            best = place
    return best


@inner
def _rank_columns(starts: Ints, sizes: Ints, evenness: Ints, least: int) -> None:
    """Give each column the size of its second largest part, or 0 if that is below `least`."""
    for x in range(len(evenness)):
        second = _largest(sizes, starts[x], starts[x + 1], _largest(sizes, starts[x], starts[x + 1], NONE))
        evenness[x] = sizes[second] if second != NONE and sizes[second] >= least else 0


@inner
def _next_cell(starts: Ints, untried: Ints, x: int, spare_largest: bool) -> int:
    """Take the largest untried cell. While two hard cells are needed, the second largest is the likelier to fail."""
    cell = _largest(untried, starts[x], starts[x + 1], NONE)
    if spare_largest:
        cell = _largest(untried, starts[x], starts[x + 1], cell)
    if cell != NONE:
        untried[cell] = 0
    return cell


@inner
def _strike_columns(cells: Words, starts: Ints, cores: Words, first: int, last: int, evenness: Ints) -> None:
    """Pass over the columns that have one of these cores within a cell."""
    for x in range(len(evenness)):
        for cell in range(starts[x], starts[x + 1] if evenness[x] else 0):
            for one in range(first, last):
                word = 0
                while word < cells.shape[1] and not cores[one, word] & ~cells[cell, word]:
                    word += 1
                if word == cells.shape[1]:
                    evenness[x] = 0
