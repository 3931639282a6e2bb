"""Many tiny classes at once, for the compiled loops of a census."""

import math

import numpy as np
from numpy.typing import NDArray

from exactlearn.matrices.distances import Distance
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.limits import Limits

UNSETTLED = -1

Matrices = NDArray[np.uint8]  # Classes of one shape: `matrices[class, concept, instance]`.


class TooManyGames(Exception):
    """A batch has solved as many contrastive games as it was allowed."""


class Batch:
    """Binary classes of one shape, with at most 64 concepts. `games` counts the contrastive games solved for them.

    A distance for a batch has a row per instance, or else the rows of each class in turn.
    """

    def __init__(self, tables: Matrices, limits: Limits, max_games: float = math.inf) -> None:
        from exactlearn_solvers.dimensions.batch import bitsets

        self.tables, self.limits = tables, limits
        self.games, self.max_games = 0, max_games
        self.solved_alone = 0  # The values that a compiled loop has left to the search.
        self.count, self.concepts, self.instances = tables.shape
        self.rows, self.cells = bitsets(np.ascontiguousarray(tables))
        self.starts = 2 * np.arange(self.instances + 1)
        self.symbols = np.arange(2 * self.instances) % 2

    def depths(self, replies: Words, symbols: Ints | None = None) -> Ints:
        """Solve the games `replies[class, query, reply]`. With `symbols`, their replies change with the set."""
        from exactlearn_solvers.search.batch import depths

        _, queries, each = replies.shape
        reply_starts = np.arange(0, replies.size + 1, each)
        query_starts = np.arange(self.count + 1) * queries
        return depths(replies.ravel(), reply_starts, query_starts, symbols, self.limits)

    def under(self, distance: Distance | None, by_radius: bool) -> Ints:
        """Solve a contrastive game for each class."""
        assert distance is not None
        picks = np.resize(np.arange(len(distance.ranks)), (self.count, self.instances))
        return self.contrastive(by_radius, np.arange(self.count), np.arange(self.instances), picks, distance.ranks)

    def contrastive(self, by_radius: bool, classes: Ints, columns: Ints, picks: Ints, menu: Ints) -> Ints:
        """Solve a game per entry g of `classes`, where `columns[q]` may be asked under the row `menu[picks[g, q]]`."""
        from exactlearn_solvers.dimensions.batch import contrast_games
        from exactlearn_solvers.search.batch import depths

        self.games += len(classes)
        if self.games > self.max_games:
            raise TooManyGames
        orders = np.argsort(menu, axis=1, kind="stable")
        layout = self.cells[classes], self.starts, self.symbols
        games = contrast_games(*layout, columns, picks, menu.copy(), orders, by_radius)
        return depths(games[0], games[1], games[2], None, self.limits)
