"""Equivalence queries, alone or with membership queries."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core.errors import InputError
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.dimensions.littlestone import Littlestone
from exactlearn.measures.games.proposals import LabellingRules, LargerClassRules, ProposalRules, contradicting
from exactlearn.measures.measure import Symmetry, parameter
from exactlearn.measures.progress import Progress
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, pack
from exactlearn_solvers.runtime.limits import Limits

ALL = "all"


@register
@dataclass(frozen=True)
class Equivalence(QueryGame):
    name = "eq"
    latex = r"\mathcal{S}[\mathrm{EQ}]"
    summary = "equivalence queries: propose a concept, and hear any instance where it errs; the last is not counted"
    typed_as = "a concept"
    may_rise = "a subclass has fewer concepts to propose; with `hypotheses` set to the class, they stay the same"
    has_certificate = is_stored = ends_by_instances = True
    query_parts = ("hypothesis",)
    respects = "flips"

    def rules_on(self, subject: Subject) -> Rules:
        return ProposalRules(subject)

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        return batch.depths(_replies(batch))


@register
@dataclass(frozen=True)
class MembershipAndEquivalence(QueryGame):
    name = "mq_eq"
    latex = r"\mathcal{S}[\mathrm{MQ}, \mathrm{EQ}]"
    summary = "each query is a membership or an equivalence query, as the learner likes"
    typed_as = "an instance, or propose and a concept"
    may_rise = Equivalence.may_rise
    has_certificate = is_stored = ends_by_instances = True
    is_compared = False
    respects = "flips"

    def rules_on(self, subject: Subject) -> Rules:
        return ProposalRules(subject, membership=True)

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        # A batch gives every query equally many replies, so the two labels are repeated.
        labels = batch.cells.reshape(batch.count, batch.instances, 2)[:, :, np.arange(batch.instances + 1) % 2]
        return batch.depths(np.concatenate([labels, _replies(batch)], axis=1))


def _replies(batch: Batch) -> Any:
    """For each class and concept, the replies to proposing it."""
    is_wrong = contradicting(batch.tables, batch.starts, batch.symbols)
    cells = np.nonzero(is_wrong)[-1].reshape(batch.tables.shape)
    wrong = batch.cells[np.arange(batch.count)[:, None, None], cells, 0]
    accepted = np.resize(pack(np.eye(batch.concepts, dtype=bool)), (batch.count, batch.concepts, 1))
    return np.concatenate([wrong, accepted], axis=2)


def _hypotheses(given: Any) -> ConceptClass | str:
    from exactlearn import families, files

    if not isinstance(given, str):
        return as_class(given)
    if given.lower() == ALL:
        return ALL
    classes = [files.read(given)] if re.search(r"\.[a-zA-Z]\w*$", given) else families.parse(given)
    if len(classes) > 1:
        raise InputError(f"the hypotheses are one class, and {given} names {len(classes)}")
    classes[0].name = given.replace(" ", "") if classes[0].family else given  # So that the measure prints as typed.
    return classes[0]


@register
@dataclass(frozen=True)
class WiderEquivalence(QueryGame):
    name, latex = Equivalence.name, Equivalence.latex
    summary = "as eq, where proposals come from a larger class H: a family, a file, or all labellings"
    examples: ClassVar[tuple[str, ...]] = ("eq(hypotheses=all)",)
    typed_as = "a hypothesis"
    has_certificate = is_stored = is_monotone = ends_by_instances = True
    membership: ClassVar[bool] = False

    hypotheses: Any = parameter(_hypotheses, "H")

    @property
    def respects(self) -> Symmetry:  # type: ignore[override]
        return "flips" if self.hypotheses == ALL else "none"

    @property
    def files(self) -> list[str]:
        return [] if self.hypotheses == ALL else [self.hypotheses.name]

    def rules(self, subject: Subject, limits: Limits | None = None) -> Rules:
        if self.hypotheses != ALL:
            self.hypotheses.tabulate(limits)
        return super().rules(subject, limits)

    def rules_on(self, subject: Subject) -> Rules:
        if self.hypotheses == ALL:
            return LabellingRules(subject, self.membership)
        return LargerClassRules(subject, self.membership, self.hypotheses)

    def narrow(self, subject: Subject, progress: Progress) -> None:
        if self.hypotheses != ALL or self.membership:
            return super().narrow(subject, progress)
        progress.policy = self.policy(subject, progress.limits.memory)
        try:  # A counter-example to any labelling is a mistake at an instance of the adversary's choice.
            Littlestone().narrow(subject, progress)
        finally:
            progress.witness = None

    def store_key(self, subject: Subject) -> bytes:
        if self.hypotheses == ALL:
            return b""
        return np.unique(LargerClassRules(subject, False, self.hypotheses).codes, axis=0).astype("<u4").tobytes()


@register
@dataclass(frozen=True)
class WiderMembershipAndEquivalence(WiderEquivalence):
    name, latex = MembershipAndEquivalence.name, MembershipAndEquivalence.latex
    summary = "as mq_eq, where proposals come from a larger class H: a family, a file, or all labellings"
    examples = ("mq_eq(hypotheses=all)",)
    typed_as = "an instance, or propose and a hypothesis"
    membership = True
