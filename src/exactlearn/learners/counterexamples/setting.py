"""What a learner knows: the class, the instance weights, the prior, and the concepts that remain."""

import copy
import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from itertools import compress
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core.arguments import share
from exactlearn.core.errors import InputError
from exactlearn.core.weights import proportions
from exactlearn.measures.games.mq import MembershipRules
from exactlearn.measures.games.proposals import contradicting
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints, Words, elements, pack, to_int
from exactlearn_solvers.runtime.limits import Limits

Example = tuple[int, int, int]  # An instance, a label's code, and the bitset of the concepts that agree.
CELLS_PER_BATCH = 2**20
MAX_KEPT_GAPS = 1024  # Concepts, up to which the gaps between them are kept.
FEW_ROWS = 24


class Setting:
    """A checked task. `weights` and `prior` are whole numbers in the user's proportions, so that ties are exact."""

    def __init__(
        self, cls: Any, weights: Any = None, prior: Any = None, eps: Any = None, limits: Limits | None = None
    ) -> None:
        self.cls = cls = as_class(cls)
        self.limits = limits or Limits()
        self.eps = Fraction(0) if eps is None else share("eps", eps)
        self.codes = cls.tabulate(limits).codes
        self.labels: list[Hashable] = cls.labels.tolist()
        self.weights = proportions("weights", weights, "instance", cls.instances)
        self.prior = proportions("prior", prior, "concept", cls.concepts, cls.merged)
        if self.weights.min() <= 0:
            raise InputError(
                f"weights must be positive, and that of instance {cls.instances[self.weights.argmin()]!r} is"
                f" {'negative' if self.weights.min() else 'zero'}"
            )
        if self.prior.min() < 0:
            raise InputError(f"the prior of concept {cls.concepts[self.prior.argmin()]!r} is negative")
        if not self.prior.any():
            raise InputError("the prior is zero for every concept")
        self.total = int(self.weights.sum())
        self._kept_gaps: dict[int, list[int]] = {}
        self._kept_examples: dict[int, list[Example]] = {}
        # The least weight on which a proposal must differ from the target to be refused.
        self.threshold = max(math.ceil(self.eps * self.total), 1)

    def under(self, limits: Limits) -> "Setting":
        """A copy with other limits, which shares what has been worked out."""
        other = copy.copy(self)
        other.limits = limits
        return other

    @cached_property
    def _packed_cells(self) -> tuple[Words, Ints, Ints]:
        return MembershipRules(Subject(self.cls)).checked_cells(self.limits)

    @cached_property
    def _all_examples(self) -> list[Example]:
        cells, starts, codes = self._packed_cells
        instances = np.repeat(np.arange(len(self.weights)), np.diff(starts))
        return list(zip(instances.tolist(), codes.tolist(), map(to_int, cells)))

    @cached_property
    def cells(self) -> list[dict[int, int]]:
        """For each instance, the set of concepts with each label's code."""
        cells: list[dict[int, int]] = [{} for _ in self.weights]
        for x, code, members in self._all_examples:
            cells[x][code] = members
        return cells

    def examples(self, against: int | None) -> list[Example]:
        """As `Candidates.examples`, for the whole class."""
        if against is None:
            return self._all_examples
        if (examples := self._kept_examples.get(against)) is None:
            _, starts, codes = self._packed_cells
            examples = list(compress(self._all_examples, contradicting(self.codes[against], starts, codes).tolist()))
            if len(self._kept_examples) * len(examples) < CELLS_PER_BATCH:
                self._kept_examples[against] = examples
        return examples

    @property
    def everyone(self) -> "Candidates":
        return Candidates(self, (1 << len(self.codes)) - 1)

    def blocks(self, rows: Sequence[int]) -> Iterator[NDArray[Any]]:
        """The codes of these concepts, a few at a time, since arithmetic on them takes eight bytes a cell."""
        step = max(1, CELLS_PER_BATCH // self.codes.shape[1])
        return (self.codes.take(rows[start : start + step], axis=0) for start in range(0, len(rows), step))

    def gaps(self, labelling: NDArray[Any], rows: Sequence[int]) -> list[int]:
        """The weight on which each of these concepts differs from a row of codes."""
        return [gap for block in self.blocks(rows) for gap in ((block != labelling) @ self.weights).tolist()]

    def differing(self, proposal: int, targets: Sequence[int], least: int = 1) -> dict[int, int]:
        """The targets that differ from the proposal on at least this weight, each with that weight."""
        if len(self.codes) > MAX_KEPT_GAPS:
            return {t: gap for t, gap in zip(targets, self.gaps(self.codes[proposal], targets)) if gap >= least}
        if (gaps := self._kept_gaps.get(proposal)) is None:
            gaps = self._kept_gaps[proposal] = self.gaps(self.codes[proposal], range(len(self.codes)))
        return {t: gaps[t] for t in targets if gaps[t] >= least}

    def refusing(self, proposal: int, targets: Sequence[int]) -> dict[int, int]:
        return self.differing(proposal, targets, self.threshold)

    def smallest(self, rows: Iterable[int]) -> int:
        """The lexicographically smallest of these concepts, which wins every tie."""
        return min(rows, key=lambda row: self.codes[row].tolist())


def rows_in(members: int) -> list[int]:
    """List a bitset. Most version spaces are so small that a loop beats a call to NumPy."""
    if members.bit_count() > FEW_ROWS:
        return elements(members)
    rows = []
    while members:
        row = members.bit_length() - 1
        rows.append(row)
        members ^= 1 << row
    return rows[::-1]


def bitset(rows: Any) -> int:
    return to_int(pack(np.bincount(np.fromiter(rows, np.intp))))


@dataclass(frozen=True)
class Candidates:
    """The concepts that agree with every example so far, as a bitset, and whatever the learner chose to remember."""

    setting: Setting = field(compare=False, repr=False)
    members: int
    memory: Hashable = None

    def __len__(self) -> int:
        return self.members.bit_count()

    @cached_property
    def rows(self) -> list[int]:
        """The row numbers of the remaining concepts."""
        return rows_in(self.members)

    @property
    def cls(self) -> ConceptClass:
        return self.setting.cls

    @property
    def matrix(self) -> NDArray[Any]:
        """The labels of the remaining concepts, in the order of `rows`."""
        return self.cls.labels[self.setting.codes[self.rows]]

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """For each instance and label's code, how many remaining concepts have it."""
        width, labels = self.setting.codes.shape[1], len(self.setting.labels)
        cells = (block + np.arange(width) * labels for block in self.setting.blocks(self.rows))
        return reduce(add, (np.bincount(block.ravel(), minlength=width * labels) for block in cells)).reshape(width, -1)

    @property
    def majority(self) -> NDArray[Any]:
        """The code of each instance's most frequent label, the smaller in a tie (Definition 7)."""
        return self.counts.argmax(axis=1).astype(self.setting.codes.dtype)

    def examples(self, against: int | None = None) -> list[Example]:
        """List (instance, label's code, the concepts left) for all examples, or all that refute a proposal."""
        members = self.members
        return [(x, code, left) for x, code, cell in self.setting.examples(against) if (left := members & cell)]

    @cached_property
    def _eliminated(self) -> NDArray[Any]:
        """For each instance and code, the weight times the number of concepts that the label removes."""
        setting = self.setting
        weights = setting.weights.astype(np.int64 if setting.total * len(self) < 2**62 else object)
        return (len(self) - self.counts) * weights[:, None]

    def eliminations(self, proposal: int, targets: list[int] | None = None) -> dict[int, Fraction]:
        """For each other target, the expected share that a counter-example eliminates (Definition 21)."""
        targets, setting, size = self.rows if targets is None else targets, self.setting, len(self)
        codes = setting.codes[targets]
        differs = codes != setting.codes[proposal]
        removed = (differs * self._eliminated[np.arange(codes.shape[1]), codes]).sum(axis=1).tolist()
        gaps = (differs @ setting.weights).tolist()
        return {t: Fraction(amount, gap * size) for t, amount, gap in zip(targets, removed, gaps) if gap}
