"""The query models as formulas: two concepts of a class that could give the same replies."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import z3

from exactlearn.classes.concept_class import SymbolicClass
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import show
from exactlearn.formulas.concept import Concept, in_closure
from exactlearn.formulas.metrics import Metric
from exactlearn.measures.problem import Problem, measure_of
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import Model, find, model_of, solver_for
from exactlearn_solvers.smt.terms import Point, Term

MEASURES = ("mq", "cs_min", "cs_prox")


def problem_of(cls: Any, measure: Any, distance: Any) -> Problem:
    problem = Problem.of(cls, measure, distance)
    if problem.measure not in map(measure_of, MEASURES):
        raise InputError(f"replies are written as formulas for {', '.join(MEASURES)}, not for {problem.measure}")
    return problem


def formula_for(problem: Problem) -> SymbolicClass | None:
    """The class as a compact formula, if there is one and the distance needs no table either."""
    return problem.cls.compact() if isinstance(problem.distance, str | Metric | None) else None


def as_query(given: Any, measure: str) -> Query:
    """Read a `Query`, an instance, or under `cs_prox` an instance and a radius."""
    if not isinstance(given, Query):
        if measure == "cs_prox" and not (isinstance(given, tuple | list) and len(given) == 2):
            raise InputError(f"a query of cs_prox is a pair of an instance and a radius, not {given!r}")
        given = Query(*given) if measure == "cs_prox" else Query(given)
    if (given.radius is None) == (measure == "cs_prox"):
        raise InputError(f"a query of {measure} has {'a' if measure == 'cs_prox' else 'no'} radius")
    return given


class Sweep(Query):
    """Under sd: predict one label for every instance, in order of distance from this one, until that is wrong.

    For one mistake at most, it finds a nearest instance with another label, which may be the first.
    """

    distance = "l1"

    def __str__(self) -> str:
        return f"predict {self.prediction} outward from {show(self.instance)}, until another label shows"


class Round(NamedTuple):
    """A query, and the terms for its reply: the `label`, and if a contrast is `found`, its `point` and label."""

    query: Query
    x: Point
    label: Term
    found: Term
    point: Sequence[Term]
    point_label: Term


@dataclass(frozen=True)
class _Clearing:
    """The claim that a concept has no contrast to a round's query at any cost for which `within` holds."""

    parameters: Sequence[Term]
    round: Round
    within: Callable[[Term], Term]


