"""Strategies for classes beyond tables. Each is a rule for asking, and answers with the one concept that remains."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import z3

from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import show
from exactlearn.core.play import Run
from exactlearn.engines.symbolic.confusable import Sweep
from exactlearn.engines.symbolic.version_space import VersionSpace
from exactlearn.formulas.concept import Concept
from exactlearn.formulas.symbolic_class import SymbolicClass, as_symbolic
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import model_of
from exactlearn_solvers.smt.terms import Point, Term

Teacher = Callable[[Query, Sequence[Reply]], Reply]


class _Play:
    """A target, the rounds played against it, and the concepts that remain."""

    def __init__(self, problem: Problem, space: VersionSpace, target: Concept, teacher: Teacher | None) -> None:
        self.problem, self.space, self.target, self.teacher = problem, space, target, teacher
        self.rounds: list[tuple[Query, Reply]] = []

    def member(self) -> Concept:
        if (concept := self.space.member()) is None:
            raise InputError(f"no concept of {self.problem.cls.name} could give the target's replies")
        return concept

    def ask(self, x: Hashable) -> None:
        """Under cs_prox the radius is 0, and under sd the prediction is that of some remaining concept."""
        measure, distance = self.problem.measure.name, self.problem.distance
        query = Query(x, 0 if measure == "cs_prox" else None, self.member()(x) if measure == "sd" else None)
        if measure == "cs_min" and self.teacher:
            reply = self.teacher(query, self.target.all_nearest(x, distance))
        elif measure == "cs_min":
            reply = self.target.nearest(x, distance)
        elif measure == "cs_prox":
            reply = self.target.within(x, 0, distance)
        else:
            reply = Reply(self.target(x))
        self.rounds.append((query, reply))
        self.space.update(query, reply)


@dataclass(frozen=True, repr=False)
class SymbolicStrategy(ABC):
    """A way to identify any concept at a cost of at most `bound`."""

    problem: Problem
    bound: int

    def play(self, target: Any, teacher: Teacher | None = None) -> Run:
        """Learn `target`, a `Concept` or parameter values. The answer is a `Concept`.

        Under cs_min, `teacher(query, replies)` may pick among the tied replies.
        """
        cls = as_symbolic(self.problem.cls)
        target = target if isinstance(target, Concept) else cls.concept(target)
        play = _Play(self.problem, self._version_space(cls), target, teacher)
        self._follow(play)
        return Run(tuple(play.rounds), play.member(), self._cost(play.rounds))

    def _version_space(self, cls: SymbolicClass) -> VersionSpace:
        return VersionSpace(
            cls, "mq" if self.problem.measure.name == "sd" else self.problem.measure.name, self.problem.distance
        )

    def _cost(self, rounds: list[tuple[Query, Reply]]) -> int:
        return sum(query.prediction != reply.label for query, reply in rounds)

    @abstractmethod
    def _follow(self, play: _Play) -> None: ...

    @abstractmethod
    def _lines(self) -> list[str]: ...

    def _asking(self, instances: Sequence[str]) -> list[str]:
        lines = [f"ask {x}" + (" within 0" if self.problem.measure.name == "cs_prox" else "") for x in instances]
        return (
            [*lines, "(each time, predict as some remaining concept does)"]
            if self.problem.measure.name == "sd"
            else lines
        )

    def __str__(self) -> str:
        return "\n".join([*self._lines(), "answer the one concept that could have given the replies"])

    def __repr__(self) -> str:
        return f"<SymbolicStrategy for {self.problem}, at a cost of at most {self.bound}>"


class Elimination(SymbolicStrategy):
    """Ask where two remaining concepts differ."""

    def _follow(self, play: _Play) -> None:
        for x in iter(play.space.disagreement, None):
            play.ask(x)

    def _lines(self) -> list[str]:
        return self._asking(["any instance where two remaining concepts differ, while there is one"])


@dataclass(frozen=True, repr=False)
class FixedQueries(SymbolicStrategy):
    """Ask `instances` in turn."""

    instances: Sequence[Point]

    def _needed(self, play: _Play) -> Iterator[Point]:
        return (x for x in self.instances if play.space.disagreement() is not None)

    def _follow(self, play: _Play) -> None:
        for x in self._needed(play):
            play.ask(x)

    def _lines(self) -> list[str]:
        return self._asking(list(map(show, self.instances)))


@dataclass(frozen=True, repr=False)
class RadiusSearch(FixedQueries):
    """Under cs_prox, find a nearest contrast to each instance by a binary search on the radii 1..`diameter`."""

    diameter: int

    def _version_space(self, cls: SymbolicClass) -> VersionSpace:
        return VersionSpace(cls, "cs_min", self.problem.distance)

    def _follow(self, play: _Play) -> None:
        for x in self._needed(play):
            low, high, nearest = (
                1,
                self.diameter + 1,
                None,
            )  # The least radius with a contrast, if any, is in low..high.
            while low < high:
                reply = play.target.within(x, radius := (low + high) // 2, self.problem.distance)
                play.rounds.append((Query(x, radius), reply))
                if reply.point is None:
                    low = radius + 1
                else:
                    high, nearest = reply.distance, reply
            play.space.update(x, nearest or reply)

    def _lines(self) -> list[str]:
        return [f"ask {show(x)} within the radii of a binary search in 1..{self.diameter}" for x in self.instances]


@dataclass(frozen=True, repr=False)
class Sweeps(FixedQueries):
    """Under sd, sweep from each instance. A run has a round per sweep, whose reply is the instance that ended it."""

    prediction: Hashable

    def _version_space(self, cls: SymbolicClass) -> VersionSpace:
        return VersionSpace(cls, "cs_min", Sweep.distance)

    def _follow(self, play: _Play) -> None:
        for x in self._needed(play):
            sweep, label = Sweep(x, prediction=self.prediction), play.target(x)
            end = play.target.nearest(x, Sweep.distance) if label == self.prediction else Reply(None, x, label)
            play.rounds.append((sweep, Reply(None, end.point, end.point_label)))
            play.space.update(sweep, Reply(self.prediction, end.point, end.point_label))

    def _cost(self, rounds: list[tuple[Query, Reply]]) -> int:
        return len({reply.point for _, reply in rounds} - {None})

    def _lines(self) -> list[str]:
        return [str(Sweep(x, prediction=self.prediction)) for x in self.instances]


class ParameterSearch(SymbolicStrategy):
    """Find each parameter, a whole number, by a binary search."""

    def _follow(self, play: _Play) -> None:
        cls = as_symbolic(self.problem.cls)

        def instance(index: int, cut: int) -> Point:
            x = terms.copies(cls.variables, "x")
            return terms.values(model_of(compares(cls, x, index, terms.number(cut)), limits), x)

        ranges: Any = supervised(lambda: cls.parameter_space.ranges(limits), limits := Limits())
        for index, (low, high) in enumerate(ranges):
            while low < high:
                cut = (low + high) // 2
                play.ask(supervised(partial(instance, index, cut), limits))
                values: Any = play.member().parameters
                low, high = (low, cut) if values[index] <= cut else (cut + 1, high)

    def _lines(self) -> list[str]:
        return self._asking(["for each parameter in turn, instances whose labels halve its range"])


def compares(cls: SymbolicClass, x: Sequence[Term], index: int, cut: Term) -> Term:
    """The formula that the label of x tells whether the parameter at `index` is at most `cut`."""
    first, second = (terms.copies(cls.parameters, tag) for tag in ("first", "second"))
    straddle = z3.And(*map(cls.parameter_space.holds, (first, second)), first[index] <= cut, cut < second[index])
    differ = cls.label(first, x) != cls.label(second, x)
    return z3.And(cls.space.holds(x), z3.ForAll(first + second, z3.Implies(straddle, differ)))
