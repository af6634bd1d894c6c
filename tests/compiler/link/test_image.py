"""Objects from LLVM are linked in this process, and called."""

import ctypes

import pytest

from gocell_compiler.abi.data import Datum, Reference
from gocell_compiler.link.arena import Arena
from gocell_compiler.link.format import LinkError, LinkObject
from gocell_compiler.link.image import Image
from gocell_compiler.link.objects import build_object
from gocell_compiler.llvm.request import Request
from gocell_compiler.llvm.server import LlvmServer


@pytest.fixture(scope="module")
def compile_ir():
    server = LlvmServer()

    def build_from_ir(ir, data=(), replaceable=False):
        obj = build_object("test", [server.compile_request(Request(ir, level=0))], data, replaceable)
        return LinkObject.from_bytes(obj.to_bytes())

    yield build_from_ir
    server.close()


def define_constant_function(name, value):
    return f'define hidden i64 @"{name}"() {{ ret i64 {value} }}\n'


def define_caller(name, callee):
    return f'define hidden i64 @"{name}"() {{ %r = call i64 @"{callee}"()\n ret i64 %r }}\n'


def declare_function(name):
    return f'declare hidden i64 @"{name}"()\n'


def call_function(address):
    return ctypes.CFUNCTYPE(ctypes.c_int64)(address)()


def read_word(address):
    return ctypes.c_uint64.from_address(address).value


def test_objects_loaded_together_may_form_a_cycle(compile_ir):
    image = Image()
    first = compile_ir(
        define_caller("a.f", "b.f") + declare_function("b.f") + define_constant_function("a.g", 7)
    )
    second = compile_ir(define_caller("b.f", "a.g") + declare_function("a.g"))
    image.load_objects([first, second])
    assert call_function(image.get_address("a.f")) == 7
    assert first.undefined_symbols == ["b.f"]


def test_constants_and_c_functions_are_linked(compile_ir):
    image = Image()
    ir = """
    @text = private constant [6 x i8] c"hello\\00"
    declare hidden i64 @strlen(ptr)
    define hidden i64 @a.f() { %r = call i64 @strlen(ptr @text)\n ret i64 %r }
    """
    image.load_objects([compile_ir(ir)])
    assert call_function(image.get_address("a.f")) == 5


def test_undefined_function_is_reported_until_defined(compile_ir):
    image = Image()
    report = "define hidden i64 @runtime.unimplemented(ptr %name, i64 %length) { ret i64 %length }\n"
    image.load_objects([compile_ir(report + define_caller("a.f", "b.later") + declare_function("b.later"))])
    assert call_function(image.get_address("a.f")) == len("b.later")
    image.load_objects([compile_ir(define_constant_function("b.later", 99))])
    assert call_function(image.get_address("a.f")) == 99


def test_func_values_follow_replacement_and_direct_calls_do_not(compile_ir):
    image = Image()
    address_taker = "define hidden ptr @main.take() { ret ptr @main.f }\n"
    value = Datum("func:main.f", 8, 8, references=[Reference(0, "main.f")], shared=True)
    image.load_objects(
        [
            compile_ir(
                define_constant_function("main.f", 1) + define_caller("main.old", "main.f") + address_taker,
                [value],
                True,
            )
        ]
    )
    taken_address = call_function(image.get_address("main.take"))
    image.load_objects([compile_ir(define_constant_function("main.f", 2), replaceable=True)])
    image.load_objects(
        [compile_ir(define_caller("main.new", "main.f") + declare_function("main.f"), replaceable=True)]
    )
    assert [call_function(image.get_address(name)) for name in ("main.old", "main.new")] == [1, 2]
    assert call_function(taken_address) == call_function(read_word(image.get_address("func:main.f"))) == 2


def test_first_weak_definition_wins():
    def build_object_with_descriptor(user, content):
        references = [Reference(0, "type:T", addend=1), Reference(8, "type:T", 4)]
        data = [Datum("type:T", 2, 8, content, shared=True), Datum(user, 16, 8, references=references)]
        return build_object(user, [], data)

    image = Image()
    image.load_objects([build_object_with_descriptor("a.v", b"ab")])
    image.load_objects([build_object_with_descriptor("b.v", b"cd")])
    assert ctypes.string_at(read_word(image.get_address("b.v")), 1) == b"b"
    assert image.get_address("runtime.imageBase") + read_word(
        image.get_address("b.v") + 8
    ) == image.get_address("type:T")


def test_strong_definition_overrides_weak_one_in_same_load():
    image = Image()
    weak, strong = Datum("a.v", 8, 8, shared=True), Datum("a.v", 8, 8, b"\x05")
    image.load_objects([build_object("first", [], [weak]), build_object("second", [], [strong])])
    assert read_word(image.get_address("a.v")) == 5


def test_only_scanned_data_are_roots_and_zeros_are_not_stored():
    image = Image()
    obj = build_object(
        "a", [], [Datum("a.plain", 1 << 24, 8), Datum("a.pointer", 8, 8, b"\x01", scanned=True)]
    )
    image.load_objects([obj])
    assert image.get_root_range() == (image.get_address("a.pointer"), image.get_address("a.pointer") + 8)
    assert len(obj.to_bytes()) < 1000


def test_arena_overflow_raises_and_defines_no_symbol():
    image = Image(Arena([1 << 20] * 3))
    with pytest.raises(LinkError, match="out of room for static data: the limit is 1 MB"):
        image.load_objects([build_object("a", [], [Datum("a.small", 8, 8), Datum("a.huge", 1 << 21, 8)])])
    assert "a.small" not in image.symbols


def test_undefined_data_symbol_raises():
    with pytest.raises(LinkError, match="a refers to type:T, which nothing defines"):
        Image().load_objects(
            [build_object("a", [], [Datum("a.v", 8, 8, references=[Reference(0, "type:T")])])]
        )
