"""Identification games: a hidden item, queries, and for each reply the set of items that could give it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.limits import Limits

Permutations = NDArray[np.int32]  # One permutation per row.
Symmetries = Callable[[Words, Limits], Permutations]
Groups = dict[bytes, Permutations]  # The symmetry that keeps a set of items, which is small and slow to find again.
NEAREST = -1  # In place of a radius: only an item's closest differing columns.
NO_CONTRAST = -1


class Radii(NamedTuple):
    """Column x has the queries `firsts[x]:firsts[x + 1]`, one per radius. `orders[x]` sorts by `ranks[x]`."""

    firsts: Ints
    orders: Ints
    ranks: Ints


class Table(NamedTuple):
    """Item i has the symbol `codes[i, x]` in each of so many columns, and rows are padded as `ReplyMatrix` does.

    A query asks for the symbol in a column. With `radii` it also asks for any other symbol within a radius.
    """

    codes: NDArray[Any]
    columns: int
    radii: Radii | None = None


@dataclass(frozen=True, eq=False)
class Game:
    """Query q has the replies `replies[starts[q]:starts[q + 1]]`, each a bitset of the `size` items.

    A query's replies cover all items, and any two items have a query that never gives both the same reply.

    Without `near`, only a set of one item is finished. With it, a set is finished under the goal "centre" if some
    item is near all its members, and under "diameter" if its members are all near one another.

    With `symbols`, the replies change with the set. The arrays then hold a table, a query per column and a reply per
    symbol, from which `contrast` works out each set's replies.

    With a `table`, the game is *unlisted*: its replies are too many to keep, and are read off the table. The arrays
    then hold the table's cells as above if it has radii, and otherwise no replies. Only the search takes such a game.

    `symmetries(members, limits)` returns permutations that keep the game and a set. Each acts on the items, then
    on the queries (numbered from `size`), then on any further points that the caller wants carried along.
    """

    size: int
    replies: Words
    starts: Ints
    near: Words | None = None
    goal: Literal["centre", "diameter"] = "centre"
    symbols: Ints | None = None
    symmetries: Symmetries | None = None
    table: Table | None = None

    @property
    def queries(self) -> int:
        if self.table is not None and self.table.radii is not None:
            return int(self.table.radii.firsts[-1])
        return len(self.starts) - 1

    @property
    def words(self) -> int:
        return self.replies.shape[1]
