"""Perfect play in any position of a query game."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

from exactlearn.measures.rules import Rules
from exactlearn_solvers.bits.sets import Ints, members_of
from exactlearn_solvers.games.game import Groups
from exactlearn_solvers.runtime.limits import Limits

FEW_QUERIES = 16  # Trying them all is quicker than finding which are alike.


class OptimalPlay:
    """Answers questions about positions by searching. A position is the set of remaining concepts, a bit per row."""

    def __init__(self, rules: Rules, limits: Limits, groups: Groups | None = None) -> None:
        self.rules, self.limits = rules, limits
        self.groups = {} if groups is None else groups

    @cached_property
    def search(self) -> Any:
        return self.rules.search(self.limits, self.groups)

    def items(self, remaining: int) -> Ints:
        return members_of(remaining)

    def is_finished(self, remaining: int) -> bool:
        """Whether there is nothing left to learn, though the rules may still be `owed` a query."""
        return self.rules.ending.answer(remaining) is not None

    def value(self, remaining: int, last: Any = None) -> int:
        """The least worst-case cost from a position, to which the reply `last` has led."""
        if self.is_finished(remaining):
            return self.rules.owed(last)
        learning = self.search.narrow(self.items(remaining), 1, remaining.bit_count() - 1, lambda *_: "searching")
        return int(learning) + self.rules.owed(last)

    def suffices(self, remaining: int, budget: int, last: Any = None) -> bool:
        """Whether a position can be finished within a budget."""
        budget -= self.rules.owed(last)
        if budget < 0:
            return False
        if remaining.bit_count() - 1 <= budget or self.is_finished(remaining):
            return True
        return budget > 0 and self.search.decide(self.items(remaining), budget, "searching") <= budget

    def move(self, remaining: int, budget: int) -> int:
        """The number of a query that keeps an unfinished position within a budget that suffices."""
        if self.rules.owed() and self.is_finished(remaining):
            return self.rules.closing_query(remaining.bit_length() - 1)
        query = self.search.move(self.items(remaining), budget - self.rules.owed())
        if query is None:
            raise ValueError(f"no strategy finishes this position at a cost of {budget}")
        return int(query)

    def first_queries(self, value: Any) -> list[Any]:
        """The queries that make progress, and whose every reply leaves a position within what remains of the value."""
        rules = self.rules

        @cache
        def is_optimal(query: int) -> bool:
            self.limits.check(f"trying first query {query + 1} of {len(rules.queries)}")
            replies = rules.split(rules.everyone, query)
            if rules.everyone in replies.values():
                return False
            largest_first = sorted(replies, key=lambda reply: -replies[reply].bit_count())
            return all(
                self.suffices(replies[reply], value - rules.cost(query, reply), reply) for reply in largest_first
            )

        if self.is_finished(rules.everyone):
            return [rules.queries[rules.closing_query(0)]] if rules.owed() else []
        leaders: Sequence[int] = range(len(rules.queries))
        if len(leaders) > FEW_QUERIES:
            leaders = self.search.orbits(self.items(rules.everyone)) or leaders
        return [query for query, leader in zip(rules.queries, leaders) if is_optimal(leader)]


class SearchPolicy:
    """A strategy's moves, found by searching again when they are first wanted. So a result holds no table."""

    def __init__(self, rules: Callable[[Limits], Rules], memory: int) -> None:
        self.rules, self.memory = rules, memory
        self.groups: Groups = {}

    def reopened(self, limits: Limits) -> OptimalPlay:
        """A new search, with the symmetry that the solve found."""
        return OptimalPlay(self.rules(limits), limits, dict(self.groups))

    @cached_property
    def _play(self) -> OptimalPlay:
        return self.reopened(Limits(memory=self.memory))

    def __call__(self, remaining: int, budget: int) -> int:
        return self._play.move(remaining, budget)

    def __reduce__(self) -> tuple[Any, ...]:
        return SearchPolicy, (self.rules, self.memory)
