"""Guessing games, such as Mastermind and Wordle."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from exactlearn.core.errors import InputError
from exactlearn.core.moves import Reply
from exactlearn.core.names import show
from exactlearn.measures.games.mq import MembershipRules
from exactlearn.measures.measure import parameter
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.runtime.limits import Limits


def _label(given: object) -> Hashable:
    if not isinstance(given, Hashable):
        raise InputError(f"win must be one label, not {given!r}")
    return given


@register
@dataclass(frozen=True)
class Guesses(QueryGame):
    name = "guesses"
    summary = "as mq, but the game ends only on the label L, and that last query counts"
    has_certificate = is_stored = is_monotone = ends_by_instances = has_one_reply = True
    fits_every_class = is_compared = False
    respects = "permutations"

    win: Hashable = parameter(_label, "L", None)

    def rules_on(self, subject: Subject) -> "GuessRules":
        return GuessRules(subject, subject.cls.win if self.win is None else self.win)

    def store_key(self, subject: Subject) -> bytes:
        return f"win {self.rules_on(subject).win_code}".encode()


class GuessRules(MembershipRules):
    """The `game` is that of `mq`. The worst case is one more, since a last guess can win for one concept only."""

    def __init__(self, subject: Subject, win: Hashable) -> None:
        super().__init__(subject)
        cls = self.cls
        if win is None:
            raise InputError(f"{cls.name} has no winning label of its own; name one, as in guesses(win=1)")
        spelled = list(map(show, self.labels))
        if win not in self.labels and win not in spelled:
            raise InputError(f"the winning label {show(win)} is not a label of {cls.name}")
        self.win_code = self.labels.index(win) if win in self.labels else spelled.index(str(win))
        self.win = self.labels[self.win_code]
        wins = cls.codes == self.win_code
        for row in np.flatnonzero(~wins.any(axis=1)).tolist():
            raise InputError(f"no guess wins against {show(cls.concepts[row])}: it labels no instance {show(win)}")
        for x in np.flatnonzero(wins.sum(axis=0) > 1).tolist():
            one, other = (show(cls.concepts[row]) for row in np.flatnonzero(wins[:, x])[:2].tolist())
            raise InputError(
                f"a guess may win against one concept only, but {show(cls.instances[x])} wins against {one} and {other}"
            )
        self.winning: Ints = wins.argmax(axis=1)  # For each concept, the first guess that wins against it.

    def reply_matrix(self, limits: Limits) -> ReplyMatrix:
        return ReplyMatrix(self.cls.codes, self.win_code).narrowed(limits)

    def owed(self, last: Reply | None = None) -> int:
        return int(last is None or last.label != self.win)

    def closing_query(self, row: int) -> int:
        return self.winning.item(row)

    def symmetries(self, members: Words, limits: Limits) -> Permutations:
        """They keep the winning label, and so the cost of each play too."""
        from exactlearn_solvers.symmetry.automorphisms import MAX_RENAMED, automorphisms

        cells, starts, symbols = self.cells
        return self.with_queries(automorphisms(len(self.cls), cells, starts, members, limits, symbols + MAX_RENAMED))
