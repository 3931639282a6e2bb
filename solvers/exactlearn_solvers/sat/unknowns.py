"""A binary class and a distance as the unknowns of a formula, with a variable per orbit of a group.

Rows and patterns are numbered as in `column_groups`. A statement about them is a wire of one circuit.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import wraps
from itertools import permutations
from typing import Any

import numpy as np

from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.sat.circuits import Circuit
from exactlearn_solvers.sat.column_groups import ColumnGroup, Move, moved_rows, sums

WIRES_PER_REPORT = 4096
COMPARED_ROWS = 64  # Breaking a symmetry on more rows than these gains little.


class Gates(Circuit):
    """A circuit that folds constants and builds no gate twice. It tells `spend` how many wires it has read."""

    def __init__(self, spend: Callable[[int], None]) -> None:
        self.width = self.top = 0
        self.true = self.choice()
        self.gates = {self.true: ()}
        self._known: dict[tuple[int, ...], int] = {(): self.true}
        self._spend, self._read = spend, 0

    def all_of(self, wires: Iterable[int]) -> int:
        distinct = set()
        for wire in wires:
            if wire == -self.true:
                return wire
            distinct.add(wire)
        self._read += len(distinct) + 1
        if self._read > WIRES_PER_REPORT:
            self._spend(self._read)
            self._read = 0
        operands = tuple(sorted(distinct - {self.true}))
        if operands not in self._known:
            self._known[operands] = super().all_of(operands)
        return self._known[operands]

    def any_of(self, wires: Iterable[int]) -> int:
        return -self.all_of(-wire for wire in wires)

    def implies(self, premise: int, conclusion: int) -> int:
        return self.any_of([-premise, conclusion])


def per_orbit(build: Callable[..., int]) -> Callable[..., int]:
    """Build `wire(cls, pattern, ...)` once for each orbit of patterns. The group must keep what it says."""

    @wraps(build)
    def wire(cls: "UnknownClass", pattern: int, *rest: Any) -> int:
        key = (build, cls.least.item(pattern), *rest)
        if key not in cls.wires:
            cls.wires[key] = build(cls, *key[1:])
        return cls.wires[key]

    return wire


class UnknownClass:
    """A class that `group` maps to itself. `members[orbit_of[row]]` says that it has this row."""

    distance: "UnknownDistance"  # Set by whoever asks about one.

    def __init__(self, gates: Gates, group: ColumnGroup) -> None:
        self.gates, self.group, self.columns = gates, group, group.columns
        self.powers = [3**x for x in range(self.columns)]
        self.least = group.least_patterns()
        self.row_patterns = sums([(power, 2 * power) for power in self.powers])
        _, self.first_rows, self.orbit_of, self.orbit_sizes = np.unique(
            self.least[self.row_patterns], return_index=True, return_inverse=True, return_counts=True
        )
        self._choose()

    def _choose(self) -> None:
        self.members = [self.gates.choice() for _ in self.first_rows]
        self.wires: dict[tuple[Any, ...], int] = {}
        self._at_rows = dict(zip(self.least[self.row_patterns[self.first_rows]].tolist(), self.members))

    def another(self) -> "UnknownClass":
        """A second unknown class under the same group."""
        other = copy(self)
        other._choose()
        return other

    def free(self, pattern: int) -> Iterator[int]:
        return (x for x, power in enumerate(self.powers) if not pattern // power % 3)

    def halves(self, pattern: int, x: int) -> tuple[int, int]:
        """The pattern with each label at a free column."""
        return pattern + self.powers[x], pattern + 2 * self.powers[x]

    def labelled(self, pattern: int | None, x: int, label: int) -> int | None:
        """The pattern with one more label, or None if it has the other one there."""
        if pattern is None or (digit := pattern // self.powers[x] % 3) == 2 - label:
            return None
        return pattern if digit else pattern + (label + 1) * self.powers[x]

    def patterns_on(self, columns: Iterable[int]) -> list[int]:
        """The labellings of these columns, one per orbit."""
        return sorted(set(self.least[sums([(self.powers[x], 2 * self.powers[x]) for x in columns])].tolist()))

    def patterns_of_size(self, size: int) -> list[int]:
        """The patterns with this many labels, one per orbit."""
        return np.unique(self.least[sums([(0, 1, 1)] * self.columns) == size]).tolist()

    @per_orbit
    def occurs(self, pattern: int) -> int:
        """Some concept fits the pattern."""
        for x in self.free(pattern):
            return self.gates.any_of([self.occurs(half) for half in self.halves(pattern, x)])
        return self._at_rows[pattern]

    @per_orbit
    def several(self, pattern: int) -> int:
        """Two concepts fit the pattern."""
        for x in self.free(pattern):
            halves = self.halves(pattern, x)
            return self.gates.any_of([*map(self.several, halves), self.gates.all_of(map(self.occurs, halves))])
        return -self.gates.true

    @per_orbit
    def full(self, pattern: int) -> int:
        """Every row that fits the pattern is a concept."""
        for x in self.free(pattern):
            return self.gates.all_of([self.full(half) for half in self.halves(pattern, x)])
        return self._at_rows[pattern]

    def has_at_least(self, count: int) -> int:
        """The class has this many concepts, or more."""
        gates = self.gates
        reached = [gates.true] + [-gates.true] * count
        for member, size in zip(self.members, self.orbit_sizes.tolist()):
            by_it = (gates.all_of([member, reached[max(0, total - size)]]) for total in range(count + 1))
            reached = [gates.any_of(ways) for ways in zip(reached, by_it)]
        return reached[count]

    def leads(self, move: Move) -> int:
        """The class is lexicographically no less than its image, as some class in every orbit is under all moves."""
        gates, rest = self.gates, self.gates.true
        pairs = [(row, image) for row, image in enumerate(moved_rows(move).tolist()) if row < image]
        for pair in reversed(pairs[:COMPARED_ROWS]):
            own, other = (self.members[self.orbit_of[row]] for row in pair)
            rest = gates.all_of([gates.implies(other, own), gates.any_of([gates.all_of([own, -other]), rest])])
        return rest


class UnknownDistance:
    """`within[x, y][i]` says that d(x, y) ≤ `levels[i]`. `choices` fix d, and `valid` says that it is in range."""

    def __init__(self, gates: Gates, columns: int, levels: Sequence[Any]) -> None:
        self.gates, self.levels = gates, levels
        self.columns, self.pairs = columns, list(permutations(range(columns), 2))
        self.within: dict[tuple[int, int], list[int]] = {}
        self.choices: list[int] = []
        self.valid = gates.true
        self._nearer: dict[tuple[int, int, int], int] = {}

    @staticmethod
    def fixed(gates: Gates, ranks: Ints) -> "UnknownDistance":
        self = UnknownDistance(gates, len(ranks), np.unique(ranks).tolist())
        for pair in self.pairs:
            self.within[pair] = [gates.true if ranks[pair] <= level else -gates.true for level in self.levels]
        return self

    @staticmethod
    def among(gates: Gates, group: ColumnGroup, levels: Sequence[int], metric: bool) -> "UnknownDistance":
        """Any distance, or any metric, with these rising values."""
        self = UnknownDistance(gates, group.columns, levels)
        self.within = self._chosen(group, len(levels) - 1, metric)
        rules = [gates.implies(*row[i : i + 2]) for row in self.within.values() for i in range(len(levels) - 1)]
        if metric:
            short = [(i, j) for i, a in enumerate(levels) for j, b in enumerate(levels) if a + b < levels[-1]]
            for i, j in short:
                k = sum(level <= levels[i] + levels[j] for level in levels) - 1
                for x, y, z in permutations(range(self.columns), 3):
                    rules.append(gates.any_of([-self.within[x, y][i], -self.within[y, z][j], self.within[x, z][k]]))
        self.valid = gates.all_of(rules)
        return self

    @staticmethod
    def of_graph(gates: Gates, group: ColumnGroup) -> "UnknownDistance":
        """The lengths of the shortest paths in any connected graph."""
        self = UnknownDistance(gates, group.columns, range(1, group.columns))
        self.within = within = {pair: row[:1] for pair, row in self._chosen(group, 1, symmetric=True).items()}
        for i in range(group.columns - 2):
            for x, z in self.pairs:
                others = (y for y in range(self.columns) if y not in (x, z))
                steps = (gates.all_of([within[x, y][i], within[y, z][0]]) for y in others)
                within[x, z].append(gates.any_of([within[x, z][i], *steps]))
        self.valid = gates.all_of(row[-1] for row in within.values())
        return self

    def _chosen(self, group: ColumnGroup, count: int, symmetric: bool) -> dict[tuple[int, int], list[int]]:
        """Give each orbit of pairs `count` choices, and a true wire after them."""
        rows: dict[tuple[int, int], list[int]] = {}
        for x, y in self.pairs:
            first = min(group.least_pair(x, y), group.least_pair(y, x) if symmetric else (x, y))
            if first == (x, y):
                fresh = [self.gates.choice() for _ in range(count)]
                self.choices += fresh
                rows[first] = [*fresh, self.gates.true]
            rows[x, y] = rows[first]
        return rows

    def nearer(self, x: int, y: int, z: int) -> int:
        """d(x, y) < d(x, z)."""
        if y == z:
            return -self.gates.true
        if (x, y, z) not in self._nearer:
            levels = zip(self.within[x, y], self.within[x, z])
            self._nearer[x, y, z] = self.gates.any_of(self.gates.all_of([near, -far]) for near, far in levels)
        return self._nearer[x, y, z]

    def matrix(self, true: set[int]) -> Ints:
        """The distance in which just these of the `choices` hold."""
        true = true & set(self.choices)
        last = max((abs(wire) for row in self.within.values() for wire in row), default=0)

        def holds(wire: int) -> bool:
            return (abs(wire) in true) == (wire > 0)

        for gate, operands in self.gates.gates.items():
            if gate > max(last, self.gates.true):
                break
            if all(map(holds, operands)):
                true.add(gate)
        distance = np.zeros((self.columns, self.columns), np.int64)
        for pair, row in self.within.items():
            distance[pair] = next(level for level, wire in zip(self.levels, row) if holds(wire))
        return distance
