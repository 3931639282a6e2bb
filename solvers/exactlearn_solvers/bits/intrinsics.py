"""Operations on words and pointers, for kernels."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from exactlearn_solvers.runtime.jit import emit_call, first_element, has_feature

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
