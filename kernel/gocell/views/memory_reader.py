"""Reads the worker's memory, and decodes the type descriptors in it.

Only its descriptor identifies the dynamic type of an interface value. See `datagen.descriptors`.
"""

from gocell_compiler.abi import runtime_layout as layout
from gocell_compiler.abi.display_names import format_symbols
from gocell_compiler.driver.artifacts import LinkedImage
from gocell_compiler.types.model import (
    Array,
    Chan,
    Field,
    Kind,
    Map,
    Named,
    Pointer,
    Signature,
    Slice,
    Struct,
    Type,
    TypeName,
)
from gocell_compiler.types.sizes import WORD
from gocell_compiler.types.universe import (
    ANY,
    BASIC_TYPES,
    ERROR,
    INT32,
    INVALID,
    UINT8,
    UINT32,
    UINTPTR,
    UNSAFE_POINTER,
)


def _make_struct_type(name: str, /, **fields: Type) -> Named:
    return Named(TypeName(name, INVALID), Struct([Field(field, t) for field, t in fields.items()]))


DESCRIPTOR = _make_struct_type(
    "descriptor",
    size=UINTPTR,
    pointerBytes=UINTPTR,
    hash=UINT32,
    flags=UINT8,
    align=UINT8,
    fieldAlign=UINT8,
    kind=UINT8,
    equal=UNSAFE_POINTER,
    pointerMask=UNSAFE_POINTER,
    name=INT32,
)


class UnmappedAddressError(Exception):
    """The worker has no readable memory at the requested address."""


class MemoryReader:
    """A page cache over the worker's memory, so that all reads of one view are consistent."""

    def __init__(self, linked: LinkedImage) -> None:
        self._read = linked.read_memory
        self.addresses = linked.get_addresses()
        self._symbols = {address: symbol for symbol, address in self.addresses.items()}
        self._types: dict[int, Type] = {}
        self._pages: dict[int, bytes | None] = {}  # None if unmapped

    def find_name(self, address: int) -> str | None:
        """Return the displayed name of the symbol at `address`, if there is one."""
        return format_symbols(self._symbols[address]) if address in self._symbols else None

    def read_bytes(self, address: int, size: int) -> bytes:
        pages = []
        for start in range(address & -4096, address + size, 4096):
            if start not in self._pages:
                self._pages[start] = self._read(start, 4096) if start < 1 << 56 else None
            if (page := self._pages[start]) is None:
                raise UnmappedAddressError
            pages.append(page)
        return b"".join(pages)[address % 4096 :][:size]

    def read_integer(self, address: int, size: int = WORD, signed: bool = False) -> int:
        return int.from_bytes(self.read_bytes(address, size), "little", signed=signed)

    def read_method_table_type(self, address: int) -> Type:
        """Return a struct type for the method table at `address`, which has one word per interface method."""
        interface = self.read_integer(address + layout.ITAB_INTERFACE)
        count = self.read_integer(interface + layout.INTERFACE_TYPE_METHODS + WORD)
        methods = Array(UNSAFE_POINTER, count)
        return _make_struct_type(
            "method table", interface=UNSAFE_POINTER, type=Pointer(DESCRIPTOR), hash=UINT32, methods=methods
        )

    def read_type(self, address: int) -> Type:
        """Return the type of the descriptor at `address`. Its underlying type is decoded on first use."""
        if address not in self._types:

            def resolve_definition(named: Named) -> None:
                named.definition = self._read_underlying_type(address)

            offset = self.read_integer(address + layout.TYPE_NAME, 4, signed=True)
            name = (
                self._read_name(self.addresses["runtime.imageBase"] + offset)
                if offset > 0
                else "(made by reflect)"
            )
            self._types[address] = Named(
                TypeName(name.removeprefix("main."), INVALID), complete=resolve_definition
            )
        return self._types[address]

    def _read_underlying_type(self, address: int) -> Type:
        kind = self.read_integer(address + layout.TYPE_KIND, 1)
        if kind <= Kind.COMPLEX128 or kind in (Kind.STRING, Kind.UNSAFE_POINTER):
            return BASIC_TYPES[Kind(kind)]
        match kind:
            case layout.KIND_STRUCT:
                return self._read_struct_type(address)
            case layout.KIND_FUNC:
                return Signature([], [])
            case layout.KIND_INTERFACE:  # the layout depends only on whether it has methods
                method_count = self.read_integer(address + layout.INTERFACE_TYPE_METHODS + WORD)
                return ERROR.underlying if method_count else ANY
            case layout.KIND_MAP:
                key = self._read_linked_type(address + layout.MAP_TYPE_KEY)
                return Map(key, self._read_linked_type(address + layout.MAP_TYPE_ELEM))
        elem = self._read_linked_type(address + layout.TYPE_ELEM)
        match kind:
            case layout.KIND_ARRAY:
                return Array(elem, self.read_integer(address + layout.ARRAY_TYPE_LENGTH))
            case layout.KIND_CHAN:
                return Chan(elem, "both")
            case layout.KIND_POINTER:
                return Pointer(elem)
        return Slice(elem)

    def _read_struct_type(self, address: int) -> Struct:
        array = self.read_integer(address + layout.STRUCT_TYPE_FIELDS)
        count = self.read_integer(address + layout.STRUCT_TYPE_FIELDS + WORD)
        fields = []
        for entry in range(array, array + count * layout.STRUCT_FIELD_SIZE, layout.STRUCT_FIELD_SIZE):
            name = self._read_name(self.read_integer(entry + layout.STRUCT_FIELD_NAME))
            fields.append(Field(name, self._read_linked_type(entry + layout.STRUCT_FIELD_TYPE)))
        return Struct(fields)

    def _read_linked_type(self, address: int) -> Type:
        """Return the type whose descriptor the word at `address` points to."""
        return self.read_type(self.read_integer(address))

    def _read_name(self, address: int) -> str:
        """Decode the name at `address`: a flags byte, a varint length and UTF-8 text."""
        length, shift = 0, 0
        while True:
            address += 1
            byte = self.read_integer(address, 1)
            length, shift = length | (byte & 0x7F) << shift, shift + 7
            if byte < 0x80:
                return self.read_bytes(address + 1, length).decode(errors="replace")
