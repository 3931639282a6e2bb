"""The symmetry of a game of replies that keeps its weights."""

import numpy as np

from exactlearn_solvers.bits.sets import NONE, Ints, pack, words_for
from exactlearn_solvers.games.contrast import cells_of
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.symmetry.automorphisms import MAX_RENAMED, automorphisms

MAX_CELL_BYTES = 2**26


def symmetries(game: ReplyMatrix, weights: Ints, limits: Limits) -> Permutations:
    """Generate permutations of the items and then the queries. It may be a subgroup, or none."""
    (count, queries), labels = game.codes.shape, int(game.codes.max()) + 1
    distinct = np.unique(weights)
    size = 8 * words_for(count) * (queries * labels + len(distinct))
    if len(distinct) == count or size > min(MAX_CELL_BYTES, limits.memory // 8):
        return np.empty((0, 0), np.int32)
    cells, starts, symbols = cells_of(game.codes, labels)
    keeps_labels = game.win != NONE or (game.is_labelled and labels > MAX_RENAMED)
    # One more column splits the items by weight. Its symbols are its own, so its cells stay in place.
    cells = np.vstack([cells, pack(weights == distinct[:, None])])
    symbols = np.append(symbols * keeps_labels, labels + MAX_RENAMED + np.arange(len(distinct)))
    found = automorphisms(count, cells, np.append(starts, len(cells)), pack(weights >= 0), limits, symbols)
    return np.ascontiguousarray(found[:, :-1])
