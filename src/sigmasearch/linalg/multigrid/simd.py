"""Let one kernel work on a vector, or on eight vectors at once in SIMD registers.

In a kernel, `get(x, i)` is a number if x is a vector, and a whole row if x is n × 8. Both add, subtract
and multiply alike. A row fills one cache line, so eight solves cost little more memory traffic than two.
Rows may be stored in single precision, to halve that traffic. Arithmetic is in double precision all the same.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

from sigmasearch.arrays import Matrix

WIDTH = 8
_ROW = ir.VectorType(ir.DoubleType(), WIDTH)
_SINGLE_ROW = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(64)
_AHEAD = 32  # Entries. Their part of x is fetched this early, since memory is slow to answer.
_inlined: Callable[[Any], Callable[..., Any]] = intrinsic  # Callers leave out the `typing` argument.


def zeros(rows: int, like: Matrix, precision: DTypeLike = np.float64) -> Matrix:
    """As wide as `like`."""
    return np.zeros(rows) if like.ndim == 1 else wide_zeros(rows, precision)


def wide_zeros(rows: int, precision: DTypeLike = np.float64) -> Matrix:
    """With each row inside one cache line."""
    padded = np.zeros((rows + 1) * WIDTH, precision)
    start = -padded.ctypes.data // padded.itemsize % WIDTH
    return padded[start : start + rows * WIDTH].reshape(rows, WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _ROW)


def _is_single(array: Any) -> bool:
    return bool(array.ndim == 2 and array.dtype == types.float32)


def _entry(array: Any) -> Any:
    if array.layout != "C" or not (array.dtype == types.float64 or _is_single(array)):
        raise TypeError(f"Lanes need contiguous arrays of floats, not {array}.")
    return types.float64 if array.ndim == 1 else _lanes


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    if kind.ndim == 2:
        data = builder.bitcast(data, (_SINGLE_ROW if _is_single(kind) else _ROW).as_pointer())
    return builder.gep(data, [builder.zext(index, _INDEX)])


def _load(builder: Any, kind: Any, address: Any) -> Any:
    value = builder.load(address, align=4)
    return builder.fpext(value, _ROW) if _is_single(kind) else value


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_ROW(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _prefetch(builder: Any, address: Any) -> None:
    pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    # The flags: for reading, into every level of cache, as data.
    builder.call(function, [builder.bitcast(address, pointer), flag(0), flag(3), flag(1)])


@_inlined
def get(typing: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(builder, array, _address(context, builder, array, *arguments))

    return _entry(array)(array, index), build


@_inlined
def put(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = builder.fptrunc(arguments[2], _SINGLE_ROW) if _is_single(array) else arguments[2]
        builder.store(stored, _address(context, builder, array, *arguments[:2]), align=4)
        return context.get_dummy_value()

    return types.none(array, index, _entry(array)), build


@_inlined
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _prefetch(builder, _address(context, builder, array, *arguments))
        return context.get_dummy_value()

    return types.none(array, index), build


@_inlined
def zero(typing: Any, array: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return _entry(array)(array), build


@_inlined
def row_times(typing: Any, starts: Any, columns: Any, weights: Any, row: Any, x: Any) -> Any:
    """One row of a CSR matrix times x. As a compiled function, it would count references at every call."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def address(argument: int, index: Any) -> Any:
            return _address(context, builder, signature.args[argument], arguments[argument], index)

        def load(argument: int, index: Any) -> Any:
            return _load(builder, signature.args[argument], address(argument, index))

        entries = context.make_array(columns)(context, builder, arguments[1]).nitems

        first = builder.zext(arguments[3], _INDEX)
        start, stop = (builder.zext(load(0, at), _INDEX) for at in (first, builder.add(first, _INDEX(1))))
        total = cgutils.alloca_once_value(builder, context.get_constant_null(signature.return_type))
        with cgutils.for_range(builder, stop, start=start) as loop:
            column, weight = load(1, loop.index), load(2, loop.index)
            # Never taken. A second exit keeps the loop from being unrolled, which slows short rows.
            with builder.if_then(builder.icmp_signed("<", column, column.type(0)), likely=False):
                loop.do_break()
            ahead = builder.add(loop.index, _INDEX(_AHEAD))
            ahead = builder.select(builder.icmp_unsigned("<", ahead, entries), ahead, loop.index)
            _prefetch(builder, address(4, load(1, ahead)))
            term = builder.fmul(weight if x.ndim == 1 else _spread(builder, weight), load(4, column))
            builder.store(builder.fadd(builder.load(total), term), total)
        return builder.load(total)

    return _entry(x)(starts, columns, weights, row, x), build


def _define(operation: Any, instruction: str) -> None:
    """Teach Numba `lanes ∘ lanes` and `number ∘ lanes`."""

    @type_callable(operation)
    def typing(context: Any) -> Any:
        return lambda left, right: _lanes if right == _lanes and left in (_lanes, types.float64) else None

    @lower_builtin(operation, _Lanes, _Lanes)
    @lower_builtin(operation, types.float64, _Lanes)
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        if signature.args[0] != _lanes:
            left = _spread(builder, left)
        return getattr(builder, instruction)(left, right)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
