"""Game-tree search in which a position is a formula: the conjunction of the replies that led to it."""

from collections.abc import Sequence
from itertools import chain

import z3

from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.games.positions import Costs, Plan, capacity, check_memory, options
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.terms import Term
from exactlearn_solvers.smt.witnesses import Witnesses, word_in

Path = tuple[tuple[int, int], ...]  # The queries and replies so far.


class GameTree:
    """The items are the models of `formula`, told apart by `features`. `replies[q][r]` holds if one could reply r to q.

    Z3 lists the replies that a position allows, with an item for each, and proves that it holds no further item.
    The items met so far are numbered. A position is lost as soon as those in it lose, so the sets of their numbers
    serve to remember what was proved.
    """

    def __init__(
        self, formula: Term, features: Sequence[Term], replies: Sequence[Sequence[Term]], costs: Costs, limits: Limits
    ) -> None:
        self.replies, self.costs, self.limits = replies, costs, limits
        self.items: list[int] = []  # The features of each, as bits.
        self._witnesses, self._all_met = Witnesses(formula, features, limits), False
        self._word = terms.truth_word(list(chain.from_iterable(replies)))
        self._places = [(query, reply) for query, formulas in enumerate(replies) for reply in range(len(formulas))]
        self._givers = [[0] * len(formulas) for formulas in replies]
        self._literals: dict[tuple[int, int], tuple[Term, Term]] = {}
        self._plan, self._lost, self._capacity = Plan(), dict[int, int](), list[float]()

    def plan(self, budget: int) -> Plan | None:
        """A strategy on the numbers of `items`, which are then all there are. None if there is no strategy."""
        self._capacity = [capacity(self.costs, left) for left in range(budget + 1)]
        return self._plan if self._wins((), budget) else None

    def _met(self, path: Path) -> int:
        members = (1 << len(self.items)) - 1
        for query, reply in path:
            members &= self._givers[query][reply]
        return members

    def _wins(self, path: Path, budget: int) -> bool:
        while True:
            members = self._met(path)
            if self._wins_on(members, path, budget):
                if not self._discover(path):
                    return True
            elif self._met(path) == members:
                return False

    def _wins_on(self, members: int, path: Path, budget: int) -> bool:
        """Whether the items met can be finished. It gives up with False as soon as the position shows a new one."""
        if members.bit_count() < 2 or self._plan.get(members, (budget + 1,))[0] <= budget:
            return True
        if members.bit_count() > self._capacity[budget] or self._lost.get(members, 0) >= budget:
            return False
        self.limits.check(f"trying a budget of {len(self._capacity) - 1}, with {len(self._lost):,} positions lost")
        check_memory(len(self._lost) + len(self._plan), len(self.items), self.limits)
        for query, branches in options(self._givers, self.costs, members):
            if any(branch.members.bit_count() > self._capacity[budget - branch.cost] for branch in branches):
                continue
            self._list_replies(path, query)
            won = self._met(path) == members and all(
                self._wins((*path, (query, branch.reply)), budget - branch.cost) for branch in branches
            )
            if self._met(path) != members:
                return False
            if won:
                self._plan[members] = budget, query
                return True
        self._lost[members] = budget
        return False

    def _list_replies(self, path: Path, query: int) -> None:
        """Meet items until each one in the position gives a reply that is listed."""
        while not self._all_met:
            members = self._met(path)
            listed = [(query, reply) for reply, givers in enumerate(self._givers[query]) if givers & members]
            if not self._discover(path, listed):
                return

    def _discover(self, path: Path, excluded: Sequence[tuple[int, int]] = ()) -> bool:
        if self._all_met:
            return False
        assumed = [*(self._literal(step)[1] for step in path), *(self._literal(step)[0] for step in excluded)]
        if not (found := self._witnesses.another(*assumed)):
            self._all_met = not self._witnesses.solver.unsat_core()
            return False
        for query, reply in map(self._places.__getitem__, elements(word_in(found[0], self._word))):
            self._givers[query][reply] |= 1 << len(self.items)
        self.items.append(found[1])
        return True

    def _literal(self, step: tuple[int, int]) -> tuple[Term, Term]:
        if step not in self._literals:
            name = z3.FreshBool()
            self._witnesses.solver.add(name == self.replies[step[0]][step[1]])
            self._literals[step] = z3.Not(name), name
        return self._literals[step]
