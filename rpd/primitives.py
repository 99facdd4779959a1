"""Bit sets, hashing and sorting for kernels.

A bit set is an array of 64-bit words; member i is bit ``i & 63`` of word ``i >> 6``.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from scoreio.arrays import Ints
from scoreio.kernels.jit import inner, intrinsic, kernel

EMPTY = np.iinfo(np.int64).min
_GOLDEN_RATIO = -0x61C8864680B583EB


@intrinsic
def count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading ``array[index]`` into the cache. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        read, keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, read.type, keep.type, as_data.type])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, read, keep, as_data])

    return types.void(array, types.intp), generate


@inner
def lowest_bit(word: int) -> int:
    return count_bits(~word & (word - 1))


@inner
def add_member(bits: Ints, member: int) -> None:
    bits[member >> 6] |= 1 << (member & 63)


@inner
def scramble(key: int) -> int:
    """A hash of an integer."""
    key *= _GOLDEN_RATIO
    return (key ^ (key >> 29)) * _GOLDEN_RATIO


def hash_table(capacity: int) -> Ints:
    """An empty table for `slot_of`, at most half full when it holds ``capacity`` keys."""
    return np.full(2 << int(capacity).bit_length(), EMPTY)


@inner
def home_slot(key: int, mask: int) -> int:
    """Where a key's search begins in a table of ``mask + 1`` slots, a power of two."""
    return (key * _GOLDEN_RATIO >> 32 & 0xFFFFFFFF) * (mask + 1) >> 32


@inner
def slot_of(table: Ints, key: int) -> int:
    """Where the table has ``key``, or else the `EMPTY` slot to put it in."""
    slot = home_slot(key, len(table) - 1)
    while table[slot] != key and table[slot] != EMPTY:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inner
def counting_order(keys: np.ndarray, order: np.ndarray, counts: np.ndarray) -> None:
    """Fill ``order`` as a stable argsort would. ``counts`` is scratch, longer than any key."""
    highest = 0
    for key in keys:
        highest = max(highest, key)
    counts[: highest + 1] = 0
    for key in keys:
        counts[key] += 1
    total = 0
    for key in range(highest + 1):
        counts[key], total = total, total + counts[key]
    for index in range(len(keys)):
        order[counts[keys[index]]] = index
        counts[keys[index]] += 1


@inner
def copy_into(target: np.ndarray, start: int, source: np.ndarray) -> int:
    """Copy and return the end. Numba's own slice assignment takes seconds to compile."""
    part = target[start:]
    for index in range(len(source)):
        part[index] = source[index]
    return start + len(source)


class Pile:
    """Joins arrays as they come, so that each can be freed. A lone array is not copied."""

    def __init__(self) -> None:
        self._first = np.empty(0)
        self._bytes = bytearray()

    def __len__(self) -> int:
        return len(self.array())

    def add(self, part: np.ndarray) -> None:
        if not len(self):
            self._first = part
            return
        if not self._bytes:
            self._bytes += self._first.data
            self._first = np.empty(0, part.dtype)
        self._bytes += part.data

    def array(self) -> np.ndarray:
        return np.frombuffer(self._bytes, self._first.dtype) if self._bytes else self._first


@kernel
def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """The array, or if it is shorter than ``size`` a longer copy."""
    if size <= len(array):
        return array
    longer = np.empty(2 * size, array.dtype)
    copy_into(longer, 0, array)
    return longer
