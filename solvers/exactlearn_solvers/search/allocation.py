"""Allocating the `SearchArrays`, and loading a game into them."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import at, bit
from exactlearn_solvers.bits.sets import NONE, Words, to_int, words_for
from exactlearn_solvers.bits.transposing import transpose_block
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.games.lemmas import HEAD, new_log
from exactlearn_solvers.games.memo import new_memo
from exactlearn_solvers.runtime.jit import inner, lean_kernel
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search.endgame import CANDIDATES
from exactlearn_solvers.search.layout import (
    CENTRE,
    DIAMETER,
    EXACT,
    FRAME,
    MOVE,
    NEVER,
    PAYOFF,
    PAYOFFS,
    SHIFTING,
    STATE,
    SearchArrays,
)
from exactlearn_solvers.search.unlisted import BLOCK

PAIR_SHARE = 8  # The cache of pairs takes at most this part of the memory.
LISTING_SHARE = 6  # And so do the whole views on a stack of an unlisted game.
LONGEST_BUILD = 5_000_000  # Of a view of an unlisted game, between two checks of the limits.
FIRST_PAIR_SLOTS = 4096
WORDS_PER_BATCH = 2**22
BLANK_STATE = dict.fromkeys(STATE.names or (), 0)


def new_arrays(game: Game, limits: Limits) -> SearchArrays:
    items, words, queries, count = game.size, game.words, game.queries, len(game.replies)
    widest = int((game.starts[1:] - game.starts[:-1]).max())
    kind, capacity, scratch = EXACT, 1, 0
    if game.near is not None:
        kind = CENTRE if game.goal == "centre" else DIAMETER
        capacity = int(np.bitwise_count(game.near).sum(1).max())
    codes, radii, labels = np.empty((0, 0), np.uint8), np.empty(0, np.int64), 0
    if game.table is not None:
        codes, count = game.table.codes, 0
        widest = labels = int(codes.max()) + 1
        if game.table.radii is not None:
            firsts, orders, ranks = game.table.radii
            asked = np.repeat(np.arange(game.table.columns), np.diff(firsts))
            radii, widest = np.concatenate([firsts, orders.ravel(), ranks.ravel(), asked]), labels * len(game.replies)
    elif game.symbols is not None:
        kind, widest, scratch = SHIFTING, min(widest * count, items * queries), count * words
    query_words, reply_words = words_for(queries), words_for(count)
    slots = min(1 << (items * items // 2).bit_length(), FIRST_PAIR_SLOTS) if kind == EXACT else 0
    affordable = limits.memory // (8 * PAIR_SHARE * (query_words + 2))
    slots = min(slots, 1 << max(affordable.bit_length() - 1, 0))
    first_and_last = game.replies[: game.starts[1]], game.replies[game.starts[-2] :]
    is_partition = all(to_int(replies).bit_count() == items for replies in first_and_last) and not game.table
    largest_core = min(items, 2 * widest) if kind == EXACT else items
    log_room = (max(queries, widest) + 2) * (largest_core + HEAD + 3) + 4 * (items + HEAD)
    queries_room = (CANDIDATES + 4 if game.table else 2) * query_words
    levels = min(queries + 8, 32) if queries <= 128 else 8  # Growing the stack would cost a small game dearly.
    fields = {
        "kind": kind, "items": items, "words": words, "queries": queries, "query_words": query_words,
        "reply_words": reply_words, "capacity": capacity, "widest": widest, "is_partition": is_partition,
        "pair_mask": slots - 1, "epoch": 1, "log_room": log_room, "centre": NONE, "width": NEVER,
        "columns": game.table.columns if game.table else 0, "stride": codes.shape[1], "widest_column": labels,
        "listing_room": limits.memory // (8 * LISTING_SHARE), "longest_build": LONGEST_BUILD,
    }  # fmt: skip
    arrays = SearchArrays(
        state=np.array([tuple((BLANK_STATE | fields).values())], STATE),
        replies=np.ascontiguousarray(game.replies).ravel(),
        starts=game.starts,
        symbols=np.empty(0, np.int64) if game.symbols is None else game.symbols,
        near=np.empty(0, np.uint64) if game.near is None else game.near.ravel(),
        codes=codes.ravel() if codes.itemsize == 1 else np.empty(0, np.uint8),
        wide_codes=codes.ravel() if codes.itemsize > 1 else np.empty(0, np.uint16),
        radii=radii,
        merits=np.zeros(items if game.table else 0, np.int64),
        holders=np.empty(64 * words * reply_words, np.uint64),
        ends=np.empty(reply_words, np.uint64),
        pairs=np.zeros(slots * (query_words + 2), np.uint64),
        frames=np.zeros(levels + 4, FRAME),
        moves=np.empty(levels * queries, MOVE),
        payoffs=np.zeros(PAYOFFS, PAYOFF),
        sets=np.empty(count * (words + 1) + min(levels * count * (words + 1) // 2, 2**20) + 16 * words + 64, np.uint64),
        ints=np.empty(levels * (items // 2 + 2 * max(queries, widest)), np.int64),
        core=np.empty(items, np.int64),
        spare_sets=np.empty(scratch + (widest + 32) * (words + 1) + queries_room + reply_words + 64, np.uint64),
        spare_ints=np.empty(7 * queries + 4 * widest + BLOCK * labels + items + CANDIDATES, np.int64),
        shelf=np.empty(0, np.uint64),
        chain=np.empty(0, np.int64),
        stock=np.empty(0, np.int32),
        memo=new_memo(words, 64 if items * queries < 512 else 4096),
        log=new_log(),
    )
    step = max(1, WORDS_PER_BATCH // (64 * words))
    for first in range(0, reply_words, step):
        limits.check()
        _index(arrays, first, min(first + step, reply_words))
    return arrays


def with_own_stack(arrays: SearchArrays) -> SearchArrays:
    """The arrays for a second search of the same game, which share what the first has learnt."""
    own = {name: np.empty_like(getattr(arrays, name)) for name in ("moves", "sets", "ints", "core")}
    return arrays._replace(
        state=arrays.state.copy(), frames=np.zeros_like(arrays.frames), stock=arrays.stock[:0], **own
    )


def grown_pairs(arrays: SearchArrays, memory: int) -> Words:
    """Return an empty, larger cache of pairs if this one misses often, and otherwise this one."""
    state = arrays.state[0]
    slots = state["pair_mask"] + 1
    is_largest = 2 * slots > state["items"] ** 2 or 4 * arrays.pairs.nbytes > memory // PAIR_SHARE
    if state["pair_misses"] <= slots or is_largest:
        return arrays.pairs
    state["pair_misses"] = 0
    return np.zeros(4 * len(arrays.pairs), np.uint64)


def footprint(arrays: SearchArrays) -> int:
    return sum(array.nbytes for array in arrays)


@inner
def index_replies(arrays: SearchArrays, first: int, last: int) -> None:
    """Fill words `first` to `last` of `holders`, and `ends` with the first of them."""
    state, block = arrays.state[0], at(arrays.spare_sets, 0)
    if first == 0:
        for part in range(state.reply_words):
            arrays.ends[part] = 0
        for query in range(state.queries):
            arrays.ends[arrays.starts[query + 1] - 1 >> 6] |= bit(arrays.starts[query + 1] - 1)
    for part in range(first, last):
        rows = min(64, arrays.starts[state.queries] - 64 * part)
        for word in range(state.words):
            for row in range(64):
                block[row] = 0
            for row in range(rows):
                block[row] = arrays.replies[(64 * part + row) * state.words + word]
            transpose_block(block)
            for row in range(64):
                arrays.holders[(64 * word + row) * state.reply_words + part] = block[row]


@lean_kernel
def _index(arrays: SearchArrays, first: int, last: int) -> None:
    index_replies(arrays, first, last)
