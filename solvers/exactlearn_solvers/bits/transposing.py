"""The transpose of a matrix of bits."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ZERO
from exactlearn_solvers.bits.sets import Words
from exactlearn_solvers.runtime.jit import kernel


@kernel
def transposed(sets: Words, count: int) -> Words:
    """For each of `count` points, the set of the sets that hold it."""
    holding, square = np.empty((count, (len(sets) + 63) // 64), np.uint64), np.empty(64, np.uint64)
    for block in range(holding.shape[1]):
        for word in range(sets.shape[1]):
            for row in range(64):
                square[row] = sets[64 * block + row, word] if 64 * block + row < len(sets) else ZERO
            half, mask = 32, FULL
            while half:  # Swap the two quarters off the diagonal, in ever smaller squares.
                shift = np.uint64(half)
                mask ^= mask << shift
                for corner in range(0, 64, 2 * half):
                    for row in range(corner, corner + half):
                        change = (square[row] >> shift ^ square[row + half]) & mask
                        square[row] ^= change << shift
                        square[row + half] ^= change
                half //= 2
            for row in range(min(64, count - 64 * word)):
                holding[64 * word + row, block] = square[row]
    return holding
