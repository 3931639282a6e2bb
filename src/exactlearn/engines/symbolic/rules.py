"""Policies for classes beyond tables. Each is a rule for asking, and answers with the one concept that remains."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import z3

from exactlearn.classes.concept_class import SymbolicClass
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply, round_cost
from exactlearn.core.names import show
from exactlearn.core.play import Dialogue, Run, play
from exactlearn.engines.symbolic.confusable import Sweep
from exactlearn.engines.symbolic.teaching import reply_of
from exactlearn.engines.symbolic.version_space import VersionSpace
from exactlearn.formulas.concept import Concept
from exactlearn.measures.policies import FormulaPolicy, TieBreak
from exactlearn.measures.problem import Problem
from exactlearn.measures.radius_search import nearest_by_radius
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import model_of
from exactlearn_solvers.smt.terms import Point, Term


@dataclass(frozen=True)
class SymbolicPolicy(FormulaPolicy):
    """A policy that keeps the version space as a formula."""

    problem: Problem

    def play(self, target: Any, tie_break: TieBreak | None) -> Run:
        cls = self.problem.cls.symbolic()
        target = target if isinstance(target, Concept) else cls.concept(target)
        return self._against(target, self._learner(self._version_space(cls)), tie_break)

    def _against(self, target: Concept, learner: Dialogue, tie_break: TieBreak | None) -> Run:
        game, distance = self.problem.game, self.problem.distance
        return play(learner, lambda query: reply_of(target, query, game, distance, tie_break), round_cost)

    def _version_space(self, cls: SymbolicClass) -> VersionSpace:
        game = self.problem.game
        return VersionSpace(cls, "mq" if game.reply_form == "label" else game, self.problem.distance)

    def _learner(self, space: VersionSpace) -> Dialogue:
        yield from self._queries(space)
        return self._member(space)

    @abstractmethod
    def _queries(self, space: VersionSpace) -> Dialogue:
        """Ask, and update the space, until one concept remains."""

    def _member(self, space: VersionSpace) -> Concept:
        concept = space.member()
        if concept is None:
            raise InputError(f"no concept of {self.problem.cls.name} could give the target's replies")
        return concept

    def _ask(self, space: VersionSpace, x: Hashable) -> Dialogue:
        """A radius is 0, and a prediction is that of some remaining concept."""
        game = self.problem.game
        radius = 0 if game.reply_form == "within" else None
        prediction = self._member(space)(x) if game.counts_mistakes else None
        query = Query(x, radius, prediction)
        reply = yield query
        space.update(query, reply)

    def _asking(self, instances: Sequence[str]) -> list[str]:
        game = self.problem.game
        radius = " within 0" if game.reply_form == "within" else ""
        lines = [f"ask {x}{radius}" for x in instances]
        if game.counts_mistakes:
            lines.append("(each time, predict as some remaining concept does)")
        return lines


class Elimination(SymbolicPolicy):
    """Ask where two remaining concepts differ."""

    def _queries(self, space: VersionSpace) -> Dialogue:
        for x in iter(space.disagreement, None):
            yield from self._ask(space, x)

    def lines(self) -> list[str]:
        return self._asking(["any instance where two remaining concepts differ, while there is one"])


@dataclass(frozen=True)
class FixedQueries(SymbolicPolicy):
    """Ask `instances` in turn."""

    instances: Sequence[Point]

    def _queries(self, space: VersionSpace) -> Dialogue:
        for x in self.instances:
            if space.disagreement() is None:
                return
            yield from self._ask(space, x)

    def lines(self) -> list[str]:
        return self._asking(list(map(show, self.instances)))


@dataclass(frozen=True)
class RadiusSearch(FixedQueries):
    """Under cs_prox, find a nearest contrast to each instance by a binary search on the radii 1..`diameter`."""

    diameter: int

    def _version_space(self, cls: SymbolicClass) -> VersionSpace:
        return VersionSpace(cls, "cs_min", self.problem.distance)

    def _ask(self, space: VersionSpace, x: Hashable) -> Dialogue:
        reply = yield from nearest_by_radius(x, range(1, self.diameter + 1))
        space.update(x, reply)

    def lines(self) -> list[str]:
        return [f"ask {show(x)} within the radii of a binary search in 1..{self.diameter}" for x in self.instances]


@dataclass(frozen=True)
class Sweeps(FixedQueries):
    """Under sd, sweep from each instance. A run has a round per sweep, whose reply is the instance that ended it."""

    prediction: Hashable

    def _version_space(self, cls: SymbolicClass) -> VersionSpace:
        return VersionSpace(cls, "cs_min", Sweep.distance)

    def _ask(self, space: VersionSpace, x: Hashable) -> Dialogue:
        sweep = Sweep(x, prediction=self.prediction)
        end = yield sweep
        space.update(sweep, replace(end, label=self.prediction))

    def _against(self, target: Concept, learner: Dialogue, tie_break: TieBreak | None) -> Run:
        mistakes: set[Hashable] = set()

        def end_of(sweep: Sweep) -> Reply:
            label = target(sweep.instance)
            if label != sweep.prediction:
                return Reply(None, sweep.instance, label)
            nearest = target.nearest(sweep.instance, Sweep.distance)
            return Reply(None, nearest.point, nearest.point_label)

        def cost(_: Sweep, end: Reply) -> int:
            """No instance is predicted twice."""
            if end.point is None or end.point in mistakes:
                return 0
            mistakes.add(end.point)
            return 1

        return play(learner, end_of, cost)

    def lines(self) -> list[str]:
        return [str(Sweep(x, prediction=self.prediction)) for x in self.instances]


class ParameterSearch(SymbolicPolicy):
    """Find each parameter, a whole number, by a binary search."""

    def _queries(self, space: VersionSpace) -> Dialogue:
        cls = self.problem.cls.symbolic()
        limits = Limits()

        def instance(index: int, cut: int) -> Point:
            x = terms.copies(cls.variables, "x")
            return terms.values(model_of(compares(cls, x, index, terms.number(cut)), limits), x)

        ranges: Any = supervised(lambda: cls.parameter_space.ranges(limits), limits)
        for index, (low, high) in enumerate(ranges):
            while low < high:
                cut = (low + high) // 2
                yield from self._ask(space, supervised(partial(instance, index, cut), limits))
                values: Any = self._member(space).parameters
                low, high = (low, cut) if values[index] <= cut else (cut + 1, high)

    def lines(self) -> list[str]:
        return self._asking(["for each parameter in turn, instances whose labels halve its range"])


def compares(cls: SymbolicClass, x: Sequence[Term], index: int, cut: Term) -> Term:
    """The formula that the label of x tells whether the parameter at `index` is at most `cut`."""
    first, second = (terms.copies(cls.parameters, tag) for tag in ("first", "second"))
    straddle = z3.And(*map(cls.parameter_space.holds, (first, second)), first[index] <= cut, cut < second[index])
    differ = cls.label(first, x) != cls.label(second, x)
    return z3.And(cls.space.holds(x), z3.ForAll(first + second, z3.Implies(straddle, differ)))
