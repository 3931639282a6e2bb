"""Packings: sets of items for which each query has a reply that rules out at most one.

A packing of k + 1 items forces k queries. Conversely, k + 1 items that force k queries are a packing.
"""

from itertools import pairwise

import numpy as np
from pysat.card import CardEnc, EncType
from pysat.formula import IDPool
from pysat.solvers import Glucose4

from exactlearn_solvers.bits.sets import Ints, Words, unpack
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.solving import satisfiable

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
    """Return a packing of this size, or None if there is none.

    Each query picks at most one reply and at most one item to rule out. Every other chosen item is in that reply.
    """
    pool = IDPool()
    chosen = [pool.id(item) for item in range(game.size)]
    with Glucose4(bootstrap_with=CardEnc.atleast(chosen, size, vpool=pool, encoding=EncType.kmtotalizer)) as solver:
        for query, (first, last) in enumerate(pairwise(game.starts.tolist())):
            limits.check("looking for a packing")
            given = np.array([pool.id(("reply", reply)) for reply in range(first, last)])
            out = [pool.id(("out", query, item)) for item in range(game.size)]
            for item, holds in enumerate(unpack(game.replies[first:last], game.size).T):
                solver.add_clause([-chosen[item], out[item], *given[holds].tolist()])
            for literals in (given.tolist(), out):
                solver.append_formula(CardEnc.atmost(literals, 1, vpool=pool).clauses)
        if not satisfiable(solver, limits):
            return None
        return [literal - 1 for literal in solver.get_model()[: game.size] if literal > 0][:size]
