"""The symmetry of one slow frame."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactlearn_solvers.bits.sets import Ints, pack
from exactlearn_solvers.games.game import Game, Permutations
from exactlearn_solvers.games.lemmas import NONE
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search.layout import TWIN, Space, items_of
from exactlearn_solvers.symmetry.groups import point_orbits, set_images, stabiliser


def root_group(game: Game, items: Ints, groups: dict[bytes, Permutations], limits: Limits) -> Permutations:
    """The symmetry that keeps a set. `groups` remembers it, for one set at a time."""
    if (key := items.tobytes()) not in groups:
        members = np.zeros(game.size, bool)
        members[items] = True
        groups.clear()
        groups[key] = game.symmetries(pack(members), limits) if game.symmetries else np.empty((0, 0), np.int32)
    return groups[key]


class FrameSymmetry:
    """A group that keeps a frame's set. The frame then refutes one query per orbit, and solves one reply per orbit."""

    def __init__(self, space: Space, level: int, group: Permutations, number: Callable[[Space, Any], int]) -> None:
        """`number` gives a group the number by which a lemma refers to it."""
        self.level, self.group, self.number = level, group, number
        self.size, self.queries = int(space.state["items"][0]), int(space.state["queries"][0])
        # The move that `move_group` fixes, and how that group permutes the move's replies.
        self.move, self.move_group, self.on_replies = NONE, group, group
        frame, orbits = space.frames[level], point_orbits(group, self.size, self.queries)
        if (orbits != np.arange(self.queries)).any():
            space.ints[frame["orbits"] : frame["orbits"] + self.queries] = orbits
            frame["symmetry"] = number(space, group)

    def fix_move(self, space: Space) -> None:
        """Find the symmetry that fixes the move being tried, and mark the replies that it maps earlier ones onto."""
        frame = space.frames[self.level]
        if self.move == frame["move"]:
            return
        move, items = space.moves[frame["move"]], items_of(space, self.level)
        on_queries = self.group[:, self.size : self.size + self.queries] - np.int32(self.size)
        self.move, self.move_group = int(frame["move"]), stabiliser(self.group, on_queries, int(move["query"]))
        replies = space.sets[move["start"] :][: move["count"] * (frame["words"] + 1)].reshape(move["count"], -1)
        places = np.empty(self.size, np.int32)
        places[items] = np.arange(len(items))
        self.on_replies = set_images(np.ascontiguousarray(places[self.move_group[:, items]]), replies[:, 1:].copy())
        twins = point_orbits(self.on_replies, 0, len(replies)) != np.arange(len(replies))
        if twins.any() and move["symmetry"] == NONE:
            replies[twins, 0] |= np.uint64(TWIN)
            move["symmetry"] = self.number(space, self.move_group)

    def below(self, space: Space) -> "FrameSymmetry":
        """The symmetry of the reply being tried, once the move is fixed."""
        group = stabiliser(self.move_group, self.on_replies, int(space.frames[self.level]["reply"]))
        return FrameSymmetry(space, self.level + 1, group, self.number)
