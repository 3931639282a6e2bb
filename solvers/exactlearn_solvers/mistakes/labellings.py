"""Equivalence queries that may propose any labelling. These are too many to list, so they go column by column."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.positions import check_memory
from exactlearn_solvers.games.searching import Report
from exactlearn_solvers.runtime.limits import Limits

RECENT_CORES = 32

Column = dict[int, int]  # For each symbol, the set of items that have it.


@dataclass
class LabellingSearch:
    """Some labelling keeps a budget if each column has at most one part that a query less does not finish.

    With `membership`, query x asks for column x. `number` gives the query that proposes a symbol per column.
    """

    columns: Sequence[Column]
    membership: bool
    number: Callable[[list[int]], int]
    limits: Limits
    status: str = ""
    known: dict[tuple[int, int], int] = field(default_factory=dict)
    recent: dict[int, deque[int]] = field(default_factory=lambda: defaultdict(lambda: deque(maxlen=RECENT_CORES)))

    def _core(self, members: int, budget: int) -> int:
        """A subset that the budget does not finish, or 0 if it finishes the whole."""
        if members.bit_count() < 2 << budget:  # The commonest symbols halve the set at each query.
            return 0
        if budget == 0:
            rest = members & members - 1
            return members ^ (rest & rest - 1)
        if (members, budget) not in self.known:
            self.limits.check(self.status)
            check_memory(len(self.known), members.bit_length(), self.limits)
            core = next((core for core in self.recent[budget] if core & members == core), 0)
            if not core and (core := self._refute(members, budget)):
                self.recent[budget].appendleft(core)
            self.known[members, budget] = core
        return self.known[members, budget]

    def _refute(self, members: int, budget: int) -> int:
        splits = {self._parts(members, column) for column in self.columns}
        even_first = sorted(splits, key=lambda parts: parts[-1].bit_count())
        cores = next(filter(None, (self._two_cores(parts, budget) for parts in even_first)), [])
        for parts in even_first if cores and self.membership else []:
            if len(parts) > 1 and not any(core & part == core for part in parts for core in cores):
                if not (core := self._one_core(parts, budget)):
                    return 0
                cores.append(core)
        return reduce(or_, cores, 0)

    @staticmethod
    def _parts(members: int, column: Column) -> tuple[int, ...]:
        """From the smallest to the largest."""
        return tuple(sorted(filter(None, (members & cell for cell in column.values())), key=int.bit_count))

    def _one_core(self, parts: Sequence[int], budget: int) -> int:
        """What refutes asking for a column, if anything."""
        return next(filter(None, (self._core(part, budget - 1) for part in reversed(parts))), 0)

    def _two_cores(self, parts: Sequence[int], budget: int) -> list[int]:
        """What refutes every symbol for a column, if anything."""
        first = self._one_core(parts[:-1], budget)
        second = first and self._one_core([part for part in parts if not part & first], budget)
        return [first, second] if second else []

    def decide(self, items: Ints, budget: int, status: str = "") -> int:
        self.status = status
        return budget + bool(self._core(_set(items), budget))

    def narrow(self, items: Ints, lower: int, upper: int, report: Report) -> int:
        upper = min(upper, len(items).bit_length() - 1)
        while lower < upper and self.decide(items, lower, report(lower, upper)) > lower:
            lower += 1
        report(lower, lower)
        return lower

    def move(self, items: Ints, budget: int) -> int | None:
        members, budget = _set(items), min(budget, len(items).bit_length() - 1)
        splits = [self._parts(members, column) for column in self.columns]
        if not any(self._two_cores(parts, budget) for parts in splits):
            kept = zip(self.columns, (self._one_core(parts[:-1], budget) or parts[-1] for parts in splits))
            return self.number([next(s for s, cell in column.items() if cell & part) for column, part in kept])
        asked = (x for x, parts in enumerate(splits) if len(parts) > 1 and not self._one_core(parts, budget))
        return next(asked, None) if self.membership else None

    def orbits(self, items: Ints) -> None:
        """No symmetry is known."""


def _set(items: Ints) -> int:
    return sum(1 << item for item in items.tolist())
