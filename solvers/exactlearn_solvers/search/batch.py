"""The same search over many small games in one call."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, at, lowest
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.games.memo import forget
from exactlearn_solvers.runtime.jit import large_kernel
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search.allocation import index_replies, new_arrays
from exactlearn_solvers.search.layout import DECIDED, FRAME, MOVE, NEVER, OPEN, SearchArrays
from exactlearn_solvers.search.machine import BUILT, enter, search_until

WORK_PER_CALL = 20_000_000


def depths(
    replies: Words, reply_starts: Ints, query_starts: Ints, symbols: Ints | None = None, limits: Limits | None = None
) -> Ints:
    """Return the value of each of many games of at most 64 items, in which only single items are finished.

    Game g has the queries `query_starts[g]:query_starts[g + 1]`, at least one, and query q the one-word replies
    `replies[reply_starts[q]:reply_starts[q + 1]]`. A reply may be empty, so that games can be padded to one shape.
    A game's items are those in its first query's replies, and need not be numbered from 0.
    With `symbols`, one per reply, the games have shifting replies as in `Game`.

    >>> depths(np.array([0b0011, 0b1100, 0b0101, 0b1010], np.uint64), np.array([0, 2, 4]), np.array([0, 2]))
    array([2])
    """
    values, limits = np.zeros(len(query_starts) - 1, np.int64), limits or Limits()
    if not len(values):
        return values
    queries, widest = int(np.diff(query_starts).max()), int(np.diff(reply_starts).max())
    count = queries * widest
    cells = None if symbols is None else np.zeros(count, np.int64)
    arrays = new_arrays(
        Game(64, np.zeros((count, 1), np.uint64), np.arange(queries + 1) * widest, symbols=cells), Limits()
    )
    widest = int(arrays.state["widest"][0])
    arrays = arrays._replace(  # Room for the deepest search, since nothing can grow during a call.
        frames=np.zeros(66, FRAME),
        moves=np.empty(67 * queries, MOVE),
        sets=np.empty(66 * (2 * queries * widest + queries + 8), np.uint64),
        ints=np.empty(67 * (64 + 2 * queries + widest), np.int64),
    )
    done = 0
    symbols = arrays.symbols if symbols is None else symbols
    while done < len(values):
        limits.check()
        done = _solve_some(arrays, replies, reply_starts, query_starts, symbols, values, done)
    return values


@large_kernel
def _solve_some(
    arrays: SearchArrays, replies: Words, reply_starts: Ints, query_starts: Ints, symbols: Ints, values: Ints, game: int
) -> int:
    state, root = arrays.state[0], arrays.frames[0]
    until = state.work + WORK_PER_CALL
    while game < len(values) and state.work < until:
        first, state.queries = query_starts[game], query_starts[game + 1] - query_starts[game]
        for query in range(state.queries + 1):
            arrays.starts[query] = reply_starts[first + query] - reply_starts[first]
        count, members, size = arrays.starts[state.queries], np.uint64(0), 0
        for reply in range(count):
            arrays.replies[reply] = replies[reply_starts[first] + reply]
            if len(symbols):
                arrays.symbols[reply] = symbols[reply_starts[first] + reply]
            if reply < arrays.starts[1]:
                members |= arrays.replies[reply]
        while members:
            arrays.ints[size] = lowest(members)
            size += 1
            members &= members - ONE
        state.query_words, state.reply_words = (state.queries + 63) >> 6, (count + 63) >> 6
        state.epoch += 64 * 64
        state.work += 500
        index_replies(arrays, 0, state.reply_words)
        forget(at(arrays.memo, 0))
        enter(root, size, 0, 0, 0, 0)
        lower = min(size - 1, 1)
        while lower < size - 1:
            root.budget, root.bound, state.depth = lower, OPEN, 0
            if search_until(arrays, NEVER) != DECIDED:
                raise MemoryError
            if root.bound <= lower:
                break
            lower, root.failures = root.bound, BUILT
        values[game] = lower
        game += 1
    return game
