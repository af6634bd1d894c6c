"""Copies back to Python what a Go function wrote through its arguments.

Each container in the arguments gets an object ID. Go tracks the slice, map or pointer that it decodes from
one, and after the call reports the content of each that changed, before and after. That content is shallow:
another tracked object in it is a Reference. So an object keeps its identity when Go moves or aliases it, and
an element that Go did not write keeps its Python value.
"""

import copy
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, MutableMapping
from functools import partial
from io import BufferedIOBase
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from . import wire

type _Update = Callable[[], object]
_DELETED = object()


class CallArguments:
    """The arguments of one call. Use `encode_request`, then `read_reply`, then `write_back`."""

    def __init__(self, arguments: tuple[object, ...]) -> None:
        self._arguments = arguments
        self._argument_index = 0  # of the one that is being encoded
        self._objects: list[tuple[Any, int]] = []  # by object ID, with the index of the argument
        self._object_ids: dict[Hashable, int] = {}
        self._arrays: dict[int, NDArray[Any]] = {}  # a view of each object that is a buffer, by object ID
        self._changes: list[tuple[wire.Reference, Any, Any]] = []

    def encode_request(self) -> Iterator[wire.Chunk]:
        yield wire.HEADER.pack(b"l", len(self._arguments))
        for index, argument in enumerate(self._arguments):
            self._argument_index = index
            try:
                yield from wire.encode_value(argument, 1, self._register_object)
            except wire.ConversionError as error:
                raise wire.ConversionError(f": argument {index + 1}{error}") from None

    def read_reply(self, stream: BufferedIOBase) -> Any:
        """Return the call's results. The changes precede them, and arrive after a panic too."""
        self._changes = wire.decode_value(stream, like=np.empty(0))
        return wire.decode_value(stream)

    def write_back(self) -> None:
        """Apply all of Go's writes, or raise ConversionError and apply none."""
        overlapping = self._find_overlapping_arrays() if self._changes else set()
        updates = []
        for reference, before, after in self._changes:
            object_id = reference.object_id
            target, index = self._objects[object_id] if object_id >= 0 else (None, ~object_id)
            try:
                if object_id in overlapping:
                    raise wire.ConversionError("an array that overlaps another argument: pass a copy of one")
                updates.append(
                    self._plan_update(self._arguments[index] if object_id < 0 else target, before, after)
                )
            except wire.ConversionError as error:
                raise wire.ConversionError(f": argument {index + 1}: Go wrote to {error}") from None
        for update in updates:
            update()

    def _register_object(self, value: object) -> int:
        """Return the object ID of `value`. Buffers with the same memory and layout share one."""
        array = wire.view_as_array(value)
        key = id(value) if array is None else (array.ctypes.data, array.shape, array.strides, array.dtype)
        object_id = self._object_ids.setdefault(key, len(self._objects))
        if object_id == len(self._objects):
            self._objects.append((value, self._argument_index))
            if array is not None:
                self._arrays[object_id] = array
        return object_id

    def _find_overlapping_arrays(self) -> set[int]:
        """Return the IDs of arrays that share memory with another. Go has separate copies of those."""
        arrays = self._arrays
        overlapping: set[int] = set()
        active: list[tuple[int, int]] = []  # the end address and the ID of arrays that start earlier
        for (start, end), object_id in sorted((byte_bounds(array), key) for key, array in arrays.items()):
            active = [other for other in active if other[0] > start]
            for _, other_id in active:
                if np.shares_memory(arrays[object_id], arrays[other_id]):
                    overlapping |= {object_id, other_id}
            active.append((end, object_id))
        return overlapping

    def _plan_update(self, target: Any, before: Any, after: Any) -> _Update:
        """Return the function that changes `target` in place."""
        if (array := wire.view_as_array(target)) is not None:
            if array.flags.writeable:
                return _plan_array_update(array, before, after)
        elif isinstance(target, list) and _is_sequence(after):
            return partial(target.__setitem__, slice(None), self._merge_items(target, before, after))
        elif isinstance(target, MutableMapping) and isinstance(after, dict):
            return partial(_update_entries, target, self._diff_entries(target, before, after))
        elif _is_mutable_dataclass(target) and isinstance(after, dict):
            return partial(_update_fields, target, self._diff_fields(target, before, after))
        raise wire.ConversionError(f"a read-only {type(target).__name__}: pass a mutable copy")

    def _merge_items(self, original: Any, before: Any, after: Any) -> list[Any]:
        """Return `after` as Python values. An element that Go kept or moved is the one from `original`."""
        items = list(original)
        if isinstance(before, np.ndarray) and isinstance(after, np.ndarray) and before.shape == after.shape:
            changed = _compare_bits(before, after)
            for index, number in zip(np.flatnonzero(changed).tolist(), after[changed].tolist(), strict=True):
                items[index] = number
            return items
        before, after = (part.tolist() if isinstance(part, np.ndarray) else part for part in (before, after))
        old_keys, new_keys = list(map(_make_value_key, before)), list(map(_make_value_key, after))
        displaced: dict[Hashable, deque[Any]] = defaultdict(deque)
        for index, key in enumerate(old_keys):
            if index >= len(new_keys) or key != new_keys[index]:
                displaced[key].append(items[index])
        merged = []
        for index, key in enumerate(new_keys):
            if index < len(old_keys) and key == old_keys[index]:
                merged.append(items[index])
            elif displaced.get(key):
                merged.append(displaced[key].popleft())
            elif index < len(old_keys):
                merged.append(self._rebuild_value(items[index], before[index], after[index]))
            else:
                merged.append(self._convert_value(after[index]))
        return merged

    def _diff_entries(self, original: Mapping[Any, Any], before: Any, after: Any) -> dict[Any, Any]:
        """Return the new value, or _DELETED, for each key of `original` that changed and each new key."""
        converted_keys: dict[Hashable, Any] = {}
        changes = {key: self._convert_value(value) for key, value in after.items() if key not in before}
        for go_key, old in before.items():
            new = after.get(go_key, _DELETED)
            if _make_value_key(old) == _make_value_key(new):
                continue
            key = go_key
            if key not in original:
                converted_keys = converted_keys or {_normalize_key(each): each for each in original}
                key = converted_keys.get(_normalize_key(go_key), go_key)
            if key in original:
                changes[key] = new if new is _DELETED else self._rebuild_value(original[key], old, new)
            elif isinstance(key, str):  # a struct field that had no key
                changes[key] = self._convert_value(new)
            else:
                raise wire.ConversionError(f"a map whose key {go_key!r} equals no key in Python")
        return changes

    def _diff_fields(self, record: object, before: Any, after: Any) -> dict[str, Any]:
        """Return the new value of each field of a dataclass or named tuple that changed."""
        fields = wire.get_fields(record) or {}
        changes = self._diff_entries(fields, before, after)
        for name, value in changes.items():
            if name not in fields or value is _DELETED:
                raise wire.ConversionError(f"field {name}, which {type(record).__name__} cannot gain or lose")
        return changes

    def _rebuild_value(self, original: Any, before: Any, after: Any) -> Any:
        """Return a changed copy of `original`, which Go held by value and so must not change in place."""
        if isinstance(before, dict) and isinstance(after, dict):
            if isinstance(original, Mapping):
                entries = dict(original)
                _update_entries(entries, self._diff_entries(original, before, after))
                return entries
            changes = self._diff_fields(original, before, after)
            if isinstance(original, tuple):
                return copy.replace(original, **changes)  # type: ignore[arg-type]
            record = copy.copy(original)
            for name, value in changes.items():
                object.__setattr__(record, name, value)  # a frozen dataclass too
            return record
        if _is_sequence(after):
            if isinstance(original, np.ndarray):
                return after if isinstance(after, np.ndarray) else self._convert_value(after)
            if isinstance(original, bytes | bytearray) and getattr(after, "dtype", None) == np.uint8:
                return type(original)(after)
            if isinstance(original, list | tuple):
                is_diffable = _is_sequence(before)
                items = (
                    self._merge_items(original, before, after) if is_diffable else self._convert_value(after)
                )
                return tuple(items) if isinstance(original, tuple) else items
        return self._convert_value(after)

    def _convert_value(self, value: Any) -> Any:
        """Return a value that Go created, with lists for its slices and objects for its references."""
        match value:
            case wire.Reference(object_id):
                return self._objects[object_id][0]
            case np.ndarray():
                return value.tolist()
            case list():
                return [self._convert_value(item) for item in value]
            case dict():
                return {key: self._convert_value(item) for key, item in value.items()}
        return value