class Twins:
    """Two parameter vectors that could give the same replies. All methods are to be called supervised.

    That no contrast is nearer than the reply speaks of all instances. Only some cases of it are asserted, which
    lets the adversary do more, so unsatisfiable is still a proof. A model is tested against the true rule, and the
    case that it breaks is added. On an infinite domain that need not end, so a quantifier then adds all cases.
    """

    def __init__(self, problem: Problem) -> None:
        self.cls = cls = formula_for(problem) or problem.cls.spelled_out()
        self.measure, self.space = problem.measure.name, cls.space
        self.metric = Metric("discrete") if problem.distance is None else cls.space.metric(problem.distance)
        self.pair = [terms.copies(cls.parameters, tag) for tag in ("first", "second")]
        self.instance = terms.copies(cls.variables, "where")
        self.apart = z3.Bool("apart")  # The two differ at `instance`.
        self.formulas: list[Term] = []
        self.rounds: list[Round] = []
        self._clearings: list[_Clearing] = []
        self._solver = solver_for()
        differ = cls.label(self.pair[0], self.instance) != cls.label(self.pair[1], self.instance)
        self.add(*map(cls.parameter_space.holds, self.pair), self.space.holds(self.instance), self.apart == differ)

    def add(self, *formulas: Term) -> None:
        self.formulas += formulas
        self._solver.add(*formulas)

    def ask(self, query: Query, limits: Limits) -> Round:
        """Require that both could give one reply to the query."""
        cls, metric, tag = self.cls, self.metric, f"reply{len(self.rounds) + 1}"
        x = self.space.point(query.instance)
        reach = None if query.radius in (None, math.inf) else terms.number(metric.reach(x, query.radius))
        label, point_label = terms.copies([cls.formula] * 2, f"{tag}_label")
        found = z3.Bool(f"{tag}_found") if self.measure in ("cs_min", "cs_prox") else terms.false()
        y = [] if found is terms.false() else terms.copies(cls.variables, tag)
        self.rounds.append(round := Round(query, x, label, found, y, point_label))
        if isinstance(query, Sweep):
            self.add(terms.equals(label, self.space.code(query.prediction)))
        else:
            self.add(
                *[z3.simplify(cls.label(parameters, self.space.constants(x))) == label for parameters in self.pair]
            )
        if not y:
            return round
        cost = metric.term(x, y)

        def within(other: Term) -> Term:
            if self.measure == "cs_min":
                return z3.Implies(found, other < cost)
            return z3.Not(found) if reach is None else z3.And(z3.Not(found), other <= reach)

        if reach is not None:
            self.add(z3.Implies(found, cost <= reach))
        for side, parameters in enumerate(self.pair):
            contrast = in_closure(self._opposite(parameters, round, y), y, terms.copies(y, f"{tag}_toward{side}"))
            self.add(z3.Implies(found, z3.And(contrast, cls.label(parameters, y) == point_label)))
            self._clearings.append(claim := _Clearing(parameters, round, within))
            self.add(*self._first_cases(claim, limits))
        return round

    def _opposite(self, parameters: Sequence[Term], round: Round, point: Sequence[Term]) -> Term:
        return z3.And(self.space.holds(point), self.cls.label(parameters, point) != round.label)

    def _case(self, claim: _Clearing, point: Sequence[Term], cost: Term) -> Term:
        return z3.Not(z3.And(self._opposite(claim.parameters, claim.round, point), claim.within(cost)))

    def _first_cases(self, claim: _Clearing, limits: Limits) -> Iterator[Term]:
        """The instance where the two differ is no better contrast, nor is one step from the reply toward the query."""
        round, metric = claim.round, self.metric
        if self.measure == "cs_prox":
            yield self._case(claim, self.instance, metric.term(round.x, self.instance))
            return
        yield z3.Implies(self._opposite(claim.parameters, round, self.instance), round.found)
        if metric.largest or metric.name == "table":  # There such a step need not shorten the distance.
            return
        opposite = self._opposite(claim.parameters, round, round.point)
        for y, value, weight in zip(round.point, round.x, metric.weights_for(len(round.x))):
            limits.check()
            home = terms.constant(y, value)
            if metric.counts or z3.is_bool(y):
                stepped = terms.substitute(opposite, [y], [home])
            elif z3.is_int(y):
                stepped = terms.substitute(opposite, [y], [z3.If(y < home, y + 1, y - 1)])
            else:
                stepped = in_closure(opposite, [y], [home])
            if weight:
                yield z3.Not(terms.all_of([round.found, y != home, stepped]))

    def _every_case(self, claim: _Clearing) -> Term:
        z, toward = terms.copies(self.instance, "any"), terms.copies(self.instance, "any_toward")
        opposite = self._opposite(claim.parameters, claim.round, z)
        inside = claim.within(self.metric.term(claim.round.x, z))
        # Below a strict bound on a continuous cost, a region has a point whenever its closure has.
        if self.space.real and (self.measure == "cs_prox" or self.metric.counts):
            opposite, z = in_closure(opposite, z, toward), z + toward
        return z3.ForAll(z, z3.Not(z3.And(opposite, inside)))

    def model(self, limits: Limits, *assumptions: Term) -> Model | None:
        """A model of the true rules, or None if there is none. `formulas` and the assumptions then contradict."""
        while (model := find(self._solver, limits, *assumptions)) is not None:
            concepts, broken = {id(p): self.concept(model, p) for p in self.pair if self._clearings}, []
            for claim in self._clearings:
                x = claim.round.x
                code, points = concepts[id(claim.parameters)].contrasts(x, self.metric, math.inf, limits)
                # Only a sweep can start where the label is another.
                if z := next(points, None) if (code,) == terms.values(model, [claim.round.label]) else x:
                    cost = terms.number(self.metric.cost(x, z))
                    if terms.values(model, [claim.within(cost)])[0]:
                        broken.append(self._case(claim, self.space.constants(z), cost))
            if not broken:
                return model
            if self.space.size(limits) is None:
                rules = list(map(self._every_case, self._clearings))
                if (model := model_of(terms.all_of([*self.formulas, *rules, *assumptions]), limits)) is None:
                    self.formulas += rules
                return model
            self.add(*broken)
        return None

    def concept(self, model: Model, parameters: Sequence[Term]) -> Concept:
        return self.cls.concept_at(terms.values(model, parameters))

    def reply(self, model: Model, round: Round) -> Reply:
        label, found, point_label = terms.values(model, [round.label, round.found, round.point_label])
        if not found:
            return Reply(self.space.label(label))
        y, space = terms.values(model, round.point), self.space
        return Reply(space.label(label), space.name(y), space.label(point_label), self.metric.between(round.x, y))
