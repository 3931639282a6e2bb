"""Contrastive examples: c(x), and an instance y near x with c(y) ≠ c(x), or ω."""

from collections.abc import Iterator

import numpy as np

from exactlearn.core.moves import Reply
from exactlearn.measures.rules import MatrixRules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, Words, from_int, to_int
from exactlearn_solvers.games.game import NEAREST, NO_CONTRAST, Game
from exactlearn_solvers.runtime.limits import Limits

WORDS_PER_BATCH = 2**24  # Word operations between two looks at the clock.
_NO_WORDS, _NO_INTS = np.empty(0, np.uint64), np.empty(0, np.int64)


class ContrastRules(MatrixRules):
    """Unless a subclass says otherwise, query x asks for a nearest contrast to instance x."""

    def __init__(self, subject: Subject) -> None:
        """Without a distance, d(x, y) is the number of remaining concepts that label x and y differently."""
        super().__init__(subject)
        self.distance = distance = None if subject.distance is None else subject.distances
        self.ranks = np.empty((0, 0), np.int64) if distance is None else distance.ranks
        self.query_count = self.cls.shape[1]
        self.orders = np.empty(self.ranks.shape, np.int64)  # For each instance, all instances by distance.
        self._ordered = 0  # Rows are filled when first needed, so that a limit can come between them.

    def asked(self, queries: Ints) -> tuple[Ints, Ints]:
        """The instance of each query, and the rank of its radius."""
        return queries, np.full(len(queries), NEAREST)

    def order_up_to(self, x: int) -> None:
        if self._ordered <= x:
            rows = slice(self._ordered, x + 1)
            self.orders[rows] = np.argsort(self.ranks[rows].astype(np.uint16), axis=1, kind="stable")  # By radix.
            self._ordered = x + 1

    def _list(
        self, cells: Words, asked: tuple[Ints, Ints], replies: Words = _NO_WORDS, origins: Ints = _NO_INTS
    ) -> Ints:
        self.order_up_to(asked[0].item(-1))
        ends = np.empty(len(asked[0]), np.int64)
        self.write_replies(cells.ravel(), asked, replies, origins, ends)
        return ends

    def write_replies(self, cells: Words, asked: tuple[Ints, Ints], replies: Words, origins: Ints, ends: Ints) -> None:
        from exactlearn_solvers.games.contrast import list_replies

        list_replies(cells, *self.cells[1:], *asked, self.orders, self.ranks, replies, origins, ends)

    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        cells, starts, symbols = self.cells
        cells, only = cells & from_int(remaining, self.words), self.asked(np.array([query]))
        count = self._list(cells, only)[0]
        sets, origins = np.empty((count, self.words), np.uint64), np.empty((count, 2), np.int64)
        self._list(cells, only, sets.ravel(), origins.ravel())
        points = (np.searchsorted(starts, origins[:, 1], "right") - 1).tolist()
        replies = {}
        for members, (own, other), y in zip(sets, origins.tolist(), points):
            reply = Reply(self.labels[symbols[own]])
            if other != NO_CONTRAST:
                gap = None if self.distance is None else self.distance.between(only[0].item(), y)
                reply = Reply(reply.label, self.cls.instances[y], self.labels[symbols[other]], gap)
            replies[reply] = to_int(members)
        return replies

    def game(self, limits: Limits) -> Game:
        cells, count = self.checked_cells(limits)[0], self.query_count
        step = max(1, WORDS_PER_BATCH // (cells.size * len(self.labels)))
        starts = np.zeros(count + 1, np.int64)

        def batches() -> Iterator[tuple[int, int, tuple[Ints, Ints]]]:
            for first in range(0, count, step):
                limits.check("building the game")
                last = min(first + step, count)
                yield first, last, self.asked(np.arange(first, last))

        for first, last, asked in batches():
            starts[first + 1 : last + 1] = starts[first] + self._list(cells, asked)
            # A quarter of the projected size is enough to refuse a hopeless game without counting it all.
            projected = int(starts[last]) * count // last
            if not self.has_room(max(int(starts[last]), projected // 4), limits):
                self.check_room(projected, limits)
        replies = np.empty((starts[-1], self.words), np.uint64)
        for first, last, asked in batches():
            self._list(cells, asked, replies[starts[first] : starts[last]].ravel())
        return Game(len(self.cls), replies, starts, symmetries=self.symmetries)

    def kept_by_symmetries(self) -> tuple[bool, Ints | None]:
        return True, None if self.distance is None else self.ranks
