"""'A strategy within this budget exists', as a CNF that grows where the solver's model goes."""

from pysat.formula import IDPool
from pysat.solvers import Minisat22

from exactlearn_solvers.games.positions import Costs, Plan, Replies, capacity, check_memory, options
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.solving import Clauses, satisfiable

Position = tuple[int, int]  # A set of two items or more, and the budget left.


class StrategyFormula:
    """A variable says that a position is won, and another that it is won by asking a given query.

    A won position has such a query, and each reply to that query leads to a won position. A position gets these
    clauses only once a model's strategy reaches it. Until then it is free, so unsatisfiable is a proof at any stage.
    """

    def __init__(self, replies: Replies, costs: Costs, items: int, limits: Limits) -> None:
        self.replies, self.costs, self.items, self.limits = replies, costs, items, limits
        self._pool, self._solver, self._clauses = IDPool(), Minisat22(), list[list[int]]()
        self._moves: dict[Position, list[tuple[int, int, list[Position]]]] = {}  # Variable, query, next positions.
        self._capacity: list[float] = []

    def plan(self, budget: int) -> Plan | None:
        """Decode a strategy for all the items, or return None if there is none."""
        self._capacity = [capacity(self.costs, left) for left in range(budget + 1)]
        root = ((1 << self.items) - 1, budget)
        while satisfiable(self._solver, self.limits, [self._pool.id(root)]):
            if (plan := self._follow(root, self._solver.get_model())) is not None:
                return plan
        return None

    def clauses(self, budget: int) -> Clauses:
        """Clauses that have a model exactly if there is a strategy. They are found by solving."""
        # With a strategy at hand the free positions can be declared lost, and then every model is a strategy.
        won = self.plan(budget) is not None
        free = [v for key, v in self._pool.obj2id.items() if won and len(key) == 2 and key not in self._moves]
        return [*self._clauses, [self._pool.id(((1 << self.items) - 1, budget))], *([-variable] for variable in free)]

    def _follow(self, root: Position, model: list[int]) -> Plan | None:
        """The model's strategy. If it reaches positions without clauses, add some and return None."""
        plan, seen, stack, before = Plan(), set(), [root], len(self._moves)
        while stack and len(self._moves) - before <= before // 32:  # Batches keep the number of solver calls low.
            if (position := stack.pop()) in seen:
                continue
            seen.add(position)
            moves = self._moves[position] if position in self._moves else self._expand(position)
            for variable, query, after in moves:
                if variable > len(model) or model[variable - 1] > 0:
                    plan[position[0]] = min(plan.get(position[0], (position[1], query)), (position[1], query))
                    stack += reversed(after)
                    break
            else:
                break
        return plan if len(self._moves) == before else None

    def _expand(self, position: Position) -> list[tuple[int, int, list[Position]]]:
        self.limits.check(f"the formula for a budget of {len(self._capacity) - 1} has {len(self._clauses):,} clauses")
        check_memory(len(self._clauses), self.items, self.limits)
        (members, budget), moves, clauses, top = position, [], [], self._pool.top
        for query, branches in options(self.replies, self.costs, members) if budget else []:
            after = [(branch.members, budget - branch.cost) for branch in branches]
            if all(part.bit_count() <= self._capacity[left] for part, left in after):
                moves.append((asks := self._pool.id((*position, query)), query, after))
                clauses += [[-asks, self._pool.id(following)] for following in after]
        clauses.append([-self._pool.id(position), *(asks for asks, *_ in moves)])
        self._solver.append_formula(clauses)
        # A model then keeps every move that is not refuted, and the most promising one can be followed.
        self._solver.set_phases(range(top + 1, self._pool.top + 1))
        self._clauses += clauses
        self._moves[position] = moves
        return moves
