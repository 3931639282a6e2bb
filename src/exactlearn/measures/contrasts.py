"""Contrastive examples: c(x), and an instance y near x with c(y) ≠ c(x), or ω."""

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
    """Query q asks about instance `columns[q]`, with the radius of rank `radii[q]` or for a nearest contrast."""

    def __init__(self, subject: Subject) -> None:
        """Without a distance, d(x, y) is the number of remaining concepts that label x and y differently."""
        super().__init__(subject)
        self.distance = distance = None if subject.distance is None else subject.distances
        self.ranks = np.empty((0, 0), np.int64) if distance is None else distance.ranks
        self.orders = np.argsort(self.ranks.astype(np.uint16), axis=1, kind="stable")  # NumPy sorts these by radix.
        self.columns = np.arange(self.cls.shape[1])
        self.radii = np.full(self.cls.shape[1], NEAREST)

    def _list(self, cells: Words, queries: slice, replies: Words = _NO_WORDS, origins: Ints = _NO_INTS) -> Ints:
        from exactlearn_solvers.games.contrast import list_replies

        columns, radii = self.columns[queries], self.radii[queries]
        ends = np.empty(len(columns), np.int64)
        list_replies(cells.ravel(), *self.cells[1:], columns, radii, self.orders, self.ranks, replies, origins, ends)
        return ends

    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        cells, starts, symbols = self.cells
        cells, only = cells & from_int(remaining, self.words), slice(query, query + 1)
        count = self._list(cells, only)[0]
        sets, origins = np.empty((count, self.words), np.uint64), np.empty((count, 2), np.int64)
        self._list(cells, only, sets.ravel(), origins.ravel())
        points = (np.searchsorted(starts, origins[:, 1], "right") - 1).tolist()
        replies = {}
        for members, (own, other), y in zip(sets, origins.tolist(), points):
            reply = Reply(self.labels[symbols[own]])
            if other != NO_CONTRAST:
                gap = None if self.distance is None else self.distance.between(int(self.columns[query]), y)
                reply = Reply(reply.label, self.cls.instances[y], self.labels[symbols[other]], gap)
            replies[reply] = to_int(members)
        return replies

    def game(self, limits: Limits) -> Game:
        cells, count = self.checked_cells(limits)[0], len(self.columns)
        step = max(1, WORDS_PER_BATCH // (cells.size * len(self.labels)))
        batches = [slice(first, min(first + step, count)) for first in range(0, count, step)]
        starts = np.zeros(count + 1, np.int64)
        for batch in batches:
            limits.check("building the game")
            starts[batch.start + 1 : batch.stop + 1] = starts[batch.start] + self._list(cells, batch)
            # A quarter of the projected size is enough to refuse a hopeless game without counting it all.
            projected = int(starts[batch.stop]) * count // batch.stop
            if not self.has_room(max(int(starts[batch.stop]), projected // 4), limits):
                self.check_room(projected, limits)
        replies = np.empty((starts[-1], self.words), np.uint64)
        for batch in batches:
            limits.check("building the game")
            self._list(cells, batch, replies[starts[batch.start] : starts[batch.stop]].ravel())
        return Game(len(self.cls), replies, starts, symmetries=self.symmetries)

    def kept_by_symmetries(self) -> tuple[bool, Ints | None]:
        return True, None if self.distance is None else self.ranks
