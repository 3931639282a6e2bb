"""Upper bounds beyond tables: lists of queries, found from the formula and proved to identify the class."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import z3

from exactlearn.classes.concept_class import SymbolicClass
from exactlearn.core.moves import Query
from exactlearn.engines.symbolic.confusable import ConfusablePair, Sweep
from exactlearn.engines.symbolic.reasons import Reason
from exactlearn.engines.symbolic.rules import (
    Elimination,
    FixedQueries,
    ParameterSearch,
    RadiusSearch,
    Sweeps,
    SymbolicPolicy,
    compares,
)
from exactlearn.formulas.concept import Concept
from exactlearn.formulas.metrics import Metric
from exactlearn.formulas.spaces import Space
from exactlearn.measures.games.cs_min import MinimumDistance
from exactlearn.measures.games.mq import Membership
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import Model, model_of
from exactlearn_solvers.smt.terms import Point

MAX_CONTRASTIVE_QUERIES = 8


class Upper(NamedTuple):
    reason: Reason
    policy: Callable[[Problem], SymbolicPolicy]


def by_elimination(pair: ConfusablePair, limits: Limits) -> Upper | None:
    """Ask where the remaining concepts differ: no instance comes twice, and each round removes a concept."""
    instances, vectors = pair.space.size(limits), pair.cls.parameter_space.size(limits)
    if instances is not None and (vectors is None or instances < vectors):
        return Upper(Reason(instances, "no instance needs to be asked twice"), Elimination)
    return Upper(Reason(vectors - 1, "each round can remove a concept"), Elimination) if vectors else None


def by_halving(cls: SymbolicClass, limits: Limits) -> Iterator[Upper]:
    """If one label can compare any parameter with any number, a binary search finds each."""
    if set(cls.parameter_space.sorts) != {"Int"} or cls.parameter_space.size(limits) is None:
        return
    ranges: Any = cls.parameter_space.ranges(limits)
    cut, x = z3.Int("cut"), terms.copies(cls.variables, "x")
    stuck = []
    for index, (low, high) in enumerate(ranges):
        stuck.append(z3.And(low <= cut, cut < high, z3.ForAll(x, z3.Not(compares(cls, x, index, cut)))))
        if model_of(stuck[-1], limits) is not None:
            return
    bound = sum((high - low).bit_length() for low, high in ranges)
    argument = "for each parameter and each number, one instance's label tells which is larger"
    yield Upper(Reason(bound, argument, terms.any_of(stuck)), ParameterSearch)


def corners(space: Space, limits: Limits) -> list[Point]:
    """The least and the greatest instance, or else any."""
    ends = [end for end in zip(*space.ranges(limits)) if None not in end and space.contains(end)]
    return ends or [terms.values(model_of(space.constraint, limits), space.variables)]


def at_corners(problem: Problem, limits: Limits) -> Iterator[Upper]:
    """Extreme instances, whose nearest contrasts have the most room to differ."""
    if pair := _settled_at_corners(problem, [Query], limits):
        yield _proved(pair)


def by_sweeps(cls: SymbolicClass, limits: Limits) -> Iterator[Upper]:
    """Under sd, sweeps from the corners that all predict the same label."""
    if cls.space.size(limits) is None or not z3.is_bool(cls.formula):
        return
    kinds = [partial(Sweep, prediction=label) for label in (0, 1)]
    if pair := _settled_at_corners(Problem.of(cls, MinimumDistance(), Sweep.distance), kinds, limits):
        starts, label = [round.x for round in pair.rounds], pair.rounds[0].query.prediction
        argument = (
            f"no two different concepts could end alike the sweeps that predict {label} from the listed instances"
        )
        yield Upper(
            replace(_proved(pair).reason, argument=argument), partial(Sweeps, instances=starts, prediction=label)
        )


def _settled_at_corners(
    problem: Problem, kinds: Sequence[Callable[[Point], Query]], limits: Limits
) -> ConfusablePair | None:
    """Try queries of each kind at one corner, and then at both, until they identify the class."""
    points = corners(ConfusablePair(problem).space, limits)
    lists = [[point] for point in points]
    if len(points) > 1:
        lists.append(points)
    for listed, kind in product(lists, kinds):
        pair = ConfusablePair(problem)
        for point in listed:
            pair.ask(kind(point), limits)
        if pair.model(limits, pair.apart) is None:
            return pair
    return None


def by_repair(problem: Problem, limits: Limits) -> Iterator[Upper]:
    """Look for one query. While a pair shares its contrast, move it as from there to where the pair differs."""
    space = ConfusablePair(problem).space
    x, tried = corners(space, limits)[0], set[Point]()
    while x not in tried and len(tried) < 2 * len(x) and space.boolean and space.contains(x):
        tried.add(x)
        pair = ConfusablePair(problem)
        round = pair.ask(Query(x), limits)
        if (model := pair.model(limits, pair.apart)) is None:
            yield _proved(pair)
            return
        y = terms.values(model, round.point)
        x = tuple(z if z != near else own for own, near, z in zip(x, y, _differing(pair, model, y, limits)))


def by_bisection(problem: Problem, limits: Limits) -> Iterator[Upper]:
    """Under cs_prox, a binary search on the radius finds a nearest contrast. So take a list that works for cs_min."""
    space = ConfusablePair(problem).space
    metric = space.metric(problem.distance)
    if space.size(limits) is None or metric.weights or metric.name == "l2":  # The distances must be 1, 2, 3, ...
        return
    diameter = int(metric.cost(*zip(*space.ranges(limits)))) or 1
    if pair := _settled_at_corners(replace(problem, measure=MinimumDistance()), [Query], limits):
        reason, steps = _proved(pair).reason, diameter.bit_length()
        argument = f"{steps} radii find a nearest contrast, and under cs_min {reason.argument}"
        policy = partial(RadiusSearch, instances=[round.x for round in pair.rounds], diameter=diameter)
        yield Upper(Reason(reason.bound * steps, argument, reason.formula), policy)


def by_separation(problem: Problem, shorter_than: float, limits: Limits) -> Iterator[Upper]:
    """While two concepts are confused, also ask where they differ, as near as may be to one corner."""
    labels_only = replace(problem, measure=Membership(), distance=None)
    cls = ConfusablePair(problem).cls
    kinds = [(labels_only, len(cls.parameters) + 16)]
    if problem.game.reply_form == "nearest":
        kinds.append((problem, MAX_CONTRASTIVE_QUERIES))
    attempts = [(ConfusablePair(kind), most, corner) for kind, most in kinds for corner in corners(cls.space, limits)]
    for length in range(math.ceil(min(shorter_than, kinds[0][1]))):  # In step, so the shortest list comes first.
        limits.check(f"looking for {length} queries that identify {cls.name}")
        for pair, most, corner in attempts:
            if length > most:
                continue
            if (model := pair.model(limits, pair.apart)) is None:
                yield _proved(pair)
                return
            pair.ask(Query(_differing(pair, model, corner, limits)), limits)


def _differing(pair: ConfusablePair, model: Model, near: Point, limits: Limits) -> Point:
    """An instance near the given one at which the model's two concepts differ."""
    if pair.space.real:  # A nearest one need not exist.
        return terms.values(model, pair.instance)
    first, second = (pair.concept(model, parameters).formula for parameters in pair.parameters)
    differ = Concept.on(pair.space, z3.Not(first == second))
    there, points = differ.contrasts(near, Metric("l1"), math.inf, limits)
    return near if there else next(points)


def _proved(pair: ConfusablePair) -> Upper:
    asked = [round.x for round in pair.rounds]
    what = "label alike" if pair.reply_form == "label" else "could give the same replies to"
    noun = "instance" if len(asked) == 1 else "instances"
    argument = f"no two different concepts {what} the {len(asked)} listed {noun}"
    reason = Reason(len(asked), argument, terms.all_of([*pair.formulas, pair.apart]))
    return Upper(reason, partial(FixedQueries, instances=asked))
