"""The symmetry of a game of replies that keeps its weights and wins.

BLISS is given only the smallest cells, which every automorphism keeps, and each generator is then checked on the whole.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.runtime.jit import lean_kernel
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.symmetry import bliss
from exactlearn_solvers.symmetry.automorphisms import MAX_EDGES

FIRST_EDGES = 16  # Per item and query.


def symmetries(game: ReplyMatrix, weights: Ints, limits: Limits) -> Permutations:
    """Generate permutations of the items and then the queries. It may be a subgroup, or none."""
    codes, (count, queries) = game.codes, game.codes.shape
    found, labels = np.empty((0, count + queries), np.int32), int(codes.max()) + 1
    if len(np.unique(weights)) == count or 64 * queries * labels > limits.memory:
        return found
    sizes, profiles = np.zeros((queries, labels), np.int32), weights.copy()
    _count_cells(codes, sizes, profiles)
    kinds = np.unique(np.column_stack([weights, profiles]), axis=0, return_inverse=True)[1].ravel()
    if kinds.max() == count - 1:
        return found
    edges_within = np.cumsum(np.bincount(sizes.ravel()) * np.arange(sizes.max() + 1))
    wanted = FIRST_EDGES * (count + queries)
    while True:
        largest = min(int(np.searchsorted(edges_within, wanted)), len(edges_within) - 1)
        if edges_within[largest] > MAX_EDGES:
            return found
        graph = _graph(game, sizes, largest, kinds)
        if (generators := bliss.generators(*graph, count + queries, limits)) is None:
            return found
        moving = generators[(generators[:, :count] != np.arange(count)).any(axis=1)].astype(np.int32)
        if all(_keeps(game, generator, labels, limits) for generator in moving):
            return moving
        if largest == len(edges_within) - 1:
            return found
        wanted = 4 * edges_within[largest]


def _graph(game: ReplyMatrix, sizes: NDArray[Any], largest: int, kinds: Ints) -> tuple[Ints, Ints]:
    """The edges and colours of a graph on the items, the queries, and the cells of at most `largest` items."""
    count, queries = game.codes.shape
    query, label = np.nonzero((sizes > 0) & (sizes <= largest))
    vertices = np.zeros(sizes.shape, np.int32)
    vertices[query, label] = count + queries + np.arange(len(query))
    edges = np.empty((len(query) + sizes[query, label].sum(), 2), np.int64)
    edges[: len(query)] = np.column_stack([count + query, vertices[query, label]])
    _list_members(game.codes, vertices, edges[len(query) :])
    shapes = np.unique(np.sort(sizes, axis=1), axis=0, return_inverse=True)[1].ravel()
    colours = [3 * kinds, 3 * shapes + 1, 3 * (label == game.win) + 2]
    return edges, np.unique(np.concatenate(colours), return_inverse=True)[1]


def _keeps(game: ReplyMatrix, generator: Permutations, labels: int, limits: Limits) -> bool:
    limits.check()
    count, queries = game.codes.shape
    renamed = np.full((queries, labels), -1, np.int32)
    if game.win >= 0:
        renamed[:, game.win] = game.win
    return _maps_cells(game.codes, generator[:count], generator[count:] - np.int32(count), renamed)


@lean_kernel
def _count_cells(codes: NDArray[Any], sizes: NDArray[np.int32], profiles: Ints) -> None:
    """Count each cell, and give each item a hash of the sizes of its cells."""
    count, queries = codes.shape
    for first in range(0, queries, 256):  # A block of counters stays in the cache.
        block = sizes[first : first + 256]
        for item in range(count):
            row = codes[item, first : first + 256]
            for query in range(len(row)):
                block[query, row[query]] += 1
        for item in range(count):
            row, profile = codes[item, first : first + 256], 0
            for query in range(len(row)):
                size: Any = np.int64(block[query, row[query]])
                profile += size * size * size
            profiles[item] += profile


@lean_kernel
def _list_members(codes: NDArray[Any], vertices: NDArray[np.int32], edges: Ints) -> None:
    listed = 0
    for item in range(codes.shape[0]):
        for query in range(codes.shape[1]):
            if vertices[query, codes[item, query]]:
                edges[listed, 0], edges[listed, 1] = item, vertices[query, codes[item, query]]
                listed += 1


@lean_kernel
def _maps_cells(codes: NDArray[Any], on_items: Permutations, on_queries: Permutations, renamed: NDArray[Any]) -> bool:
    """Whether each cell lands in one cell. Both maps are one to one, so it then fills that cell."""
    for item in range(codes.shape[0]):
        row, image = codes[item], codes[on_items[item]]
        for query in range(len(row)):
            reply = image[np.uint32(on_queries[query])]
            if renamed[query, row[query]] != reply:
                if renamed[query, row[query]] >= 0:
                    return False
                renamed[query, row[query]] = reply
    return True
