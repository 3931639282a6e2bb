"""One image for all the sets of an orbit, or nearly, from a chain of stabilisers.

Each *level* of the chain fixes one more point, and lists for every point of its orbit a *step*: an element that takes
it there. A set takes the step that gives it the largest weight, where weights are equal along the orbits of the next
stabiliser. Only a few ties are followed, so an orbit may get several images. That costs speed and never soundness.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import Pointer, at
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.jit import inner, lean_kernel
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.symmetry.groups import point_orbits, stabiliser

# The table has a header, scratch for two rows of ties, and a hash of each item.
# Then each level has the number of its steps, the items' weights, and the steps.
LEVELS, ITEMS, STEPS, SCRATCH = range(4)
TIES = 8
PATH, HASH, MEMBERS = range(3)  # Of a tie. Its path has a digit per level, which is the step taken.
MAX_ENTRIES = 2**21


class Chain:
    """Of a group whose first `size` points are the items."""

    def __init__(self, group: Permutations, size: int, limits: Limits) -> None:
        random = np.random.default_rng(0)
        self.levels: list[Permutations] = []
        parts = [np.zeros(SCRATCH + 2 * TIES * (MEMBERS + size), np.int64), random.integers(2**32, size=size)]
        room, paths = min(MAX_ENTRIES, limits.memory // 256), 1
        while len(group) and (group[:, :size] != np.arange(size)).any():
            limits.check()
            lengths = np.bincount(point_orbits(group, 0, group.shape[1]))
            length = int(lengths[lengths > 1].min())
            room, paths = room - length * group.shape[1], paths * length
            if room < 0 or paths >= 2**63:
                break
            point = int((lengths == length).argmax())
            self.levels.append(_steps_to(point, group))
            group = stabiliser(group, group, point)
            weights = random.integers(2**32, size=size)[point_orbits(group, 0, size)]
            parts += [np.array([length]), weights, self.levels[-1][:, :size].ravel()]
        self.table: Ints = np.concatenate(parts)
        self.table[:SCRATCH] = len(self.levels), size, sum(map(len, self.levels))

    def image(self, items: Ints) -> tuple[int, Ints]:
        """The path to a set's image, and that image."""
        images = np.empty_like(items)
        return _image(self.table, items, images), images

    def steps(self, path: int, backwards: bool) -> list[Permutations]:
        """The elements that make up a path or undo it, in the order in which they act."""
        taken = []
        for level in self.levels:
            path, step = divmod(path, len(level))
            taken += [level[step]] if step else []
        return [np.argsort(step).astype(np.int32) for step in reversed(taken)] if backwards else taken


def _steps_to(point: int, group: Permutations) -> Permutations:
    """For each point of its orbit, an element that takes that point to this one. The identity comes first."""
    identity, inverses = np.arange(group.shape[1], dtype=np.int32), np.empty_like(group)
    for generator, inverse in zip(group, inverses):
        inverse[generator] = identity
    steps, reached = {point: identity}, [point]
    for target in reached:
        for generator, source in zip(group, inverses[:, target].tolist()):
            if source not in steps:
                steps[source] = steps[target][generator]
                reached.append(source)
    return np.array(list(steps.values()))


@inner
def _hashes(table: Pointer) -> Pointer:
    return at(table, SCRATCH + 2 * TIES * (MEMBERS + table[ITEMS]))


@inner
def heaviest_path(table: Pointer, items: Pointer, size: int) -> tuple[int, int]:
    """Return the path to a set's image, and the work that it took."""
    stride, hashes = MEMBERS + size, _hashes(table)
    ties, found, level = at(table, SCRATCH), at(table, SCRATCH + TIES * stride), at(hashes, table[ITEMS])
    ties[PATH], count, place, work = 0, 1, 1, 0
    for i in range(size):
        ties[MEMBERS + i] = items[i]
    for _ in range(table[LEVELS]):
        weights, heaviest, kept = at(level, 1), -1, 0
        for tie in range(count):
            members = at(ties, tie * stride + MEMBERS)
            for step in range(level[0]):
                moved, weight = at(weights, (step + 1) * table[ITEMS]), 0
                for i in range(size):
                    weight += weights[moved[members[i]]]
                if weight > heaviest:
                    heaviest, kept = weight, 0
                if weight == heaviest and kept < TIES:
                    new = at(found, kept * stride)
                    new[PATH], new[HASH] = ties[tie * stride + PATH] + place * step, 0
                    for i in range(size):
                        new[MEMBERS + i] = moved[members[i]]
                        new[HASH] += hashes[moved[members[i]]]
                    twin = 0
                    while found[twin * stride + HASH] != new[HASH]:
                        twin += 1
                    kept += twin == kept
        work += count * level[0] * (size + 8)
        ties, found, count, place = found, ties, kept, place * level[0]
        level = at(weights, (level[0] + 1) * table[ITEMS])
    return ties[PATH], work


@inner
def follow(table: Pointer, path: int, items: Pointer, size: int, images: Pointer) -> None:
    """List the image of each item under a path."""
    level = at(_hashes(table), table[ITEMS])
    for i in range(size):
        images[i] = items[i]
    for _ in range(table[LEVELS]):
        moved = at(level, 1 + (path % level[0] + 1) * table[ITEMS])
        for i in range(size):
            images[i] = moved[images[i]]
        path //= level[0]
        level = at(level, 1 + (level[0] + 1) * table[ITEMS])


@lean_kernel
def _image(table: Ints, items: Ints, images: Ints) -> int:
    path, _ = heaviest_path(at(table, 0), at(items, 0), len(items))
    follow(at(table, 0), path, at(items, 0), len(items), at(images, 0))
    return path
