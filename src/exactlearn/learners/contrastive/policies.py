"""Learners that keep the version space of a tabulated class, and choose each query from it alone."""

from collections.abc import Callable
from functools import cache

import numpy as np

from exactlearn.core.errors import InputError
from exactlearn.learners.contrastive.learner import Board, Dialogue, Learner
from exactlearn.measures.optimal_play import OptimalPlay
from exactlearn_solvers.bits.sets import from_int


def _following(name: str, board: Board, policy: Callable[[int], int]) -> Learner:
    """`policy` gives the number of the query to ask, for a set of two or more concepts."""
    policy = cache(policy)

    def play() -> Dialogue:
        remaining = board.rules.everyone
        while remaining & (remaining - 1):
            query = board.rules.queries[policy(remaining)]
            left = board.after(remaining, query, (yield query))[1]
            if left == remaining:
                raise InputError(f"{name} cannot learn {board.cls.name}: '{query}' told it nothing")
            remaining = left
        return board.cls.concepts[remaining.bit_length() - 1]

    return Learner(play, board.model, name, board, memoryless=True)


def greedy(board: Board) -> Learner:
    """Asks the first query whose worst reply leaves the fewest concepts."""
    rules = board.rules

    def by_splitting(remaining: int) -> int:
        def worst(query: int) -> int:
            board.limits.check()
            return max(left.bit_count() for left in rules.split(remaining, query).values())

        return min(range(len(rules.queries)), key=worst)

    def by_table(remaining: int) -> int:
        members, sizes = from_int(remaining, game.words), np.zeros(len(game.replies), np.int32)
        for word in np.flatnonzero(members):
            board.limits.check()
            sizes += np.bitwise_count(by_word[word] & members[word])
        return int(np.maximum.reduceat(sizes, game.starts[:-1]).argmin())

    if board.model == "cs_dyn":  # Its replies change with the version space.
        return _following("greedy", board, by_splitting)
    game = rules.game(board.limits)
    by_word = np.ascontiguousarray(game.replies.T)
    return _following("greedy", board, by_table)


def optimal(board: Board) -> Learner:
    """Plays each position perfectly."""
    oracle = OptimalPlay(board.rules, board.limits)

    def best(remaining: int) -> int:
        oracle.limits = oracle.search.limits = board.limits  # Each run lends the board its own.
        return oracle.move(remaining, oracle.value(remaining))

    return _following("optimal", board, best)


def monotone_dnf(board: Board) -> Learner:
    """Theorem 4: ask 0...0, the first instance, again and again. The dynamic distance shows a new term each time."""
    return _following("monotone_dnf", board, lambda _: 0)
