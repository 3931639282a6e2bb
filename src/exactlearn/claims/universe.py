"""All non-empty binary classes on n instances, once per symmetry class."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, TooLarge, one_of
from exactlearn.matrices.distances import NAMES, Distance, measured
from exactlearn.matrices.table import Table
from exactlearn_solvers.bits.sets import Ints, Words, unpack
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.symmetry.orbits import orbit_counts, representatives

MAX_INSTANCES = 6  # A class is one word, with a bit per possible concept.
SYMMETRIES = ("none", "permutations", "flips")  # Each includes those before it.

Tables = NDArray[np.uint8]  # Classes of one shape: `tables[class, concept, instance]`.


@lru_cache(16)
def cube(instances: int) -> Tables:
    """Every binary row, in lexicographic order."""
    return (np.arange(2**instances)[:, None] >> np.arange(instances)[::-1] & 1).astype(np.uint8)


def tables_of(masks: Words, instances: int) -> Tables:
    """Write out classes of one size. The highest bit of a mask is the lexicographically first concept."""
    members = unpack(masks[:, None], 2**instances)[:, ::-1].nonzero()[1]
    return np.take(cube(instances), members.reshape(len(masks), -1), axis=0)


def texts_of(tables: Tables) -> list[str]:
    """Write each class as its rows, such as `00 01 11`."""
    letters = np.full((*tables.shape[:2], tables.shape[2] + 1), ord(" "), np.uint8)
    letters[..., :-1] = tables + ord("0")
    letters[:, -1, -1] = ord("\n")
    return letters.tobytes().decode().splitlines()


def class_of(table: Tables, distance: Any = None) -> ConceptClass:
    """Make a class whose concepts are named by their labels."""
    text = texts_of(table[None])[0]
    rows = Table(table.copy(), np.arange(table.max() + 1), tuple(text.split()), range(table.shape[1]))
    return ConceptClass.from_table(rows, text, distance)


def size_fixed_by(distance: Any) -> int | None:
    """The number of instances of a matrix or a graph. A name or a function fits several."""
    if isinstance(distance, str) or callable(distance):
        return None
    if not hasattr(distance, "__len__") or not len(distance):
        raise InputError(f"a distance is a name, a matrix, a function or a graph, not {distance!r}")
    return len(distance)


def distance_on(distance: Any, instances: int) -> Distance | None:
    """Tabulate a distance on the instances 0..n-1, or return None if it has no such domain.

    They lie on a line. Under `hamming` they are the corners of a cube, in lexicographic order.
    """
    points: Any = np.arange(instances)
    name = one_of("distance", distance, NAMES) if isinstance(distance, str) else None
    if name == "l2":  # On a line it is l1, whose table holds the distances and not their squares.
        distance = "l1"
    if name == "hamming":
        if instances.bit_count() > 1:
            return None
        points = cube(instances.bit_length())[:instances]
    if size_fixed_by(distance) not in (None, instances):
        return None
    return measured(ConceptClass(np.zeros((1, instances), int), coordinates=points), distance)


def typed_distance(text: str | None, instances: int) -> Any:
    """Read a command's distance: a name, or a file with a matrix on that many instances."""
    from exactlearn.files import read_distance

    # A number of instances that is out of range is refused later, with its reason.
    return None if text is None else read_distance(text, class_of(np.zeros((1, np.clip(instances, 1, 64)), np.uint8)))


def as_read(distance: Distance | None, measures: Iterable[Any]) -> NDArray[Any] | None:
    """What a symmetry must keep of a distance: its order, unless one of the measures on it reads more."""
    if distance is None:
        return None
    reads_more = any(measure.needs_distance and not measure.reads_only_order for measure in measures)
    return distance.values if reads_more else distance.ranks


class Universe:
    """The classes of up to `max_concepts` concepts, under a symmetry that also keeps the matrix `gaps`, if given."""

    def __init__(self, instances: int, symmetry: str, gaps: Any = None, max_concepts: int | None = None) -> None:
        self.instances, self.symmetry, self.gaps = instances, symmetry, gaps
        if instances > MAX_INSTANCES:
            n = min(instances, 30)
            digits = int((2**n - n) * math.log10(2) - math.log10(math.factorial(n)))
            size = "" if max_concepts else f"there are over 10^{digits:,} classes on {instances} instances, and "
            raise TooLarge(f"{size}a census takes at most {MAX_INSTANCES} instances")
        self.max_concepts = min(max_concepts or 2**instances, 2**instances)

    @cached_property
    def group(self) -> Ints:
        """The symmetries, as permutations of the possible concepts."""
        n = self.instances
        orders = list(map(list, islice(permutations(range(n)), 1 if self.symmetry == "none" else None)))
        if self.gaps is not None:
            orders = [order for order in orders if (self.gaps[np.ix_(order, order)] == self.gaps).all()]
        moved = (cube(n)[:, orders] @ (1 << np.arange(n)[::-1])).T
        flips = np.arange(2**n if self.symmetry == "flips" else 1)
        return np.bitwise_xor(moved[:, None], flips[:, None]).reshape(-1, 2**n)

    @cached_property
    def counts(self) -> list[int]:
        """How many classes have 1, 2, ... concepts."""
        return orbit_counts(self.group)[1 : self.max_concepts + 1]

    @property
    def up_to(self) -> str:
        if self.symmetry == "flips":
            return "up to permutations and label flips"
        if self.symmetry == "none":
            return "with no symmetry"
        return "up to permutations" if self.gaps is None else "up to permutations that keep the distance"

    def refuse_beyond(self, most: int) -> None:
        if sum(self.counts) > most:
            raise TooLarge(
                f"there are {sum(self.counts):,} classes on {self.instances} instances {self.up_to}, and the limit is"
                f" {most:,}; a bound on the number of concepts leaves fewer"
            )

    def chunks(self, size: int, limits: Limits) -> Iterator[Words]:
        """Yield the classes as masks, at most `size` at a time: by the number of concepts, then lexicographically."""
        for level in islice(representatives(self.group, limits), self.max_concepts):
            for first in range(0, len(level), size):
                yield level[first : first + size]
