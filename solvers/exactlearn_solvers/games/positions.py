"""What the SAT and SMT engines share: games on Python integers, and the plans that they return."""

from collections.abc import Sequence
from typing import NamedTuple

from exactlearn_solvers.runtime.limits import LimitReached, Limits

Replies = Sequence[Sequence[int]]  # For each query and reply, the set of items that could give it.
Costs = Sequence[Sequence[int]]  # For each query and reply, 0 or 1. A reply is free only if it is its query's one such.
Plan = dict[int, tuple[int, int]]  # For a set, a budget that finishes it and the query to ask.
MAX_GREEDY_SETS = 5000


class Branch(NamedTuple):
    members: int
    cost: int


Option = tuple[int, list[Branch]]  # A query, and where its replies lead.


def options(replies: Replies, costs: Costs, members: int, limits: Limits) -> list[Option]:
    """The queries that shrink a set whatever the reply, the most promising first, and their hardest branches.

    Left out are a branch of one item, a branch within another that costs as much, and a query that repeats another.
    """
    found: dict[frozenset[Branch], Option] = {}
    for query, sets in enumerate(replies):
        parts = [members & givers for givers in sets]
        if members in parts:
            continue
        limits.check()
        kept: list[Branch] = []
        branches = [Branch(part, cost) for part, cost in zip(parts, costs[query]) if part & (part - 1)]
        for branch in sorted(branches, key=_difficulty, reverse=True):
            if all(branch.members & ~harder.members for harder in kept):
                kept.append(branch)
        found.setdefault(frozenset(kept), (query, kept))
    return sorted(found.values(), key=lambda option: list(map(_difficulty, option[1])))


def _difficulty(branch: Branch) -> tuple[int, int]:
    return branch.cost, branch.members.bit_count()


def capacity(costs: Costs, budget: int) -> float:
    """No larger set can be finished within `budget`, since each item needs a sequence of replies to itself."""
    return float("inf") if budget and not all(map(all, costs)) else max(map(len, costs)) ** budget


def greedy(replies: Replies, costs: Costs, members: int, limits: Limits) -> Plan:
    """Plan always to ask the most promising query. The plan is empty if it would be very large."""
    plan: Plan = {}
    chosen, stack = dict[int, Option](), [members]
    while stack and len(chosen) <= MAX_GREEDY_SETS:
        if (top := stack.pop()) not in chosen:
            chosen[top] = options(replies, costs, top, limits)[0]
            stack += [branch.members for branch in chosen[top][1]]
    for part in [] if stack else sorted(chosen, key=int.bit_count):
        query, branches = chosen[part]
        plan[part] = max([1, *(branch.cost + plan[branch.members][0] for branch in branches)]), query
    return plan


def planned(plan: Plan, members: int, budget: int) -> int | None:
    """The query for a set. One that `options` left out follows the smallest planned set around it."""
    if members in plan and plan[members][0] <= budget:
        return plan[members][1]
    around = [larger for larger, (cost, _) in plan.items() if cost <= budget and not members & ~larger]
    return plan[min(around, key=int.bit_count)][1] if around else None


def check_memory(entries: int, items: int, limits: Limits) -> None:
    """Stop once this many remembered sets, with what a solver keeps for each, would pass the memory limit."""
    if entries * (items // 4 + 600) > limits.memory:
        raise LimitReached("the memory limit was reached")
