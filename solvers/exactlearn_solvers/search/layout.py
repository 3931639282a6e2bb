"""The search's memory. Kernels allocate nothing: all they use is in the `SearchArrays`.

The search decides whether a set of items can be finished within a budget of queries. Its answer is a bound. One
within the budget is an upper bound. One above it is a lower bound, and comes with a *core*: a subset that already
forces it, left in `SearchArrays.core`.

A *narrow* search gives a set up once `width` of its queries have failed. Its upper bounds hold, but such a lower bound
is only a *guess*, and so is each that rests on one. A guess has `NONE - width` in place of its lemma.
"""

from typing import Any, NamedTuple

import numpy as np

from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.jit import by_reference

Record = Any
EXACT, CENTRE, DIAMETER, SHIFTING = range(4)  # The kinds of game. The last has replies that change with the set.
PAUSED, DECIDED, NEEDS_ROOM, READY = range(4)
OPEN = -1
SYMMETRIC_IMAGE = 1 << 40  # Added to a reply's size when a symmetry maps an earlier reply onto it.
NEVER = 2**62


def _record(*fields: str) -> np.dtype[Any]:
    return np.dtype([(field, np.int64) for field in fields], align=True)


STATE = _record(
    "kind",
    "items",
    "words",  # In a set of items.
    "queries",
    "query_words",  # In a set of queries.
    "reply_words",  # In a set of replies.
    "capacity",  # No finished set has more items.
    "widest",  # The most replies that a query has.
    "is_partition",  # The replies to a query seem not to overlap. Only speed depends on it.
    "columns",  # Of an unlisted game's table, and otherwise 0.
    "stride",  # The length of its rows.
    "widest_column",  # Its symbols are below this.
    "width",  # `NEVER`, unless the search is narrow.
    "listing_room",  # In an unlisted game, whole views may fill `sets` up to here.
    "longest_build",  # The work after which the building of one pauses.
    "pair_mask",  # One less than the number of pairs that the cache holds, a power of two.
    "pair_misses",
    "epoch",  # Changes with the game, so that the pairs of an earlier one do not match.
    "depth",
    "work",  # An estimate in nanoseconds, but the same in every run.
    "serial",
    "core_size",
    "log_room",  # The most that one step can write to the log.
    "centre",  # The item around which the last packing was found.
    "path",  # To the image of the last set that was looked up, or `NONE`.
)

# A set on the path from the root, with its *view*: the game cut down to the set, whose items it numbers afresh.
FRAME = _record(
    "budget",
    "size",
    "items",  # Where in `ints` its sorted items are.
    "mask",  # Where in `sets` it is, in its parent's numbering.
    "words",  # In a set of its own items, or 0 before the view is built.
    "listing",  # Zero if its moves have their replies. If it is lazy, about how many words those would take.
    "cells",  # Where in `sets` the room of a lazy frame is,
    "listed",  # and the move whose replies are there.
    "seen",  # If the building of its view was broken off, how many queries it had seen,
    "drafted",  # how many moves they gave,
    "drafts_top",  # and where in `sets` their replies end.
    "first",  # Its moves are `moves[first:last]`, best first.
    "last",
    "branching",  # No query needs more replies to cover the set,
    "loss",  # and each has a reply that rules out no more items than this.
    "is_counted",  # Counting refuted some moves, so that only the whole set is known to be a core.
    "is_guessed",  # Some were passed over, or refuted by a guess.
    "move",  # The move being tried,
    "solved",  # how many of its replies are solved,
    "from_end",  # and how many of those from the end of the list,
    "reply",  # the reply being tried,
    "worst",  # and the largest upper bound of its earlier replies.
    "refuted",  # Where in `sets` the set of refuted queries is,
    "core",  # and the union of the cores that refuted them.
    "failures",
    "seat",  # In a team, its place among
    "company",  # this many others on the same set.
    "passed",  # Moves before this one may have been left to them,
    "is_returning",  # and are tried last, from the end.
    "children",  # Where in `ints` the lemmas that it rests on are.
    "child_count",
    "orbits",  # Where in `ints` each query's orbit is,
    "symmetry",  # under the group of this number.
    "handed",  # Where on the stock's stack its cores are,
    "handed_top",
    "stocked",  # and how full the stock was when it began.
    "sets_top",
    "ints_top",
    "bound",  # The answer, or `OPEN`.
    "lemma",
    "serial",
    "start",  # The work done before it was entered.
    "path",  # To the image under which its answer is stored too, or `NONE`.
)

# A query in a view. Its replies lie in `sets` from `start` on, each after a word with its size.
# Replies of one item are left out.
MOVE = _record("query", "start", "count", "loners", "largest", "score", "killer", "is_pruned", "symmetry")

# How often a shortcut was tried at some budget, and what it gained.
PAYOFF = _record(
    "spreads", "spread_gain", "packings", "packing_gain", "growth_gain", "looks", "finds", "frames", "frame_work"
)  # fmt: skip
PAYOFFS = 64


@by_reference
class SearchArrays(NamedTuple):
    """What a game has no use for is empty, so that one compiled search serves every game."""

    state: Any
    replies: Words  # The game's, flat.
    starts: Ints
    symbols: Ints
    near: Words
    codes: Any  # An unlisted game's table, flat, if its symbols are bytes,
    wide_codes: Any  # and if they are not.
    radii: Ints  # Its `Radii`, flat, followed by the column of each query.
    merits: Ints  # For each of its items, how much it has counted in small cores.
    holders: Words  # For each item, the set of replies that hold it.
    ends: Words  # The set of replies that are their query's last.
    pairs: Words  # A cache: a pair of items, then the queries with a reply that holds both.
    frames: Any
    moves: Any
    payoffs: Any
    sets: Words  # Two stacks from which frames take their room.
    ints: Ints
    core: Ints
    spare_sets: Words  # Scratch, which no function expects to keep across a call to another.
    spare_ints: Ints
    shelf: Words  # Of packings, and the table of a `Chain`. Both are empty until the search proves slow.
    chain: Ints
    stock: Any  # So is this, and it stays so where replies do not overlap.
    memo: Ints
    log: Ints


def items_of(arrays: SearchArrays, level: int) -> Ints:
    frame = arrays.frames[level]
    return arrays.ints[frame["items"] : frame["items"] + frame["size"]]
