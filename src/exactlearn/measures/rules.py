"""The rules of a query game on one class."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from exactlearn.core.errors import GameTooLarge, InputError
from exactlearn.core.moves import Query
from exactlearn.core.names import show
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, Words, elements, set_of, to_int, words_for
from exactlearn_solvers.games.game import Game, Groups, Permutations
from exactlearn_solvers.games.replies import ReplyMatrix
from exactlearn_solvers.runtime.limits import Limits

if TYPE_CHECKING:
    from exactlearn_solvers.games.searching import Search

MAX_REPLIES = 2**24 - 1  # The search packs an index of this size into its sort keys.
FEW_LABELS = 16  # With more, the bitsets of all cells are far larger than the matrix.
GAME_SHARE = 0.18  # Of the memory limit. The search needs three more copies and its tables.
MAX_LISTED_WORDS = 2**23  # Past this, listing all replies in advance takes longer than it saves.
TABLE_SHARE = 0.5  # Of the memory limit, for an unlisted game,
QUERY_BYTES = 1024  # in which a query has a move on each level of the search.


class Rules(ABC):
    """A game on a tabulated class. Queries are numbered, and a set of concepts is an int with a bit per row."""

    keeps_nearness = False  # Whether the game's symmetries keep how far two concepts differ, as ε needs.

    def __init__(self, subject: Subject) -> None:
        self.cls, self.ending = subject.cls, subject.ending

    @property
    @abstractmethod
    def queries(self) -> Sequence[Any]:
        """The queries, by number, in the user's names."""

    @abstractmethod
    def split(self, remaining: int, query: int) -> dict[Any, int]:
        """Map each reply that a remaining concept could give to the remaining concepts that could give it."""

    @abstractmethod
    def game(self, limits: Limits) -> Game:
        """Tabulate every reply to every query. Raises `TooLarge` or `LimitReached`."""

    def pruned_game(self, limits: Limits) -> Game | None:
        """The game without replies that lie inside another, which no adversary needs, if that is far smaller."""
        return None

    def unlisted_game(self, limits: Limits) -> Game | None:
        """The game as a table that the search reads its replies off, if they are so many that this is better."""
        return None

    def reply_matrix(self, limits: Limits) -> ReplyMatrix:
        """Tabulate each concept's one reply to every query. Raises `InputError` where one has several."""
        game = self.game(limits)
        counts = np.add.reduceat(np.bitwise_count(game.replies).sum(axis=1), game.starts[:-1])
        for query in np.flatnonzero(counts > game.size)[:1].tolist():
            sets = self.split(self.everyone, query).values()
            row = next(row for row in range(game.size) if sum(members >> row & 1 for members in sets) > 1)
            raise InputError(
                f"each concept must have one reply to a query, and {show(self.cls.concepts[row])} has several"
                f" to {show(self.queries[query])}"
            )
        return ReplyMatrix.of(game, limits)

    def cost(self, query: int, reply: Any) -> int:
        """What a round adds to the measure."""
        return 1

    def owed(self, last: Any = None) -> int:
        """The cost that is still to pay once the concept is known, if this was the last reply. None is no reply."""
        return 0

    def closing_query(self, row: int) -> int:
        """The query that pays what is `owed`."""
        raise NotImplementedError("only a game that goes on once the concept is known has a closing query")

    def answer(self, remaining: int, last: Any = None) -> int | None:
        """The row that the learner may output after the reply `last`, or None if the game goes on."""
        return None if self.owed(last) else self.ending.answer(remaining)

    def written(self, query: int) -> dict[str, int]:
        """The fields that name a query in a certificate."""
        return {"query": query}

    def search(self, limits: Limits, groups: Groups) -> "Search":
        """The search for this game, played to its goal."""
        from exactlearn_solvers.search.driver import QuerySearch

        game = self.pruned_game(limits)
        if game is None and not (self.ending.eps and self.ending.tolerance):
            game = self.unlisted_game(limits)
        return QuerySearch(self._to_goal(game or self.game(limits), limits), limits, groups)

    def _to_goal(self, game: Game, limits: Limits) -> Game:
        if not self.ending.eps or not self.ending.tolerance:
            return game
        self.check_room(len(game.replies) + game.size, limits)
        if (near := self.ending.near(limits)) is None:
            return game
        game = replace(game, near=near, goal="diameter" if self.ending.kind == "diameter" else "centre")
        return game if self.keeps_nearness else replace(game, symmetries=None)

    @property
    def everyone(self) -> int:
        return (1 << len(self.cls)) - 1

    @property
    def words(self) -> int:
        return words_for(len(self.cls))

    def _memory_for(self, replies: int) -> float:
        return replies * 8 * (self.words + 2) / GAME_SHARE

    def has_room(self, replies: int, limits: Limits) -> bool:
        return replies <= MAX_REPLIES and self._memory_for(replies) <= limits.memory

    def are_many(self, replies: int, limits: Limits) -> bool:
        """Whether so many replies are better left unlisted."""
        return replies * self.words > MAX_LISTED_WORDS or not self.has_room(replies, limits)

    def check_table_room(self, queries: int, table_bytes: int, limits: Limits) -> None:
        """Refuse an unlisted game if its table and its queries would crowd out the search."""
        needed = (table_bytes + QUERY_BYTES * queries) / TABLE_SHARE
        self._check_size(queries, "queries", needed, limits)

    def check_room(self, replies: int, limits: Limits) -> None:
        """Refuse a game of this many replies if it would crowd out the search."""
        self._check_size(replies, "replies", self._memory_for(replies), limits)

    def _check_size(self, count: int, things: str, memory: float, limits: Limits) -> None:
        if count <= MAX_REPLIES and memory <= limits.memory:
            return
        reason = f"need a memory limit of {memory / 2**20:,.0f} MB, not {limits.memory / 2**20:,.0f}"
        if count > MAX_REPLIES:
            reason = f"are past the limit of {MAX_REPLIES:,}"
        raise GameTooLarge(
            f"the game on {self.cls.name} is too large to tabulate:"
            f" about {count:,} {things} over {len(self.cls):,} concepts {reason}"
        )


