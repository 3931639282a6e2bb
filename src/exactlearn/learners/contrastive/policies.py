"""Learners that keep the version space of a tabulated class, and choose each query from it alone."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from exactlearn.core.errors import InputError
from exactlearn.core.play import Dialogue
from exactlearn.learners.contrastive.checking import after
from exactlearn.learners.contrastive.learner import Learner, matrix_rules
from exactlearn.measures.optimal_play import OptimalPlay
from exactlearn.measures.problem import Problem
from exactlearn.measures.rules import MatrixRules
from exactlearn_solvers.bits.sets import from_int
from exactlearn_solvers.games.game import Groups
from exactlearn_solvers.runtime.limits import Limits


def _following(name: str, problem: Problem, rules: MatrixRules, choose: Callable[[int, Limits], int]) -> Learner:
    """`choose` gives the number of the query to ask, for a set of two or more concepts, within a run's limits."""
    chosen: dict[int, int] = {}

    def play(limits: Limits) -> Dialogue:
        remaining = rules.everyone
        while remaining.bit_count() > 1:
            if remaining not in chosen:
                chosen[remaining] = choose(remaining, limits)
            query = rules.queries[chosen[remaining]]
            reply = yield query
            _, left = after(rules, remaining, query, reply)
            if left == remaining:
                raise InputError(f"{name} cannot learn {rules.cls.name}: '{query}' told it nothing")
            remaining = left
        return rules.cls.concepts[remaining.bit_length() - 1]

    return Learner(play, problem.measure, name, problem, rules, memoryless=True, takes_limits=True)


def greedy(problem: Problem, limits: Limits) -> Learner:
    """Asks the first query whose worst reply leaves the fewest concepts."""
    rules = matrix_rules(problem, limits)

    def by_splitting(remaining: int, limits: Limits) -> int:
        def worst(query: int) -> int:
            limits.check()
            return max(left.bit_count() for left in rules.split(remaining, query).values())

        return min(range(len(rules.queries)), key=worst)

    def by_table(remaining: int, limits: Limits) -> int:
        members = from_int(remaining, game.words)
        sizes = np.zeros(len(game.replies), np.int32)
        for word in np.flatnonzero(members):
            limits.check()
            sizes += np.bitwise_count(by_word[word] & members[word])
        return int(np.maximum.reduceat(sizes, game.starts[:-1]).argmin())

    if problem.game.reply_form is None:  # Its replies may change with the version space.
        return _following("greedy", problem, rules, by_splitting)
    game = rules.game(limits)
    by_word = np.ascontiguousarray(game.replies.T)
    return _following("greedy", problem, rules, by_table)


def optimal(problem: Problem, limits: Limits) -> Learner:
    """Plays each position perfectly."""
    rules = matrix_rules(problem, limits)
    groups: Groups = {}
    # A search is bound to its limits, so each run that meets a new position opens its own.
    search_within = lru_cache(1)(partial(OptimalPlay, rules, groups=groups))

    def best(remaining: int, limits: Limits) -> int:
        search = search_within(limits)
        return search.move(remaining, search.value(remaining))

    return _following("optimal", problem, rules, best)


def monotone_dnf(problem: Problem, limits: Limits) -> Learner:
    """Theorem 4: ask 0...0, the first instance, again and again. The dynamic distance shows a new term each time."""
    return _following("monotone_dnf", problem, matrix_rules(problem, limits), lambda *_: 0)
