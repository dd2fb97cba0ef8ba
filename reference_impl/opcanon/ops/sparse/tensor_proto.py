"""Writing and reading TensorFlow's `TensorProto` messages, in the wire format of Protocol Buffers."""

import itertools
import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from opcanon.spec import (
    FLOATS,
    Array,
    NumpyDType,
    allocatable,
    bfloat16,
    bool_,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
    zeros,
)

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5
_FIXED_SIZES = {_FIXED64: 8, _FIXED32: 4}
_DTYPE, _SHAPE, _CONTENT = 1, 2, 4
_AXIS, _SIZE = 2, 1

Fields = dict[tuple[int, int], list[Any]]  # by field number and wire type


class _Kind(NamedTuple):
    """A dtype's number, and the repeated field that may hold its elements instead of the raw content."""

    number: int
    field: int
    wire: int


_KINDS = {
    float32: _Kind(1, 5, _FIXED32),
    float64: _Kind(2, 6, _FIXED64),
    int32: _Kind(3, 7, _VARINT),
    uint8: _Kind(4, 7, _VARINT),
    int16: _Kind(5, 7, _VARINT),
    int8: _Kind(6, 7, _VARINT),
    string: _Kind(7, 8, _BYTES),
    complex64: _Kind(8, 9, _FIXED32),
    int64: _Kind(9, 10, _VARINT),
    bool_: _Kind(10, 11, _VARINT),
    bfloat16: _Kind(14, 13, _VARINT),
    uint16: _Kind(17, 7, _VARINT),
    complex128: _Kind(18, 12, _FIXED64),
    float16: _Kind(19, 13, _VARINT),
    uint32: _Kind(22, 16, _VARINT),
    uint64: _Kind(23, 17, _VARINT),
}
_DTYPES = {kind.number: dtype for dtype, kind in _KINDS.items()}


class _Malformed(Exception):
    pass


def encode_tensor(tensor: Array) -> bytes:
    """The message that TensorFlow writes. The content of strings is all their lengths, then all their bytes."""
    if tensor.dtype == string:
        items = tensor.ravel().tolist()
        content = b"".join([*(_varint(len(item)) for item in items), *items])
    else:
        content = _little_endian(tensor).tobytes()
    shape = b"".join(_nested(_AXIS, _number(_SIZE, size) if size else b"") for size in tensor.shape)
    head = _number(_DTYPE, _KINDS[tensor.dtype].number) + _nested(_SHAPE, shape)
    return head + _nested(_CONTENT, content) if content else head


def decode_tensor(message: bytes) -> Array | None:
    """The tensor in a message, or `None` if it holds none."""
    try:
        return _tensor(_fields(message))
    except _Malformed:
        return None


def _little_endian(tensor: Array) -> Array:
    return tensor if np.little_endian else tensor.byteswap()


def _varint(number: int) -> bytes:
    digits = bytearray()
    while number > 127:
        digits.append(number & 127 | 128)
        number >>= 7
    return bytes(digits) + bytes([number])


def _number(field: int, number: int) -> bytes:
    return bytes([field << 3 | _VARINT]) + _varint(number)


def _nested(field: int, payload: bytes) -> bytes:
    return bytes([field << 3 | _BYTES]) + _varint(len(payload)) + payload


def _read_varint(data: bytes, offset: int) -> tuple[int, int]:
    number = 0
    for place, byte in enumerate(data[offset : offset + 10]):
        number |= (byte & 127) << 7 * place
        if byte < 128:
            return number % 2**64, offset + place + 1
    raise _Malformed


def _fields(message: bytes) -> Fields:
    fields: Fields = defaultdict(list)
    offset = 0
    while offset < len(message):
        tag, offset = _read_varint(message, offset)
        field, wire = divmod(tag, 8)
        if field == 0 or wire not in (_VARINT, _BYTES, *_FIXED_SIZES):
            raise _Malformed
        number, offset = (_FIXED_SIZES[wire], offset) if wire in _FIXED_SIZES else _read_varint(message, offset)
        if wire == _VARINT:
            fields[field, wire].append(number)
            continue
        if offset + number > len(message):
            raise _Malformed
        fields[field, wire].append(message[offset : offset + number])
        offset += number
    return fields


def _last(fields: Fields, field: int, wire: int, default: Any) -> Any:
    return (fields[field, wire] or [default])[-1]


def _tensor(fields: Fields) -> Array:
    dtype = _DTYPES.get(_last(fields, _DTYPE, _VARINT, 0))
    axes = _fields(b"".join(fields[_SHAPE, _BYTES]))[_AXIS, _BYTES]
    sizes = [_last(_fields(axis), _SIZE, _VARINT, 0) for axis in axes]
    if dtype is None or max(sizes, default=0) >= 2**63:
        raise _Malformed
    shape, count = allocatable(sizes), math.prod(sizes)
    if count and (content := _last(fields, _CONTENT, _BYTES, b"")):
        return _from_content(content, dtype, count).reshape(shape)
    # A short list of elements repeats its last.
    tensor, listed = zeros(count, dtype), _listed(fields, dtype)[:count]
    if len(listed):
        tensor[: len(listed)], tensor[len(listed) :] = listed, listed[-1:]
    return tensor.reshape(shape)


def _from_content(content: bytes, dtype: NumpyDType, count: int) -> Array:
    if dtype != string:
        if len(content) != count * dtype.itemsize or (dtype == bool_ and max(content) > 1):
            raise _Malformed
        return _little_endian(np.frombuffer(content, dtype))
    offset, lengths = 0, []
    for _ in range(count):
        length, offset = _read_varint(content, offset)
        lengths.append(length)
    if offset + sum(lengths) != len(content):
        raise _Malformed
    bounds = itertools.pairwise(itertools.accumulate(lengths, initial=offset))
    return np.fromiter((content[start:end] for start, end in bounds), string)


def _listed(fields: Fields, dtype: NumpyDType) -> Array:
    _, field, wire = _KINDS[dtype]
    if wire == _BYTES:
        return np.fromiter(fields[field, wire], string)
    packed = b"".join(fields[field, _BYTES])
    if wire in _FIXED_SIZES:
        packed += b"".join(fields[field, wire])
        if len(packed) % _FIXED_SIZES[wire]:
            raise _Malformed
        return _little_endian(np.frombuffer(packed, dtype, len(packed) // dtype.itemsize))
    offset, numbers = 0, []
    while offset < len(packed):
        number, offset = _read_varint(packed, offset)
        numbers.append(number)
    words = np.array(numbers + fields[field, wire], uint64)
    return words.astype(uint16).view(dtype) if dtype in FLOATS else words.astype(dtype)
