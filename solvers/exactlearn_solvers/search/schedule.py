"""When to give costly help, symmetry and stronger covering bounds, to the frames that have proved slow.

The coach runs between slices of the search. It goes by work done and not by the clock, so every run is the same.
"""

from dataclasses import dataclass
from typing import Any

from exactlearn_solvers.games import lemmas
from exactlearn_solvers.games.game import Game, Permutations
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search.frame_covers import FrameCovers
from exactlearn_solvers.search.frame_symmetry import FrameSymmetry, root_group
from exactlearn_solvers.search.layout import EXACT, OPEN, Space, items_of

PATIENCE = 200_000  # The work after which a frame counts as slow.
LONGEST_SLICE = 2_000_000
SYMMETRY_COST = 1_500_000  # Of finding the group of a small game,
STABILISER_COST = 100  # and per point, of finding a stabiliser.
MAX_ALLOWANCE = 50_000_000


@dataclass
class Notes:
    """What the coach knows of one frame."""

    serial: int
    start: int
    covers: FrameCovers
    due: int = 0  # Its covers get another allowance once it has taken this much work.
    symmetry: FrameSymmetry | None = None


class Coach:
    def __init__(self, game: Game, details: list[Any], groups: dict[bytes, Permutations], limits: Limits) -> None:
        """Groups and covers that a logged lemma refers to are appended to `details`. `groups` keeps the last root's."""
        self.game, self.groups, self.limits = game, groups, limits
        self.notes: list[Notes] = []
        # Frames below the root get covers out of a credit, which grows slowly with the work and fast with each success.
        self.credit, self.seen, self.is_paying = 0, 0, False

        def number(space: Space, detail: Any) -> int:
            if space.log[lemmas.SIDE] != lemmas.NEITHER:
                details.append(detail)
            return max(len(details) - 1, 0)

        self.number = number

    def next_slice(self, work: int) -> int:
        """How much work the search should do before the coach looks again."""
        return PATIENCE if self.is_paying and self.credit > 0 else min(max(PATIENCE, work // 64), LONGEST_SLICE)

    def restart(self) -> None:
        """The root is to be decided for another budget."""
        for notes in self.notes[:1]:
            notes.due = 0
            notes.covers.restart()

    def help(self, space: Space) -> None:
        depth, work = int(space.state["depth"][0]), int(space.state["work"][0])
        frames = space.frames[: depth + 1]
        spent = (work - frames["start"][(frames["failures"] >= 0) & (frames["bound"] == OPEN)]).tolist()
        spent = [amount for amount in spent if amount >= PATIENCE]
        for level, serial in enumerate(frames["serial"][: len(spent)].tolist()):
            if level >= len(self.notes) or self.notes[level].serial != serial:
                self.notes[level:] = [Notes(serial, work - spent[level], FrameCovers(level, self.number))]
        self.credit, self.seen = self.credit + (work - self.seen) // 24, work
        if space.state["kind"][0] == EXACT and self._settles_by_covers(space, spent):
            return
        if spent and self._wants_symmetry(space, work - self.notes[0].start):
            self._pass_symmetry_down(space, spent)

    def _allowance(self, spent: int) -> int:
        return min(spent // (2 if self.is_paying else 6), MAX_ALLOWANCE)

    def _settles_by_covers(self, space: Space, spent: list[int]) -> bool:
        for level, (amount, notes) in enumerate(zip(spent, self.notes)):
            if amount >= notes.due and (self.credit > 0 or level == 0):
                notes.due = amount + min(amount, 4 * MAX_ALLOWANCE)
                used = notes.covers.spend(space, self._allowance(amount))
                self.credit -= used if level else 0
                if space.frames["bound"][level] != OPEN:
                    self.credit, self.is_paying = self.credit + 4 * amount, True
                    return True
        return False

    def _wants_symmetry(self, space: Space, spent: int) -> bool:
        """Whether the root's group is known, or the root has taken about as long as finding it would."""
        game = self.game
        # The graph has an edge per item and query, and where replies split the items, a vertex per reply.
        edges, vertices = game.size * min(game.queries, 4096), len(game.replies) * int(space.state["is_partition"][0])
        return (
            spent >= SYMMETRY_COST * (1 + edges / 100_000 + vertices / 150)
            or items_of(space, 0).tobytes() in self.groups
        )

    def _pass_symmetry_down(self, space: Space, spent: list[int]) -> None:
        """Go down the path for as long as there is symmetry, and the frames are slow enough to repay it."""
        if (above := self.notes[0].symmetry) is None:
            group = root_group(self.game, items_of(space, 0), self.groups, self.limits)
            above = self.notes[0].symmetry = FrameSymmetry(space, 0, group, self.number)
        for amount, notes in zip(spent[1:], self.notes[1:]):
            if not len(above.group) or amount < STABILISER_COST * above.group.shape[1]:
                return
            above.fix_move(space)
            above = notes.symmetry = notes.symmetry or above.below(space)
