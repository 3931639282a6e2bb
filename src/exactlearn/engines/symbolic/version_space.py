"""The concepts that could have given the replies so far, as a formula."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import z3

from exactlearn.core import arguments
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Reply
from exactlearn.engines.symbolic.confusable import ConfusablePair, as_query, problem_of
from exactlearn.formulas.concept import Concept
from exactlearn.measures.expressions import MeasureLike
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.smt import terms

T = TypeVar("T")


class VersionSpace:
    """The concepts of `cls` that remain after the replies so far. Nothing is listed.

    Args:
        cls: A `SymbolicClass`, a family or a matrix.
        measure: "mq", "cs_min" or "cs_prox".
        distance: A name or a `Metric`; for a class with a table, also a matrix. By default the class's own.
        time_limit: Seconds for each call, which raises `LimitReached` if they run out or Z3 cannot decide.

    >>> from exactlearn import families
    >>> space = VersionSpace(families.monotone_monomials(3), "cs_min")
    >>> space.update((0, 0, 0), Reply(0, (1, 0, 1))).identified(), space.member()
    (True, <Concept And(v1, v3)>)
    """

    def __init__(
        self, cls: Any, measure: MeasureLike = "cs_min", distance: Any = None, time_limit: float | None = None
    ) -> None:
        self.problem = problem_of(cls, measure, distance)
        self.time_limit = time_limit
        self._pair = self._run(lambda _: ConfusablePair(self.problem))

    def _run(self, job: Callable[[Limits], T]) -> T:
        with arguments.limits(self.time_limit) as limits:
            return supervised(lambda: job(limits), limits)

    def update(self, query: Any, reply: Any) -> "VersionSpace":
        """Keep the concepts that could have given this very reply, and return self.

        Args:
            query: A `Query` or an instance; under cs_prox, a pair of an instance and a radius.
            reply: A `Reply`, or a bare label.
        """
        game, space = self.problem.game, self._pair.space
        asked = as_query(query, game)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if reply.point is not None and game.reply_form == "label":
            raise InputError(f"a reply under {game} has a label and no point")

        def job(_: Limits) -> None:
            label = None if reply.label is None else space.code(reply.label)
            point_label = None if reply.point_label is None else space.code(reply.point_label)
            point = () if reply.point is None else space.read(reply.point)
            if label is None or (z3.is_bool(self._pair.cls.formula) and not {label, point_label} <= {0, 1, None}):
                raise InputError(f"the reply {reply!r} lacks a label of {self.problem.cls.name}")
            round = self._pair.ask(asked, Limits())  # Half an update would leave a wrong space.
            known = [(round.label, label), (round.found, len(point)), *zip(round.point, point)]
            if point_label is not None:
                known.append((round.point_label, point_label))
            self._pair.add(*[terms.equals(term, value) for term, value in known])

        self._run(job)
        return self

    def member(self) -> Concept | None:
        """A remaining concept, or None if the replies fit none."""

        def job(limits: Limits) -> Concept | None:
            model = self._pair.model(limits)
            return None if model is None else self._pair.concept(model, self._pair.parameters[0])

        return self._run(job)

    def disagreement(self) -> Hashable:
        """An instance that two remaining concepts label differently, or None."""

        def job(limits: Limits) -> Hashable:
            model = self._pair.model(limits, self._pair.apart)
            return None if model is None else self._pair.space.name(terms.values(model, self._pair.instance))

        return self._run(job)

    def identified(self) -> bool:
        """Whether exactly one concept remains."""
        return self.disagreement() is None and self.member() is not None

    def __repr__(self) -> str:
        return f"<VersionSpace of {self.problem} after {len(self._pair.rounds)} replies>"
