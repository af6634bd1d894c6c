"""Each constant in abi/runtime_layout.py agrees with the Go declaration that it describes."""

import struct

import pytest

from gocell_compiler.abi import runtime_layout as layout
from gocell_compiler.driver.exportdata.reader import ExportReader
from gocell_compiler.driver.session import Session
from gocell_compiler.ssagen.channels import SELECT_CASE
from gocell_compiler.types.sizes import compute_field_offsets, get_type_size

ABI, MAPS = "internal/abi", "internal/runtime/maps"

# By package and struct type: the constant for the offset of each field.
OFFSETS = {
    ("runtime", "thread"): {
        "current": "THREAD_CURRENT",
        "stopHint": "THREAD_STOP_HINT",
        "buffers": "THREAD_BUFFERS",
    },
    ("runtime", "allocationBuffer"): {
        "cursor": "ALLOCATION_BUFFER_CURSOR",
        "limit": "ALLOCATION_BUFFER_LIMIT",
    },
    ("runtime", "goroutine"): {"deferFrames": "GOROUTINE_DEFER_FRAMES"},
    ("runtime", "deferFrame"): {
        "outer": "DEFER_FRAME_OUTER",
        "calls": "DEFER_FRAME_CALLS",
        "guard": "DEFER_FRAME_GUARD",
    },
    ("runtime", "deferRecord"): {"older": "DEFER_RECORD_OLDER", "call": "DEFER_RECORD_CALL"},
    ("runtime", "preciseFrame"): {"objectCount": "PRECISE_FRAME_OBJECT_COUNT"},
    (MAPS, "Map"): {"used": "MAP_LENGTH"},
    (MAPS, "Iter"): {"key": "MAP_ITERATOR_KEY", "elem": "MAP_ITERATOR_ELEM"},
    (ABI, "ITab"): {
        "Inter": "ITAB_INTERFACE",
        "Type": "ITAB_TYPE",
        "Hash": "ITAB_HASH",
        "Fun": "ITAB_METHODS",
    },
    (ABI, "Type"): {
        "Kind_": "TYPE_KIND",
        "Equal": "TYPE_EQUAL",
        "GCData": "TYPE_POINTER_MASK",
        "Str": "TYPE_NAME",
        "PtrToThis": "TYPE_POINTER_TO_THIS",
    },
    (ABI, "PtrType"): {"Elem": "TYPE_ELEM"},
    (ABI, "SliceType"): {"Elem": "TYPE_ELEM"},
    (ABI, "ArrayType"): {"Elem": "TYPE_ELEM", "Slice": "ARRAY_TYPE_SLICE", "Len": "ARRAY_TYPE_LENGTH"},
    (ABI, "ChanType"): {"Elem": "TYPE_ELEM", "Dir": "CHAN_TYPE_DIRECTION"},
    (ABI, "FuncType"): {"InCount": "FUNC_TYPE_COUNTS"},
    (ABI, "InterfaceType"): {"PkgPath": "TYPE_PACKAGE_PATH", "Methods": "INTERFACE_TYPE_METHODS"},
    (ABI, "StructType"): {"PkgPath": "TYPE_PACKAGE_PATH", "Fields": "STRUCT_TYPE_FIELDS"},
    (ABI, "MapType"): {
        "Key": "MAP_TYPE_KEY",
        "Elem": "MAP_TYPE_ELEM",
        "Group": "MAP_TYPE_GROUP",
        "Hasher": "MAP_TYPE_HASHER",
        "GroupSize": "MAP_TYPE_GROUP_SIZE",
        "SlotSize": "MAP_TYPE_SLOT_SIZE",
        "ElemOff": "MAP_TYPE_ELEM_OFFSET",
        "Flags": "MAP_TYPE_FLAGS",
    },
    (ABI, "UncommonType"): {"PkgPath": "UNCOMMON_PACKAGE_PATH", "Mcount": "UNCOMMON_METHODS"},
    (ABI, "Method"): {
        "Name": "METHOD_NAME",
        "Mtyp": "METHOD_TYPE",
        "Ifn": "METHOD_INTERFACE_CODE",
        "Tfn": "METHOD_CODE",
    },
    (ABI, "Imethod"): {"Name": "INTERFACE_METHOD_NAME", "Typ": "INTERFACE_METHOD_TYPE"},
    (ABI, "StructField"): {
        "Name": "STRUCT_FIELD_NAME",
        "Typ": "STRUCT_FIELD_TYPE",
        "Offset": "STRUCT_FIELD_OFFSET",
    },
}

