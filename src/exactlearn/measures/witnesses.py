"""What shows the value of a dimension, in the user's names."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from exactlearn.core.names import show

MAX_PRINTED_LINES = 40

Sample = dict[Hashable, Hashable]  # Instances and their labels.


def _sample(sample: Sample) -> str:
    return ", ".join(f"{show(instance)} is {show(label)}" for instance, label in sample.items()) or "no example"


def _text(lines: Iterable[str]) -> str:
    shown = list(islice(lines, MAX_PRINTED_LINES + 1))
    if len(shown) > MAX_PRINTED_LINES:
        shown[-1] = "..."
    return "\n".join(shown)


@dataclass(frozen=True)
class ShatteredSet:
    """`vc`: instances on which the class takes every labelling."""

    instances: tuple[Hashable, ...]

    def __str__(self) -> str:
        return f"shatters {{{', '.join(map(show, self.instances))}}}"


@dataclass(frozen=True)
class MistakeTree:
    """`littlestone`: an `instance` with a subtree for each of two labels, or a leaf with a `concept` that fits."""

    instance: Hashable
    branches: dict[Hashable, "MistakeTree"]
    concept: Hashable = None

    def _lines(self, depth: int = 0) -> Iterator[str]:
        for label, tree in self.branches.items():
            leaf = "" if tree.branches else f": {show(tree.concept)}"
            yield f"{'  ' * depth}{_sample({self.instance: label})}{leaf}"
            yield from tree._lines(depth + 1)

    def __str__(self) -> str:
        return _text(self._lines()) or f"only {show(self.concept)}"


@dataclass(frozen=True)
class TeachingMap:
    """`td`, `rtd` and `nctd`: `samples` for the concepts, which achieve the upper bound.

    Under `rtd` a sample tells its concept from the later ones. The lower bound rests on `hardest`: under `td` a
    concept that needs that many examples, and under `rtd` a subclass in which every concept does.
    """

    samples: dict[Hashable, Sample]
    hardest: tuple[Hashable, ...] = ()

    def _lines(self) -> Iterator[str]:
        if self.hardest:
            more = f" and {len(self.hardest) - 8:,} more" if len(self.hardest) > 8 else ""
            yield f"hardest to teach: {'; '.join(map(show, self.hardest[:8]))}{more}"
        for concept, sample in self.samples.items():
            yield f"teach {show(concept)}: {_sample(sample)}"

    def __str__(self) -> str:
        return _text(self._lines())


@dataclass(frozen=True)
class Labelling:
    """`xtd`: `labels` for all instances, of which no fewer than the lower bound leave at most one concept."""

    labels: Sample

    def __str__(self) -> str:
        return f"hardest labelling: {_sample(self.labels)}"


@dataclass(frozen=True)
class FixedQueries:
    """`nonadaptive`: `queries` to which no two concepts could give the same replies. They achieve the upper bound."""

    queries: tuple[object, ...]

    def __str__(self) -> str:
        return _text(map(str, self.queries)) or "ask nothing"


@dataclass(frozen=True)
class Star:
    """`star`: `rays` gives each of its instances a concept that, among them, differs from the `centre` only there."""

    centre: Hashable
    rays: dict[Hashable, Hashable]

    def __str__(self) -> str:
        rays = (f"differs only at {show(instance)}: {show(concept)}" for instance, concept in self.rays.items())
        return _text([f"centre: {show(self.centre)}", *rays])


@dataclass(frozen=True)
class CompressionScheme:
    """`compression`: every sample has a part among the keys of `labellings`, whose labelling fits all of it.

    A key lists (instance, label) pairs or, if not `labelled`, instances. An instance in `twins` splits the class as an
    earlier one does, and is read as that one.
    """

    labellings: dict[tuple[Any, ...], Sample]
    labelled: bool
    twins: dict[Hashable, Hashable]

    def _lines(self) -> Iterator[str]:
        yield f"labels of {', '.join(map(show, next(iter(self.labellings.values()))))}"
        if self.twins:
            yield "read " + ", ".join(f"{show(twin)} as {show(first)}" for twin, first in self.twins.items())
        for key, labelling in self.labellings.items():
            kept = _sample(dict(key)) if self.labelled or not key else ", ".join(map(show, key))
            yield f"from {kept}: {' '.join(map(show, labelling.values()))}"

    def __str__(self) -> str:
        return _text(self._lines())
