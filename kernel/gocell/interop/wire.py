"""The wire format of values between Python and Go. The other side is the Go package gocell/kernel.

A value is a tag byte, a 64-bit count, and then:

    n  nothing: None or nil
    s  that many bytes of a string
    l  that many values
    m  that many keys and values: a dict, a map or a struct
    a  numbers in that many dimensions: their reflect.Kind in a byte, the lengths, and their memory
    e  that many bytes of an error message, which Go may send instead of any value
    o  a value, which is the container with that object ID in a call's arguments (see writeback.py)
    r  nothing: Go refers to the container with that object ID
"""

import dataclasses
import re
import struct
from array import array as PackedArray
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from io import BufferedIOBase
from typing import Any, NamedTuple

import numpy as np

from gocell_compiler.syntax.tokens import KEYWORDS

HEADER = struct.Struct("=cq")
_MAX_DEPTH = 200


class _Kind(NamedTuple):
    number: int  # its reflect.Kind
    go_name: str


_KINDS = {
    "bool": _Kind(1, "bool"),
    "int8": _Kind(3, "int8"),
    "int16": _Kind(4, "int16"),
    "int32": _Kind(5, "int32"),
    "int64": _Kind(2, "int"),
    "uint8": _Kind(8, "byte"),
    "uint16": _Kind(9, "uint16"),
    "uint32": _Kind(10, "uint32"),
    "uint64": _Kind(11, "uint64"),
    "float32": _Kind(13, "float32"),
    "float64": _Kind(14, "float64"),
    "complex64": _Kind(15, "complex64"),
    "complex128": _Kind(16, "complex128"),
}
_INT64 = range(-(2**63), 2**63)
_SCALARS = {
    int: partial(struct.Struct("=cqBq").pack, b"a", 0, _KINDS["int64"].number),
    float: partial(struct.Struct("=cqBd").pack, b"a", 0, _KINDS["float64"].number),
}
_DTYPES = {kind.number: name for name, kind in _KINDS.items()} | {6: "int64", 7: "uint64", 12: "uint64"}


class ConversionError(Exception):
    """Its message is a suffix for the value's name, as in "[3].Age: 300 does not fit in uint8"."""


@dataclasses.dataclass(frozen=True, slots=True)
class Reference:
    """Go's reference to a container among a call's arguments."""

    object_id: int


type Chunk = bytes | memoryview
type _Normalized = str | np.ndarray[Any, Any] | list[Any] | Mapping[Any, Any] | None


def encode_value(
    value: object, depth: int = 0, register_object: Callable[[object], int] | None = None
) -> Iterator[Chunk]:
    """Yield the encoding of `value`, without copying a contiguous array.

    If given, `register_object` returns the object ID with which to tag each container.
    """
    if type(value) is float or (type(value) is int and value in _INT64):  # NumPy is slow on one number
        yield _SCALARS[type(value)](value)
        return
    normalized = _normalize_value(value, depth)
    if register_object and not isinstance(value, str | int | float | complex | np.generic | None):
        yield HEADER.pack(b"o", register_object(value))
        if isinstance(value, np.ndarray):  # its rows are temporary lists
            register_object = None
    if normalized is None:
        yield HEADER.pack(b"n", 0)
    elif isinstance(normalized, str):
        text = _encode_text(normalized)
        yield HEADER.pack(b"s", len(text)) + text
    elif isinstance(normalized, np.ndarray):
        lengths = struct.pack(
            f"=B{normalized.ndim}q", _KINDS[normalized.dtype.name].number, *normalized.shape
        )
        yield HEADER.pack(b"a", normalized.ndim) + lengths
        if normalized.dtype == np.bool_:  # NumPy's true is any nonzero byte, and Go's is 1
            normalized = np.asarray(normalized.view(np.uint8) != 0)
        yield (
            np.ascontiguousarray(normalized, normalized.dtype.newbyteorder("="))
            .reshape(-1)
            .view(np.uint8)
            .data
        )
    else:
        yield HEADER.pack(b"l" if isinstance(normalized, list) else b"m", len(normalized))
        for key, element in enumerate(normalized) if isinstance(normalized, list) else normalized.items():
            try:
                if not isinstance(normalized, list):
                    yield from encode_value(key, depth + 1)
                yield from encode_value(element, depth + 1, register_object)
            except ConversionError as error:
                raise ConversionError(f"[{key!r}]{error}" if depth < 3 else str(error)) from None


def _encode_text(text: str) -> bytes:
    """Return `text` in UTF-8. A lone surrogate from U+DC80 to U+DCFF is a raw byte, as in file names."""
    try:
        data = text.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise ConversionError(f": {text[error.start]!r} has no form in UTF-8") from None
    if not text.isascii() and data.decode(errors="surrogateescape") != text:
        raise ConversionError(": the string has surrogates that would merge into one character in UTF-8")
    return data


def view_as_array(value: object) -> np.ndarray[Any, Any] | None:
    """Return an array that shares the memory of `value`, or None if `value` is not a buffer."""
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, np.uint8)
    is_buffer = isinstance(value, memoryview | PackedArray | np.ndarray) and not np.ma.isMaskedArray(value)
    return np.asarray(value) if is_buffer else None


