"""Permutation groups given by generators: orbits, and stabilisers by random Schreier generators.

A stabiliser found here may be only a subgroup of the true one, which costs speed and never soundness.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, bit, lowest
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.jit import inner, kernel

SAMPLES = 8


@inner
def _join(leaders: Ints, one: int, other: int) -> None:
    """Merge two classes of a union-find forest, in which each class is led by its least member."""
    while leaders[one] != leaders[other]:
        if leaders[one] < leaders[other]:
            one, other = other, one
        above = leaders[one]
        leaders[one] = leaders[other]
        one = above


@kernel
def point_orbits(group: Permutations, first: int, count: int) -> Ints:
    """For each of `count` points from `first` on, the least one in its orbit, both counted from `first`."""
    leaders = np.empty(count, np.int64)
    for point in range(count):
        leaders[point] = point
    for generator in range(len(group)):
        for point in range(count):
            _join(leaders, point, group[generator, first + point] - first)
    for point in range(count):
        leaders[point] = leaders[leaders[point]]
    return leaders


@kernel
def set_images(group: Permutations, sets: Words) -> Permutations:
    """How each generator moves the given bitsets of points. A set whose image is not among them stays put."""
    images, image = np.empty((len(group), len(sets)), np.int32), np.empty(sets.shape[1], np.uint64)
    for generator in range(len(group)):
        for index in range(len(sets)):
            for word in range(len(image)):
                image[word] = 0
            for word in range(len(image)):
                rest = sets[index, word]
                while rest:
                    point = np.int64(group[generator, 64 * word + lowest(rest)])
                    image[point >> 6] |= bit(point)
                    rest &= rest - ONE
            images[generator, index] = index
            for other in range(len(sets)):
                word = 0
                while word < len(image) and sets[other, word] == image[word]:
                    word += 1
                if word == len(image):
                    images[generator, index] = other
                    break
    return images


@kernel
def stabiliser(group: Permutations, action: Permutations, point: int) -> Permutations:
    """Sample the elements that fix `point`, where generator g moves such points as `action[g]` does."""
    generators, degree = group.shape
    via, queue = np.empty(action.shape[1], np.int64), np.empty(action.shape[1], np.int64)
    for other in range(len(via)):
        via[other] = -1
    # Search backwards, so that following `via` from any point of the orbit leads to `point`.
    inverses = np.empty(action.shape, np.int32)
    for generator in range(generators):
        for other in range(len(via)):
            inverses[generator, action[generator, other]] = other
    queue[0], via[point], head, tail = point, 0, 0, 1
    while head < tail:
        for generator in range(generators):
            source = inverses[generator, queue[head]]
            if via[source] < 0:
                via[source] = generator
                queue[tail] = source
                tail += 1
        head += 1
    if tail == 1:
        return group

    found, walk = np.empty((SAMPLES, degree), np.int32), np.empty(degree, np.int32)
    for other in range(degree):
        walk[other] = other
    count, place, dice = 0, point, np.uint64(point + 1)
    for _ in range(SAMPLES):
        for generator in range(2 * generators):
            dice = dice * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            if dice >> np.uint64(63):
                place = action[generator % generators, place]
                _follow(walk, group[generator % generators])
        sample, back, moved = found[count], place, False
        for other in range(degree):
            sample[other] = walk[other]
        while back != point:
            _follow(sample, group[via[back]])
            back = action[via[back], back]
        for other in range(degree):
            moved |= sample[other] != other
        count += moved
    return found[:count]


@inner
def _follow(permutation: Permutations, then: Permutations) -> None:
    for point in range(len(permutation)):
        permutation[point] = then[np.uint32(permutation[point])]
