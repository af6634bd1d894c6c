"""A harness that compiles hand-built SSA functions, links them and calls them in this process."""

import ctypes

import pytest

from gocell_compiler.datagen.builder import DataBuilder
from gocell_compiler.link.image import Image
from gocell_compiler.link.objects import build_object
from gocell_compiler.llvm.emit import emit_module
from gocell_compiler.llvm.request import Request
from gocell_compiler.llvm.server import LlvmServer
from gocell_compiler.llvm.targets import HOST
from gocell_compiler.ssa.ir import FuncRef, Function, Origin, Param
from gocell_compiler.ssa.verifier import verify_function
from gocell_compiler.ssagen.builder import IRBuilder, make_signature
from gocell_compiler.ssagen.generator import Generator
from gocell_compiler.types.model import Basic


class ModuleHarness:
    def __init__(self, server):
        self.server = server
        self.functions = []
        self.data = DataBuilder(Generator(lambda _: False), lambda _: False)

    def define_function(self, params, results, body, captures=(), symbol=None):
        """Add a function. `body` takes an IRBuilder, the parameters and captures, and returns results."""
        symbol = symbol or f"test.f{len(self.functions)}"
        function = Function(symbol, make_signature(params, results), Origin(symbol, None), [])
        function.params = [Param(t, "p") for t in params]
        function.captures = [Param(t, "c") for t in captures]
        builder = IRBuilder(function)
        builder.emit_return(*body(builder, *function.params, *function.captures))
        self.functions.append(builder.finish_function())
        verify_function(function, "test")
        return FuncRef(function.signature, symbol)

    def emit_ir(self, target=HOST):
        return emit_module(self.functions, self.data, target=target)

    def compile_and_link(self, level):
        elf = self.server.compile_request(Request(self.emit_ir(), level))
        self.image = Image()
        self.image.load_objects([build_object("test", [elf], self.data.build_pending())])

    def call_function(self, function, *args):
        """Call the linked `function`, which has scalar parameters and at most one scalar result."""
        results = [get_c_type(result.type) for result in function.type.results] or [None]
        prototype = ctypes.CFUNCTYPE(*results, *(get_c_type(param.type) for param in function.type.params))
        return prototype(self.image.get_address(function.symbol))(*args)


def get_c_type(t):
    if not isinstance(t, Basic):
        return ctypes.c_void_p
    names = {"int": "int64", "uint": "uint64", "uintptr": "uint64", "float32": "float", "float64": "double"}
    return getattr(ctypes, f"c_{names.get(t.name, t.name)}")


@pytest.fixture(scope="session")
def llvm_server():
    server = LlvmServer()
    yield server
    server.close()


@pytest.fixture
def harness(llvm_server):
    return ModuleHarness(llvm_server)


@pytest.fixture(params=[0, 2], ids=["O0", "O2"])
def level(request):
    return request.param