SIZES = {
    "ALLOCATION_BUFFER_SIZE": ("runtime", "allocationBuffer"),
    "DEFER_FRAME_SIZE": ("runtime", "deferFrame"),
    "DEFER_RECORD_SIZE": ("runtime", "deferRecord"),
    "PRECISE_FRAME_SIZE": ("runtime", "preciseFrame"),
    "TYPE_SIZE": (ABI, "Type"),
    "POINTER_TYPE_SIZE": (ABI, "PtrType"),
    "SLICE_TYPE_SIZE": (ABI, "SliceType"),
    "ARRAY_TYPE_SIZE": (ABI, "ArrayType"),
    "CHAN_TYPE_SIZE": (ABI, "ChanType"),
    "FUNC_TYPE_SIZE": (ABI, "FuncType"),
    "INTERFACE_TYPE_SIZE": (ABI, "InterfaceType"),
    "STRUCT_TYPE_SIZE": (ABI, "StructType"),
    "MAP_TYPE_SIZE": (ABI, "MapType"),
    "UNCOMMON_SIZE": (ABI, "UncommonType"),
    "METHOD_SIZE": (ABI, "Method"),
    "INTERFACE_METHOD_SIZE": (ABI, "Imethod"),
    "STRUCT_FIELD_SIZE": (ABI, "StructField"),
}

# The equal constant in internal/abi.
VALUES = {
    "FLAG_UNCOMMON": "TFlagUncommon",
    "FLAG_NAMED": "TFlagNamed",
    "FLAG_REGULAR_MEMORY": "TFlagRegularMemory",
    "FLAG_MASK_ON_DEMAND": "TFlagGCMaskOnDemand",
    "FLAG_DIRECT_INTERFACE": "TFlagDirectIface",
    "MAP_MAX_INLINE_SIZE": "MapMaxElemBytes",
    **{
        f"KIND_{kind.upper()}": kind
        for kind in ("Array", "Chan", "Func", "Interface", "Map", "Pointer", "Slice", "Struct")
    },
}

# The struct in internal/abi that a format describes, and the index of its first field there.
FORMATS = {"TYPE_PREFIX_FORMAT": ("Type", 0), "UNCOMMON_METHODS_FORMAT": ("UncommonType", 1)}


@pytest.fixture(scope="module")
def get_declaration(goroot):
    """A function from a package path and a name to the object that is declared there."""
    with Session() as session:
        reader = ExportReader(session.build_packages(["runtime"]))
        yield lambda package, name: reader.get_package(package).scope.get_object(name)


@pytest.mark.parametrize(("package", "name"), OFFSETS)
def test_field_offsets(get_declaration, package, name):
    declared = get_declaration(package, name).type.underlying
    offsets = dict(
        zip((field.name for field in declared.fields), compute_field_offsets(declared), strict=True)
    )
    for field, constant in OFFSETS[package, name].items():
        assert getattr(layout, constant) == offsets[field], constant


@pytest.mark.parametrize("constant", SIZES)
def test_struct_size(get_declaration, constant):
    assert getattr(layout, constant) == get_type_size(get_declaration(*SIZES[constant]).type)


@pytest.mark.parametrize("constant", VALUES)
def test_constant_value(get_declaration, constant):
    assert getattr(layout, constant) == get_declaration(ABI, VALUES[constant]).value


@pytest.mark.parametrize("constant", FORMATS)
def test_format_matches_field_sizes(get_declaration, constant):
    name, first_index = FORMATS[constant]
    codes = getattr(layout, constant)
    fields = get_declaration(ABI, name).type.underlying.fields[first_index:][: len(codes)]
    assert [struct.calcsize(code) for code in codes] == [get_type_size(field.type) for field in fields]


def test_map_iterator_fits_in_its_stack_slot(get_declaration):
    assert get_type_size(get_declaration(MAPS, "Iter").type) <= layout.MAP_ITERATOR_MAX_SIZE


def test_select_case_matches_its_declaration(get_declaration):
    declared = get_declaration("runtime", "selectCase").type
    assert compute_field_offsets(SELECT_CASE) == compute_field_offsets(declared.underlying)
    assert get_type_size(SELECT_CASE) == get_type_size(declared)


def test_every_constant_is_checked():
    offsets = {constant for fields in OFFSETS.values() for constant in fields.values()}
    checked = {*offsets, *SIZES, *VALUES, *FORMATS, "MAP_ITERATOR_MAX_SIZE"}
    assert {name for name in vars(layout) if name.isupper()} == checked
