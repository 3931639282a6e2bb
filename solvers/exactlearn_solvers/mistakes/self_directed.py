"""The mistake game: pick a column, predict the hidden row's symbol there, and pay only when wrong.

Its value can only fall on a subset of the rows. So a column is safe once all its parts but one can be finished with
a mistake fewer, and taking it is never regretted: the search goes on with the remaining part and never backtracks.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.sets import Ints, Words, pack, words_for
from exactlearn_solvers.games import lemmas
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.lemmas import NONE, Lemma
from exactlearn_solvers.games.memo import grown, new_memo
from exactlearn_solvers.mistakes.predictions import (
    BOUND,
    DEPTH,
    FRAME,
    FRESH,
    LEMMA,
    ROWS,
    SYMBOLS,
    WORK,
    Board,
    advance,
    solve_all,
)
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.symmetry.groups import point_orbits

SLICE = 5_000_000
SYMMETRY_COST = 20_000_000  # The work that finding the group of a small table is worth.
MAX_GROUPS = 256
MAX_SORTED = 2**19  # Sorting more rows would overrun a time limit.


def halving(size: int) -> int:
    """Predicting the commonest symbol at least halves the rows at each mistake."""
    return size.bit_length() - 1


def _new_board(table: NDArray[Any], symbols: int, limits: Limits) -> Board:
    rows, columns = table.shape
    depth, room = halving(rows) + 1, 3 * rows + 3 * columns + 5 * columns * symbols + symbols
    if 8 * depth * room > limits.memory:
        raise LimitReached("the search does not fit in the memory limit")
    flat = table.astype(np.uint8 if symbols <= 256 else np.uint32).ravel()
    state, memo = np.array([rows, columns, symbols, 0, 0, 0, 0]), new_memo(words_for(rows), 256)
    rooms = np.empty((depth, room), np.int64)
    cells = np.stack([pack(table == symbol) for symbol in range(symbols)], axis=1).view(np.int64).ravel()
    return Board(state, flat, cells, np.zeros(depth, FRAME), rooms, np.empty(rows, np.int64), memo, lemmas.new_log())


class MistakeSearch:
    """Like `search.driver.Search`, for a table of distinct rows with symbols below `symbols`."""

    def __init__(
        self, table: NDArray[Any], symbols: int, limits: Limits, symmetries: Callable[[Words, Limits], Permutations]
    ) -> None:
        """`symmetries` is that of the `Game` whose queries are the table's columns."""
        self._symmetries, self._details = symmetries, list[Permutations]()
        self._groups: dict[bytes, Permutations] = {}
        # In lexicographic order the first rows of a set agree in many columns, which makes for small cores.
        self._table, self._rows = table, np.arange(len(table))
        if len(table) <= MAX_SORTED:
            self._rows = np.argsort(np.ascontiguousarray(table).view(f"V{table[0].nbytes}").ravel())
        self._places = np.argsort(self._rows)
        self.limits, self.board = limits, _new_board(table[self._rows], symbols, limits)

    def decide(self, items: Ints, budget: int, status: str = "", patience: float = math.inf) -> int:
        """Return an upper bound within the budget, a lower bound above it, or `NONE` after `patience` of work."""
        if budget == 0 or budget >= halving(len(items)):
            return halving(len(items)) if budget else 1
        board = self.board
        board.rooms[0, : len(items)], board.state[DEPTH] = np.sort(self._places[items]), 0
        root, until = board.frames[0], int(board.state[WORK]) + patience
        root["budget"], root["size"], root["splits"] = budget, len(items), FRESH
        while board.state[WORK] < until:
            log = lemmas.with_room(board.log, board.rooms.shape[1] + lemmas.HEAD, self.limits.memory // 2)
            memo = grown(
                board.memo, lambda: self.limits.memory * 9 // 10 - self.board.rooms.nbytes - self.board.log.nbytes
            )
            self.board = board = board._replace(memo=memo, log=log)
            if advance(board, board.state[WORK] + SLICE):
                return int(board.state[BOUND])
            self.limits.check(status)
            self._coach()
        return NONE

    def _coach(self) -> None:
        """Give the slow frames the symmetry of their rows, from the root down for as long as there is any."""
        board, (rows, columns) = self.board, self._table.shape
        for frame, room in zip(board.frames[: board.state[DEPTH]], board.rooms):
            if board.state[WORK] - frame["start"] < SYMMETRY_COST * (1 + rows * columns / 40_000):
                return
            if frame["symmetry"] == NONE:
                members = np.zeros(rows, bool)
                members[self._rows[room[rows : rows + frame["left"]]]] = True
                if (key := (mask := pack(members)).tobytes()) not in self._groups:
                    if len(self._groups) == MAX_GROUPS:
                        self._groups.popitem()
                    self._groups[key] = self._symmetries(mask, self.limits)
                if not len(group := self._groups[key]):
                    return
                room[-columns * board.state[SYMBOLS] :] = self._cell_orbits(group)
                frame["symmetry"] = len(self._details)
                self._details += [group] if board.log[lemmas.SIDE] else []

    def _cell_orbits(self, group: Permutations) -> Ints:
        """Follow each cell, numbered `symbol * columns + column`, by one of its rows."""
        (rows, columns), symbols = self._table.shape, int(self.board.state[SYMBOLS])
        images = np.tile(np.arange(columns * symbols, dtype=np.int32), (len(group), 1))
        for symbol in range(symbols):
            holds = self._table == symbol
            used = np.flatnonzero(holds.any(axis=0))
            moved = group[:, rows + used] - rows
            images[:, symbol * columns + used] = moved + columns * self._table[
                group[:, holds.argmax(axis=0)[used]], moved
            ].astype(np.int32)
        return point_orbits(images, 0, columns * symbols)

    def move(self, items: Ints, budget: int) -> int | None:
        """Return a safe prediction as `column * symbols + symbol`."""
        symbols = int(self.board.state[SYMBOLS])
        if budget >= halving(len(items)):
            rows = self._table[items]
            column = int((rows != rows[0]).any(axis=0).argmax())
            return column * symbols + int(np.bincount(rows[:, column]).argmax())
        if self.decide(items, budget, "finding the strategy") > budget:
            return None
        column, symbol = self.board.rooms[0, 3 * self.board.state[ROWS] :][:2].tolist()
        return column * symbols + symbol

    def orbits(self, items: Ints) -> list[int]:
        """As in `Search`, though here each prediction stands for itself."""
        return list(range(self._table.shape[1] * int(self.board.state[SYMBOLS])))

    def narrow(self, items: Ints, lower: int, upper: int, report: Callable[[int, int], str]) -> int:
        """Close the bounds from both ends in turn. A step that takes too long is put off, and the table saves most
        of its work."""
        upper, spent = min(upper, halving(len(items))), [0, 0]
        while lower < upper:
            end, start = int(spent[1] < spent[0]), int(self.board.state[WORK])
            budget, patience = upper - 1 if end else lower, 4 * (SLICE + spent[end]) if lower < upper - 1 else math.inf
            if (bound := self.decide(items, budget, report(lower, upper), patience)) != NONE:
                lower, upper = (bound, upper) if bound > budget else (lower, bound)
            spent[end] += int(self.board.state[WORK]) - start
        report(lower, upper)
        return lower

    def prove(self, items: Ints, bound: int, side: int) -> list[Lemma]:
        """Return the lemmas for a lower bound of two or more, or an upper bound below that of halving."""
        self.board = self.board._replace(memo=new_memo(words_for(len(self._table)), 256), log=lemmas.new_log(side))
        try:
            found = self.decide(items, bound - (side == lemmas.LOWER), "writing the certificate")
            if found < bound if side == lemmas.LOWER else found > bound:
                raise AssertionError(f"the bound {bound} does not hold")
            proof = lemmas.needed(self.board.log, int(self.board.state[LEMMA]), self._details, self.limits)
            rows = self._rows.tolist()
            return [lemma._replace(items=sorted(map(rows.__getitem__, lemma.items))) for lemma in proof]
        finally:
            self.board, self._details = self.board._replace(log=lemmas.new_log()), []


def mistake_bounds(table: NDArray[Any], subsets: Words, limits: Limits | None = None) -> Ints:
    """Return the value of many subsets of a table of at most 64 distinct rows, each subset one word.

    >>> mistake_bounds(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0b0001, 0b0111, 0b1111], np.uint64))
    array([0, 1, 2])
    """
    limits = limits or Limits()
    board, values = _new_board(table, int(table.max()) + 1, limits), np.empty(len(subsets), np.int64)
    for first in range(0, len(subsets), 4096):
        limits.check()
        solve_all(board, subsets[first : first + 4096], values[first : first + 4096])
    return values
