"""Contrastive teachers who may miss the nearest contrast, or who break ties in a known way."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from exactlearn.core.errors import one_of
from exactlearn.measures.contrasts import ContrastRules
from exactlearn.measures.games.cs_min import MinimumDistance
from exactlearn.measures.games.cs_prox import Proximity, ProximityRules
from exactlearn.measures.lengths import NOTHING, Lengths, length
from exactlearn.measures.measure import Measure, Symmetry, parameter
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.limits import Limits


def _ties(given: Any) -> str:
    return one_of("rule for ties", given, ("any", "first"))


def _noise(given: Any) -> Any:
    return given if callable(given) else length("noise", given)


@dataclass(frozen=True)
class ContrastVariant(QueryGame):
    """Each variant has the field `ties`."""

    name = "cs_min"
    needs_distance = takes_eps = has_certificate = is_stored = is_monotone = ends_by_instances = True
    query_parts: ClassVar[tuple[str, ...]] = MinimumDistance.query_parts

    @property
    def first_only(self) -> bool:
        return self.parameters.get("ties") == "first"

    @property
    def has_one_reply(self) -> bool:  # type: ignore[override]
        return self.first_only

    @property
    def respects(self) -> Symmetry:  # type: ignore[override]
        return "none" if self.first_only else "permutations"

    def without_error(self) -> Measure:
        return FirstNearest("first") if self.first_only else MinimumDistance()


@register
@dataclass(frozen=True)
class FirstNearest(ContrastVariant):
    summary = "as cs_min, where the teacher gives the first nearest contrast in column order"
    examples = ("cs_min(ties=first)",)
    reads_only_order = True

    ties: str = parameter(_ties, "first")

    def simplified(self) -> Measure:
        return self.without_error()

    def rules_on(self, subject: Subject) -> Rules:
        return ImperfectRules(subject, self.first_only)


@register
@dataclass(frozen=True)
class FirstWithin(FirstNearest):
    name = "cs_prox"
    summary = "as cs_prox, where the teacher gives the first contrast within the radius in column order"
    examples = ("cs_prox(ties=first)",)
    typed_as, query_parts = Proximity.typed_as, Proximity.query_parts

    def simplified(self) -> Measure:
        return self if self.first_only else Proximity()

    def rules_on(self, subject: Subject) -> Rules:
        return FirstWithinRules(subject, self.first_only)


@register
@dataclass(frozen=True)
class Slack(ContrastVariant):
    summary = "as cs_min, where the contrast may be up to S further from x than the nearest"
    examples = ("cs_min(slack=1)", "cs_min(slack=1, ties=first)")

    slack: Any = parameter(partial(length, "slack"), "S")
    ties: str = parameter(_ties, "first", "any")

    def simplified(self) -> Measure:
        return self if self.slack else self.without_error()

    def rules_on(self, subject: Subject) -> Rules:
        lengths = Lengths(subject.distances)
        return ImperfectRules(subject, self.first_only, lengths.levels, lengths.beyond(self.slack))


@register
@dataclass(frozen=True)
class Noise(ContrastVariant):
    summary = "as cs_min, where the contrast may be up to G from a nearest one"
    examples = ("cs_min(noise=1)", "cs_min(noise=2, ties=first)")

    noise: Any = parameter(_noise, "G")
    ties: str = parameter(_ties, "first", "any")

    @property
    def is_stored(self) -> bool:  # type: ignore[override]
        return not callable(self.noise)

    def simplified(self) -> Measure:
        return self if self.noise else self.without_error()

    def rules_on(self, subject: Subject) -> Rules:
        lengths = Lengths(subject.distances)
        return ImperfectRules(subject, self.first_only, lengths.levels, lengths.within(self.noise), from_contrast=True)


class ImperfectRules(ContrastRules):
    """See `list_imperfect_replies`. `levels` rank all distances on one scale, so a symmetry must keep the lengths."""

    def __init__(
        self,
        subject: Subject,
        first_only: bool,
        levels: Ints | None = None,
        reach: Ints | None = None,
        from_contrast: bool = False,
    ) -> None:
        super().__init__(subject)
        self.levels = self.ranks if levels is None else levels
        self.reach = np.full(len(self.ranks), NOTHING) if reach is None else reach
        self.first_only, self.from_contrast = first_only, from_contrast
        self.keeps_nearness = not first_only

    @cached_property
    def _column_of(self) -> Ints:
        return np.repeat(np.arange(self.cls.shape[1]), np.diff(self.cells[1]))

    def write_replies(self, cells: Words, asked: tuple[Ints, Ints], replies: Words, origins: Ints, ends: Ints) -> None:
        from exactlearn_solvers.games.imperfect import list_imperfect_replies

        if self.from_contrast:
            self.order_up_to(len(self.ranks) - 1)
        (_, starts, symbols), (columns, radii) = self.cells, asked
        teacher = self._column_of, self.reach, self.from_contrast, self.first_only
        list_imperfect_replies(
            cells, starts, symbols, columns, radii, self.orders, self.levels, replies, origins, ends, *teacher
        )

    def kept_by_symmetries(self) -> tuple[bool, Ints | None]:
        return True, self.levels

    def symmetries(self, members: Words, limits: Limits) -> Permutations:
        """The matrix's symmetries change which contrast is first, so then only the game's own will do."""
        from exactlearn_solvers.symmetry.automorphisms import automorphisms

        if not self.first_only:
            return super().symmetries(members, limits)
        game = self.game(limits)
        return automorphisms(game.size, game.replies, game.starts, members, limits)


class FirstWithinRules(ImperfectRules, ProximityRules):
    def unlisted_game(self, limits: Limits) -> None:
        """A table has only the perfect teacher's replies."""
