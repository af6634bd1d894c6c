"""Pointer masks, globals and descriptors. tests/compiler/abi/programs checks descriptors through reflect."""

import struct

import pytest

from gocell_compiler.abi.data import Reference
from gocell_compiler.datagen.builder import DataBuilder
from gocell_compiler.datagen.pointer_masks import compute_pointer_bytes, compute_pointer_mask
from gocell_compiler.ssa.ir import Const, FuncRef, Global
from gocell_compiler.ssagen.generator import Generator
from gocell_compiler.types.model import Array, Field, Pointer, Signature, Slice, Struct
from gocell_compiler.types.universe import ANY, FLOAT32, INT, INT8, STRING


def make_struct(*types):
    return Struct([Field(f"F{index}", t) for index, t in enumerate(types)])


def create_data_builder(provided=()):
    return DataBuilder(Generator(provided.__contains__), provided.__contains__)


@pytest.mark.parametrize(
    ("t", "words"),
    [
        (INT, ""),
        (Array(STRING, 0), ""),
        (Slice(INT), "1"),
        (ANY, "11"),
        (make_struct(INT8, STRING, INT), "01"),
        (Array(make_struct(INT, Pointer(INT), INT), 5), "01001001001001"),
    ],
)
def test_pointer_masks(t, words):
    assert compute_pointer_bytes(t) == 8 * len(words)
    assert compute_pointer_mask(t) == int(words[::-1] or "0", 2)


def test_global_with_contents():
    data = create_data_builder()
    callback = Signature([], [])
    contents = [
        (8, Const(STRING, b"hi")),
        (0, Const(INT8, -2)),
        (4, Const(FLOAT32, 1.5)),
        (24, FuncRef(callback, "p.f")),
    ]
    data.add_global(Global("p.v", make_struct(INT8, FLOAT32, STRING, callback, INT), contents))
    built = {datum.symbol: datum for datum in data.build_pending()}
    assert built["p.v"].content == struct.pack("<b3xfQQQ", -2, 1.5, 0, 2, 0)
    assert (built["p.v"].size, built["p.v"].scanned) == (40, True)
    assert built["p.v"].references == [Reference(8, "p.v..strings"), Reference(24, "func:p.f")]
    assert built["p.v..strings"].content == b"hi"
    assert built["func:p.f"].references == [Reference(0, "p.f")]


def test_provided_descriptors_are_not_built_again():
    data = create_data_builder({"type:int"})
    data.request_descriptor(Slice(INT))
    data.request_descriptor(Slice(INT))
    assert [datum.symbol for datum in data.build_pending()] == ["type:[]int"]


def test_descriptor_of_a_huge_array_is_small():
    data = create_data_builder()
    data.request_descriptor(Array(Pointer(INT), 1 << 40))
    assert max(datum.size for datum in data.build_pending()) < 200
