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
from exactlearn.measures import registry
from exactlearn.measures.expressions import MeasureLike
from exactlearn.measures.problem import Problem
from exactlearn.measures.query_game import QueryGame
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import Model, find, model_of, solver_for
from exactlearn_solvers.smt.terms import Point, Term


def problem_of(cls: Any, measure: MeasureLike, distance: Any) -> Problem:
    """Check that the measure is a game whose queries are plain, and whose replies can be had from a formula."""

    def is_covered(game: Any) -> bool:
        return getattr(game, "reply_form", None) is not None and not game.counts_mistakes

    problem = Problem.of(cls, measure, distance)
    if not is_covered(problem.measure):
        covered = ", ".join(name for name, kind in registry.kinds().items() if is_covered(kind))
        raise InputError(f"replies are written as formulas for {covered}, not for {problem.measure}")
    return problem


def formula_for(problem: Problem) -> SymbolicClass | None:
    """The class as a compact formula, if there is one and the distance needs no table either."""
    return problem.cls.compact() if isinstance(problem.distance, str | Metric | None) else None


def as_query(given: Any, game: QueryGame) -> Query:
    """Read a `Query`, an instance, or where the game has radii an instance and a radius."""
    if game.reply_form != "within":
        query = given if isinstance(given, Query) else Query(given)
        if query.radius is not None:
            raise InputError(f"a query of {game} has no radius")
        return query
    if isinstance(given, tuple | list) and len(given) == 2:
        given = Query(*given)
    if not isinstance(given, Query):
        raise InputError(f"a query of {game} is a pair of an instance and a radius, not {given!r}")
    if given.radius is None:
        raise InputError(f"a query of {game} has a radius")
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
class _NoContrast:
    """The claim that a concept has no contrast to a round's query at any cost for which `within` holds."""

    parameters: Sequence[Term]
    round: Round
    within: Callable[[Term], Term]


