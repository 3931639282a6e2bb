"""Packings: sets of items for which each query has a reply that rules out at most one.

A packing of k + 1 items forces k queries. Conversely, k + 1 items that force k queries are a packing.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pysat.card import CardEnc, EncType
from pysat.formula import IDPool
from pysat.solvers import Glucose4

from exactlearn_solvers.bits.sets import Ints, Words, unpack
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.solving import Clauses, satisfiable

MAX_CENTRES = 64
MAX_CELLS = 2**17  # Queries times items, for the formula.


def greedy_packing(game: Game, size: int, ties: Ints, limits: Limits) -> list[int] | None:
    """Let the adversary reply as one item would, the centre. Those whose replies keep the most items go first.

    Of items that are otherwise as good, those with the least `ties` are packed.
    """
    sizes = np.bitwise_count(game.replies).sum(axis=1, dtype=np.int64)
    largest_first = [first + np.argsort(-sizes[first:last], kind="stable") for first, last in pairwise(game.starts)]
    kept = np.zeros(game.size, np.int64)
    for replies in largest_first:
        limits.check("looking for a packing")
        kept += sizes[replies[unpack(game.replies[replies], game.size).argmax(axis=0)]]
    for centre in np.argsort(-kept, kind="stable")[:MAX_CENTRES].tolist():
        limits.check("looking for a packing")
        holds = game.replies[:, centre // 64] >> np.uint64(centre % 64) & np.uint64(1)
        items = _packed(game.replies[[replies[holds[replies].argmax()] for replies in largest_first]], ties)
        if len(items) >= size:
            return items[:size]
    return None


def _packed(replies: Words, ties: Ints) -> list[int]:
    """Items of which none of these replies rules out two. Those that the fewest rule out go first."""
    kept = unpack(replies, len(ties))
    free, items = np.ones(len(ties), bool), []
    for item in np.lexsort((ties, -kept.sum(axis=0))).tolist():
        if free[item]:
            items.append(item)
            free &= kept[~kept[:, item]].all(axis=0)
    return items


def fits_formula(game: Game) -> bool:
    return game.queries * game.size <= MAX_CELLS


def packing(game: Game, size: int, limits: Limits) -> list[int] | None:
    """Return a packing of this size, or None if there is none."""
    replies = (unpack(game.replies[first:last], game.size) for first, last in pairwise(game.starts.tolist()))
    with Glucose4() as solver:
        for clauses in packing_clauses(replies, game.size, size):
            limits.check("looking for a packing")
            solver.append_formula(clauses)
        if not satisfiable(solver, limits):
            return None
        return [literal - 1 for literal in solver.get_model()[: game.size] if literal > 0][:size]


def packing_clauses(replies: Iterable[NDArray[np.bool_]], items: int, size: int) -> Iterator[Clauses]:
    """'There is a packing of this size', in parts. Each query has a row of items for each reply that it may get.

    Each query picks at most one reply and at most one item to rule out. Every other chosen item is in that reply.
    """
    pool = IDPool()
    chosen = [pool.id(item) for item in range(items)]
    yield CardEnc.atleast(chosen, size, vpool=pool, encoding=EncType.kmtotalizer).clauses
    for query, holds in enumerate(replies):
        if len(holds) == 1:
            yield CardEnc.atmost(np.compress(~holds[0], chosen).tolist(), 1, vpool=pool).clauses
            continue
        given = np.array([pool.id(("reply", query, reply)) for reply in range(len(holds))])
        out = [pool.id(("out", query, item)) for item in range(items)]
        yield [[-chosen[item], out[item], *given[holds[:, item]].tolist()] for item in range(items)]
        for literals in (given.tolist(), out):
            yield CardEnc.atmost(literals, 1, vpool=pool).clauses
