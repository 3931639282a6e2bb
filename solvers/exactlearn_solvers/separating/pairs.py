"""A query *separates* two items if none of its replies holds both. A pair's *gap* is the set of those queries."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ONE, ZERO, at, bit, lowest
from exactlearn_solvers.bits.sets import Ints, Words, set_of
from exactlearn_solvers.bits.transposing import transposed
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.jit import kernel
from exactlearn_solvers.runtime.limits import Limits

STEPS_PER_CALL = 2**24


class Pairs:
    def __init__(self, game: Game, limits: Limits) -> None:
        self.game, self.limits = game, limits
        self.count = game.size * (game.size - 1) // 2
        self._given = transposed(game.replies, game.size)
        self._query_of = np.repeat(np.arange(game.queries), np.diff(game.starts))
        self._every_query = set_of(np.arange(game.queries), game.queries)
        self.steps_each = 64 + self._given.shape[1] + game.queries // 2

    def gaps(self, asked: Ints, each: int, most: int, barely: bool = False) -> Words:
        """The distinct gaps of pairs that `asked` does not separate, with up to `each` later partners for an item.

        It stops soon after `most` gaps, and gives none only if all pairs are separated.
        With `barely`, pairs that just one of `asked` separates count too.
        """
        game, words = self.game, len(self._every_query)
        block = max(1, STEPS_PER_CALL // (each * self.steps_each + len(asked) * game.words))
        found: dict[bytes, None] = {}
        for first in range(0, game.size, block):
            self.limits.check()
            items = np.arange(first, min(first + block, game.size))
            pairs = _confused(game.replies, game.starts, self._given, asked, items, each, barely)
            gaps = _gaps(pairs, self._given, self._query_of, self._every_query)
            found |= dict.fromkeys(gaps.view(f"V{8 * words}").ravel().tolist())
            if len(found) > most:
                break
        return np.frombuffer(bytearray().join(found), np.uint64).reshape(-1, words)


@kernel
def _confused(replies: Words, starts: Ints, given: Words, asked: Ints, items: Ints, each: int, barely: bool) -> Ints:
    """Pair each of `items` with the next items that share a reply with it to every query asked, or all but one."""
    size, words = len(given), replies.shape[1]
    pairs, count = np.empty((len(items) * each, 2), np.int64), 0
    always, almost, sharing = np.empty(words, np.uint64), np.empty(words, np.uint64), np.zeros(words, np.uint64)
    alike = almost if barely else always
    for item in items:
        for word in range(words):
            always[word] = almost[word] = FULL
        for query in asked:
            for reply in range(starts[query], starts[query + 1]):
                if given[item, reply >> 6] & bit(reply):
                    for word in range(words):
                        sharing[word] |= replies[reply, word]
            for word in range(words):
                almost[word] = always[word] | (almost[word] & sharing[word])
                always[word] &= sharing[word]
                sharing[word] = ZERO
        other, full = item + 1, count + each
        while other < size and count < full:
            if alike[other >> 6] & bit(other):
                pairs[count, 0], pairs[count, 1] = item, other
                count += 1
            other = other + 1 if alike[other >> 6] else (other | 63) + 1
    return pairs[:count]


@kernel
def _gaps(pairs: Ints, given: Words, query_of: Ints, every_query: Words) -> Words:
    """`given[item]` is the set of replies that hold the item."""
    words, length = len(every_query), given.shape[1]
    gaps = np.empty((len(pairs), words), np.uint64)
    for pair in range(len(pairs)):
        gap, one, other = at(gaps, pair * words), at(given, pairs[pair, 0] * length), at(given, pairs[pair, 1] * length)
        for word in range(words):
            gap[word] = every_query[word]
        for word in range(length):
            shared, queries = one[word] & other[word], at(query_of, 64 * word)
            while shared:
                query = queries[lowest(shared)]
                gap[query >> 6] &= ~bit(query)
                shared &= shared - ONE
    return gaps
