"""'A strategy within this budget exists', as a CNF that grows where the solver's model goes."""

import math
from contextlib import suppress
from typing import NamedTuple

from pysat.formula import IDPool

from exactlearn_solvers.games.positions import Costs, Option, Plan, Replies, capacity, check_memory, options
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.arguments import capacities, is_outlasted, mirrored
from exactlearn_solvers.sat.back_end import BackEnd
from exactlearn_solvers.sat.solving import Clauses

Position = tuple[int, int]  # A set of two items or more, and the budget left.
SLOW = 16  # Positions. One that has led to so many is worth a look for symmetry.


class Move(NamedTuple):
    asks: int  # Its variable.
    query: int
    after: list[Position]


class _BatchFull(Exception):
    """It is time for the solver to see the new clauses."""


class StrategyFormula:
    """A variable says that a position is won, and another that it is won by asking a given query.

    A won position has such a query, and each reply to that query leads to a won position. A position gets these
    clauses only once a model's strategy reaches it. Until then it is free, so unsatisfiable is a proof at any stage.

    The `arguments` strike moves from the clauses. With `is_plain`, only the number of possible replies does.
    """

    def __init__(
        self, replies: Replies, costs: Costs, items: int, back_end: BackEnd, limits: Limits, is_plain: bool = False
    ) -> None:
        self.replies, self.costs, self.items, self.limits, self.is_plain = replies, costs, items, limits, is_plain
        self._back_end, self._solver, self._pool = back_end, back_end(limits), IDPool()
        self._clauses, self._sent = list[list[int]](), 0
        self._moves: dict[Position, list[Move]] = {}
        self._plan, self._won, self._failed, self._batch_end = Plan(), set[Position](), set[Position](), 0
        self._capacity: list[float] = []
        self._counts_rounds = not is_plain and all(map(all, costs))
        self._finishers: dict[int, int | None] = {}
        self._tries_symmetry = not is_plain
        self._slow_at: dict[Position, int] = {}  # Until it has been tried: the number of positions that makes it due.

    def plan(self, budget: int) -> Plan | None:
        """Decode a strategy for all the items, or return None if there is none."""
        self._capacity = [capacity(self.costs, left) for left in range(budget + 1)]
        root = ((1 << self.items) - 1, budget)
        while True:
            self._solver.add(self._clauses[self._sent :])
            self._sent = len(self._clauses)
            if not self._solver.solve([self._pool.id(root)]):
                return None
            # A call to the solver takes time for every variable, so the batches grow with the formula.
            self._failed, self._batch_end = set(), len(self._moves) * 5 // 4 + SLOW
            with suppress(_BatchFull):
                if self._follow(root):
                    return self._plan

    def clauses(self, budget: int) -> Clauses:
        """The clauses of a plain formula, which have a model exactly if there is a strategy. Solving finds them."""
        assert self.is_plain
        # With a strategy at hand the free positions can be declared lost, and then every model is a strategy.
        won = self.plan(budget) is not None
        free = [v for key, v in self._pool.obj2id.items() if won and len(key) == 2 and key not in self._moves]
        return [*self._clauses, [self._pool.id(((1 << self.items) - 1, budget))], *([-variable] for variable in free)]

    def _follow(self, position: Position) -> bool:
        """Whether the model's moves win. They can fail only by clauses that the solver has yet to see."""
        if position in self._won:
            return True
        if position in self._failed or self._solver.is_false(self._pool.id(position)):
            return False
        self.limits.check(f"the formula for a budget of {len(self._capacity) - 1} has {len(self._clauses):,} clauses")
        (members, budget), struck = position, set[int]()
        for number, move in enumerate(self._moves[position] if position in self._moves else self._expand(position)):
            if self._solver.is_false(move.asks):
                continue
            if number and self._tries_symmetry and self._slow_at.get(position, math.inf) <= len(self._moves):
                struck = self._break_symmetry(position)
            if move.query in struck:
                continue
            for following in move.after:
                if not self._follow(following):
                    break
            else:
                self._won.add(position)
                self._plan[members] = min(self._plan.get(members, (budget, move.query)), (budget, move.query))
                return True
            if self._is_implied(following, position):
                break
        self._failed.add(position)
        return False

    def _is_implied(self, following: Position, position: Position) -> bool:
        """A subset of a won set is won within the same budget, whichever query is asked."""
        return following[1] == position[1] and not self.is_plain

    def _expand(self, position: Position) -> list[Move]:
        if len(self._moves) >= self._batch_end:
            raise _BatchFull
        check_memory(len(self._clauses) + len(self._finishers), self.items, self.limits)
        won, moves = self._pool.id(position), []
        for query, branches in self._open_options(*position):
            after = [(branch.members, position[1] - branch.cost) for branch in branches]
            moves.append(Move(asks := self._pool.id((*position, query)), query, after))
            for following in after:
                self._clauses.append(
                    [-(won if self._is_implied(following, position) else asks), self._pool.id(following)]
                )
        self._clauses.append([-won, *(move.asks for move in moves)])
        self._moves[position], self._slow_at[position] = moves, len(self._moves) + SLOW
        return moves

    def _open_options(self, members: int, budget: int) -> list[Option]:
        """The options that no argument refutes. Where one is known to win, it is enough."""
        if not budget:
            return []
        if self._counts_rounds and budget == 1:
            return [] if (query := self._finisher(members)) is None else [(query, [])]
        choices = options(self.replies, self.costs, members, self.limits)
        most = capacities(members, choices, budget) if self._counts_rounds else self._capacity
        fitting = [
            (query, branches)
            for query, branches in choices
            if all(branch.members.bit_count() <= most[budget - branch.cost] for branch in branches)
        ]
        if not self._counts_rounds or not fitting:
            return fitting
        if budget > 2:
            return [] if is_outlasted(members, choices, budget, self._back_end, self.limits) else fitting
        for query, branches in fitting:
            if all(self._finisher(branch.members) is not None for branch in branches):
                return [(query, branches)]
        return []

    def _finisher(self, members: int) -> int | None:
        """Counting, for the last round: a query to which no two of the items could give one reply."""
        if members not in self._finishers:
            self.limits.check()
            self._finishers[members] = None
            for query, sets in enumerate(self.replies):
                for givers in sets:
                    if (members & givers).bit_count() > 1:
                        break
                else:
                    self._finishers[members] = query
                    break
        return self._finishers[members]

    def _break_symmetry(self, position: Position) -> set[int]:
        """Allow only the first query of each orbit, and return the others."""
        del self._slow_at[position]
        struck = mirrored(position[0], options(self.replies, self.costs, position[0], self.limits), self.limits)
        self._tries_symmetry = struck is not None
        self._clauses += [[-move.asks] for move in self._moves[position] if move.query in (struck or ())]
        return struck or set()
