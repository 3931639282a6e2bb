"""The mistake game: pick a column, predict the hidden row's symbol there, and pay only when wrong.

Its value can only fall on a subset of the rows. So a column is safe once all its parts but one can be finished with
a mistake fewer, and taking it is never regretted: the search goes on with the remaining part and never backtracks.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.sets import NONE, Ints, Words, pack, words_for
from exactlearn_solvers.games import lemmas
from exactlearn_solvers.games.game import Groups, Permutations, Symmetries
from exactlearn_solvers.games.lemmas import Lemma
from exactlearn_solvers.games.memo import grown, new_memo
from exactlearn_solvers.games.searching import Report, confirm, group_keeping
from exactlearn_solvers.games.teamwork import Team
from exactlearn_solvers.mistakes.predictions import (
    BOUND,
    DEPTH,
    FRAME,
    FRESH,
    LEMMA,
    ROWS,
    SYMBOLS,
    WORK,
    MistakeArrays,
    advance,
    solve_all,
)
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.symmetry.groups import point_orbits

SLICE = 5_000_000
SYMMETRY_COST = 20_000_000  # The work that finding the group of a small table is worth.
WRITING_COST = 256  # How much more an adversary's lemmas cost to write and to check than to find.
MAX_GROUPS = 256
MAX_SORTED = 2**19  # Sorting more rows would overrun a time limit.


def halving(size: int) -> int:
    """Predicting the commonest symbol at least halves the rows at each mistake."""
    return size.bit_length() - 1


def _new_arrays(table: NDArray[Any], symbols: int, limits: Limits) -> MistakeArrays:
    rows, columns = table.shape
    depth, length = halving(rows) + 1, 3 * rows + 3 * columns + 5 * columns * symbols + symbols
    if 8 * depth * length > limits.memory:
        raise LimitReached("the search does not fit in the memory limit")
    flat = table.astype(np.uint8 if symbols <= 256 else np.uint32).ravel()
    state, memo = np.array([rows, columns, symbols, 0, 0, 0, 0]), new_memo(words_for(rows), 256)
    per_frame = np.empty((depth, length), np.int64)
    cells = np.stack([pack(table == symbol) for symbol in range(symbols)], axis=1).view(np.int64).ravel()
    return MistakeArrays(
        state, flat, cells, np.zeros(depth, FRAME), per_frame, np.empty(rows, np.int64), memo, lemmas.new_log()
    )


class MistakeSearch:
    """The `Search` for the fewest mistakes, on a table of distinct rows with symbols below `symbols`."""

    def __init__(self, table: NDArray[Any], symbols: int, limits: Limits, symmetries: Symmetries) -> None:
        """`symmetries` is that of the `Game` whose queries are the table's columns."""
        self._symmetries, self._details = symmetries, list[Permutations]()
        self._groups: Groups = {}
        # In lexicographic order the first rows of a set agree in many columns, which makes for small cores.
        self._table, self._rows = table, np.arange(len(table))
        if len(table) <= MAX_SORTED:
            self._rows = np.argsort(np.ascontiguousarray(table).view(f"V{table[0].nbytes}").ravel())
        self._places = np.argsort(self._rows)
        self.limits, self.arrays = limits, _new_arrays(table[self._rows], symbols, limits)

    def decide(self, items: Ints, budget: int, status: str = "", patience: float = math.inf) -> int:
        """Return an upper bound within the budget, a lower bound above it, or `NONE` after `patience` of work."""
        if budget == 0:
            return 1
        if budget >= halving(len(items)):
            return halving(len(items))
        arrays = self.arrays
        arrays.per_frame[0, : len(items)], arrays.state[DEPTH] = np.sort(self._places[items]), 0
        root, until = arrays.frames[0], int(arrays.state[WORK]) + patience
        root["budget"], root["size"], root["splits"] = budget, len(items), FRESH
        while arrays.state[WORK] < until:
            log = lemmas.with_room(arrays.log, arrays.per_frame.shape[1] + lemmas.HEAD, self.limits.memory // 2)
            self.arrays = arrays = arrays._replace(memo=grown(arrays.memo, self._free), log=log)
            if advance(arrays, arrays.state[WORK] + SLICE):
                return int(arrays.state[BOUND])
            self.limits.check(status)
            self._give_symmetry()
        return NONE

    def _free(self) -> int:
        """The bytes that the table may take. A tenth is kept back for what Python holds."""
        return self.limits.memory * 9 // 10 - self.arrays.per_frame.nbytes - self.arrays.log.nbytes

    def _give_symmetry(self) -> None:
        """Give the slow frames the symmetry of their rows, from the root down for as long as there is any."""
        arrays, (rows, columns) = self.arrays, self._table.shape
        cost = SYMMETRY_COST * (1 + rows * columns / 40_000)
        if arrays.log[lemmas.SIDE] == lemmas.LOWER:
            cost /= WRITING_COST
        for frame, own in zip(arrays.frames[: arrays.state[DEPTH]], arrays.per_frame):
            if arrays.state[WORK] - frame["start"] < cost:
                return
            if frame["symmetry"] == NONE:
                left = self._rows[own[rows : rows + frame["left"]]]
                group = group_keeping(left, rows, self._symmetries, self._groups, self.limits, MAX_GROUPS)
                if not len(group):
                    return
                own[-columns * arrays.state[SYMBOLS] :] = self._cell_orbits(group)
                frame["symmetry"] = len(self._details)
                if arrays.log[lemmas.SIDE]:
                    self._details.append(group)

    def _cell_orbits(self, group: Permutations) -> Ints:
        """Follow each cell, numbered `symbol * columns + column`, by one of its rows."""
        (rows, columns), symbols = self._table.shape, int(self.arrays.state[SYMBOLS])
        images = np.tile(np.arange(columns * symbols, dtype=np.int32), (len(group), 1))
        for symbol in range(symbols):
            holds = self._table == symbol
            used = np.flatnonzero(holds.any(axis=0))
            moved = group[:, rows + used] - rows
            moved_rows = group[:, holds.argmax(axis=0)[used]]
            images[:, symbol * columns + used] = moved + columns * self._table[moved_rows, moved].astype(np.int32)
        return point_orbits(images, 0, columns * symbols)

    def move(self, items: Ints, budget: int) -> int | None:
        """Return a safe prediction as `column * symbols + symbol`."""
        symbols = int(self.arrays.state[SYMBOLS])
        if budget >= halving(len(items)):
            rows = self._table[items]
            column = int((rows != rows[0]).any(axis=0).argmax())
            return column * symbols + int(np.bincount(rows[:, column]).argmax())
        if self.decide(items, budget, "finding the strategy") > budget:
            return None
        column, symbol = self.arrays.per_frame[0, 3 * self.arrays.state[ROWS] :][:2].tolist()
        return column * symbols + symbol

    def orbits(self, items: Ints) -> list[int]:
        """Each prediction stands for itself."""
        return list(range(self._table.shape[1] * int(self.arrays.state[SYMBOLS])))

    def narrow(self, items: Ints, lower: int, upper: int, report: Report, team: Team | None = None) -> int:
        """Close the bounds from both ends in turn. A step that takes too long is put off, and the table saves most
        of its work."""
        upper, spent = min(upper, halving(len(items))), [0, 0]
        while lower < upper:
            end, start = int(spent[1] < spent[0]), int(self.arrays.state[WORK])
            budget = upper - 1 if end else lower
            patience = 4 * (SLICE + spent[end]) if lower < upper - 1 else math.inf
            bound = self.decide(items, budget, report(lower, upper), patience)
            if bound != NONE:
                lower, upper = (bound, upper) if bound > budget else (lower, bound)
            spent[end] += int(self.arrays.state[WORK]) - start
        report(lower, upper)
        return lower

    def prove(self, items: Ints, bound: int, side: int) -> list[Lemma]:
        self.arrays = self.arrays._replace(memo=new_memo(words_for(len(self._table)), 256), log=lemmas.new_log(side))
        try:
            confirm(self, items, bound, side)
            proof = lemmas.needed(self.arrays.log, int(self.arrays.state[LEMMA]), self._details, self.limits)
            rows = self._rows.tolist()
            return [lemma._replace(items=sorted(map(rows.__getitem__, lemma.items))) for lemma in proof]
        finally:
            self.arrays, self._details = self.arrays._replace(log=lemmas.new_log()), []


def mistake_bounds(table: NDArray[Any], subsets: Words, limits: Limits | None = None) -> Ints:
    """Return the value of many subsets of a table of at most 64 distinct rows, each subset one word.

    >>> mistake_bounds(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0b0001, 0b0111, 0b1111], np.uint64))
    array([0, 1, 2])
    """
    limits = limits or Limits()
    arrays, values = _new_arrays(table, int(table.max()) + 1, limits), np.empty(len(subsets), np.int64)
    for first in range(0, len(subsets), 4096):
        limits.check()
        solve_all(arrays, subsets[first : first + 4096], values[first : first + 4096])
    return values
