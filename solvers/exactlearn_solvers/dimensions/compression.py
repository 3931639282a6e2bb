"""Sample compression schemes: checking one, and three ways to build one.

With L labels, *cell* x·L + l says that column x has the label l. A row, a sample and a labelling are sets of cells,
held as Python ints. A *key* is what a scheme keeps of a sample: some of its cells or, unlabelled, cell 0 of their
columns. A labelling may leave columns out, and fits a sample that it contains.

Each search is a generator that yields the work it has done, so that several can take turns.
"""

from collections.abc import Callable, Generator, Iterator
from functools import cache, reduce
from heapq import heappop, heappush
from itertools import combinations
from operator import and_, or_
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.sets import pack, to_int

T = TypeVar("T")
Work = Generator[int, None, T]
Scheme = dict[int, int]  # From keys to labellings.
Reconstruction = Callable[[int], int]


def singles(cells: int) -> Iterator[int]:
    """Yield each cell of a set as a set of its own."""
    while cells:
        yield (cell := cells & -cells)
        cells ^= cell


class Samples:
    """The samples of a table's rows. Unlabelled schemes need two labels."""

    def __init__(self, table: NDArray[Any], labels: int, labelled: bool) -> None:
        self.table, self.labels, self.labelled = table, max(labels, 2), labelled
        self.rows = [self._cells(row) for row in table]
        self._places = [to_int(pack(column == label)) for column in table.T for label in range(self.labels)]
        self.references = [self._cells(np.full_like(table[0], label)) for label in (0, 1)] + self.rows[:1]

    def _cells(self, row: NDArray[Any]) -> int:
        return to_int(pack((row[:, None] == np.arange(self.labels)).ravel()))

    def _holders(self, cell: int) -> int:
        """The places of the rows that have a cell."""
        return self._places[cell.bit_length() - 1]

    def column(self, cell: int) -> int:
        """All cells of one cell's column."""
        return (1 << self.labels) - 1 << (cell.bit_length() - 1) // self.labels * self.labels

    def key(self, sample: int) -> int:
        return sample if self.labelled else (sample | sample >> 1) & self.references[0]

    def keys(self, sample: int, most: int) -> list[int]:
        """The keys of the parts of a sample with at most so many cells."""
        cells = list(singles(self.key(sample)))
        return [sum(part) for size in range(most + 1) for part in combinations(cells, size)]

    def closure(self, reference: int) -> Reconstruction:
        """Follow the reference wherever the key does not force a label. An unlabelled key contradicts the reference.

        This is optimal at VC dimension 1, and keeps at most that dimension of a class closed under intersection.
        """

        @cache
        def labelling(key: int) -> int:
            wanted = key if self.labelled else 3 * key & ~reference
            fitting = [row for row in self.rows if row & wanted == wanted] or [reference]
            return reduce(and_, fitting) | reference & reduce(or_, fitting)

        return labelling

    def peeled(self) -> Work[Scheme]:
        """Remove a row with the fewest neighbours, and repeat. Its key is the cells in which it differs from them.

        Neighbours differ in one column. Kuzmin and Warmuth proposed this for maximum classes; it must be checked.
        """
        left = set(self.rows)
        scheme: Scheme = {}

        def edges(row: int) -> list[int]:
            return [cell for cell in singles(row) if row ^ self.column(cell) in left]

        queue: list[tuple[int, int]] = []
        for row in self.rows:
            heappush(queue, (len(edges(row)), row))
            yield self.table.shape[1]
        while queue:
            yield self.table.shape[1]
            if (row := heappop(queue)[1]) in left:
                left.remove(row)
                scheme[self.key(sum(cells := edges(row)))] = row
                for neighbour in (row ^ self.column(cell) for cell in cells):
                    heappush(queue, (len(edges(neighbour)), neighbour))
        return scheme

    def misfits(self, labelling: Reconstruction, most: int, enough: int) -> Work[tuple[list[int], Scheme]]:
        """Find up to `enough` samples that none of their keys fits. If there is none, the scheme returned is whole.

        A sample that one of its keys fits grows by each cell that contradicts that key, the earlier ones then barred.
        """
        found: list[int] = []
        used: Scheme = {}
        stack: list[tuple[int, int, int, list[int], list[tuple[int, int]]]] = [(0, 0, 0, self.rows, [])]
        while stack and len(found) < enough:
            before, cell, barred, rows, fitting = stack.pop()
            sample, newest = before | cell, self.key(cell)
            keys = [key | newest for key in self.keys(before, most - 1)] if cell else [0]
            yield len(keys) + len(rows) // 8 + 8
            fitting = [pair for pair in (*fitting, *zip(keys, map(labelling, keys))) if not sample & ~pair[1]]
            if not fitting:
                found.append(sample)
                continue
            rows = [row for row in rows if row & cell == cell]
            possible = reduce(or_, rows) & ~barred
            key, labels = min(fitting, key=lambda pair: (possible & ~pair[1]).bit_count())
            used[key] = labels
            # With the rarest cells barred first, a chain of them gives one branch each, and not all its subsets.
            members = reduce(and_, map(self._holders, singles(sample)), -1)
            for cell in sorted(
                singles(possible & ~labels), key=lambda cell: (members & self._holders(cell)).bit_count()
            ):
                stack.append((sample, cell, barred, rows, fitting))
                barred |= cell
        return found, used

    def halving(self, most_keys: int) -> Work[Scheme | None]:
        """Go through the columns, and keep those on which the commonest label of the rows that fit so far is wrong.

        Each halves those rows, so no key has more cells than log2 of their number. None if the keys are too many.
        """
        scheme: Scheme = {}
        stack = [(0, 0, np.arange(len(self.table)), 0)]
        while stack and len(scheme) + len(stack) <= most_keys:
            kept, settled, rows, first = stack.pop()
            part = self.table[rows, first:]
            counts = np.array([(part == label).sum(axis=0) for label in range(self.labels)])
            commonest = counts.argmax(axis=0)
            scheme[self.key(kept)] = labels = settled | self._cells(commonest) << first * self.labels
            counts[commonest, np.arange(len(commonest))] = 0
            for label, x in np.argwhere(counts).tolist():
                start = 1 << (first + x) * self.labels
                cell = start << label
                stack.append((kept | cell, labels & start - 1 | cell, rows[part[:, x] == label], first + x + 1))
            yield 100 + part.size // 64
        return None if stack else scheme
