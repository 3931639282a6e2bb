"""Bitsets. In kernels, bit i of a set is bit i % 64 of uint64 word i // 64. In Python a set is an int."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
Ints = NDArray[np.int64]
NONE = -1  # In place of an index, since a kernel cannot hold `None`.


def words_for(count: int) -> int:
    return (count + 63) // 64


def pack(flags: NDArray[Any]) -> Words:
    """Turn the last axis of a Boolean array into bitsets."""
    packed = np.packbits(flags, axis=-1, bitorder="little")
    padded = np.zeros((*flags.shape[:-1], 8 * words_for(flags.shape[-1])), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def planes_of(codes: NDArray[Any], labels: int) -> Words:
    """`planes[row, p]` is the set of columns where a table of codes below `labels` has bit p."""
    planes = range(max(1, (labels - 1).bit_length()))
    return np.stack([pack(codes & 1 << plane != 0) for plane in planes], axis=1)


def set_of(members: Ints, count: int) -> Words:
    flags = np.zeros(count, bool)
    flags[members] = True
    return pack(flags)


def unpack(sets: Words, count: int) -> NDArray[np.bool_]:
    return np.unpackbits(np.ascontiguousarray(sets).view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def to_int(words: Words) -> int:
    return int.from_bytes(words.tobytes(), "little")


def from_int(members: int, words: int) -> Words:
    return np.frombuffer(bytearray(members.to_bytes(8 * words, "little")), np.uint64)


def members_of(members: int) -> Ints:
    count = members.bit_length()
    return (
        np.arange(count)
        if members.bit_count() == count
        else unpack(from_int(members, words_for(count)), count).nonzero()[0]
    )


def elements(members: int) -> list[int]:
    """List a set's members in increasing order.

    >>> elements(0b1010)
    [1, 3]
    """
    return members_of(members).tolist()
