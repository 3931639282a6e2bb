"""What a learner is, and the table on which it may play."""

import math
from bisect import bisect_right
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.moves import Query, Reply
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits

MODELS = ("mq", "cs_min", "cs_prox", "cs_dyn", "sd")
Dialogue = Generator[Query, Reply, Any]


class Board:
    """One query model on a tabulated class. A set of concepts is an int with a bit per row."""

    def __init__(self, cls: Any, model: str, distance: Any = None, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self.problem = Problem.of(cls, one_of("model", model, MODELS), distance)
        self.cls, self.model, self.rules = self.problem.cls, self.problem.measure.name, self.problem.rules(self.limits)

    @cached_property
    def _radii(self) -> dict[Hashable, tuple[int, list[Any]]]:
        """For each instance, the number of its first query and the radii that differ."""
        found: dict[Hashable, tuple[int, list[Any]]] = {}
        for number, query in enumerate(self.rules.queries):
            found.setdefault(query.instance, (number, []))[1].append(_radius(query.radius))
        return found

    def number(self, query: Query) -> int:
        """The query's number in the rules."""
        x = self.cls.column_of(query.instance)
        if self.model == "cs_prox":
            first, radii = self._radii[self.cls.instances[x]]
            return first + bisect_right(radii, _radius(query.radius)) - 1
        if self.model != "sd":
            return x
        if query.prediction not in (labels := self.cls.labels.tolist()):
            raise InputError(f"the prediction {query.prediction!r} is not a label of {self.cls.name}")
        return x * len(labels) + labels.index(query.prediction)

    def split(self, remaining: int, query: Query) -> dict[Reply, int]:
        """Each possible reply, with the concepts that could give it."""
        return self.rules.split(remaining, self.number(query))

    def after(self, remaining: int, query: Query, reply: Reply) -> tuple[Reply, int]:
        """A teacher's reply in full, and the concepts that it leaves."""
        point = None if reply.point is None else self.cls.instances[self.cls.column_of(reply.point)]
        for legal, left in self.split(remaining, query).items():
            if (legal.label, legal.point) == (reply.label, point) and reply.point_label in (None, legal.point_label):
                return legal, left
        raise InputError(
            f"the teacher contradicts itself or {self.cls.name}: after its earlier replies,"
            f" no concept can reply '{reply}' to '{query}'"
        )

    def labelling(self, answer: Any) -> list[Hashable]:
        """The labels that an answer gives: it is a function of an instance, or names a concept."""
        if callable(answer):
            return [answer(x) for x in self.cls.instances]
        return self.cls.labels[self.cls.codes[self.cls.row_of(answer)]].tolist()


def _radius(radius: Any) -> Any:
    exact = radius if radius == math.inf else fraction("a radius", radius)
    if exact < 0:
        raise InputError(f"a radius must be zero or more, not {radius}")
    return exact


@dataclass(frozen=True)
class Learner:
    """`play` is a generator function. It yields queries, is sent the replies, and returns its answer: a concept's
    name, or a function that labels instances. Under `mq`, `cs_min` and `cs_dyn` a query may be a bare instance.

    `board` is the table that it was made for, if any. If `memoryless`, each query depends only on the concepts that
    remain there. An `approximate` learner's answer may err near the target's boundary.
    """

    play: Callable[[], Dialogue]
    model: str = "cs_min"
    name: str = ""
    board: Board | None = None
    memoryless: bool = False
    approximate: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", one_of("model", self.model, MODELS))
        object.__setattr__(self, "name", self.name or getattr(self.play, "__name__", "the learner"))

    def dialogue(self) -> Dialogue:
        """Start a run, in which every query is a checked `Query`."""
        if not isinstance(own := self.play(), Generator):
            raise InputError(f"{self.name} must be a generator function, which yields its queries")
        needed = {"cs_prox": "radius", "sd": "prediction"}.get(self.model)
        reply: Any = None
        while True:
            try:
                asked = own.send(reply)
            except StopIteration as end:
                return end.value
            query = asked if isinstance(asked, Query) else Query(asked)
            if any((getattr(query, part) is not None) != (part == needed) for part in ("radius", "prediction")):
                form = f"Query(instance, {needed}=...)" if needed else "an instance alone"
                raise InputError(f"a query under {self.model} is {form}, and {self.name} yielded '{query}'")
            reply = yield query

    def board_for(self, cls: Any, distance: Any, limits: Limits | None = None) -> Board:
        """A board for its model. On the class that it was made for, the distance is by default the same too."""
        if (own := self.board) and own.cls is cls and distance is None:
            if own.model == self.model:
                return own
            distance = own.problem.distance
        return Board(cls, self.model, distance, limits)


def consulting(learner: Learner, answer: Callable[[Any], Dialogue]) -> Dialogue:
    """Run a learner inside another, whose dialogue `answer(instance)` works out each reply."""
    inside, reply = learner.dialogue(), None
    while True:
        try:
            query = inside.send(reply)  # type: ignore[arg-type]
        except StopIteration as end:
            return end.value
        reply = yield from answer(query.instance)
