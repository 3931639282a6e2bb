"""Learners made from a minimum-distance learner."""

import math
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.moves import Query, Reply
from exactlearn.learners.contrastive.learner import Dialogue, Learner, consulting
from exactlearn_solvers.bits.sets import elements

MAX_RADII = 2**62


def _check_model(learner: Any, *models: str) -> None:
    if not isinstance(learner, Learner) or learner.model not in models:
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

    With s radii that takes ⌈log₂(s + 1)⌉ queries, as there may be no contrast. `domain` is a class, whose distances
    are the radii, or the largest distance, up to which they are the multiples of `step`. On the reals, each
    contrast is then at most `step` farther than the nearest.
    """
    _check_model(learner, "cs_min")
    board = learner.board_for(domain, distance) if isinstance(domain, ConceptClass) else None
    scale, count = (1, 0) if board else _steps(domain, step)

    @cache
    def radii(instance: Any) -> Sequence[Any]:
        if not board:
            return range(1, count + 1)
        x, gaps = board.cls.column_of(instance), board.problem.distances
        # The radius 0 is worth trying only if another instance is there, or as the only way to ask for the label.
        return gaps.radii(x)[int(np.count_nonzero(gaps.ranks[x] == 0) == 1) :] or [0]

    def nearest(instance: Any) -> Dialogue:
        choices, found = radii(instance), None
        low, high = 0, len(choices)
        while low < high:
            middle = (low + high) // 2
            reply = yield Query(instance, choices[middle] * scale)
            if reply.point is None:
                low = middle + 1
            elif reply.distance is None:
                found, high = reply, middle
            else:
                found, high = reply, bisect_left(choices, reply.distance, low, middle, key=lambda r: r * scale)
        return found or reply

    name, rough = f"{learner.name} by radius", learner.approximate or scale != 1
    return Learner(lambda: consulting(learner, nearest), "cs_prox", name, board or learner.board, approximate=rough)


def self_directed(learner: Learner, cls: Any, distance: Any = None) -> Learner:
    """Theorem 1: a self-directed learner that makes at most two mistakes for each query of a `cs_min` or `cs_dyn` one.

    For a query x it predicts the smallest label at x. It then goes through the instances from the nearest to the
    farthest, predicting the label of x, until that is wrong. At the end it predicts the rest by the answer.
    """
    _check_model(learner, "cs_min", "cs_dyn")
    board = learner.board_for(cls, distance)
    cls = board.cls

    def order(x: int, remaining: int) -> list[int]:
        if board.model == "cs_min":
            gaps = board.problem.distances.ranks[x]
        else:
            codes = cls.codes[elements(remaining)]
            gaps = np.count_nonzero(codes != codes[:, [x]], axis=0)
        return np.argsort(gaps, kind="stable").tolist()

    def play() -> Dialogue:
        seen: dict[int, Hashable] = {}
        remaining = board.rules.everyone

        def label(x: int, prediction: Hashable) -> Dialogue:
            if x not in seen:
                seen[x] = (yield Query(cls.instances[x], prediction=prediction)).label
            return seen[x]

        def nearest(instance: Any) -> Dialogue:
            nonlocal remaining
            x = cls.column_of(instance)
            reply = Reply((yield from label(x, cls.labels.item(cls.codes[:, x].min()))))
            for y in order(x, remaining):
                if (yield from label(y, reply.label)) != reply.label:
                    reply = Reply(reply.label, cls.instances[y], seen[y])
                    break
            reply, remaining = board.after(remaining, Query(instance), reply)
            return reply

        answer = yield from consulting(learner, nearest)
        for x, prediction in enumerate(board.labelling(answer)):
            yield from label(x, prediction)
        return answer

    return Learner(play, "sd", f"{learner.name} by Theorem 1", board)