def _plan_array_update(array: NDArray[Any], before: Any, after: Any) -> _Update:
    """Return the function that writes to `array` the elements that differ between `before` and `after`."""
    if not (isinstance(before, np.ndarray) and isinstance(after, np.ndarray)):
        try:
            before, after = np.array(before, object), np.array(after, object)
        except ValueError:
            after = None
    if after is None or not before.shape == after.shape == array.shape:
        raise wire.ConversionError(f"an array of shape {array.shape}, and changed that shape")
    if after.dtype == array.dtype != object:
        return partial(np.copyto, array, after)
    changed = _compare_bits(before, after)
    return partial(array.__setitem__, changed, _cast_exactly(after[changed], array.dtype))


def _cast_exactly(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return `values` as `dtype`. A float may round to float32, and any other conversion must be exact."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            cast = values.astype(dtype)
            is_nan = (cast != cast) & (values != values)
            fits = (cast == values) & (cast.astype(values.dtype) == values) | is_nan
        except ValueError, TypeError, OverflowError:
            raise wire.ConversionError(f"an array of {dtype} a value of another type") from None
    if (values.dtype.kind, dtype.name) in (("f", "float32"), ("c", "complex64")):
        fits |= np.isfinite(cast)
    if values.dtype == object:
        fits &= [value is None or np.isscalar(value) for value in values]
    if not fits.all():
        raise wire.ConversionError(
            f"an array of {dtype} the value {values[~fits].item(0)!r}, which does not fit"
        )
    return cast


def _compare_bits(before: NDArray[Any], after: NDArray[Any]) -> Any:
    """Return a mask of the elements that differ. Unlike with !=, NaN equals itself and -0.0 is not 0.0."""
    if before.dtype == object:
        pairs = zip(before.flat, after.flat, strict=True)
        return np.reshape([_make_value_key(a) != _make_value_key(b) for a, b in pairs], before.shape)
    element_bytes = np.dtype((np.void, before.itemsize))
    return before.view(element_bytes) != after.view(element_bytes)


def _make_value_key(value: Any) -> Hashable:
    """Return a key that is equal only for identical decoded values, so 1, 1.0 and True all differ."""
    match value:
        case np.ndarray():
            return value.dtype, value.shape, value.tobytes()
        case list():
            return list, *map(_make_value_key, value)
        case dict():
            return dict, *((repr(key), _make_value_key(item)) for key, item in value.items())
    return repr(value)


def _normalize_key(key: Any) -> Hashable:
    """Return a value that is equal for a Python key and for its conversion to a Go key or field name."""
    if fields := wire.get_fields(key):
        key = tuple(fields.values())
    if isinstance(key, tuple | bytes):
        return tuple(map(_normalize_key, key))
    if isinstance(key, float | complex):
        with np.errstate(over="ignore"):
            return complex(np.complex64(key))
    return key.casefold() if isinstance(key, str) else key


def _is_mutable_dataclass(value: Any) -> bool:
    return hasattr(value, "__dataclass_params__") and not value.__dataclass_params__.frozen


def _is_sequence(value: object) -> bool:
    return isinstance(value, list | np.ndarray)


def _update_entries(target: MutableMapping[Any, Any], changes: dict[Any, Any]) -> None:
    for key, value in changes.items():
        if value is _DELETED:
            del target[key]
        else:
            target[key] = value


def _update_fields(target: object, changes: dict[str, Any]) -> None:
    for name, value in changes.items():
        setattr(target, name, value)
