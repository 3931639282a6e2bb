"""Why a position or a move is lost, without playing it out. The formula engines turn these into clauses.

Each argument reads only a position's `options`, and shares nothing with the search's bounds. All but symmetry need
every reply to cost 1.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from pysat.card import CardEnc, EncType
from pysat.formula import IDPool

from exactlearn_solvers.bits.sets import elements, from_int, unpack, words_for
from exactlearn_solvers.games.positions import Option
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.back_end import BackEnd
from exactlearn_solvers.sat.packing import packing_clauses
from exactlearn_solvers.sat.solving import Clauses
from exactlearn_solvers.symmetry import bliss

Flags = NDArray[np.bool_]
MAX_ITEMS = 256  # In a formula. What holds for a subset holds for the position.
MAX_CONFLICTS = 20_000
MAX_CELLS = 2**22  # Branches times items, for a graph.


def capacities(members: int, choices: list[Option], budget: int) -> list[int]:
    """Counting: for each budget up to this one, no larger subset of `members` can be finished.

    If b replies to a query cover the set, the adversary can keep a share 1/b of any subset. It can also keep all but
    the items that the largest reply rules out.
    """
    branching = loss = 1
    for _, branches in choices:
        rest, used = members, 0
        for branch in branches:
            used += bool(rest & branch.members)
            rest &= ~branch.members
        branching = max(branching, used + rest.bit_count())
        loss = max(loss, members.bit_count() - (branches[0].members.bit_count() if branches else 1))
    most = [1]
    for _ in range(budget):
        most.append(min(most[-1] * branching, most[-1] + loss))
    return most


def is_outlasted(members: int, choices: list[Option], budget: int, back_end: BackEnd, limits: Limits) -> bool:
    """Whether a solver shows that two items survive the budget, if each query gets the reply that is largest now.

    They do if there is a packing of budget + 2 items, or if no queries within the budget cover all items but one.
    """
    cuts = [members & ~branches[0].members if branches else members for _, branches in choices]
    rest = members
    for _ in range(budget):
        rest &= ~max(cuts, key=lambda cut: (cut & rest).bit_count())
        if rest.bit_count() < 2:
            return False

    def attempt(parts: Iterable[Clauses]) -> bool | None:
        solver = back_end(limits)
        for clauses in parts:
            limits.check()
            solver.add(clauses)
        return solver.attempt(min(4 * 2**budget, MAX_CONFLICTS))  # Playing it out grows as fast.

    cut = _rows(cuts, members)
    cut = cut[:, np.argsort(cut.sum(axis=0), kind="stable")[:MAX_ITEMS]]
    cut = cut[_least(~cut)]
    # An item can take the place in a packing of one that more queries cut. One that none cuts fits any packing.
    ever = cut.any(axis=0)
    candidates, size = cut[:, ever][:, _least(cut[:, ever].T)], budget + (2 if ever.all() else 1)
    if size <= candidates.shape[1] and attempt(packing_clauses(~candidates[:, None], candidates.shape[1], size)):
        return True
    return attempt(cover_clauses(cut, budget)) is False


def cover_clauses(cut: Flags, budget: int) -> Iterator[Clauses]:
    """'At most `budget` rows together have all columns but one.'"""
    pool = IDPool()
    asked = np.array([pool.id(("asked", query)) for query in range(len(cut))])
    left = [pool.id(("left", item)) for item in range(cut.shape[1])]
    yield [[stays, *asked[by].tolist()] for stays, by in zip(left, cut.T)]
    yield CardEnc.atmost(left, 1, vpool=pool).clauses
    yield CardEnc.atmost(asked.tolist(), budget, vpool=pool, encoding=EncType.kmtotalizer).clauses


def mirrored(members: int, choices: list[Option], limits: Limits) -> set[int] | None:
    """Symmetry: the queries onto which a permutation of `members` maps an earlier choice. None if BLISS gives up.

    BLISS only proposes the permutations. Each is checked here to map the choices, with their costs, onto themselves.
    """
    branches = list(dict.fromkeys(branch for _, own in choices for branch in own))
    if not 0 < len(branches) * members.bit_count() <= MAX_CELLS:
        return set()
    vertex = {branch: number for number, branch in enumerate(branches, len(choices))}
    colours = np.array([2] * len(choices) + [branch.cost for branch in branches] + [3] * members.bit_count())
    leads_to = [(number, vertex[branch]) for number, (_, own) in enumerate(choices) for branch in own]
    holds = np.argwhere(_rows([branch.members for branch in branches], members))
    edges = np.vstack([leads_to, holds + np.array([len(choices), len(choices) + len(branches)])])
    if (proposed := bliss.generators(edges, colours, len(colours), limits)) is None:
        return None
    codes, moves = np.sort(edges @ [len(colours), 1]), []
    for image in proposed:
        limits.check()
        keeps_vertices = len(np.unique(image)) == len(colours) and np.array_equal(colours[image], colours)
        if keeps_vertices and np.array_equal(np.sort(image[edges] @ [len(colours), 1]), codes):
            moves.append(image[: len(choices)])
    first = np.arange(len(choices))
    while not np.array_equal(first, earlier := np.min([first, *(first[move] for move in moves)], axis=0)):
        first = earlier
    return {query for number, (query, _) in enumerate(choices) if first[number] < number}


def _rows(subsets: list[int], members: int) -> Flags:
    """A row for each subset, with a column for each member."""
    count = members.bit_length()
    return unpack(np.array([from_int(subset, words_for(count)) for subset in subsets]), count)[:, elements(members)]


def _least(rows: Flags) -> list[int]:
    """The rows that contain no other, with one of each set of equal rows."""
    kept: dict[int, int] = {}
    for index in np.argsort(rows.sum(axis=1), kind="stable").tolist():
        row = int.from_bytes(np.packbits(rows[index]).tobytes())
        if all(smaller & ~row for smaller in kept):
            kept[row] = index
    return sorted(kept.values())
