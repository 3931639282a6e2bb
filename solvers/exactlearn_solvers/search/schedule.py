"""When to give costly help, listed replies, symmetry and stronger covering bounds, to the frames that have proved slow.

The schedule runs between slices of the search. It goes by work done and not by the clock, so every run is the same.
"""

from dataclasses import dataclass
from typing import Any

from exactlearn_solvers.games import lemmas
from exactlearn_solvers.games.game import Game, Groups
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search.frame_covers import FrameCovers
from exactlearn_solvers.search.frame_symmetry import FrameSymmetry, root_group
from exactlearn_solvers.search.layout import OPEN, SHIFTING, SearchArrays, items_of
from exactlearn_solvers.search.machine import enter

PATIENCE = 200_000  # The work after which a frame counts as slow.
LONGEST_SLICE = 2_000_000
SYMMETRY_COST = 1_500_000  # Of finding the group of a small game,
STABILISER_COST = 100  # and per point, of finding a stabiliser.
MAX_ALLOWANCE = 50_000_000
LISTING_COST = 8  # Per word, of listing a lazy frame's replies and handing them down.
MAX_LISTED = 3_000_000  # Replies of one frame. Its covers read them all between two checks of the limits.


@dataclass
class SlowFrame:
    """The symmetry and covers of one frame."""

    serial: int
    start: int
    covers: FrameCovers
    due: int = 0  # Its covers get another allowance once it has taken this much work.
    symmetry: FrameSymmetry | None = None


class Schedule:
    """Of symmetry and covers, for one stack."""

    def __init__(self, game: Game, details: list[Any], groups: Groups, limits: Limits) -> None:
        """Groups and covers that a logged lemma refers to are appended to `details`. `groups` keeps the last root's."""
        self.game, self.groups, self.limits = game, groups, limits
        self.slow: list[SlowFrame] = []
        # Frames below the root get covers out of a credit, which grows slowly with the work and fast with each success.
        self.credit, self.seen, self.is_paying = 0, 0, False

        def number(arrays: SearchArrays, detail: Any) -> int:
            if arrays.log[lemmas.SIDE] != lemmas.NEITHER:
                details.append(detail)
            return max(len(details) - 1, 0)

        self.number = number

    def next_slice(self, work: int) -> int:
        """How much work the search should do before the schedule looks again."""
        if self.is_paying and self.credit > 0:
            return PATIENCE
        return min(max(PATIENCE, work // 64), LONGEST_SLICE)

    def restart(self) -> None:
        """The root is to be decided for another budget."""
        for frame in self.slow[:1]:
            frame.due = 0
            frame.covers.restart()

    def attend(self, arrays: SearchArrays) -> None:
        if self.game.table and not self.game.table.radii and arrays.state["width"][0] == 1:
            return  # One greedy tree of disjoint sets is done before any help would pay.
        depth, work = int(arrays.state["depth"][0]), int(arrays.state["work"][0])
        frames = arrays.frames[: depth + 1]
        is_searching = (frames["failures"] >= 0) & (frames["bound"] == OPEN)
        spent = [work - start for start in frames["start"][is_searching].tolist() if work - start >= PATIENCE]
        for level, serial in enumerate(frames["serial"][: len(spent)].tolist()):
            if level >= len(self.slow) or self.slow[level].serial != serial:
                self.slow[level:] = [SlowFrame(serial, work - spent[level], FrameCovers(level, self.number))]
        self.credit += (work - self.seen) // 24
        self.seen = work
        if self.game.table is not None and self._lists_a_frame(arrays, spent):
            return
        if arrays.state["kind"][0] != SHIFTING and self._settles_by_covers(arrays, spent):
            return
        if spent and (self.slow[0].symmetry or self._wants_symmetry(arrays, work - self.slow[0].start)):
            self._pass_symmetry_down(arrays, spent)

    def _lists_a_frame(self, arrays: SearchArrays, spent: list[int]) -> bool:
        """Start the first lazy frame that would repay it again, with a whole view. The table keeps what it had done."""
        state = arrays.state[0]
        for level, (amount, frame) in enumerate(zip(spent, arrays.frames)):
            words = int(frame["listing"])
            room = min(state["listing_room"] - frame["sets_top"], MAX_LISTED * (frame["words"] + 1))
            if 0 < LISTING_COST * words <= amount and words <= room:
                state["depth"], state["serial"] = level, state["serial"] + 1
                enter.py_func(frame, frame["size"], frame["items"], frame["first"], frame["refuted"], state["serial"])
                frame["listing"] = 0
                return True
        return False

    def _allowance(self, spent: int) -> int:
        return min(spent // (2 if self.is_paying else 6), MAX_ALLOWANCE)

    def _settles_by_covers(self, arrays: SearchArrays, spent: list[int]) -> bool:
        for level, (amount, frame) in enumerate(zip(spent, self.slow)):
            if amount >= frame.due and (self.credit > 0 or level == 0) and not arrays.frames["listing"][level]:
                frame.due = amount + min(amount, 4 * MAX_ALLOWANCE)
                used = frame.covers.spend(arrays, self._allowance(amount))
                self.credit -= used if level else 0
                if arrays.frames["bound"][level] != OPEN:
                    self.credit += 4 * amount
                    self.is_paying = True
                    return True
        return False

    def _wants_symmetry(self, arrays: SearchArrays, spent: int) -> bool:
        """Whether the root's group is known, or the root has taken about as long as finding it would."""
        game = self.game
        # The graph has an edge per item and query, and where replies split the items, a vertex per reply.
        edges = game.size * min(game.queries, 4096)
        vertices = len(game.replies) if arrays.state["is_partition"][0] else 0
        cost = SYMMETRY_COST * (1 + edges / 100_000 + vertices / 150)
        return spent >= cost or items_of(arrays, 0).tobytes() in self.groups

    def _pass_symmetry_down(self, arrays: SearchArrays, spent: list[int]) -> None:
        """Go down the path for as long as there is symmetry, and the frames are slow enough to repay it."""
        above = self.slow[0].symmetry
        if above is None:
            group = root_group(self.game, items_of(arrays, 0), self.groups, self.limits)
            above = self.slow[0].symmetry = FrameSymmetry(arrays, 0, group, self.number)
        for amount, frame in zip(spent[1:], self.slow[1:]):
            if not len(above.group) or amount < STABILISER_COST * above.group.shape[1]:
                return
            above.fix_move(arrays)
            above = frame.symmetry = frame.symmetry or above.below(arrays)
