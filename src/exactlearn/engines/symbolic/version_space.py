"""The concepts that could have given the replies so far, as a formula."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import z3

from exactlearn.core import arguments
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Reply
from exactlearn.engines.symbolic.confusable import Twins, as_query, problem_of
from exactlearn.formulas.concept import Concept
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.smt import terms

T = TypeVar("T")


class VersionSpace:
    """The concepts of `cls` that remain under `measure`: mq, cs_min or cs_prox. Nothing is listed.

    `time_limit` applies to each call, which raises `LimitReached` if it runs out or Z3 cannot decide.

    >>> from exactlearn import families
    >>> space = VersionSpace(families.monotone_monomials(3), "cs_min")
    >>> space.update((0, 0, 0), Reply(0, (1, 0, 1))).identified(), space.member()
    (True, <Concept And(v1, v3)>)
    """

    def __init__(self, cls: Any, measure: str = "cs_min", distance: Any = None, time_limit: Any = None) -> None:
        self.problem, self.time_limit = problem_of(cls, measure, distance), time_limit
        self._twins = self._run(lambda _: Twins(self.problem))

    def _run(self, job: Callable[[Limits], T]) -> T:
        with arguments.limits(self.time_limit) as limits:
            return supervised(lambda: job(limits), limits)

    def update(self, query: Any, reply: Any) -> "VersionSpace":
        """Keep the concepts that could have given this very reply, a `Reply` or a bare label, and return self."""
        asked, space = as_query(query, self.problem.measure.name), self._twins.space
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if reply.point is not None and self.problem.measure.name == "mq":
            raise InputError("a reply under mq has a label and no point")

        def job(_: Limits) -> None:
            label, point_label = (
                None if given is None else space.code(given) for given in (reply.label, reply.point_label)
            )
            point = () if reply.point is None else space.read(reply.point)
            if label is None or (z3.is_bool(self._twins.cls.formula) and not {label, point_label} <= {0, 1, None}):
                raise InputError(f"the reply {reply!r} lacks a label of {self.problem.cls.name}")
            round = self._twins.ask(asked, Limits())  # Half an update would leave a wrong space.
            known = [(round.label, label), (round.found, len(point)), *zip(round.point, point)]
            known += [] if point_label is None else [(round.point_label, point_label)]
            self._twins.add(*[terms.equals(term, value) for term, value in known])

        self._run(job)
        return self

    def member(self) -> Concept | None:
        """A remaining concept, or None if the replies fit none."""

        def job(limits: Limits) -> Concept | None:
            model = self._twins.model(limits)
            return None if model is None else self._twins.concept(model, self._twins.pair[0])

        return self._run(job)

    def disagreement(self) -> Hashable:
        """An instance that two remaining concepts label differently, or None."""

        def job(limits: Limits) -> Hashable:
            model = self._twins.model(limits, self._twins.apart)
            return None if model is None else self._twins.space.name(terms.values(model, self._twins.instance))

        return self._run(job)

    def identified(self) -> bool:
        """Whether exactly one concept remains."""
        return self.disagreement() is None and self.member() is not None

    def __repr__(self) -> str:
        return f"<VersionSpace of {self.problem} after {len(self._twins.rounds)} replies>"
