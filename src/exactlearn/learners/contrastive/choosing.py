"""The learner that a name stands for."""

from collections.abc import Callable
from typing import Any

from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core.errors import InputError, one_of
from exactlearn.learners.contrastive import boxes, policies
from exactlearn.learners.contrastive.learner import MODELS, Board, Learner
from exactlearn.learners.contrastive.reductions import by_radius, self_directed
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
    return ("cs_dyn", "sd") if family == "monotone_dnf" else ("cs_min", "cs_prox", "sd") if family in POSTER else ()


def learner_for(
    cls: Any,
    name: str = "greedy",
    model: str | None = None,
    distance: Any = None,
    step: Any = None,
    limits: Limits | None = None,
) -> Learner:
    """Return the "greedy" or the "optimal" learner of any class, or the "poster"'s learner of a family.

    `model` is by default `cs_min`, or `cs_dyn` for the poster's monotone DNF. The poster's `cs_prox` learner is
    `by_radius` of its `cs_min` one, which on the reals needs a `step`. Its `sd` learner, and the greedy one, come
    from `self_directed`.
    """
    cls, name = as_class(cls), one_of("learner", name, NAMES)
    models = poster_models(cls) if name == "poster" else ("cs_min", *MODELS)
    if not models:
        raise InputError(f"the poster has learners for {', '.join(POSTER)} and monotone_dnf, not for {cls.name}")
    model = models[0] if model is None else one_of("model", model, MODELS)
    if model not in models:
        raise InputError(f"the poster's learners for {cls.name} are for {', '.join(models)}, not for {model}")
    if name == "optimal":
        return policies.optimal(Board(cls, model, distance, limits))
    if model == "sd":
        inner = learner_for(cls, name, None, distance, limits=limits)
        return self_directed(inner, cls, None if inner.board else distance)
    if name == "greedy" or model == "cs_dyn":
        return (policies.greedy if name == "greedy" else policies.monotone_dnf)(Board(cls, model, distance, limits))
    assert cls.family is not None
    nearest, largest = (part(*cls.family[1]) for part in POSTER[cls.family[0]])
    assert isinstance(nearest, Learner)
    if model == "cs_min":
        return nearest
    if step is None and cls.domain_size is None:
        raise InputError(f"under cs_prox, {cls.name} can only be approximated: give the step of the radii")
    return by_radius(nearest, largest if distance is None else cls, distance=distance, step=1 if step is None else step)
