"""Contrastive examples at minimum distance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.contrasts import ContrastRules
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass


@register
@dataclass(frozen=True)
class MinimumDistance(QueryGame):
    name = "cs_min"
    latex = r"\mathcal{S}_{\mathrm{CS}_{\min}^d}"
    summary = "contrastive queries: c(x), and any nearest instance with another label"
    needs_distance = takes_eps = has_certificate = is_stored = is_monotone = has_clauses = ends_by_instances = True
    query_parts = ("instance",)
    respects = "permutations"
    reply_form = "nearest"

    def rules_on(self, subject: Subject) -> Rules:
        return ContrastRules(subject)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import forces_contrasts

        return forces_contrasts(cls, 0, k, False)

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        return batch.under(distance, by_radius=False)
