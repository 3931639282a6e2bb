"""The symmetry of one slow frame."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games.game import Game, Groups, Permutations
from exactlearn_solvers.games.searching import group_keeping
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.search.layout import SYMMETRIC_IMAGE, SearchArrays, items_of
from exactlearn_solvers.symmetry.groups import point_orbits, set_images, stabiliser


def root_group(game: Game, items: Ints, groups: Groups, limits: Limits) -> Permutations:
    if game.symmetries is None:
        return np.empty((0, 0), np.int32)
    return group_keeping(items, game.size, game.symmetries, groups, limits)


class FrameSymmetry:
    """A group that keeps a frame's set. The frame then refutes one query per orbit, and solves one reply per orbit."""

    def __init__(
        self, arrays: SearchArrays, level: int, group: Permutations, number: Callable[[SearchArrays, Any], int]
    ) -> None:
        """`number` gives a group the number by which a lemma refers to it."""
        self.level, self.group, self.number = level, group, number
        self.size, self.queries = int(arrays.state["items"][0]), int(arrays.state["queries"][0])
        # The move that `move_group` fixes, and how that group permutes the move's replies.
        self.move, self.move_group, self.on_replies = NONE, group, group
        frame, orbits = arrays.frames[level], point_orbits(group, self.size, self.queries)
        if (orbits != np.arange(self.queries)).any():
            arrays.ints[frame["orbits"] : frame["orbits"] + self.queries] = orbits
            frame["symmetry"] = number(arrays, group)

    def fix_move(self, arrays: SearchArrays) -> None:
        """Find the symmetry that fixes the move being tried, and mark the replies that it maps earlier ones onto."""
        frame = arrays.frames[self.level]
        if self.move == frame["move"]:
            return
        move, items = arrays.moves[frame["move"]], items_of(arrays, self.level)
        on_queries = self.group[:, self.size : self.size + self.queries] - np.int32(self.size)
        self.move, self.move_group = int(frame["move"]), stabiliser(self.group, on_queries, int(move["query"]))
        replies = arrays.sets[move["start"] :][: move["count"] * (frame["words"] + 1)].reshape(move["count"], -1)
        places = np.empty(self.size, np.int32)
        places[items] = np.arange(len(items))
        self.on_replies = set_images(np.ascontiguousarray(places[self.move_group[:, items]]), replies[:, 1:].copy())
        is_image = point_orbits(self.on_replies, 0, len(replies)) != np.arange(len(replies))
        if is_image.any() and move["symmetry"] == NONE:
            replies[is_image, 0] |= np.uint64(SYMMETRIC_IMAGE)
            move["symmetry"] = self.number(arrays, self.move_group)

    def below(self, arrays: SearchArrays) -> "FrameSymmetry":
        """The symmetry of the reply being tried, once the move is fixed."""
        group = stabiliser(self.move_group, self.on_replies, int(arrays.frames[self.level]["reply"]))
        return FrameSymmetry(arrays, self.level + 1, group, self.number)
