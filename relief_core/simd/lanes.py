"""A vector of floats for numba kernels.

LLVM keeps it in whatever registers the processor has, across a whole loop. Its auto-vectoriser
does neither that nor uses the widest registers. Loads and stores are not bounds-checked: arrays
are C-contiguous and their rows are padded to a multiple of `WIDTH`.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_jitable, register_model

from relief_core.runtime.private_imports import cgutils, cpu_target

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
HAS_BYTE_SUMS = "+avx2" in _FEATURES
# Four registers, so that the few vectors of an inner loop all stay in registers.
WIDTH = 64 if "+avx512bw" in _FEATURES else 32
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_WORDS = ir.VectorType(ir.IntType(64), WIDTH // 2)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, kind, array, args[1:3]), vector.as_pointer()
    )


@intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, _FLOATS), align=4)

    return _LANES(array, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args, _FLOATS), align=4)

    return types.void(array, types.intp, types.intp, lanes), emit


def _adding_as_doubles(widen: Callable[[Any, Any], Any]) -> Any:
    """Make an operation that adds lanes to a float64 array, at a row and a column."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, _DOUBLES)
        total = builder.fadd(builder.load(address, align=8), widen(builder, args[3]))
        builder.store(total, address, align=8)

    def operation(typing: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
        return types.void(array, types.intp, types.intp, lanes), emit

    operation.__name__ = widen.__name__
    return intrinsic(operation)


@_adding_as_doubles
def add_into(builder: Any, lanes: Any) -> Any:
    return builder.fpext(lanes, _DOUBLES)


@intrinsic
def prefetch(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """Ask for these lanes to be in the cache soon. An address past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start, number = _address(context, builder, signature, args, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [start.type, number, number, number])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, 4 * WIDTH, 64):
            builder.call(hint, [builder.gep(start, [number(offset)]), *map(number, (0, 2, 1))])

    return types.void(array, types.intp, types.intp), emit


def _in_every_lane(name: str, kind: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(vector(ir.Undefined), args[0], ir.IntType(32)(0))
        every = builder.shuffle_vector(first, first, _places([0] * vector.count))
        return builder.bitcast(every, _FLOATS)

    def operation(typing: Any, value: Any) -> Any:
        return _LANES(kind), emit

    operation.__name__ = name
    return intrinsic(operation)


splat = _in_every_lane("splat", types.float32, _FLOATS)


def _lane_by_lane(build: Callable[[Any, Any, Any], Any]) -> Any:
    def operation(typing: Any, a: Any, b: Any) -> Any:
        return _LANES(a, b), lambda context, builder, signature, args: build(builder, *args)

    operation.__name__ = build.__name__
    return intrinsic(operation)


@_lane_by_lane
def plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=["contract"])


@_lane_by_lane
def minus(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b)


@_lane_by_lane
def over(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b)


@_lane_by_lane
def times(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=["contract"])


@_lane_by_lane
def apart(builder: Any, a: Any, b: Any) -> Any:
    """|a - b|"""
    bits = builder.bitcast(builder.fsub(a, b), _INTEGERS)
    return builder.bitcast(builder.and_(bits, _INTEGERS([0x7FFFFFFF] * WIDTH)), _FLOATS)


@_lane_by_lane
def at_most(builder: Any, a: Any, b: Any) -> Any:
    """The smaller of the two; NaN in `a` stays."""
    return builder.select(builder.fcmp_ordered("<", b, a), b, a)


@_lane_by_lane
def or_if_nan(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_unordered("uno", a, a), b, a)


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number, name = _FLOATS.element, f"llvm.vector.reduce.fadd.v{WIDTH}f32"
        kind = ir.FunctionType(number, [number, _FLOATS])
        add = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add, [number(-0.0), args[0]], fastmath=["reassoc"])

    return types.float32(lanes), emit


@intrinsic
def bits_at_most(typing: Any, a: Any, b: Any) -> Any:
    """Bit i says whether a ≤ b in lane i."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return types.uint64(a, b), emit


@intrinsic
def by_bits(typing: Any, bits: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes whose bit is set, and `b` in the others."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mask = builder.trunc(args[0], ir.IntType(WIDTH))
        return builder.select(builder.bitcast(mask, ir.VectorType(ir.IntType(1), WIDTH)), *args[1:])

    return _LANES(types.uint64, a, b), emit


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    return types.uint64(bits), lambda context, builder, signature, args: builder.ctpop(args[0])


# Whole numbers travel in the same lanes, as the bits of the floats.


@intrinsic
def to_whole(typing: Any, lanes: Any) -> Any:
    """Rounds toward zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.fptosi(args[0], _INTEGERS), _FLOATS)

    return _LANES(lanes), emit


def _on_whole_lanes(build: Callable[[Any, Any, Any], Any]) -> Any:
    @wraps(build)
    def on_floats(builder: Any, a: Any, b: Any) -> Any:
        a, b = builder.bitcast(a, _INTEGERS), builder.bitcast(b, _INTEGERS)
        return builder.bitcast(build(builder, a, b), _FLOATS)

    return _lane_by_lane(on_floats)


@_on_whole_lanes
def whole_plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b)


@_on_whole_lanes
def whole_larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_signed(">", a, b), a, b)


@_on_whole_lanes
def in_both(builder: Any, a: Any, b: Any) -> Any:
    return builder.and_(a, b)


@_on_whole_lanes
def in_either(builder: Any, a: Any, b: Any) -> Any:
    return builder.or_(a, b)


@_on_whole_lanes
def in_one(builder: Any, a: Any, b: Any) -> Any:
    return builder.xor(a, b)


@intrinsic
def whole_count(typing: Any, lanes: Any) -> Any:
    """Count the set bits of each lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(_INTEGERS, [_INTEGERS]), f"llvm.ctpop.v{WIDTH}i32"
        count = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.bitcast(builder.call(count, [builder.bitcast(args[0], _INTEGERS)]), _FLOATS)

    return _LANES(lanes), emit


@_adding_as_doubles
def add_whole_into(builder: Any, lanes: Any) -> Any:
    return builder.sitofp(builder.bitcast(lanes, _INTEGERS), _DOUBLES)


@intrinsic
def whole_sum(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_INTEGERS.element, [_INTEGERS])
        name = f"llvm.vector.reduce.add.v{WIDTH}i32"
        add = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add, [builder.bitcast(args[0], _INTEGERS)])

    return types.int32(lanes), emit


# Two adjacent lanes also make a word of eight bytes.


splat_word = _in_every_lane("splat_word", types.uint64, _WORDS)


@_lane_by_lane
def bytes_apart(builder: Any, a: Any, b: Any) -> Any:
    """Σ|a - b| over the bytes of each word, in one instruction a register. See `HAS_BYTE_SUMS`."""
    name = "llvm.x86.avx512.psad.bw.512" if WIDTH == 64 else "llvm.x86.avx2.psad.bw"
    register, n_words = ir.VectorType(ir.IntType(8), WIDTH), WIDTH // 8
    kind = ir.FunctionType(ir.VectorType(_WORDS.element, n_words), [register, register])
    add_up = cgutils.get_or_insert_function(builder.module, kind, name)

    def registers(lanes: Any) -> list[Any]:
        words = builder.bitcast(lanes, _WORDS)
        places = (_places(range(i * n_words, (i + 1) * n_words)) for i in range(4))
        return [builder.bitcast(builder.shuffle_vector(words, words, p), register) for p in places]

    def joined(left: Any, right: Any) -> Any:
        return builder.shuffle_vector(left, right, _places(range(2 * left.type.count)))

    sums = [builder.call(add_up, pair) for pair in zip(registers(a), registers(b), strict=True)]
    return builder.bitcast(joined(joined(*sums[:2]), joined(*sums[2:])), _FLOATS)


@_lane_by_lane
def words_in_turn(builder: Any, a: Any, b: Any) -> Any:
    """The words of both as floats: those of `a` in the even lanes. They must be under 2³¹."""
    shifted = builder.shl(builder.bitcast(b, _WORDS), _WORDS([32] * _WORDS.count))
    both = builder.or_(builder.bitcast(a, _WORDS), shifted)
    return builder.sitofp(builder.bitcast(both, _INTEGERS), _FLOATS)


def _places(places: Sequence[int]) -> Any:
    return ir.VectorType(ir.IntType(32), len(places))(list(places))


@register_jitable
def aligned(rows: int) -> np.ndarray:
    """Empty rows of lanes that start on a cache line, so that no load straddles two."""
    memory = np.empty(rows * WIDTH + 16, np.float32)
    skip = -np.int64(memory.ctypes.data) % 64 // 4
    return memory[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


@register_jitable
def aligned_doubles(rows: int) -> np.ndarray:
    return aligned(2 * rows).reshape(rows, 2 * WIDTH).view(np.float64)


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH
