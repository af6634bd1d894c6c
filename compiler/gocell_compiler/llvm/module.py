"""The state that the functions of one LLVM module share: declarations, string constants and metadata."""

from ..abi.convention import Flattener
from ..datagen.builder import DataBuilder
from .formatting import format_global_name, quote_string
from .targets import Target

# nomerge keeps equal calls on different lines apart, so that tracebacks are exact.
_EVERY_FUNCTION = "nounwind nomerge"
# Tracebacks follow frame pointers. With tail calls, endless recursion would become an endless loop.
_EVERY_DEFINITION = 'noredzone "frame-pointer"="all" "disable-tail-calls"="true"'


class ModuleWriter:
    def __init__(self, data: DataBuilder, target: Target, replaceable: bool = False) -> None:
        self.replaceable = replaceable  # later objects may redefine its functions, as in a notebook
        self.data = data
        self.target = target
        self.layouts = Flattener()
        self.metadata: list[str] = []
        self.definitions: dict[str, str] = {}  # by symbol
        self.declarations: dict[str, str] = {}  # by symbol: all that is used, defined here or not
        self._names: dict[str, str] = {}
        self._strings: dict[bytes, str] = {}

        self.empty_node = self.add_metadata("!{}")
        self.length_range = f", !range {self.add_metadata(f'!{{i64 0, i64 {-(1 << 63)}}}')}"
        self.first_is_cold = self._add_branch_weights(1, 2000)
        self.second_is_cold = self._add_branch_weights(2000, 1)

    def add_metadata(self, text: str) -> str:
        """Add the metadata node `text`, and return its name."""
        name = f"!{len(self.metadata)}"
        self.metadata.append(f"{name} = {text}")
        return name

    def get_global_name(self, symbol: str) -> str:
        name = self._names.get(symbol)
        if name is None:
            name = self._names[symbol] = format_global_name(symbol)
        return name

    def declare_function(
        self, symbol: str, result: str = "void", params: str = "", attributes: str = ""
    ) -> str:
        """Declare the function `symbol` on first use, and return its LLVM name.

        Later uses may have other types, since each call instruction states its own.
        """
        name = self.get_global_name(symbol)
        if symbol not in self.declarations:
            self.declarations[symbol] = f"declare hidden {result} {name}({params}) {attributes} #0"
        return name

    def declare_variable(self, symbol: str, size: int, align: int) -> str:
        """Declare the global `symbol` and return its LLVM name. Its `size` lets LLVM speculate loads."""
        name = self.get_global_name(symbol)
        if symbol not in self.declarations:
            self.declarations[symbol] = f"{name} = external hidden global [{size} x i8], align {align}"
        return name

    def intern_string(self, value: bytes) -> str:
        """Return the name of the module's constant that holds the bytes `value`."""
        name = self._strings.get(value)
        if name is None:
            name = self._strings[value] = f"@.string.{len(self._strings)}"
        return name

    def format_module(self, assembly: str, named_metadata: list[str]) -> str:
        """Return the text of the whole module, with `assembly` as its module-level assembly."""
        lines = [f'target triple = "{self.target.triple}"']
        lines += [f"module asm {quote_string(line)}" for line in assembly.splitlines()]
        lines += [
            f"{name} = private unnamed_addr constant [{len(value)} x i8] c{quote_string(value)}, align 1"
            for value, name in self._strings.items()
        ]
        lines += self.definitions.values()
        lines += [line for symbol, line in self.declarations.items() if symbol not in self.definitions]
        lines.append(f"attributes #0 = {{ {_EVERY_FUNCTION} }}")
        lines.append(f"attributes #1 = {{ {_EVERY_FUNCTION} {_EVERY_DEFINITION} {self.target.attributes} }}")
        return "\n".join([*lines, *named_metadata, *self.metadata, ""])

    def _add_branch_weights(self, first: int, second: int) -> str:
        """Add branch weight metadata, and return the suffix that attaches it to a branch."""
        return ", !prof " + self.add_metadata(f'!{{!"branch_weights", i32 {first}, i32 {second}}}')
