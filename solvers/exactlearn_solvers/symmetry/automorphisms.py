"""The automorphisms of a system of sets, found by BLISS on a sample of it and then checked on the whole."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import ONE, lowest, popcount
from exactlearn_solvers.bits.sets import Ints, Words, pack, unpack
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.jit import kernel
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.symmetry import bliss

MAX_EDGES = 1_500_000
MAX_RENAMED = 4  # More symbols are seldom symmetric, and keeping them in place lets a small sample do.
MAX_OVERLAPS = 2**29
FIRST_SAMPLE = 24  # Items, and close columns per column.


def automorphisms(
    size: int, cells: Words, starts: Ints, members: Words, limits: Limits,
    symbols: Ints | None = None, same_renaming: bool = False, ranks: Ints | None = None,
) -> Permutations:  # fmt: skip
    """Generate permutations of the items, then the columns (numbered from `size`), that map cells to cells.

    Column x has the sets `cells[starts[x]:starts[x + 1]]`. The permutations keep the set `members` and the matrix
    `ranks` between columns. With `same_renaming`, they rename the cells' `symbols` in one way for all columns.
    Where the whole group is too costly to find, they generate a subgroup.
    """
    columns = len(starts) - 1
    sizes = np.bitwise_count(cells).sum(axis=1, dtype=np.int64)
    inside, tints = unpack(members, size), sizes
    if symbols is not None and symbols.max() >= MAX_RENAMED:
        tints = sizes + (size + 1) * symbols
    colours = _colours(cells, starts, sizes, inside)
    overlaps_are_cheap = size > 4 * columns and int(sizes.sum()) ** 2 < MAX_OVERLAPS * size
    if overlaps_are_cheap and len(np.unique(colours)) < 4:
        colours += _overlap_colours(cells, size)
    _, kinds, counts = np.unique(colours, return_inverse=True, return_counts=True)
    found, sample = np.empty((0, size + columns), np.int32), FIRST_SAMPLE
    if len(counts) == size:
        return found
    # A sample that every automorphism keeps: the items of the rarest colours, and the smallest ranks.
    by_rarity = np.argsort(counts, kind="stable")
    rarity, taken = np.argsort(by_rarity)[kinds], np.cumsum(counts[by_rarity])
    ties = np.cumsum(np.bincount(ranks.ravel())) if ranks is not None else np.zeros(0)
    distinct = _distinct_cells(cells, starts, tints, np.ones(size, bool))
    by_name = _by_name(cells, np.arange(len(cells)), size)
    while True:
        limits.check()
        chosen = rarity <= np.searchsorted(taken, sample)
        reach = int(np.searchsorted(ties, sample * columns // 4))
        sample *= 2
        if _distinct_cells(cells, starts, tints, chosen) < distinct:
            continue
        items, is_whole = np.flatnonzero(chosen), chosen.all() and reach >= len(ties) - 1
        graph = _graph(
            cells, starts, tints, size, items, kinds[items], symbols if same_renaming else None, ranks, reach
        )
        generators = None if graph is None else bliss.generators(*graph, columns + len(cells), limits)
        if generators is None:
            return found
        kept = []
        for on_columns, on_cells in zip(generators[:, :columns], generators[:, columns:]):
            limits.check()
            on_items = np.empty(size, np.int64)
            on_items[_by_name(cells, on_cells - columns, size)] = by_name
            if (
                _maps_cells(cells, on_items, on_cells - columns)
                and (inside[on_items] == inside).all()
                and (ranks is None or (ranks[on_columns][:, on_columns] == ranks).all())
            ):
                kept.append(np.concatenate([on_items, on_columns + size]))
            elif not is_whole:
                break
        moving = [row for row in kept if (row[:size] != np.arange(size)).any()]
        found = np.array(moving, np.int32).reshape(-1, size + columns)
        if len(kept) == len(generators) or is_whole:
            return found
        sample = 2 * max(sample, len(items))


def _distinct_cells(cells: Words, starts: Ints, tints: Ints, chosen: NDArray[np.bool_]) -> int:
    """How many cells the chosen items tell apart, by hashing. Too few would give the sample symmetries of its own."""
    hashes = _scramble(_totals(cells & pack(chosen), _scramble(np.arange(len(chosen)))) + tints.astype(np.uint64))
    hashes += np.repeat(_scramble(np.add.reduceat(hashes, starts[:-1])), np.diff(starts))
    return len(np.unique(hashes))


def _by_name(cells: Words, names: Ints, size: int) -> Ints:
    """Sort the items by a hash of the names of the cells that hold them."""
    return np.argsort(_sums(cells, _scramble(names), size))


def _graph(
    cells: Words, starts: Ints, tints: Ints, size: int, items: Ints, kinds: Ints,
    symbols: Ints | None, ranks: Ints | None, reach: int,
) -> tuple[Ints, Ints] | None:  # fmt: skip
    """Return the edges and colours of a graph whose first vertices are the columns and then the cells."""
    colours: list[NDArray[Any]] = []

    def add(values: NDArray[Any]) -> Ints:
        first = sum(map(len, colours))
        colours.append(np.unique(values, return_inverse=True)[1] + first)
        return np.arange(first, first + len(values))

    column_of = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    column_nodes, cell_nodes, item_nodes = add(np.diff(starts)), add(tints), add(kinds)
    # In a column that splits the items, one cell larger than all others follows from them.
    sizes = tints % (size + 1)
    largest = sizes == np.maximum.reduceat(sizes, starts[:-1])[column_of]
    implied = (np.add.reduceat(largest, starts[:-1]) == 1) & (np.add.reduceat(sizes, starts[:-1]) == size)
    listed = np.flatnonzero(~(largest & implied[column_of]))
    if len(listed) * len(items) > 12 * MAX_EDGES:
        return None
    octets = cells[listed].view(np.uint8).take(items >> 3, axis=1)
    holds = octets & (1 << (items & 7)).astype(np.uint8) != 0
    cell, item = np.divmod(np.flatnonzero(holds), len(items))
    edges = [(column_nodes[column_of], cell_nodes), (cell_nodes[listed[cell]], item_nodes[item])]
    if symbols is not None:
        edges.append((cell_nodes, add(np.zeros(symbols.max() + 1))[symbols]))
    if ranks is not None:
        is_close = (ranks <= reach) & (ranks < ranks.max(axis=1, keepdims=True))
        np.fill_diagonal(is_close, False)
        x, y = np.nonzero(is_close)
        rings, ring_of = np.unique(x * (reach + 1) + ranks[x, y], return_inverse=True)
        ring_nodes, targets = add(rings % (reach + 1)), add(ranks.max(axis=1))
        edges += [(column_nodes, targets), (rings // (reach + 1), ring_nodes), (ring_nodes[ring_of], targets[y])]
    joined = np.column_stack([np.concatenate(ends) for ends in zip(*edges)])
    return (joined, np.concatenate(colours)) if len(joined) <= MAX_EDGES else None


def _scramble(values: NDArray[Any]) -> Words:
    mixed = (values.astype(np.uint64) + ONE) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ mixed >> np.uint64(32)


def _colours(cells: Words, starts: Ints, sizes: Ints, inside: NDArray[np.bool_]) -> Words:
    """Colour the items so that every automorphism keeps the colours, by two rounds of refinement."""
    weights = _scramble(sizes)
    colours = _scramble(_sums(cells, weights, len(inside)) + inside)
    weights = _scramble(_totals(cells, colours))
    weights = _scramble(weights + np.repeat(_scramble(np.add.reduceat(weights, starts[:-1])), np.diff(starts)))
    return _sums(cells, weights, len(inside)) + colours


@kernel
def _overlap_colours(cells: Words, size: int) -> Words:
    """Colour each item by how its cells overlap, which tells items apart even where all cells are of one size."""
    count, words = cells.shape
    colours, common = np.zeros(size, np.uint64), np.empty(words, np.uint64)
    for one in range(count):
        for other in range(one):
            overlap = 0
            for word in range(words):
                common[word] = cells[one, word] & cells[other, word]
                overlap += popcount(common[word])
            weight = np.uint64(overlap) * np.uint64(0x9E3779B97F4A7C15)
            weight ^= weight >> np.uint64(29)
            for word in range(words):
                rest = common[word]
                while rest:
                    colours[64 * word + lowest(rest)] += weight
                    rest &= rest - ONE
    return colours


@kernel
def _sums(cells: Words, weights: Words, size: int) -> Words:
    """For each item, the total weight of the cells that hold it."""
    sums = np.zeros(size, np.uint64)
    for cell in range(len(cells)):
        for word in range(cells.shape[1]):
            rest = cells[cell, word]
            while rest:
                sums[64 * word + lowest(rest)] += weights[cell]
                rest &= rest - ONE
    return sums


@kernel
def _totals(cells: Words, weights: Words) -> Words:
    """For each cell, the total weight of its items."""
    totals = np.zeros(len(cells), np.uint64)
    for cell in range(len(cells)):
        for word in range(cells.shape[1]):
            rest = cells[cell, word]
            while rest:
                totals[cell] += weights[64 * word + lowest(rest)]
                rest &= rest - ONE
    return totals


@kernel
def _maps_cells(cells: Words, on_items: Ints, on_cells: Ints) -> bool:
    """Whether each cell's items land in its image. Both maps are one to one, so they then fill it."""
    for cell in range(len(cells)):
        for word in range(cells.shape[1]):
            rest = cells[cell, word]
            while rest:
                item = on_items[64 * word + lowest(rest)]
                if not cells[on_cells[cell], item >> 6] >> np.uint64(item & 63) & ONE:
                    return False
                rest &= rest - ONE
    return True
