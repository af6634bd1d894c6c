"""The format of a cache entry: its data, then a trailer with the data's length and checksum.

The worker reads entries too, so this module imports little.
"""

import struct
import zlib

TRAILER = struct.Struct("<QI")


def compute_trailer(data: bytes | memoryview) -> bytes:
    return TRAILER.pack(len(data), zlib.crc32(data))


def is_intact(contents: bytes) -> bool:
    """Return whether `contents`, the whole file of an entry, matches its trailer."""
    return contents.endswith(compute_trailer(memoryview(contents)[: -TRAILER.size]))
