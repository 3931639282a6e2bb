"""The sat and z3 engines, on a class that fits a table. Each decides whether a budget is enough."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import z3

from exactlearn.core.errors import TooLarge
from exactlearn.formulas.spaces import Rows
from exactlearn.formulas.tabulation import labels_at
from exactlearn.measures.problem import Problem
from exactlearn.measures.rules import Rules
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.games.positions import Costs, Plan, Replies, planned
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.game_tree import GameTree
from exactlearn_solvers.smt.terms import Term

MAX_INSTANCES, MAX_CONCEPTS, MAX_REPLIES = 256, 20_000, 500_000


def checked_rules(problem: Problem, limits: Limits) -> Rules:
    """The rules of a problem within the engines' reach. Raises `TooLarge` for any other."""
    cls, room = problem.cls, "too large for the sat and z3 engines"
    if (instances := cls.domain_size) is not None and instances > MAX_INSTANCES:
        raise TooLarge(f"{cls.name} is {room}: the limit is {MAX_INSTANCES} instances")
    rules = problem.rules(limits)
    if len(cls) > MAX_CONCEPTS:
        raise TooLarge(f"{cls.name} is {room}: it has {len(cls):,} concepts, and the limit is {MAX_CONCEPTS:,}")
    labels = len(cls.labels)
    each = labels if problem.game.reply_form == "label" else labels * (1 + (labels - 1) * cls.shape[1])
    if len(rules.queries) * each > MAX_REPLIES:
        raise TooLarge(f"{problem} is {room}: up to {len(rules.queries) * each:,} replies, over {MAX_REPLIES:,}")
    return rules


def listed_replies(rules: Rules, limits: Limits) -> tuple[Replies, Costs]:
    replies, costs = [], []
    for query in range(len(rules.queries)):
        limits.check("listing the replies")
        split = rules.split(rules.everyone, query)
        replies.append(list(split.values()))
        costs.append([rules.cost(query, reply) for reply in split])
    return replies, costs


class ReplyFormulas:
    """For each query of the rules, and each reply, the formula in the parameters that a concept could give it.

    They are written from the definitions and not read off `Rules.split`, so that they check its kernel, and so
    that a small subclass is solved without loading Numba.
    """

    def __init__(self, problem: Problem, limits: Limits) -> None:
        self.cls = cls = problem.cls
        if formula := cls.compact():
            self.space, values = formula.parameter_space, cls.labels.tolist()
            labels = labels_at(formula.formula, formula.space, formula.points(limits), limits)
        else:
            self.space, values, labels = Rows(cls), list(range(len(cls.labels))), []
            for x in range(cls.shape[1]):
                limits.check()
                labels.append(self.space.formula_of(x))
        self.has = [[terms.equals(label, value) for value in values] for label in labels]
        self.features = [feature for column in self.has for feature in column]
        self.replies: list[list[Term]] = []
        self.costs: list[list[int]] = []
        game = problem.game
        for x, column in enumerate(self.has):
            limits.check("writing the replies as formulas")
            if game.counts_mistakes:  # A query for each prediction.
                self.replies += [column] * len(column)
                self.costs += (1 - np.eye(len(column), dtype=int)).tolist()
                continue
            if game.reply_form == "label":
                queries = [column]
            else:
                queries = self._contrastive(x, problem.distances.ranks[x], game.reply_form == "nearest")
            self.replies += queries
            self.costs += [[1] * len(replies) for replies in queries]

    def _contrastive(self, x: int, ranks: np.ndarray, nearest: bool) -> list[list[Term]]:
        """The replies to x: one list, or one for each radius."""
        has, codes = self.has, range(len(self.has[x]))
        alike = has[x]  # For each label, that x and all points so far have it.
        contrasts: list[Term] = []
        by_radius = []
        for rank in range(ranks.max() + 1):
            ring = [y for y in np.flatnonzero(ranks == rank).tolist() if y != x]
            given = alike if nearest else has[x]
            contrasts += [
                terms.all_of([given[own], has[y][c]]) for y in ring for own in codes for c in codes if c != own
            ]
            alike = [terms.all_of([alike[own], *(has[y][own] for y in ring)]) for own in codes]
            by_radius.append(contrasts + alike)
        return by_radius[-1:] if nearest else by_radius

    def search(self, limits: Limits) -> Callable[[int], Plan | None]:
        """A function from a budget to a plan on the table's rows."""
        tree = GameTree(self.space.constraint, self.features, self.replies, self.costs, limits)

        def plan(budget: int) -> Plan | None:
            if (found := tree.plan(budget)) is None:
                return None
            known = {tuple(row): 1 << number for number, row in enumerate(self.cls.codes.tolist())}
            rows = [known[tuple(bit % len(self.has[0]) for bit in elements(item))] for item in tree.items]
            return {sum(map(rows.__getitem__, elements(members))): move for members, move in found.items()}

        return plan

    def quantified(self, budget: int, rounds: int) -> Term:
        """A closed formula: there is a query such that for all replies ... one concept is left, within the budget."""
        moves = [z3.Ints(f"query{turn} reply{turn}") for turn in range(1, rounds + 1)]
        query, reply = asked = z3.Ints("query reply")

        def table(entries: list[list[Term]], absent: Term) -> Term:
            return terms.lookup(query, [terms.lookup(reply, [*row, absent]) for row in entries])

        gives = table(self.replies, terms.false())
        cost = table([list(map(terms.number, costs)) for costs in self.costs], terms.number(0))
        own = self.space.variables
        first, second = terms.copies(own, "first"), terms.copies(own, "second")
        fits = [self.space.holds(p) for p in (first, second)]
        fits += [terms.substitute(gives, [*own, *asked], p + move) for p in (first, second) for move in moves]
        same = [terms.substitute(f, own, first) == terms.substitute(f, own, second) for f in self.features]
        paid = sum((terms.substitute(cost, asked, move) for move in moves), terms.number(0))
        formula = z3.Implies(terms.all_of(fits), terms.all_of([*same, paid <= budget]))
        formula = z3.ForAll(first + second, formula) if first else formula
        for query, reply in reversed(moves):
            formula = z3.Exists(query, z3.ForAll(reply, formula))
        return formula


@dataclass(frozen=True)
class PlanPolicy:
    """Follows a plan. Without one it asks any instance whose label is open, which takes one round per instance."""

    problem: Problem
    plan: Plan

    @cached_property
    def _query_at(self) -> list[int]:
        numbers = {query.instance: number for number, query in enumerate(self.problem.rules().queries)}
        return list(numbers.values())

    def __call__(self, members: int, budget: int) -> int:
        if (query := planned(self.plan, members, budget)) is not None:
            return query
        rows = self.problem.cls.codes[elements(members)]
        return self._query_at[(rows != rows[0]).any(axis=0).argmax()]
