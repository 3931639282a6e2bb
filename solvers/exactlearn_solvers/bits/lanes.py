"""Vectors of small unsigned numbers, for kernels. LLVM splits each into as many registers as the processor needs.

Counters are vectors of bytes, which wrap around.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 128
BYTE, INDEX = ir.IntType(8), ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Lanes{bits}")


class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(kind.bits), LANES))


register_model(Lanes)(_Model)
COUNTERS = Lanes(8)


def _emitting(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda _, builder, __, arguments: emit(builder, *arguments)


def _spread(builder: Any, number: Any, element: Any = BYTE) -> Any:
    vector = ir.VectorType(element, LANES)(None)
    first = builder.insert_element(vector, builder.trunc(number, element), INDEX(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(INDEX, LANES)(None))


def _as_vector(builder: Any, pointer: Any, bits: int) -> Any:
    return builder.bitcast(pointer, ir.VectorType(ir.IntType(bits), LANES).as_pointer())


def _load(context: Any, pointer: Any) -> Any:
    bits = pointer.dtype.bitwidth
    return _emitting(Lanes(bits)(pointer), lambda builder, at: builder.load(_as_vector(builder, at, bits), align=1))


def _store(context: Any, pointer: Any, lanes: Any) -> Any:
    def build(target: Any, builder: Any, _: Any, args: Any) -> Any:
        builder.store(args[1], _as_vector(builder, args[0], lanes.bits), align=1)
        return target.get_dummy_value()

    return types.none(pointer, lanes), build


def _prefetch(context: Any, pointer: Any) -> Any:
    def build(target: Any, builder: Any, _: Any, args: Any) -> Any:
        start = builder.bitcast(args[0], BYTE.as_pointer())
        shape = ir.FunctionType(ir.VoidType(), [start.type, INDEX, INDEX, INDEX])
        fetch = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape)
        for line in range(0, LANES * pointer.dtype.bitwidth // 8, 64):
            builder.call(fetch, [builder.gep(start, [INDEX(line)]), INDEX(0), INDEX(2), INDEX(1)])  # Data, to read.
        return target.get_dummy_value()

    return types.none(pointer), build


def _counters(context: Any, start: Any) -> Any:
    return _emitting(COUNTERS(types.int64), _spread)


def _add_if_equal(context: Any, counts: Any, lanes: Any, other: Any, amount: Any) -> Any:
    def emit(builder: Any, counts: Any, lanes: Any, other: Any, amount: Any) -> Any:
        if not isinstance(other.type, ir.VectorType):
            other = _spread(builder, other, lanes.type.element)
        added = builder.add(counts, _spread(builder, amount))
        return builder.select(builder.icmp_unsigned("==", lanes, other), added, counts)

    return _emitting(COUNTERS(COUNTERS, lanes, other if isinstance(other, Lanes) else types.int64, types.int64), emit)


def _add_if_above(context: Any, counts: Any, lanes: Any, threshold: Any, amount: Any) -> Any:
    def emit(builder: Any, counts: Any, lanes: Any, threshold: Any, amount: Any) -> Any:
        added = builder.add(counts, _spread(builder, amount))
        return builder.select(builder.icmp_unsigned(">", lanes, _spread(builder, threshold)), added, counts)

    return _emitting(COUNTERS(COUNTERS, COUNTERS, types.int64, types.int64), emit)


def _smallest(context: Any, counts: Any) -> Any:
    def emit(builder: Any, counts: Any) -> Any:
        shape = ir.FunctionType(BYTE, [counts.type])
        reduce = builder.module.declare_intrinsic(f"llvm.vector.reduce.umin.v{LANES}i8", fnty=shape)
        return builder.zext(builder.call(reduce, [counts]), ir.IntType(64))

    return _emitting(types.int64(COUNTERS), emit)


def _first_lane(context: Any, counts: Any, wanted: Any) -> Any:
    def emit(builder: Any, counts: Any, wanted: Any) -> Any:
        mask = builder.bitcast(builder.icmp_unsigned("==", counts, _spread(builder, wanted)), ir.IntType(LANES))
        return builder.trunc(builder.cttz(mask, ir.IntType(1)(0)), ir.IntType(64))

    return _emitting(types.int64(COUNTERS, types.int64), emit)


def _equal_flags(context: Any, one: Any, other: Any) -> Any:
    def emit(builder: Any, *pointers: Any) -> Any:
        shape = ir.VectorType(ir.IntType(one.dtype.bitwidth), 64).as_pointer()
        vectors = (builder.load(builder.bitcast(pointer, shape), align=1) for pointer in pointers)
        return builder.bitcast(builder.icmp_unsigned("==", *vectors), ir.IntType(64))

    return _emitting(types.uint64(one, other), emit)


load: Any = intrinsic(_load)  # The `LANES` elements at a pointer.
store: Any = intrinsic(_store)
prefetch: Any = intrinsic(_prefetch)  # Start to bring a vector into the cache. Any address will do.
counters: Any = intrinsic(_counters)  # With one value in every lane.
add_if_equal: Any = intrinsic(_add_if_equal)  # Where a vector equals another, or a number.
add_if_above: Any = intrinsic(_add_if_above)  # Where other counters exceed a number.
smallest: Any = intrinsic(_smallest)
first_lane: Any = intrinsic(_first_lane)  # The first that holds a value.
equal_flags: Any = intrinsic(_equal_flags)  # A word that says which of the 64 elements at two pointers are equal.
