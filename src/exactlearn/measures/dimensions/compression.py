"""The size of the smallest sample compression scheme."""

from dataclasses import dataclass
from itertools import count
from math import comb

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import InputError
from exactlearn.measures.dimension import Dimension, DistinctColumns, by_halving
from exactlearn.measures.dimensions.vc import VapnikChervonenkis
from exactlearn.measures.measure import parameter, truth
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import CompressionScheme
from exactlearn_solvers.bits.sets import elements, from_int, unpack, words_for


@register
@dataclass(frozen=True)
class Compression(Dimension):
    """Twin instances may be merged: a scheme serves any part of the domain, and reads a twin as its first."""

    name = "compression"
    latex = r"\mathrm{SCS}"
    summary = "sample compression: the fewest examples to keep of any sample, from which a labelling fits all of it"
    examples = ("compression", "compression(labelled=false)")
    respects = "flips"
    has_certificate = is_stored = is_monotone = True
    ceiling = staticmethod(by_halving)

    labelled: bool = parameter(truth, "false", True)

    def check(self, cls: ConceptClass) -> None:
        if not self.labelled and len(cls.labels) > 2:  # With more there may be no scheme at all.
            raise InputError(f"{self} needs binary labels, and {cls.name} has {len(cls.labels)} labels")

    def _by_counting(self, patterns: int, instances: int, labels: int) -> int:
        """Different labellings of the same instances need different keys."""
        each = labels if self.labelled else 1
        return next(k for k in count() if sum(comb(instances, size) * each**size for size in range(k + 1)) >= patterns)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        from exactlearn_solvers.dimensions.compression import Samples
        from exactlearn_solvers.dimensions.scheme_walk import load
        from exactlearn_solvers.runtime.supervision import supervised
        from exactlearn_solvers.sat.compression import narrowing

        progress.report(self._by_counting(len(table.codes), len(table.columns), len(table.labels)))
        if len(table.labels) == 2 and self._by_counting(2**progress.upper, progress.upper, 2) > progress.lower:
            vc = Progress("vc", progress.limits, Bounds(0, progress.upper))
            try:
                VapnikChervonenkis().search(table, vc)
            finally:
                progress.report(self._by_counting(2**vc.lower, vc.lower, 2))

        samples, schemes = Samples(table.codes, len(table.labels), self.labelled), []
        steps = narrowing(samples, progress.lower, progress.upper, table.memory, progress.check)

        def is_slow() -> bool:
            for step in steps:
                if step is None:
                    return True
                lower, upper, scheme = step
                schemes.append(scheme)
                progress.report(lower, upper)
            return False

        try:
            while supervised(is_slow, progress.limits, uses_z3=False):
                load()
        finally:
            if schemes and schemes[-1] is not None:
                progress.witness = self._named(table, schemes[-1])

    def _named(self, table: DistinctColumns, scheme: dict[int, int]) -> CompressionScheme:
        cls, each = table.cls, max(len(table.labels), 2)
        instances = [cls.instances[x] for x in table.columns.tolist()]
        labels = table.labels * each  # A lone label stands for both cells.
        cells = each * len(instances)
        labellings = {}
        for key in sorted(scheme, key=lambda key: (key.bit_count(), key)):
            examples = [(instances[cell // each], labels[cell % each]) for cell in elements(key)]
            codes = unpack(from_int(scheme[key], words_for(cells)), cells).reshape(-1, each).argmax(axis=1)
            kept = tuple(examples if self.labelled else (x for x, _ in examples))
            labellings[kept] = dict(zip(instances, map(labels.__getitem__, codes.tolist())))
        twins = np.flatnonzero(table.first_alike != np.arange(cls.shape[1])).tolist()
        firsts = {cls.instances[x]: cls.instances[table.first_alike.item(x)] for x in twins}
        return CompressionScheme(labellings, self.labelled, firsts)
