"""Several searches of one game that help one another.

Each is a whole search, and is right by itself. They *meet* now and then. They pass on the proved bounds in their
tables, and they compare their *paths*, the sets that they are working on. Those who are on the same set *deal* its
queries among them. Each tries its own hand first and then the others', which by then are mostly in its table. So only
the order of the work depends on the team, and a search that is lost costs only what it had not yet passed on.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import numpy as np

from exactlearn_solvers.bits.intrinsics import Pointer, at
from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games import memo as table
from exactlearn_solvers.games.memo import BOUND, CORE, HASH, HEAD, KEY, LEMMA, POSITION, RING, SLOTS, TOP, WORDS
from exactlearn_solvers.runtime.jit import inner, lean_kernel

Path = Sequence[int]  # The `mark` of each set from the root down.
Place = tuple[int, int]  # A moment in a table's life: its length, and how far it was written.
BEGINNING = (-1, 0)


class Seat(NamedTuple):
    number: int
    among: int


class Owner(Protocol):
    """A search with a table of bounds."""

    @property
    def memo(self) -> Ints: ...

    def grow_memo(self) -> None:
        """Replace the table by a larger one, if it is filling up and there is room."""


class Team(Protocol):
    is_leader: bool  # Whether this search's bounds are the ones that are reported.

    def is_due(self) -> bool:
        """Whether the search should meet the others now."""

    def meet(self, shared: "SharedTable", path: Path) -> list[Seat]:
        """Exchange bounds, and return this search's seat at each set of its path."""

    def part(self, shared: "SharedTable") -> None:
        """Take the last bounds of a search that has ended or was stopped."""


class Membership(NamedTuple):
    team: Team
    shared: "SharedTable"

    def meet(self, path: Path) -> list[Seat]:
        """Meet the team if that is due. Return the seats along the path, or else none."""
        return self.team.meet(self.shared, path) if self.team.is_due() else []


@contextmanager
def joining(team: Team | None, shared: "SharedTable") -> Iterator[Membership | None]:
    try:
        yield None if team is None else Membership(team, shared)
    finally:
        if team is not None:
            team.part(shared)


@inner
def mark(items: Pointer, size: int) -> int:
    """Tell sets apart, well enough to order the work by."""
    mixed = size
    for i in range(size):
        mixed = (31 * mixed + items[i]) & 2**56 - 1
    return mixed


@inner
def is_dealt(query: int, number: int, among: int) -> bool:
    """Whether a query is in a seat's hand. Multiples of the golden ratio spread any pattern of queries evenly."""
    return (query * 0x9E3779B9 & 0xFFFFFFFF) * among >> 32 == number


class SharedTable:
    """A table of bounds, as the team sees it. Only tables of the same `kind` may exchange records.

    Where `is_two_sided`, a record without a core is an upper bound. Else all are lower bounds.
    """

    def __init__(self, kind: str, is_two_sided: bool, owner: Owner) -> None:
        self.kind, self._is_two_sided, self._owner = kind, is_two_sided, owner

    @property
    def place(self) -> Place:
        return len(self._owner.memo), int(self._owner.memo[TOP])

    def news(self, since: Place, most: int) -> Ints:
        """The records written since then. If they pass `most` bytes, those with the largest bounds, which cost most."""
        memo = self._owner.memo
        first = max(memo[TOP] - memo[RING], since[1] if since[0] == len(memo) and since[1] <= memo[TOP] else 0)
        found = np.empty((3, min(memo[SLOTS], (memo[TOP] - first) // HEAD + 1)), np.int64)
        starts, lengths, bounds = found[:, : _list_records(memo, first, found)]
        if 8 * lengths.sum() > most:
            best = np.argsort(-bounds)
            best = best[: np.searchsorted(8 * lengths[best].cumsum(), most)]
            starts, lengths = starts[best], lengths[best]
        return memo[np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())]

    def learn(self, records: Ints) -> None:
        """Take in another table's `news`."""
        done = 0
        while done < len(records):
            done = _add_records(self._owner.memo, records, done, self._is_two_sided)
            self._owner.grow_memo()


@lean_kernel
def _list_records(memo: Ints, first: int, found: Ints) -> int:
    """Write the start, length and bound of each record from position `first` on, and return their number."""
    words, count = memo[WORDS], 0
    for slot in range(memo[SLOTS]):
        position = memo[KEY + words + slot] & POSITION
        if position < first:
            continue
        start = KEY + words + memo[SLOTS] + position % memo[RING]
        if memo[start + LEMMA] >= NONE:  # Else it is only a guess.
            found[0, count], found[1, count] = start, table.length_of(at(memo, start), words)
            found[2, count] = memo[start + BOUND]
            count += 1
    return count


@inner
def _is_news(memo: Pointer, record: Pointer, is_two_sided: bool) -> bool:
    """Whether a record is better than the one that it would replace. Of equal bounds, the lesser note says more."""
    bucket = table.bucket_of(memo, record[HASH])
    for slot in range(table.BUCKET):
        position = bucket[slot] & POSITION
        if (bucket[slot] ^ record[HASH]) & ~POSITION or memo[TOP] - position > memo[RING]:
            continue
        old = table.record_at(memo, position)
        if (old[CORE] > 0) == (record[CORE] > 0):
            gain = old[BOUND] - record[BOUND] if is_two_sided and not old[CORE] else record[BOUND] - old[BOUND]
            return old[LEMMA] < NONE or gain > 0 or (gain == 0 and record[LEMMA] < old[LEMMA])
    return True


@lean_kernel
def _add_records(memo: Ints, records: Ints, start: int, is_two_sided: bool) -> int:
    """Add records from `start` on, so few that the table can grow before it forgets. Return where the rest begin."""
    end = min(len(records), start + memo[SLOTS])
    while start < end:
        record = at(records, start)
        if _is_news(at(memo, 0), record, is_two_sided):
            table.copy_record(record, at(memo, 0))
        start += table.length_of(record, memo[WORDS])
    return start
