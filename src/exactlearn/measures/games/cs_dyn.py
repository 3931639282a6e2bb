"""Contrastive examples under the dynamic metric."""

from dataclasses import dataclass

import numpy as np

from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.contrasts import ContrastRules
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.game import Game
from exactlearn_solvers.runtime.limits import Limits


@register
@dataclass(frozen=True)
class DynamicMetric(QueryGame):
    name = "cs_dyn"
    latex = r"\mathcal{S}_{\mathrm{CS}_{\min}^{(d_{\mathcal{C}_t})}}"
    summary = "as cs_min, where d(x, y) is the number of remaining concepts that label x and y differently"
    has_certificate = is_stored = ends_by_instances = True
    may_rise = "its distance changes with the concepts"
    query_parts = ("instance",)
    respects = "permutations"

    def rules_on(self, subject: Subject) -> Rules:
        return DynamicRules(subject)

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        return batch.depths(batch.cells.reshape(batch.count, batch.instances, 2), np.tile(batch.symbols, batch.count))


class DynamicRules(ContrastRules):
    def game(self, limits: Limits) -> Game:
        """Its `symbols` tell the search that replies change with the set, so that no subset bounds a set."""
        cells, starts, symbols = self.checked_cells(limits)
        self.check_room(len(cells) * min(len(cells), 2 * len(self.cls)), limits)
        return Game(len(self.cls), cells, starts, symbols=symbols, symmetries=self.symmetries)
