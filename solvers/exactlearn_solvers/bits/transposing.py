"""The transpose of a matrix of bits."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ONE, ZERO, Pointer, at, bit
from exactlearn_solvers.bits.sets import Words
from exactlearn_solvers.runtime.jit import inlined, inner, kernel


@inlined
def _swap_quadrants(block: Pointer, width: int) -> None:
    mask = FULL // (bit(width) + ONE)
    for square in range(32 // width):
        top = at(block, 2 * width * square)
        for row in range(width):
            swapped = (top[row] >> np.uint64(width) ^ top[row + width]) & mask
            top[row] ^= swapped << np.uint64(width)
            top[row + width] ^= swapped


@inner
def transpose_block(block: Pointer) -> None:
    """Transpose a 64 x 64 matrix of bits by swapping ever smaller quadrants."""
    _swap_quadrants(block, 32)  # Constant widths let each step run on whole vectors.
    _swap_quadrants(block, 16)
    _swap_quadrants(block, 8)
    _swap_quadrants(block, 4)
    _swap_quadrants(block, 2)
    _swap_quadrants(block, 1)


@kernel
def transposed(sets: Words, count: int) -> Words:
    """For each of `count` points, the set of the sets that hold it."""
    holding, square = np.empty((count, (len(sets) + 63) // 64), np.uint64), np.empty(64, np.uint64)
    for block in range(holding.shape[1]):
        for word in range(sets.shape[1]):
            for row in range(64):
                square[row] = sets[64 * block + row, word] if 64 * block + row < len(sets) else ZERO
            transpose_block(at(square, 0))
            for row in range(min(64, count - 64 * word)):
                holding[64 * word + row, block] = square[row]
    return holding