class MatrixRules(Rules):
    """Rules whose replies are read off the matrix, so that the matrix's symmetries are the game's.

    Unless a subclass says otherwise, query x asks about instance x.
    """

    keeps_nearness = True

    @cached_property
    def queries(self) -> list[Query]:
        return [Query(instance) for instance in self.cls.instances]

    def number(self, query: Query) -> int:
        """The number of a query as a user would write it."""
        return self.cls.column_of(query.instance)

    @cached_property
    def cells(self) -> tuple[Words, Ints, Ints]:
        """For each instance and label that occurs there, the concepts that give it. See `contrast.cells_of`."""
        from exactlearn_solvers.games.contrast import cells_of

        return cells_of(self.cls.codes, len(self.cls.labels))

    def checked_cells(self, limits: Limits) -> tuple[Words, Ints, Ints]:
        self.check_room(self.cls.shape[1] * len(self.cls.labels), limits)
        return self.cells

    @cached_property
    def labels(self) -> list[Hashable]:
        return self.cls.labels.tolist()

    def label_sets(self, remaining: int, x: int) -> dict[Hashable, int]:
        """Split the remaining concepts by their label at instance x."""
        if len(self.labels) > FEW_LABELS:
            codes = self.cls.codes
            parts = ReplyMatrix(codes).parts(np.array(elements(remaining), np.int64), x) if remaining else []
            return {self.labels[codes[part[0], x]]: to_int(set_of(part, len(codes))) for part in parts}
        cells, starts, symbols = self.cells
        sets = {self.labels[symbols[cell]]: remaining & to_int(cells[cell]) for cell in range(starts[x], starts[x + 1])}
        return {label: members for label, members in sets.items() if members}

    def symmetries(self, members: Words, limits: Limits) -> Permutations:
        """Permutations of the concepts, then the queries, then the instances, that keep the game and `members`."""
        from exactlearn_solvers.symmetry.automorphisms import automorphisms

        cells, starts, symbols = self.cells
        found = automorphisms(len(self.cls), cells, starts, members, limits, symbols, *self.kept_by_symmetries())
        return self.with_queries(found)

    def kept_by_symmetries(self) -> tuple[bool, Ints | None]:
        """Whether a symmetry must rename the labels of all instances alike, and the ranks that it must keep."""
        return False, None

    def with_queries(self, permutations: Permutations) -> Permutations:
        """Insert the action on the queries into permutations of the concepts and the instances."""
        count = len(self.cls)
        concepts, instances = permutations[:, :count], permutations[:, count:] - count
        queries = self.move_queries(concepts, instances)
        return np.hstack([concepts, queries + count, instances + count + queries.shape[1]]).astype(np.int32)

    def move_queries(self, concepts: Permutations, instances: Permutations) -> Permutations:
        return instances
