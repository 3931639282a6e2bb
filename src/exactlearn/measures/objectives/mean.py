"""The least expected number of queries."""

import math
import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query
from exactlearn.core.names import show
from exactlearn.core.weights import proportions
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.games.mq import Membership
from exactlearn.measures.measure import Symmetry, parameter, written
from exactlearn.measures.objective import Objective
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.rules import MatrixRules, Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import NONE, Ints, elements
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.runtime.limits import Limits

MAX_BATCH_INSTANCES = 6  # A batch visits all 3^n partial labellings.
BATCH_CLASSES = 2**14


@dataclass(frozen=True, eq=False)
class Prior:
    """Weights as the user gave them, which are read once the class is known."""

    given: Any
    name: str = "given"

    @staticmethod
    def of(given: Any) -> "Prior":
        if isinstance(given, str):
            return Prior(re.findall(r"[^\s,;\[\]()]+", given), written(given))
        return given if isinstance(given, Prior) else Prior(list(given) if isinstance(given, Iterator) else copy(given))


@register
@dataclass(frozen=True)
class Mean(Objective):
    name = "mean"
    latex = r"\mathbb{E}"
    summary = "the least expected number of queries of a game, with the target drawn from a prior"
    examples = ("mean(mq)", "mean(cs_min(ties=first))", "mean(cs_prox(ties=first))")
    may_rise = "without its easy targets, a class has a higher mean"

    prior: Prior | None = parameter(Prior.of, "WEIGHTS", None)
    first: Any = parameter(lambda query: tuple(query) if isinstance(query, list | np.ndarray) else query, "QUERY", None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.game.has_one_reply:
            raise InputError(
                f"mean needs a game in which each concept has one fixed reply to a query, and {self.game} is none;"
                " write mean(mq), mean(guesses), mean(cs_min(ties=first)) or mean(cs_prox(ties=first))"
            )

    @property
    def respects(self) -> Symmetry:  # type: ignore[override]
        return self.game.respects if self.prior is None and self.first is None else "none"

    @property
    def is_stored(self) -> bool:  # type: ignore[override]
        return self.game.is_stored

    @property
    def has_certificate(self) -> bool:  # type: ignore[override]
        return self.game.has_certificate

    def weights(self, cls: ConceptClass) -> list[int]:
        """The prior of each row, in coprime whole numbers."""
        weights = proportions("prior", self.prior and self.prior.given, "concept", cls.concepts, cls.merged)
        if (least := weights.min()) <= 0:
            name, fault = cls.concepts[int(weights.argmin())], "negative" if least else "zero"
            raise InputError(f"the prior of a mean must be positive, and that of concept {show(name)} is {fault}")
        return weights.tolist()

    def first_query(self, rules: Rules) -> int:
        if self.first is None:
            return NONE
        if isinstance(rules, MatrixRules):
            return rules.number(self._as_query())
        for spell in (lambda query: query, show):
            if self.first in (spelled := list(map(spell, rules.queries))):
                return spelled.index(self.first)
        raise InputError(f"{self.first!r} is not a query of {self.game}")

    def _as_query(self) -> Query:
        if isinstance(self.first, Query):
            return self.first
        if "radius" not in self.game.query_parts:
            return Query(self.first)
        instance, _, radius = self.first.rpartition(" ") if isinstance(self.first, str) else ("", "", "")
        if not instance:
            raise InputError(f"a first query of {self.game} is an instance and a radius, as in first='01 1'")
        return Query(instance, fraction("the radius", radius))

    def store_key(self, subject: Subject) -> bytes:
        """The weights are listed in an order of the rows that depends only on their content."""
        parts, cls = [], subject.cls
        if self.prior is not None:
            parts += [hex(weight) for _, weight in sorted(zip(map(bytes, cls.codes.astype(">u4")), self.weights(cls)))]
        if self.first is not None:
            parts.append(f"first {self.first_query(self.game.rules(subject))}")
        return " ".join(parts).encode() + b"\n" + self.game.store_key(subject)

    def weighted(self, subject: Subject, limits: Limits) -> "Weighted":
        rules = self.game.rules(subject, limits)
        weights, first = self.weights(subject.cls), self.first_query(rules)
        if rules.answer(rules.everyone) is not None:  # The game is over before its first query.
            first = NONE
        game = rules.reply_matrix(limits)
        rows = np.array(sorted(range(len(weights)), key=lambda row: -weights[row]))
        falling = [weights[row] for row in rows.tolist()]
        by_weight = game if falling == weights else replace(game, codes=game.codes[rows])
        return Weighted(game, rows, by_weight, falling, first, rules.owed())

    def narrow(self, subject: Subject, progress: Progress) -> None:
        from exactlearn_solvers.mean.totals import Totals

        # A strategy must show the upper bound, so one known from elsewhere is of no use.
        progress.lower, progress.upper = Fraction(progress.lower), None
        weighted = self.weighted(subject, progress.limits)

        @lru_cache(maxsize=1)  # Long fractions are slow to reduce, and the search reports at every look at the clock.
        def report_totals(least: int, most: int) -> str:
            upper = weighted.mean(most)
            if progress.upper is None or upper < progress.upper:
                progress.policy = weighted.policy(totals.moves, upper)
            return progress.report(weighted.mean(least), upper)

        def report() -> str:
            return report_totals(totals.lower, totals.upper)

        totals = Totals(weighted.by_weight, weighted.weights, weighted.first, progress.limits, report)
        try:
            totals.close(math.ceil((progress.lower - weighted.owed) * sum(weighted.weights)), progress.team)
        finally:
            report()

    def on_batch(self, batch: Batch, distance: Distance | None) -> NDArray[Any]:
        if self != Mean(Membership()) or batch.instances > MAX_BATCH_INSTANCES:
            return super().on_batch(batch, distance)
        totals = []
        for start in range(0, batch.count, BATCH_CLASSES):
            batch.limits.check()
            totals.append(_membership_totals(batch.tables[start : start + BATCH_CLASSES]))
        distinct, places = np.unique(np.concatenate(totals), return_inverse=True)
        return np.array([Fraction(total, batch.concepts) for total in distinct.tolist()], object)[places]


def _membership_totals(tables: NDArray[np.uint8]) -> NDArray[np.int16]:
    """The least total of `mq` for many tiny classes at once, by recursion over partial labellings."""
    count, _, instances = tables.shape
    holds = np.zeros((2**instances, count), np.int16)
    holds[tables @ (1 << np.arange(instances)), np.arange(count)[:, None]] = 1

    @cache
    def size_and_total(asked: int, ones: int) -> tuple[Any, Any]:
        bits = [1 << x for x in range(instances) if not asked >> x & 1]
        if not bits:
            return holds[ones], 0 * holds[ones]
        halves = [(*size_and_total(asked | bit, ones), *size_and_total(asked | bit, ones | bit)) for bit in bits]
        size = halves[0][0] + halves[0][2]
        # A query that leaves one side empty is not asked, and costs nothing.
        return size, np.min([size * (a * b > 0) + left + right for a, left, b, right in halves], axis=0)

    return size_and_total(0, 0)[1]


@dataclass(frozen=True, eq=False)
class Weighted:
    """A game as the search takes it. Item i of `by_weight` is row `rows[i]` of `game`, and the `weights` fall."""

    game: ReplyMatrix
    rows: Ints
    by_weight: ReplyMatrix
    weights: list[int]
    first: int
    owed: int  # The winning query, which totals leave out.

    def mean(self, total: int) -> Fraction:
        return Fraction(total, sum(self.weights)) + self.owed

    def policy(self, moves: dict[tuple[int, int], int], mean: Fraction) -> "TreePolicy":
        return TreePolicy(self.game, np.argsort(self.rows), moves, self.first, mean)


@dataclass(frozen=True, eq=False)
class TreePolicy:
    """A tree that is written out. `places` numbers the rows as `moves` does, and `bound` is the budget at its root."""

    game: ReplyMatrix
    places: Ints
    moves: dict[tuple[int, int], int]
    first: int
    bound: Fraction

    def __call__(self, remaining: int, budget: Fraction) -> int:
        if self.first != NONE and budget == self.bound:
            return self.first
        rows, codes = elements(remaining), self.game.codes
        if len(rows) == 1:
            return int((codes[rows[0]] == self.game.win).argmax())
        query = self.moves.get((int(self.places[rows].min()), len(rows)))
        return int((codes[rows[0]] != codes[rows[1]]).argmax()) if query is None else query
