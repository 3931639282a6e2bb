"""Measures that are the least worst-case cost of a game between a learner and an adversary."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

from exactlearn.measures.measure import Measure
from exactlearn.measures.optimal_play import OptimalPlay, SearchPolicy
from exactlearn.measures.progress import Progress
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.runtime.limits import Limits


@dataclass(frozen=True)
class QueryGame(Measure):
    """A game declares its `Rules`. The search, its pruning and the strategy come with them."""

    typed_as: ClassVar[str] = "an instance"  # What a person types to ask a query.
    query_parts: ClassVar[tuple[str, ...]] = ()  # The fields of `Query` that one has, if `rules.number` reads them.
    counts_mistakes: ClassVar[bool] = False  # A query carries a prediction, and costs only if that is wrong.
    # What a reply holds, where it can be had from one concept's formula: the label alone, or with a nearest
    # contrast, or with one within a radius. The engines on formulas refuse a game that has none.
    reply_form: ClassVar[Literal["label", "nearest", "within"] | None] = None
    ends_by_instances: ClassVar[bool] = False  # One round per instance is always enough.
    has_one_reply: ClassVar[bool] = False  # No teacher has a choice, as far as is known before `reply_matrix`.
    is_compared: ClassVar[bool] = True  # `compare` lists it, with the learners that play it.

    @property
    def reads_only_order(self) -> bool:
        return self.reply_form is not None

    def largest_value(self, instances: int) -> int | None:
        return instances if self.ends_by_instances else None

    @abstractmethod
    def rules_on(self, subject: Subject) -> Rules:
        """The rules on a subject that is tabulated."""

    def rules(self, subject: Subject, limits: Limits | None = None) -> Rules:
        subject.tabulate(limits)
        return self.rules_on(subject)

    def policy(self, subject: Subject, memory: int) -> SearchPolicy:
        return SearchPolicy(partial(self.rules, subject), memory)

    def narrow(self, subject: Subject, progress: Progress) -> None:
        limits = progress.limits
        progress.policy = policy = self.policy(subject, limits.memory)
        if self.ends_by_instances:
            progress.report(upper=subject.cls.domain_size)
        play = OptimalPlay(self.rules(subject, limits), limits, policy.groups)
        everyone, owed = play.rules.everyone, play.rules.owed()
        one_by_one = len(subject.cls) - 1 + owed
        if play.is_finished(everyone):
            progress.report(owed, owed)
            return
        # Until its game is built, a model without an upper bound is not known to end at all.
        progress.report(1 + owed, None if progress.upper is None else one_by_one)
        if not progress.bounds.exact:
            limits.check()
            lower, upper = progress.lower - owed, (progress.upper or one_by_one) - owed

            def report(lower: int, upper: int) -> str:
                return progress.report(lower + owed, upper + owed)

            play.search.narrow(play.items(everyone), lower, upper, report, progress.team)
