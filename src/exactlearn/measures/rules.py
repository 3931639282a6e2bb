"""What every query model provides."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import GameTooLarge
from exactlearn_solvers.runtime.limits import Limits

if TYPE_CHECKING:
    from exactlearn_solvers.bits.sets import Ints, Words
    from exactlearn_solvers.games.game import Game, Permutations

MAX_REPLIES = 2**24 - 1  # The search packs an index of this size into its sort keys.
GAME_SHARE = 0.18  # Of the memory limit. The search needs three more copies and its tables.


class Rules(ABC):
    """A query model applied to one class. Queries are numbered, and a set of concepts is an int with a bit per row."""

    def __init__(self, cls: ConceptClass) -> None:
        self.cls = cls

    @property
    @abstractmethod
    def queries(self) -> Sequence[Any]:
        """The queries, by number, in the user's names."""

    @abstractmethod
    def split(self, remaining: int, query: int) -> dict[Any, int]:
        """Map each reply that a remaining concept could give to the remaining concepts that could give it."""

    @abstractmethod
    def game(self, limits: Limits) -> "Game":
        """Tabulate every reply to every query. Raises `TooLarge` or `LimitReached`."""

    def cost(self, query: int, reply: Any) -> int:
        """What a round adds to the measure."""
        return 1

    @property
    def everyone(self) -> int:
        return (1 << len(self.cls)) - 1

    @property
    def words(self) -> int:
        return (len(self.cls) + 63) // 64

    def _memory_for(self, replies: int) -> float:
        return replies * 8 * (self.words + 2) / GAME_SHARE

    def has_room(self, replies: int, limits: Limits) -> bool:
        return replies <= MAX_REPLIES and self._memory_for(replies) <= limits.memory

    def check_room(self, replies: int, limits: Limits) -> None:
        """Refuse a game of this many replies if it would crowd out the search."""
        if not self.has_room(replies, limits):
            reason = (
                f"need a memory limit of {self._memory_for(replies) / 2**20:,.0f} MB, not {limits.memory / 2**20:,.0f}"
                if replies <= MAX_REPLIES
                else f"are past the limit of {MAX_REPLIES:,}"
            )
            raise GameTooLarge(
                f"the game on {self.cls.name} is too large to tabulate:"
                f" about {replies:,} replies over {len(self.cls):,} concepts {reason}"
            )


class MatrixRules(Rules):
    """Rules whose replies are read off the matrix, so that the matrix's symmetries are the game's."""

    @cached_property
    def cells(self) -> tuple["Words", "Ints", "Ints"]:
        """For each instance and label that occurs there, the concepts that give it. See `contrast.cells_of`."""
        from exactlearn_solvers.games.contrast import cells_of

        return cells_of(self.cls.codes, len(self.cls.labels))

    def checked_cells(self, limits: Limits) -> tuple["Words", "Ints", "Ints"]:
        self.check_room(self.cls.shape[1] * len(self.cls.labels), limits)
        return self.cells

    @cached_property
    def labels(self) -> list[Hashable]:
        return self.cls.labels.tolist()

    def label_sets(self, remaining: int, x: int) -> dict[Hashable, int]:
        """Split the remaining concepts by their label at instance x."""
        cells, starts, symbols = self.cells
        sets = {
            self.labels[symbols[cell]]: remaining & int.from_bytes(cells[cell].tobytes(), "little")
            for cell in range(starts[x], starts[x + 1])
        }
        return {label: members for label, members in sets.items() if members}

    def symmetries(self, members: "Words", limits: Limits) -> "Permutations":
        """Permutations of the concepts, then the queries, then the instances, that keep the game and `members`."""
        from exactlearn_solvers.symmetry.automorphisms import automorphisms

        cells, starts, symbols = self.cells
        found = automorphisms(len(self.cls), cells, starts, members, limits, symbols, *self.kept_by_symmetries())
        return self.with_queries(found)

    def kept_by_symmetries(self) -> tuple[bool, "Ints | None"]:
        """Whether a symmetry must rename the labels of all instances alike, and the ranks that it must keep."""
        return False, None

    def with_queries(self, permutations: "Permutations") -> "Permutations":
        """Insert the action on the queries into permutations of the concepts and the instances."""
        import numpy as np

        count = len(self.cls)
        concepts, instances = permutations[:, :count], permutations[:, count:] - count
        queries = self.move_queries(concepts, instances)
        return np.hstack([concepts, queries + count, instances + count + queries.shape[1]]).astype(np.int32)

    def move_queries(self, concepts: "Permutations", instances: "Permutations") -> "Permutations":
        return instances
