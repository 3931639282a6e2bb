"""Equivalence queries: propose a hypothesis h, and hear c(x) at any x where h errs, or that h is accepted."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import axis_places, show
from exactlearn.matrices.labels import Codes, first_rows
from exactlearn.measures.dimension import class_group
from exactlearn.measures.games.mq import MembershipRules
from exactlearn.measures.rules import MAX_REPLIES
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, Words, pack, to_int, unpack
from exactlearn_solvers.games.game import Game, Groups, Permutations
from exactlearn_solvers.runtime.limits import Limits

HYPOTHESES_PER_BATCH = 64
NO_CONCEPT = -1


def contradicting(hypotheses: Codes, starts: Ints, symbols: Ints) -> NDArray[np.bool_]:
    """For each hypothesis and cell, whether that is a counter-example: its label is not the one given there."""
    return symbols != np.repeat(hypotheses, np.diff(starts), axis=-1)


class ProposalRules(MembershipRules):
    """With `membership`, the queries of `mq` come first. The others propose the `hypotheses`, here the class itself."""

    def __init__(self, subject: Subject, membership: bool = False) -> None:
        super().__init__(subject)
        self.first_proposal = self.cls.shape[1] if membership else 0
        self.hypotheses = self.cls

    @property
    def proposal_count(self) -> int:
        return len(self.hypotheses)

    def proposed(self, numbers: range) -> tuple[Codes, Ints]:
        """Some hypotheses in the class's codes, and the row of the class that each is, or `NO_CONCEPT`."""
        return self.cls.codes[numbers.start : numbers.stop], np.array(numbers)

    @cached_property
    def queries(self) -> Sequence[Query]:  # type: ignore[override]
        asked = self.cls.instances[: self.first_proposal]
        return [*map(Query, asked), *(Query(hypothesis=name) for name in self.hypotheses.concepts)]

    def number(self, query: Query) -> int:
        if self.first_proposal and query.hypothesis is None:
            return super().number(query)
        return self.first_proposal + self.hypothesis_number(query.hypothesis)

    def hypothesis_number(self, hypothesis: Any) -> int:
        return self.hypotheses.row_of(hypothesis)

    def split(self, remaining: int, query: int) -> dict[Reply, int]:
        if (number := query - self.first_proposal) < 0:
            return super().split(remaining, query)
        cells, starts, symbols = self.cells
        (codes,), (row,) = self.proposed(range(number, number + 1))
        wrong = np.flatnonzero(contradicting(codes, starts, symbols))
        replies = {Reply(): 0 if row == NO_CONCEPT else remaining & 1 << int(row)}
        for cell, x in zip(wrong, np.searchsorted(starts, wrong, "right") - 1):
            replies[Reply(None, self.cls.instances[x], self.labels[symbols[cell]])] = remaining & to_int(cells[cell])
        return {reply: members for reply, members in replies.items() if members}

    def cost(self, query: int, reply: Reply) -> int:
        return int(query < self.first_proposal or reply.point is not None)

    def game(self, limits: Limits) -> Game:
        # The game charges for an accepted query too, which changes no value: another reply always costs as much.
        cells, starts, symbols = self.checked_cells(limits)
        count, size = self.proposal_count, len(self.cls)
        self.check_room(count * (len(cells) - self.cls.shape[1] + 1), limits)
        # Replies are picked from the cells, and after them from the sets of one concept.
        picks, lengths = [np.arange(starts[self.first_proposal])], [np.diff(starts[: self.first_proposal + 1])]
        for first in range(0, count, HYPOTHESES_PER_BATCH):
            limits.check("building the game")
            codes, rows = self.proposed(range(first, min(first + HYPOTHESES_PER_BATCH, count)))
            is_reply = np.column_stack([rows != NO_CONCEPT, contradicting(codes, starts, symbols)])
            sources = np.column_stack([len(cells) + rows, np.tile(np.arange(len(cells)), (len(rows), 1))])
            picks.append(sources[is_reply])
            lengths.append(is_reply.sum(axis=1))
        sets, rows = np.vstack([cells, np.zeros((size, self.words), np.uint64)]), np.arange(size)
        sets[len(cells) + rows, rows // 64] = np.uint64(1) << (rows % 64).astype(np.uint64)
        ends = np.cumsum(np.concatenate([[0], *lengths]))
        self.check_room(int(ends[-1]), limits)
        return Game(size, sets[np.concatenate(picks)], ends, symmetries=self.symmetries)

    def unlisted_game(self, limits: Limits) -> None:
        """A table has no proposals."""

    def move_queries(self, hypotheses: Permutations, instances: Permutations) -> Permutations:
        return np.hstack([instances[:, : self.first_proposal], hypotheses + self.first_proposal])


class LargerClassRules(ProposalRules):
    """The hypotheses are another class, whose instances and labels are matched by name."""

    def __init__(self, subject: Subject, membership: bool, hypotheses: ConceptClass) -> None:
        super().__init__(subject, membership)
        self.hypotheses, cls = hypotheses, self.cls
        columns = axis_places("the hypotheses", hypotheses.instances, "instance", cls.instances)
        own = {show(label): code for code, label in enumerate(self.labels)}
        own_codes: dict[Hashable, int] = own | {label: code for code, label in enumerate(self.labels)}
        theirs = enumerate(
            hypotheses.labels.tolist(), len(self.labels)
        )  # A label that no concept gives has a new code.
        codes = [own_codes.get(label, own.get(show(label), new)) for new, label in theirs]
        if len(set(codes)) < len(codes):
            raise InputError(f"two labels of the hypotheses, {hypotheses.name}, stand for one label of {cls.name}")
        self.alphabet = max(*codes, len(self.labels)) + 1
        self.codes: Codes = np.array(codes, np.min_scalar_type(self.alphabet))[hypotheses.codes[:, columns]]
        equal = first_rows(np.vstack([self.codes, cls.codes.astype(self.codes.dtype)]))[len(self.codes) :]
        for row in np.flatnonzero(equal >= len(self.codes)).tolist():
            raise InputError(
                f"the hypotheses must include every concept, and {hypotheses.name} lacks {show(cls.concepts[row])}"
                f" of {cls.name}"
            )
        self.places: Ints = equal  # Of the concepts among the hypotheses.
        self.rows = np.full(len(self.codes), NO_CONCEPT)
        self.rows[equal] = np.arange(len(cls))

    def proposed(self, numbers: range) -> tuple[Codes, Ints]:
        return self.codes[numbers.start : numbers.stop], self.rows[numbers.start : numbers.stop]

    def symmetries(self, members: Words, limits: Limits) -> Permutations:
        """Those of the hypotheses' matrix that keep the class too."""
        from exactlearn_solvers.games.contrast import cells_of
        from exactlearn_solvers.symmetry.automorphisms import automorphisms

        count, size = len(self.codes), len(self.cls)
        inside = np.zeros(count, bool)
        inside[self.places] = unpack(members, size)
        cells, starts, symbols = cells_of(np.ascontiguousarray(self.codes), self.alphabet)
        found = automorphisms(count, cells, starts, pack(inside), limits, symbols)
        found = found[(self.rows[found[:, self.places]] != NO_CONCEPT).all(axis=1)]
        instances = found[:, count:] - count
        queries = self.move_queries(found[:, :count], instances)
        parts = [self.rows[found[:, self.places]], queries + size, instances + size + queries.shape[1]]
        return np.hstack(parts).astype(np.int32)


class LabellingRules(ProposalRules):
    """The hypotheses are all labellings, each numbered by reading its codes as digits."""

    @property
    def proposal_count(self) -> int:
        return int(len(self.labels) ** self.cls.shape[1])

    def digits(self, number: int) -> list[int]:
        base = len(self.labels)
        return [number // base**place % base for place in reversed(range(self.cls.shape[1]))]

    def _number_of(self, digits: list[int]) -> int:
        return reduce(lambda number, digit: number * len(self.labels) + digit, digits, 0)

    @cached_property
    def _rows(self) -> dict[bytes, int]:
        return {codes.tobytes(): row for row, codes in enumerate(self.cls.codes)}

    def proposed(self, numbers: range) -> tuple[Codes, Ints]:
        codes = np.array(list(map(self.digits, numbers)), self.cls.codes.dtype)
        return codes, np.array([self._rows.get(labelling.tobytes(), NO_CONCEPT) for labelling in codes])

    @cached_property
    def queries(self) -> Sequence[Query]:  # type: ignore[override]
        return Labellings(self)

    def spelled(self, number: int) -> str:
        words = [show(self.labels[code]) for code in self.digits(number)]
        return ("" if all(len(word) == 1 for word in words) else ", ").join(words)

    def hypothesis_number(self, hypothesis: Any) -> int:
        if isinstance(hypothesis, str):
            is_compact = len(hypothesis) == self.cls.shape[1]
            hypothesis = hypothesis if is_compact else re.split(r"\s*,\s*" if "," in hypothesis else r"\s+", hypothesis)
        codes = {show(label): code for code, label in enumerate(self.labels)}
        words = list(map(show, hypothesis))
        if len(words) != self.cls.shape[1] or not codes.keys() >= set(words):
            raise InputError(f"a labelling has a label for each instance, as in {self.spelled(0)}")
        return self._number_of([codes[word] for word in words])

    def check_listable(self) -> None:
        if self.proposal_count > MAX_REPLIES:
            raise TooLarge(f"{self.cls.name} has over {MAX_REPLIES:,} labellings, which are too many to list")

    def game(self, limits: Limits) -> Game:
        self.check_listable()
        return super().game(limits)

    def symmetries(self, members: Words, limits: Limits) -> Permutations:
        return np.empty((0, len(self.cls) + len(self.queries)), np.int32)

    def search(self, limits: Limits, groups: Groups) -> Any:
        from exactlearn_solvers.mistakes.labellings import LabellingSearch

        cells, starts, symbols = self.checked_cells(limits)

        def proposing(chosen: Ints) -> int:
            return self.first_proposal + self._number_of(symbols[chosen].tolist())

        group = partial(class_group, self.cls, limits)
        return LabellingSearch(len(self.cls), cells, starts, self.first_proposal > 0, proposing, group, limits)


@dataclass(frozen=True)
class Labellings(Sequence[Query]):
    """The queries of `LabellingRules`, which are made only when they are looked at."""

    rules: LabellingRules

    def __len__(self) -> int:
        self.rules.check_listable()
        return self.rules.first_proposal + self.rules.proposal_count

    def __getitem__(self, query: Any) -> Any:
        rules = self.rules
        query = range(rules.first_proposal + rules.proposal_count)[query]
        if query < rules.first_proposal:
            return Query(rules.cls.instances[query])
        return Query(hypothesis=rules.spelled(query - rules.first_proposal))
