"""The query games and self-directed complexity, by game-tree search."""

import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

from exactlearn.core import arguments
from exactlearn.core.errors import Interrupted
from exactlearn.engines.optimal_play import Oracle, SearchPolicy
from exactlearn.measures.problem import Problem
from exactlearn.results.result import Result
from exactlearn.results.strategy import Strategy
from exactlearn_solvers.runtime.limits import LimitReached, Limits, unmasked

FEW_QUERIES = 16  # Trying them all is quicker than finding which are alike.


def solve_game(problem: Problem, limits: Limits, known: tuple[int, int | None] = (0, None)) -> Result:
    # Under each built-in model, one round per instance is enough. A user's model is not known to end at all.
    lower, upper = known[0], problem.cls.domain_size if known[1] is None and problem.model is None else known[1]

    def report(least: int, most: int) -> str:
        nonlocal lower, upper
        lower, upper = least, most
        return f"{name} is in {least}..{most}"

    def result() -> Result:
        strategy = None if upper is None else Strategy(problem, policy, upper)
        return Result(problem, lower, upper, "search", strategy)

    name, policy = str(problem), SearchPolicy(problem, limits.memory)
    try:
        oracle = Oracle(problem, limits, policy.groups)
        everyone, count = oracle.rules.everyone, len(problem.cls)
        if oracle.is_finished(everyone):
            report(0, 0)
            return result()
        lower = max(lower, 1)
        if upper is not None:
            upper = min(upper, count - 1)
        if lower != upper:
            limits.check()
            oracle.search.narrow(oracle.items(everyone), lower, upper or count - 1, report)
    except (LimitReached, MemoryError) as stop:
        if limits.remaining:  # The user who set a time limit expects bounds, but may not know what else stopped it.
            warnings.warn(f"{name}: {stop if isinstance(stop, LimitReached) else 'the memory ran out'}", stacklevel=5)
    except (KeyboardInterrupt, SystemError) as stop:
        if not isinstance(unmasked(stop), KeyboardInterrupt):
            raise
        raise Interrupted(result()) from None
    return result()


def reopened(result: Result, limits: Limits) -> Oracle:
    """An oracle for a result's game, with the symmetry that its search found."""
    policy = getattr(result.strategy, "policy", None)
    return Oracle(result.problem, limits, dict(policy.groups) if isinstance(policy, SearchPolicy) else None)


def first_queries(result: Result, time_limit: float | None, memory_limit: int | None) -> list[Any]:
    """The queries that make progress, and whose every reply leaves a position within what remains of the value."""
    with arguments.limits(time_limit, memory_limit) as limits:
        value, oracle = result.value, reopened(result, limits)
        rules = oracle.rules

        @cache
        def is_optimal(query: int) -> bool:
            limits.check(f"trying first query {query + 1} of {len(rules.queries)}")
            replies = sorted(rules.split(rules.everyone, query).items(), key=lambda reply: -reply[1].bit_count())
            return replies[0][1] != rules.everyone and all(
                oracle.suffices(members, value - rules.cost(query, reply)) for reply, members in replies
            )

        if not value:
            return []
        leaders: Sequence[int] = range(len(rules.queries))
        if len(leaders) > FEW_QUERIES and not oracle.is_self_directed:
            leaders = oracle.search.orbits(oracle.items(rules.everyone))
        return [query for query, leader in zip(rules.queries, leaders) if is_optimal(leader)]
