"""Games in which each item has one reply to each query, as a matrix of small numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.sets import NONE, unpack
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import Limits


@dataclass(frozen=True, eq=False)
class ReplyMatrix:
    """Item i gives the reply `codes[i, q]` to query q. Any two rows differ, and codes are unsigned and narrow.

    If `win` is a code, the game goes on until that reply. It is in every row, and at most once in a column.
    """

    codes: NDArray[Any]
    win: int = NONE

    @staticmethod
    def of(game: Game, limits: Limits) -> "ReplyMatrix":
        """Number the replies of a game in which they do not overlap."""
        codes = np.empty((game.size, game.queries), np.min_scalar_type(np.diff(game.starts).max(initial=1) - 1))
        for query in range(game.queries):
            limits.check("building the game")
            codes[:, query] = unpack(game.replies[game.starts[query] : game.starts[query + 1]], game.size).argmax(0)
        return ReplyMatrix(codes)

    def narrowed(self, limits: Limits) -> "ReplyMatrix":
        """If the codes take more than a byte, number them anew in each column. A win becomes zero."""
        if self.codes.itemsize == 1:
            return self
        codes, can_win = np.empty(self.codes.shape, np.min_scalar_type(len(self.codes))), self.win != NONE
        for query, column in enumerate(self.codes.T):
            limits.check("building the game")
            codes[:, query] = (np.unique(column, return_inverse=True)[1] + can_win) * (column != self.win)
        return ReplyMatrix(codes.astype(np.min_scalar_type(codes.max())), 0 if can_win else NONE)

    def padded(self) -> NDArray[Any]:
        """The codes as kernels read them: each row is filled up to whole vectors with copies of its last reply."""
        from exactlearn_solvers.bits.lanes import LANES

        return np.pad(self.codes, ((0, 0), (0, -self.codes.shape[1] % LANES)), "edge")

    def parts(self, items: NDArray[Any], query: int) -> list[NDArray[Any]]:
        """Split items by their reply, keeping their order."""
        replies = self.codes[items, query]
        order = np.argsort(replies, kind="stable")
        return np.split(items[order], np.flatnonzero(np.diff(replies[order])) + 1)
