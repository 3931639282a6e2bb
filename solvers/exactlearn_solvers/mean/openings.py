"""A game's total, one first query at a time. It is the least of theirs, so they can be shared among workers."""

from dataclasses import dataclass

import numpy as np

from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.mean.driver import MeanSearch, Moves
from exactlearn_solvers.mean.layout import INFINITE
from exactlearn_solvers.symmetry.groups import point_orbits


@dataclass(frozen=True)
class Decision:
    """A lower bound on the total after a first query. With `moves`, that tree achieves it."""

    lower: int
    moves: Moves | None = None


def openings(search: MeanSearch) -> tuple[Ints, Ints]:
    """The queries that split the whole game, one per orbit and the most promising first, and a lower bound for each."""
    whole = search.whole
    queries = np.arange(search.game.codes.shape[1])
    bounds = search.bounds_after(whole.items)
    is_listed = (search.game.codes != search.game.codes[0]).any(axis=0)
    if len(whole.group):
        is_listed &= point_orbits(whole.group, len(whole.items), len(queries)) == queries
    queries = queries[is_listed][np.argsort(bounds[is_listed], kind="stable")]
    return queries, bounds[queries]


def decide(search: MeanSearch, query: int, budget: int = INFINITE) -> Decision:
    """The total after a query that splits the game and its tree, or a lower bound that is not below the budget.

    The search keeps its table from call to call, also after a limit. Its `limits` may be replaced in between.
    """
    whole = search.whole
    total = search.total_after(whole, query, budget)
    if total >= budget:
        return Decision(total)
    moves = {(0, len(whole.items)): query}
    for part in search.below(whole, query):
        search.adopt(part)
        moves |= part.moves
    return Decision(total, moves)
