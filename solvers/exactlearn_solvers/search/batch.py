"""The same search over many small games in one call."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, at, lowest
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.games.memo import forget
from exactlearn_solvers.runtime.jit import lean_kernel
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search.layout import DECIDED, FRAME, MOVE, NEVER, OPEN, Space
from exactlearn_solvers.search.machine import BUILT, enter, search_until
from exactlearn_solvers.search.space import index_replies, new_space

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
    space = new_space(
        Game(64, np.zeros((count, 1), np.uint64), np.arange(queries + 1) * widest, symbols=cells), Limits()
    )
    widest = int(space.state["widest"][0])
    space = space._replace(  # Room for the deepest search, since nothing can grow during a call.
        frames=np.zeros(66, FRAME),
        moves=np.empty(67 * queries, MOVE),
        sets=np.empty(66 * (2 * queries * widest + queries + 8), np.uint64),
        ints=np.empty(67 * (64 + 2 * queries + widest), np.int64),
    )
    done, symbols = 0, space.symbols if symbols is None else symbols
    while done < len(values):
        limits.check()
        done = _solve_some(space, replies, reply_starts, query_starts, symbols, values, done)
    return values


@lean_kernel
def _solve_some(
    space: Space, replies: Words, reply_starts: Ints, query_starts: Ints, symbols: Ints, values: Ints, game: int
) -> int:
    state, root = space.state[0], space.frames[0]
    until = state.work + WORK_PER_CALL
    while game < len(values) and state.work < until:
        first, state.queries = query_starts[game], query_starts[game + 1] - query_starts[game]
        for query in range(state.queries + 1):
            space.starts[query] = reply_starts[first + query] - reply_starts[first]
        count, members, size = space.starts[state.queries], np.uint64(0), 0
        for reply in range(count):
            space.replies[reply] = replies[reply_starts[first] + reply]
            if len(symbols):
                space.symbols[reply] = symbols[reply_starts[first] + reply]
            if reply < space.starts[1]:
                members |= space.replies[reply]
        while members:
            space.ints[size], size, members = lowest(members), size + 1, members & (members - ONE)
        state.query_words, state.reply_words = (state.queries + 63) >> 6, (count + 63) >> 6
        state.epoch, state.work = state.epoch + 64 * 64, state.work + 500
        index_replies(space, 0, state.reply_words)
        forget(at(space.memo, 0))
        enter(root, size, 0, 0, 0, 0)
        lower = min(size - 1, 1)
        while lower < size - 1:
            root.budget, root.bound, state.depth = lower, OPEN, 0
            if search_until(space, NEVER) != DECIDED:
                raise MemoryError
            if root.bound <= lower:
                break
            lower, root.failures = root.bound, BUILT
        values[game], game = lower, game + 1
    return game
