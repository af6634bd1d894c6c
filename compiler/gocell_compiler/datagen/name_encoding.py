"""The encoding of internal/abi.Name: a flags byte, then the name and the tag, each after its length.

Each `append_` function returns the offset of the name in the datum.
"""

from ..types.model import Field, Object
from ..types.predicates import is_exported
from .datum_writer import DatumWriter

_EXPORTED = 1
_HAS_TAG = 2
_HAS_PACKAGE = 4
_EMBEDDED = 8


def append_text(writer: DatumWriter, text: str, exported: bool = False) -> int:
    """Append `text`, a type's string or a package's path."""
    return _append_name(writer, _EXPORTED * exported, text)


def append_field_name(writer: DatumWriter, field: Field) -> int:
    """Append the name and tag of `field`."""
    flags = _EXPORTED * is_exported(field.name) | _EMBEDDED * field.embedded
    return _append_name(writer, flags, field.name, field.tag)


def append_method_name(writer: DatumWriter, method: Object, package_path: str) -> int:
    """Append the name of `method`, for a type declared in the package `package_path`.

    Unexported methods of different packages are distinct, so one from another package records its path.
    """
    if is_exported(method.name) or not method.package or method.package.path == package_path:
        return _append_name(writer, _EXPORTED * is_exported(method.name), method.name)
    path = append_text(writer, method.package.path)
    name = _append_name(writer, _HAS_PACKAGE, method.name)
    writer.write_image_offset(writer.append_bytes(bytes(4), align=1), path)
    return name


def _append_name(writer: DatumWriter, flags: int, name: str, tag: bytes = b"") -> int:
    encoded = _prefix_length(name.encode(errors="surrogateescape"))
    if tag:
        flags |= _HAS_TAG
        encoded += _prefix_length(tag)
    return writer.append_bytes(bytes([flags]) + encoded, align=1)


def _prefix_length(data: bytes) -> bytes:
    """Return `data` preceded by its length as a varint."""
    varint = bytearray()
    length = len(data)
    while length >= 0x80:
        varint.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*varint, length]) + data
