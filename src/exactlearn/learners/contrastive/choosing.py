"""The learner that a name stands for."""

from collections.abc import Callable
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, one_of
from exactlearn.learners.contrastive import boxes, policies
from exactlearn.learners.contrastive.learner import Learner, game_of
from exactlearn.learners.contrastive.reductions import by_radius, self_directed
from exactlearn.measures.expressions import MeasureLike
from exactlearn.measures.games.cs_dyn import DynamicMetric
from exactlearn.measures.games.cs_min import MinimumDistance
from exactlearn.measures.games.sd import SelfDirected
from exactlearn.measures.problem import Problem
from exactlearn.measures.query_game import QueryGame
from exactlearn_solvers.runtime.limits import Limits

NAMES = ("poster", "greedy", "optimal")
# From a family's arguments to its learner, and to its largest distance.
POSTER: dict[str, tuple[Callable[..., Learner], Callable[..., int]]] = {
    "thresholds": (boxes.thresholds, lambda n: n - 1),
    "real_thresholds": (boxes.thresholds, lambda: 1),
    "rectangles": (boxes.rectangles, lambda k, n: k * (n - 1)),
    "real_rectangles": (boxes.rectangles, int),
    "monotone_monomials": (boxes.monotone_monomials, int),
    "monomials": (boxes.monomials, int),
    "clauses": (boxes.clauses, int),
}


def poster_models(cls: ConceptClass) -> tuple[str, ...]:
    """The models for which the poster has a learner of this family."""
    family = cls.family and cls.family[0]
    if family == "monotone_dnf":
        return "cs_dyn", "sd"
    return ("cs_min", "cs_prox", "sd") if family in POSTER else ()


def learner_for(
    cls: Any,
    name: str = "greedy",
    model: MeasureLike | None = None,
    distance: Any = None,
    step: Any = None,
    limits: Limits | None = None,
) -> Learner:
    """Return the "greedy" or the "optimal" learner of any class, or the "poster"'s learner of a family.

    The poster's `cs_prox` learner is `by_radius` of its `cs_min` one. Its `sd` learner, and the greedy one, come
    from `self_directed`.

    Args:
        cls: A `ConceptClass`, or a matrix.
        name: "greedy", "optimal" or "poster".
        model: The game. By default `cs_min`, or `cs_dyn` for the poster's monotone DNF.
        distance: A name, a matrix, a function or a graph. By default the class's own.
        step: For the poster under `cs_prox`: the step of the radii, which the reals need.
        limits: Those of the job that builds the learner's table. Each run has its own.
    """
    cls = cls if isinstance(cls, ConceptClass) else ConceptClass(cls)
    name = one_of("learner", name, NAMES)
    limits = limits or Limits()
    game = _game_for(cls, name, model)
    if name == "optimal":
        return policies.optimal(Problem.of(cls, game, distance), limits)
    if game == SelfDirected():
        inner = learner_for(cls, name, None, distance, limits=limits)
        return self_directed(inner, cls, None if inner.problem else distance)
    if name == "greedy":
        return policies.greedy(Problem.of(cls, game, distance), limits)
    if game == DynamicMetric():
        return policies.monotone_dnf(Problem.of(cls, game), limits)
    assert cls.family is not None
    family, parameters = cls.family
    learner_of, largest_distance = POSTER[family]
    nearest = learner_of(*parameters)
    if game == MinimumDistance():
        return nearest
    if step is None and cls.domain_size is None:
        raise InputError(f"under cs_prox, {cls.name} can only be approximated: give the step of the radii")
    domain = largest_distance(*parameters) if distance is None else cls
    return by_radius(nearest, domain, distance=distance, step=1 if step is None else step)


def _game_for(cls: ConceptClass, name: str, model: MeasureLike | None) -> QueryGame:
    if name != "poster":
        return game_of("cs_min" if model is None else model)
    models = poster_models(cls)
    if not models:
        raise InputError(f"the poster has learners for {', '.join(POSTER)} and monotone_dnf, not for {cls.name}")
    game = game_of(models[0] if model is None else model)
    if game not in map(game_of, models):
        raise InputError(f"the poster's learners for {cls.name} are for {', '.join(models)}, not for {game}")
    return game
