"""Learners made from a minimum-distance learner."""

import math
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.moves import Query, Reply
from exactlearn.core.play import Dialogue
from exactlearn.learners.contrastive.checking import after, labelling
from exactlearn.learners.contrastive.learner import Learner, consulting, game_of
from exactlearn.measures.radius_search import nearest_by_radius
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import Limits

MAX_RADII = 2**62


def _check_model(learner: Any, *models: str) -> None:
    if not isinstance(learner, Learner) or learner.game not in map(game_of, models):
        raise InputError(f"this reduction starts from a Learner for {' or '.join(models)}")


def _steps(largest: Any, step: Any) -> tuple[Any, int]:
    """The step, exactly, and how many of its multiples reach the largest distance."""
    reach, unit = fraction("the largest distance", largest), fraction("the step", step)
    if unit <= 0 or reach < 0:
        raise InputError(f"the step must be positive and the largest distance zero or more, not {step} and {largest}")
    if reach / unit > MAX_RADII:
        raise TooLarge("the step is too fine: the limit is 2^62 radii")
    return int(unit) if unit.denominator == 1 else unit, max(math.ceil(reach / unit), 1)


def by_radius(learner: Learner, domain: Any, *, distance: Any = None, step: Any = 1) -> Learner:
    """A `cs_prox` learner that finds each nearest contrast by binary search on the radius.

    With s radii that takes ⌈log₂(s + 1)⌉ queries, as there may be no contrast.

    Args:
        learner: A learner for `cs_min`.
        domain: A class, whose distances are the radii. Or the largest distance, up to which they are the multiples
            of `step`.
        distance: With a class: its distance, by default the learner's or the class's own.
        step: With a largest distance: on the reals, each contrast is at most this much farther than the nearest.
    """
    _check_model(learner, "cs_min")
    problem = learner.problem_on(domain, distance) if isinstance(domain, ConceptClass) else None
    if problem:
        problem.tabulate()
    scale, count = (1, 0) if problem else _steps(domain, step)

    @cache
    def radii(instance: Any) -> Sequence[Any]:
        if not problem:
            return range(1, count + 1)
        x = problem.cls.column_of(instance)
        distances = problem.distances.radii(x)
        # The radius 0 is worth trying only if another instance is there, or as the only way to ask for the label.
        alone = np.count_nonzero(problem.distances.ranks[x] == 0) == 1
        return distances[1:] if alone and len(distances) > 1 else distances

    def play(limits: Limits) -> Dialogue:
        return consulting(learner.dialogue(limits), lambda x: nearest_by_radius(x, radii(x), scale))

    name = f"{learner.name} by radius"
    approximate = learner.approximate or scale != 1
    return Learner(play, "cs_prox", name, problem or learner.problem, approximate=approximate, takes_limits=True)


def self_directed(learner: Learner, cls: Any, distance: Any = None) -> Learner:
    """Theorem 1: a self-directed learner that makes at most two mistakes for each query of a `cs_min` or `cs_dyn` one.

    For a query x it predicts the smallest label at x. It then goes through the instances from the nearest to the
    farthest, predicting the label of x, until that is wrong. At the end it predicts the rest by the answer.

    Args:
        learner: A learner for `cs_min` or `cs_dyn`.
        cls: The class that it learns.
        distance: Under `cs_min`, by default the learner's or the class's own.
    """
    _check_model(learner, "cs_min", "cs_dyn")
    problem = learner.problem_on(cls, distance)
    rules = learner.rules_of(problem)
    cls = problem.cls

    def order(x: int, remaining: int) -> list[int]:
        if problem.measure.needs_distance:
            gaps = problem.distances.ranks[x]
        else:
            codes = cls.codes[elements(remaining)]
            gaps = np.count_nonzero(codes != codes[:, [x]], axis=0)
        return np.argsort(gaps, kind="stable").tolist()

    def play(limits: Limits) -> Dialogue:
        seen: dict[int, Hashable] = {}
        remaining = rules.everyone

        def label(x: int, prediction: Hashable) -> Dialogue:
            if x not in seen:
                seen[x] = (yield Query(cls.instances[x], prediction=prediction)).label
            return seen[x]

        def nearest(instance: Any) -> Dialogue:
            nonlocal remaining
            x = cls.column_of(instance)
            smallest = cls.labels.item(cls.codes[:, x].min())
            reply = Reply((yield from label(x, smallest)))
            for y in order(x, remaining):
                if (yield from label(y, reply.label)) != reply.label:
                    reply = Reply(reply.label, cls.instances[y], seen[y])
                    break
            reply, remaining = after(rules, remaining, Query(instance), reply)
            return reply

        answer = yield from consulting(learner.dialogue(limits), nearest)
        for x, prediction in enumerate(labelling(cls, answer)):
            yield from label(x, prediction)
        return answer

    return Learner(play, "sd", f"{learner.name} by Theorem 1", problem, takes_limits=True)