class ConfusablePair:
    """Two parameter vectors that could give the same replies. All methods are to be called supervised.

    That no contrast is nearer than the reply speaks of all instances. Only some cases of it are asserted, which
    lets the adversary do more, so unsatisfiable is still a proof. A model is tested against the true rule, and the
    case that it breaks is added. On an infinite domain that need not end, so a quantifier then adds all cases.
    """

    def __init__(self, problem: Problem) -> None:
        self.cls = cls = formula_for(problem) or problem.cls.spelled_out()
        self.space = cls.space
        self.reply_form = problem.game.reply_form
        self.metric = Metric("discrete") if problem.distance is None else cls.space.metric(problem.distance)
        self.parameters = [terms.copies(cls.parameters, tag) for tag in ("first", "second")]
        self.instance = terms.copies(cls.variables, "where")
        self.apart = z3.Bool("apart")  # The two differ at `instance`.
        self.formulas: list[Term] = []
        self.rounds: list[Round] = []
        self._claims: list[_NoContrast] = []
        self._solver = solver_for()
        differ = cls.label(self.parameters[0], self.instance) != cls.label(self.parameters[1], self.instance)
        self.add(
            *map(cls.parameter_space.holds, self.parameters), self.space.holds(self.instance), self.apart == differ
        )

    def add(self, *formulas: Term) -> None:
        self.formulas += formulas
        self._solver.add(*formulas)

    def ask(self, query: Query, limits: Limits) -> Round:
        """Require that both could give one reply to the query."""
        cls, metric = self.cls, self.metric
        tag = f"reply{len(self.rounds) + 1}"
        x = self.space.point(query.instance)
        reach = None if query.radius in (None, math.inf) else terms.number(metric.reach(x, query.radius))
        label, point_label = terms.copies([cls.formula] * 2, f"{tag}_label")
        if self.reply_form == "label":
            found, y = terms.false(), []
        else:
            found, y = z3.Bool(f"{tag}_found"), terms.copies(cls.variables, tag)
        round = Round(query, x, label, found, y, point_label)
        self.rounds.append(round)
        if isinstance(query, Sweep):
            self.add(terms.equals(label, self.space.code(query.prediction)))
        else:
            for parameters in self.parameters:
                self.add(z3.simplify(cls.label(parameters, self.space.constants(x))) == label)
        if not y:
            return round
        cost = metric.term(x, y)

        def within(other: Term) -> Term:
            if self.reply_form == "nearest":
                return z3.Implies(found, other < cost)
            return z3.Not(found) if reach is None else z3.And(z3.Not(found), other <= reach)

        if reach is not None:
            self.add(z3.Implies(found, cost <= reach))
        for side, parameters in enumerate(self.parameters):
            contrast = in_closure(self._opposite(parameters, round, y), y, terms.copies(y, f"{tag}_toward{side}"))
            self.add(z3.Implies(found, z3.And(contrast, cls.label(parameters, y) == point_label)))
            claim = _NoContrast(parameters, round, within)
            self._claims.append(claim)
            self.add(*self._first_cases(claim, limits))
        return round

    def _opposite(self, parameters: Sequence[Term], round: Round, point: Sequence[Term]) -> Term:
        return z3.And(self.space.holds(point), self.cls.label(parameters, point) != round.label)

    def _case(self, claim: _NoContrast, point: Sequence[Term], cost: Term) -> Term:
        return z3.Not(z3.And(self._opposite(claim.parameters, claim.round, point), claim.within(cost)))

    def _first_cases(self, claim: _NoContrast, limits: Limits) -> Iterator[Term]:
        """The instance where the two differ is no better contrast, nor is one step from the reply toward the query."""
        round, metric = claim.round, self.metric
        if self.reply_form == "within":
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

    def _every_case(self, claim: _NoContrast) -> Term:
        z, toward = terms.copies(self.instance, "any"), terms.copies(self.instance, "any_toward")
        opposite = self._opposite(claim.parameters, claim.round, z)
        inside = claim.within(self.metric.term(claim.round.x, z))
        # Below a strict bound on a continuous cost, a region has a point whenever its closure has.
        if self.space.real and (self.reply_form == "within" or self.metric.counts):
            opposite, z = in_closure(opposite, z, toward), z + toward
        return z3.ForAll(z, z3.Not(z3.And(opposite, inside)))

    def model(self, limits: Limits, *assumptions: Term) -> Model | None:
        """A model of the true rules, or None if there is none. `formulas` and the assumptions then contradict."""
        while (model := find(self._solver, limits, *assumptions)) is not None:
            broken = list(self._broken_cases(model, limits))
            if not broken:
                return model
            if self.space.size(limits) is None:
                rules = list(map(self._every_case, self._claims))
                if (model := model_of(terms.all_of([*self.formulas, *rules, *assumptions]), limits)) is None:
                    self.formulas += rules
                return model
            self.add(*broken)
        return None

    def _broken_cases(self, model: Model, limits: Limits) -> Iterator[Term]:
        """For each claim that is false of the model's concept, the case of a nearest contrast."""
        concepts = {id(p): self.concept(model, p) for p in self.parameters if self._claims}
        for claim in self._claims:
            x = claim.round.x
            code, points = concepts[id(claim.parameters)].contrasts(x, self.metric, math.inf, limits)
            as_replied = (code,) == terms.values(model, [claim.round.label])  # Only a sweep can start otherwise.
            nearest = next(points, None) if as_replied else x
            if not nearest:
                continue
            cost = terms.number(self.metric.cost(x, nearest))
            if terms.values(model, [claim.within(cost)])[0]:
                yield self._case(claim, self.space.constants(nearest), cost)

    def concept(self, model: Model, parameters: Sequence[Term]) -> Concept:
        return self.cls.concept_at(terms.values(model, parameters))

    def reply(self, model: Model, round: Round) -> Reply:
        label, found, point_label = terms.values(model, [round.label, round.found, round.point_label])
        if not found:
            return Reply(self.space.label(label))
        y, space = terms.values(model, round.point), self.space
        return Reply(space.label(label), space.name(y), space.label(point_label), self.metric.between(round.x, y))
