"""The arrays of a search. Items are numbered by falling weight, and a set is a sorted list of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.lanes import LANES
from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games.replies import ReplyMatrix

INFINITE = 2**62  # Above every total.
MAX_PAIRED = 250  # Items, up to which a scan compares them in pairs and counts in bytes.


class View(NamedTuple):
    """Some items and queries. Item i's reply to `queries[k]` is `codes[rows[i] + k]`.

    Rows are padded to whole vectors with copies of their last reply. No query from place `winning` on can win.
    """

    codes: NDArray[Any]
    rows: Ints
    queries: Ints
    winning: int


class Space(NamedTuple):
    """The whole game, whose row i starts at `codes[i * stride]`, and room to work in."""

    codes: NDArray[Any]
    stride: int
    labels: int
    win: int
    weights: Ints
    block: NDArray[Any]  # A vector of replies for each item of a scan.
    octets: NDArray[np.uint8]
    bounds: Ints  # One for each lane.
    tallies: NDArray[np.int32]  # One for each lane and label.
    sizes: Ints  # One for each label, and all zero between uses.
    steps: Ints
    spare: Ints
    keys: Ints  # The queries that a scan has listed, each after its bound.


def arrays_of(game: ReplyMatrix, weights: Ints) -> tuple[Space, View]:
    count, queries = game.codes.shape
    codes = game.padded()
    stride, labels = codes.shape[1], int(game.codes.max()) + 1
    block = np.empty((MAX_PAIRED + 1) * LANES, codes.dtype)
    space = Space(
        codes=codes.ravel(),
        stride=stride,
        labels=labels,
        win=game.win,
        weights=weights,
        block=block[-block.ctypes.data % 64 // block.itemsize :],  # On a cache line's edge.
        octets=np.empty(LANES, np.uint8),
        bounds=np.empty(LANES, np.int64),
        tallies=np.empty(LANES * labels, np.int32),
        sizes=np.zeros(labels, np.int64),
        steps=np.empty(count + 1, np.int64),
        spare=np.empty(2 * count + 2, np.int64),
        keys=np.empty(2 * stride, np.int64),
    )
    return space, View(space.codes, np.arange(count) * stride, np.arange(queries), 0 if game.win == NONE else queries)
