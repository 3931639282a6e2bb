"""Queries fixed in advance."""

from dataclasses import dataclass

from exactlearn.core.errors import InputError
from exactlearn.measures.measure import Symmetry
from exactlearn.measures.objective import Objective
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.subject import Subject
from exactlearn.measures.witnesses import FixedQueries
from exactlearn_solvers.bits.sets import Ints


@register
@dataclass(frozen=True)
class Nonadaptive(Objective):
    name = "nonadaptive"
    latex = r"\mathrm{NA}"
    summary = "the fewest queries of a game, fixed in advance, to which no two concepts could give the same replies"
    examples = ("nonadaptive(mq)", "nonadaptive(cs_min)", "nonadaptive(cs_prox)", "nonadaptive(eq)")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.game.counts_mistakes:
            raise InputError(f"nonadaptive counts queries, and {self.game} counts mistakes; try nonadaptive(mq)")

    @property
    def respects(self) -> Symmetry:  # type: ignore[override]
        return self.game.respects

    @property
    def is_stored(self) -> bool:  # type: ignore[override]
        return self.game.is_stored

    @property
    def is_monotone(self) -> bool:  # type: ignore[override]
        return self.game.is_monotone

    @property
    def may_rise(self) -> str:  # type: ignore[override]
        return self.game.may_rise

    @property
    def has_certificate(self) -> bool:  # type: ignore[override]
        return self.game.has_certificate

    def store_key(self, subject: Subject) -> bytes:
        return self.game.store_key(subject)

    def narrow(self, subject: Subject, progress: Progress) -> None:
        from exactlearn_solvers.separating.driver import Separation

        progress.upper = None  # A witness must show the upper bound, so one known from elsewhere is of no use.
        rules = self.game.rules(subject, progress.limits)
        game = rules.game(progress.limits)
        if game.symbols is not None:
            raise InputError(
                f"nonadaptive needs replies that are fixed in advance, and those of {self.game} change with"
                " the concepts that remain"
            )

        if game.size == 1:
            progress.witness = FixedQueries(())
            progress.report(0, 0)
            return

        def report(lower: int, asked: Ints) -> str:
            if progress.upper is None or len(asked) < progress.upper:
                progress.witness = FixedQueries(tuple(rules.queries[query] for query in asked.tolist()))
            return progress.report(lower, len(asked))

        Separation(game, progress.limits, report).narrow(progress.lower)
