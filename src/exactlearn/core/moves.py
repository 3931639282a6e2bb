"""What a learner asks, and what a teacher replies."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from exactlearn.core.names import show


@dataclass(frozen=True)
class Query:
    """An instance, with a `radius` under `cs_prox` or a `prediction` under `sd`. Under `eq`, a `hypothesis`."""

    instance: Hashable = None
    radius: Any = None
    prediction: Hashable = None
    hypothesis: Hashable = None

    def __str__(self) -> str:
        if self.hypothesis is not None:
            return f"propose {show(self.hypothesis)}"
        if self.prediction is not None:
            return f"predict {show(self.prediction)} at {show(self.instance)}"
        return f"ask {show(self.instance)}" + ("" if self.radius is None else f" within {self.radius}")


@dataclass(frozen=True)
class Reply:
    """The `label` of the query, and a contrastive `point` with its label and its `distance` from the query.

    `point` is None for ω, and where the model gives no contrast. Under `eq` there is no `label`: `point` is the
    counter-example, or None when the hypothesis is accepted.
    """

    label: Hashable = None
    point: Hashable = None
    point_label: Hashable = None
    distance: Any = field(default=None, compare=False)

    def __str__(self) -> str:
        contrast = f"{show(self.point)} is {show(self.point_label)}"
        if self.label is None:
            return "accepted" if self.point is None else contrast
        return show(self.label) + ("" if self.point is None else f", but {contrast}")


def round_cost(query: Query, reply: Reply) -> int:
    """A query about an instance costs one, unless it carries a prediction that is right."""
    return int(query.prediction is None or query.prediction != reply.label)
