"""Bitsets. In kernels, bit i of a set is bit i % 64 of uint64 word i // 64. In Python a set is an int."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from exactlearn_solvers.jit import emit_call, first_element, has_feature

Words = NDArray[np.uint64]
Ints = NDArray[np.int64]
Pointer = Any  # Indexed like an array, but passed in one register and without the test for a negative index.

# Numba turns a mix of uint64 and int64 into a float, so word constants are typed.
ZERO, ONE, FULL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)


def _popcount(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


def _lowest(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.cttz(args[0], ir.Constant(ir.IntType(1), 0))


def _bit(context: Any, index: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.shl(args[0].type(1), builder.and_(args[0], args[0].type(63)))

    return types.uint64(types.int64), build


def _at(context: Any, array: Any, offset: Any) -> Any:
    def build(target: Any, builder: Any, _: Any, args: Any) -> Any:
        is_array = isinstance(array, types.Array)
        return builder.gep(first_element(target, builder, array, args[0]) if is_array else args[0], [args[1]])

    return types.CPointer(array.dtype)(array, types.int64), build


def _extract(context: Any, word: Any, mask: Any) -> Any:
    def by_loop(word: Any, mask: Any) -> Any:
        packed, place = ZERO, ONE
        while mask:
            if word & mask & ~(mask - ONE):
                packed |= place
            mask, place = mask & (mask - ONE), place << ONE
        return packed

    def build(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not has_feature(target, "bmi2"):
            return emit_call(target, builder, by_loop, signature, args)
        shape = ir.FunctionType(args[0].type, [args[0].type] * 2)
        return builder.call(builder.module.declare_intrinsic("llvm.x86.bmi.pext.64", fnty=shape), args)

    return types.uint64(types.uint64, types.uint64), build


popcount: Any = intrinsic(_popcount)  # How many bits of a word are set.
lowest: Any = intrinsic(_lowest)  # The index of a word's lowest set bit.
bit: Any = intrinsic(_bit)  # The word that holds only bit `index % 64`.
at: Any = intrinsic(_at)  # A `Pointer` to an element of a flat array, or further along another pointer.
extract: Any = intrinsic(_extract)  # The bits of a word that lie under a mask, moved together at the low end.


def words_for(count: int) -> int:
    return (count + 63) // 64


def pack(flags: NDArray[Any]) -> Words:
    """Turn the last axis of a Boolean array into bitsets."""
    packed = np.packbits(flags, axis=-1, bitorder="little")
    padded = np.zeros((*flags.shape[:-1], 8 * words_for(flags.shape[-1])), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def unpack(sets: Words, count: int) -> NDArray[np.bool_]:
    return np.unpackbits(np.ascontiguousarray(sets).view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


def to_int(words: Words) -> int:
    return int.from_bytes(words.tobytes(), "little")


def from_int(members: int, words: int) -> Words:
    return np.frombuffer(bytearray(members.to_bytes(8 * words, "little")), np.uint64)


def elements(members: int) -> list[int]:
    """List a set's members in increasing order.

    >>> elements(0b1010)
    [1, 3]
    """
    count = members.bit_length()
    return np.flatnonzero(unpack(from_int(members, words_for(count)), count)).tolist()
