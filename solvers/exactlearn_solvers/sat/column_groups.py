"""Small groups that permute and flip the columns of a binary class.

A *pattern* labels some of the columns. It is a number whose ternary digit x is 0 if column x is free, and else one more
than its label. A row is a number whose bit x is its label at column x.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import gcd

import numpy as np

from exactlearn_solvers.bits.sets import Ints

Move = tuple[int, ...]  # A permutation of the cells, where cell 2x + b is the label b at column x.


@dataclass(frozen=True)
class ColumnGroup:
    """The group that `generators` generate. Without any it is the trivial group."""

    columns: int
    generators: tuple[Move, ...] = ()
    name: str = field(default="no symmetry", compare=False)

    @cached_property
    def elements(self) -> frozenset[Move]:
        found = [tuple(range(2 * self.columns))]
        seen = set(found)
        for move in found:
            for generator in self.generators:
                if (product := tuple(generator[cell] for cell in move)) not in seen:
                    seen.add(product)
                    found.append(product)
        return frozenset(seen)

    def keeps(self, matrix: Ints) -> bool:
        """Whether it leaves a matrix over pairs of columns as it is."""
        orders = (np.array(move[::2]) // 2 for move in self.generators)
        return all((matrix[np.ix_(order, order)] == matrix).all() for order in orders)

    def least_pair(self, x: int, y: int) -> tuple[int, int]:
        return min((move[2 * x] // 2, move[2 * y] // 2) for move in self.elements)

    def least_patterns(self) -> Ints:
        """For each pattern, the least in its orbit."""
        powers = [3**x * (label + 1) for x in range(self.columns) for label in (0, 1)]
        images = [sums([(0, powers[a], powers[b]) for a, b in zip(move[::2], move[1::2])]) for move in self.generators]
        least, total = np.arange(3**self.columns), None
        while total != (total := least.sum()):
            for image in images:
                np.minimum(least, least[image], out=least)
            least = least[least]
        return least


def sums(choices: list[tuple[int, ...]]) -> Ints:
    """Every sum of one number from each choice. The first choice changes fastest.

    >>> sums([(0, 1), (0, 10)]).tolist()
    [0, 1, 10, 11]
    """
    totals = np.zeros(1, np.int64)
    for choice in choices:
        totals = np.add.outer(np.array(choice), totals).ravel()
    return totals


def moved_rows(move: Move) -> Ints:
    """The image of each row."""
    return sums([((a & 1) << a // 2, (b & 1) << b // 2) for a, b in zip(move[::2], move[1::2])])


def move_of(order: list[int], flipped: int = 0) -> Move:
    """Send column x to `order[x]`, and flip it if it is in the set `flipped`."""
    return tuple(2 * y + (label ^ flipped >> x & 1) for x, y in enumerate(order) for label in (0, 1))


def neighbouring_moves(columns: int, flips: bool) -> list[Move]:
    """The swaps of adjacent columns and, with `flips`, the flips of one."""
    same = list(range(columns))
    swaps = [move_of([*same[:x], x + 1, x, *same[x + 2 :]]) for x in range(columns - 1)]
    return swaps + [move_of(same, 1 << x) for x in same if flips]


@cache
def small_groups(columns: int, flips: bool) -> list[ColumnGroup]:
    """The trivial group, and groups that turn the columns in cycles of one length. The plainest come first.

    >>> [len(group.elements) for group in small_groups(5, flips=False)[:4]]
    [1, 5, 20, 10]
    """
    groups: dict[frozenset[Move], ColumnGroup] = {}
    for _, group in sorted([(-1, ColumnGroup(columns)), *_turning(columns, flips)], key=lambda pair: pair[0]):
        groups.setdefault(group.elements, group)
    return list(groups.values())


def _turning(columns: int, flips: bool) -> Iterator[tuple[int, ColumnGroup]]:
    """Yield groups, each after a count of what sets it apart from one plain cycle."""
    same, everything = list(range(columns)), 2**columns - 1
    for length in range(columns, 1, -1):
        cycles, fixed = divmod(columns, length)
        moving = columns - fixed
        oddity = cycles - 1 + 2 * fixed

        def order(factor: int, step: int, length: int = length, moving: int = moving) -> list[int]:
            return [x - x % length + (factor * x + step) % length for x in range(moving)] + same[moving:]

        name = f"{cycles} cycles of {length}" if cycles > 1 else f"a cycle of {length}"
        seconds = [(f"times {unit}", order(unit, 0)) for unit in range(2, length) if gcd(unit, length) == 1]
        if cycles > 1:
            seconds.append(("in rotation", [(x + length) % moving for x in range(moving)] + same[moving:]))
        twists = [("", 0)]
        if flips:
            twists += [(" with flips", everything), (" with one flip", sum(1 << x for x in range(0, moving, length)))]
        for twist, flipped in twists:
            turn, rank = move_of(order(1, 1), flipped), oddity + 2 * bool(flipped)
            extras = [(f", {text}", move_of(second)) for text, second in seconds]
            if flips:
                extras += [(f", {text} with flips", move_of(second, everything)) for text, second in seconds]
                extras.append((", and the complement", move_of(same, everything)))
            yield rank, ColumnGroup(columns, (turn,), name + twist)
            for text, extra in extras if flipped in (0, everything) else []:
                yield rank + 1 + extra[0] % 2, ColumnGroup(columns, (turn, extra), name + twist + text)
