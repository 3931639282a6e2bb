"""Subsets of at most 64 points, one per orbit of a permutation group, by Read's orderly generation.

An orbit is represented by its largest bitset. That property survives removing the lowest bit, so the representatives
of each size come from those of the size before.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from exactlearn_solvers.bits.intrinsics import ZERO, bit, lowest
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.jit import kernel
from exactlearn_solvers.runtime.limits import Limits

BLOCK = 64  # Group elements compared at once, in vector instructions.
IMAGES_PER_CALL = 2**24


def orbit_counts(group: Ints) -> list[int]:
    """Count the orbits of the subsets of each size, by Pólya's theorem. `group` lists all its permutations.

    >>> orbit_counts(np.array([[0, 1, 2], [1, 2, 0], [2, 0, 1]]))
    [1, 1, 1, 1]
    """
    points = group.shape[1]
    lengths, images, steps = np.zeros(group.shape, np.uint8), group, 1
    while not lengths.all():
        lengths[(images == np.arange(points)) & (lengths == 0)] = steps
        images = np.take_along_axis(group, images, axis=1)
        steps += 1
    total = np.zeros(points + 1, object)
    for shape, times in Counter(map(bytes, np.sort(lengths, axis=1))).items():
        fixed = np.array([times] + [0] * points, object)
        for length, covered in Counter(shape).items():
            for _ in range(covered // length):
                fixed[length:] = fixed[length:] + fixed[:-length]
        total += fixed
    return (total // len(group)).tolist()


def representatives(group: Ints, limits: Limits) -> Iterator[Words]:
    """Yield the representatives of size 1, 2 and so on, each size in decreasing order."""
    padded = np.resize(group, (-(-len(group) // BLOCK) * BLOCK, group.shape[1]))
    images = np.ascontiguousarray(np.uint64(1) << padded.T.astype(np.uint64))
    level, step = np.zeros(1, np.uint64), max(1, IMAGES_PER_CALL // len(padded) // 8)
    for _ in range(group.shape[1]):
        found = []
        for first in range(0, len(level), step):
            limits.check()
            found.append(_children(level[first : first + step], images).copy())
        level = np.concatenate(found)
        yield level


@kernel
def _children(parents: Words, images: Words) -> Words:
    """`images[p, g]` is the bit to which permutation g sends point p."""
    points, order = images.shape
    children, count = np.empty(len(parents) * points, np.uint64), 0
    moved, previous = np.zeros(order, np.uint64), ZERO
    for parent in parents:
        changed, previous = parent ^ previous, parent  # Neighbours differ in few points, so update their images.
        while changed:
            added = images[lowest(changed)]
            changed ^= bit(lowest(changed))
            for g in range(order):
                moved[g] ^= added[g]
        for point in range((lowest(parent) if parent else points) - 1, -1, -1):
            child, beaten = parent | bit(point), False
            for first in range(0, order, BLOCK):
                old, new = moved[first : first + BLOCK], images[point, first : first + BLOCK]
                for g in range(BLOCK):
                    beaten |= old[g] | new[g] > child
                if beaten:
                    break
            children[count] = child
            count += not beaten
    return children[:count]