def get_fields(value: Any) -> dict[str, Any] | None:
    """Return the fields of a named tuple or a dataclass instance, or None for any other value."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return None


def infer_go_type(value: object, depth: int = 0) -> str:
    """Return the source of a Go type that can represent `value`."""
    if type(value) is float or (type(value) is int and value in _INT64):
        return "int" if type(value) is int else "float64"
    normalized = _normalize_value(value, depth)
    if normalized is None:
        return "any"
    if isinstance(normalized, str):
        return "string"
    if isinstance(normalized, np.ndarray):
        return "[]" * normalized.ndim + _KINDS[normalized.dtype.name].go_name
    if isinstance(normalized, list):
        return "[]" + _infer_common_type(normalized, depth)
    if isinstance(value, Mapping):
        key_type = _infer_key_type(list(normalized), depth)
        return f"map[{key_type}]{_infer_common_type(list(normalized.values()), depth)}"
    if keyword := next((name for name in normalized if name in KEYWORDS), None):
        raise ConversionError(
            f": Go cannot have a field called {keyword}, so declare the variable with {keyword.title()}"
        )
    fields = (f"{name} {infer_go_type(field, depth + 1)}" for name, field in normalized.items())
    return f"struct{{{'; '.join(fields)}}}"


def _infer_key_type(keys: list[Any], depth: int) -> str:
    """Return the Go type for the map keys `keys`. Tuples become arrays, since a slice cannot be a key."""
    common = _infer_common_type(keys, depth) if keys else "string"
    if common.startswith("[]") and len(lengths := set(map(len, keys))) == 1:
        return f"[{lengths.pop()}]{common[2:]}"
    return common


def _infer_common_type(values: list[Any], depth: int) -> str:
    """Return the Go type that all of `values` share, or "any". An empty list matches any slice type."""
    types = {
        infer_go_type(value, depth + 1) for value in values if not (isinstance(value, list) and not value)
    }
    if len(types) > 1:  # integers may stand among floats, however deep
        types = {re.sub(r"\bint$", "float64", name) for name in types}
    has_empty_list = any(isinstance(value, list) and not value for value in values)
    common = types.pop() if len(types) == 1 else "any"
    return "any" if has_empty_list and not common.startswith("[]") else common


def _normalize_value(value: Any, depth: int) -> _Normalized:
    """Return `value` in the Python form for its tag. A number becomes a 0-dimensional array."""
    if depth > _MAX_DEPTH:
        raise ConversionError(": the value is cyclic, or nested too deeply")
    if value is None or isinstance(value, str | Mapping):
        return value
    if (array := view_as_array(value)) is not None:
        return _normalize_array(array, depth)
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise ConversionError(f": an integer of {value.bit_length()} bits does not fit in any of Go's")
    if isinstance(value, int | float | complex | np.generic):
        return _normalize_array(np.asarray(value), depth)
    if (fields := get_fields(value)) is not None:
        return fields
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, list | range):
        return _normalize_list(list(value))
    raise ConversionError(f": Python's {type(value).__name__} cannot go to Go")


def _normalize_list(values: list[Any]) -> _Normalized:
    """Return `values` as an array if all are numbers of one type, so that they are sent as one chunk."""
    types = set(map(type, values))
    if types in ({float}, {bool}) or (types == {int} and min(values) in _INT64 and max(values) in _INT64):
        return np.array(values, types.pop())
    return values


def _normalize_array(array: np.ndarray[Any, Any], depth: int) -> _Normalized:
    """Return `array` with an element type that Go has, or as Python values if it holds objects or strings."""
    if array.dtype.name in _KINDS:
        return array
    if array.dtype == np.float16:
        return array.astype(np.float32)
    if array.dtype.kind in "OUST":
        return _normalize_value(array.tolist(), depth + 1)
    raise ConversionError(f": NumPy's {array.dtype} cannot go to Go")


def decode_value(stream: BufferedIOBase, like: object = None) -> Any:
    """Read one value from `stream`.

    Go's slices of numbers become arrays, and its byte slices `bytes`. If `like` is a list, tuple or mapping,
    both become lists. If `like` is an array, both become arrays.
    """
    tag, count = HEADER.unpack(_read_exactly(stream, HEADER.size))
    if tag in b"se":
        text = _read_exactly(stream, count).decode(errors="surrogateescape")
        if tag == b"e":
            raise ConversionError(text)
        return text
    if tag == b"r":
        return Reference(count)
    if tag == b"l":
        return [decode_value(stream, like) for _ in range(count)]
    if tag == b"m":
        entries = {_make_hashable(decode_value(stream, [])): decode_value(stream, like) for _ in range(count)}
        if len(entries) < count:
            raise ConversionError(": the map has keys that differ in Go and are equal in Python")
        return entries
    return _decode_numbers(stream, count, like) if tag == b"a" else None


def _decode_numbers(stream: BufferedIOBase, dimensions: int, like: object) -> Any:
    kind, *shape = struct.unpack(f"=B{dimensions}q", _read_exactly(stream, 1 + 8 * dimensions))
    array = np.empty(shape, _DTYPES[kind])
    if stream.readinto(array.reshape(-1).view(np.uint8).data) < array.nbytes:
        raise EOFError
    if dimensions == 0 or isinstance(like, list | tuple | Mapping):
        return array.tolist()
    is_bytes = dimensions == 1 and array.dtype == np.uint8 and not isinstance(like, np.ndarray)
    return array.tobytes() if is_bytes else array


def _make_hashable(key: Any) -> Any:
    """Return the map key `key`, with each array or struct in it converted to a tuple."""
    if isinstance(key, list | dict):
        return tuple(map(_make_hashable, key.values() if isinstance(key, dict) else key))
    return key


def _read_exactly(stream: BufferedIOBase, size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data
