"""The sat and z3 engines on a class that fits a table: the game that they are given, and the play of their plans."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from operator import and_
from typing import TypeVar

import numpy as np
import z3

from exactlearn.core.errors import TooLarge
from exactlearn.formulas.spaces import Rows
from exactlearn.formulas.tabulation import labels_at
from exactlearn.measures.problem import Problem
from exactlearn_solvers.bits.sets import elements, pack, to_int
from exactlearn_solvers.games.positions import Costs, Plan, Replies, planned
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.terms import Term

T = TypeVar("T")
MAX_INSTANCES, MAX_CONCEPTS, MAX_REPLIES = 256, 20_000, 500_000


def check_reach(problem: Problem, limits: Limits) -> None:
    """Raise `TooLarge` for a problem beyond the engines' reach."""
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


def _replies_to(
    problem: Problem, has: list[list[T]], all_of: Callable[[list[T]], T], limits: Limits
) -> Iterator[tuple[list[T], list[int]]]:
    """For each query of the rules, who could give each reply, and its cost. `has[x][c]` is who labels x with code c.

    They are written from the definitions and not read off `Rules.split`, so that they check its kernel, and so
    that a small subclass is solved without loading Numba.
    """
    game = problem.game
    for x, column in enumerate(has):
        limits.check("listing the replies")
        codes = range(len(column))
        if game.reply_form == "label":
            for predicted in codes if game.counts_mistakes else [None]:
                yield column, [int(code != predicted) for code in codes]
            continue
        ranks, nearest = problem.distances.ranks[x], game.reply_form == "nearest"
        alike = column  # For each label, that x and all points so far have it.
        contrasts: list[T] = []
        for rank in range(ranks.max() + 1):
            ring = [y for y in np.flatnonzero(ranks == rank).tolist() if y != x]
            given = alike if nearest else column
            contrasts += [all_of([given[own], has[y][c]]) for y in ring for own in codes for c in codes if c != own]
            alike = [all_of([alike[own], *(has[y][own] for y in ring)]) for own in codes]
            if not nearest or rank == ranks.max():
                yield contrasts + alike, [1] * (len(contrasts) + len(alike))


def listed_replies(problem: Problem, limits: Limits) -> tuple[Replies, Costs]:
    """The replies that some concept could give, as sets of rows, the largest first."""
    cls, has, replies, costs = problem.cls, [], [], []
    for column in cls.codes.T:
        limits.check("listing the replies")
        has.append(list(map(to_int, pack(column == np.arange(len(cls.labels))[:, None]))))
    for sets, prices in _replies_to(problem, has, partial(reduce, and_), limits):
        given = sorted((reply for reply in zip(sets, prices) if reply[0]), key=lambda reply: -reply[0].bit_count())
        replies.append([givers for givers, _ in given])
        costs.append([price for _, price in given])
    return replies, costs


class ReplyFormulas:
    """For each query of the rules, and each reply, the formula in the parameters that a concept could give it."""

    def __init__(self, problem: Problem, limits: Limits) -> None:
        cls = problem.cls
        if formula := cls.compact():
            self.space, values = formula.parameter_space, cls.labels.tolist()
            labels = labels_at(formula.formula, formula.space, formula.points(limits), limits)
        else:
            self.space, values, labels = Rows(cls), list(range(len(cls.labels))), []
            for x in range(cls.shape[1]):
                limits.check()
                labels.append(self.space.formula_of(x))
        has = [[terms.equals(label, value) for value in values] for label in labels]
        self.features = [feature for column in has for feature in column]
        self.replies, self.costs = zip(*_replies_to(problem, has, terms.all_of, limits))

    def quantified(self, budget: int, rounds: int) -> Term:
        """A closed formula: there is a query such that for all replies ... one concept is left, within the budget."""
        moves = [z3.Ints(f"query{turn} reply{turn}") for turn in range(1, rounds + 1)]
        query, reply = asked = z3.Ints("query reply")

        def table(entries: Sequence[list[Term]], absent: Term) -> Term:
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
