"""The text form of SSA. Values and blocks are numbered here, in order: the IR stores no numbers."""

from collections.abc import Iterable
from enum import Enum

from ..abi.display_names import format_symbols
from ..types.formatting import format_type
from ..types.model import Package, Scope, Tuple, Type
from .ir import (
    Block,
    Const,
    FieldRef,
    FuncRef,
    Function,
    GlobalRef,
    Instr,
    ItabRef,
    Op,
    Param,
    TypeRef,
    Value,
)

_MAX_STRING_BYTES = 60


def format_function(function: Function) -> str:
    return Printer(function).format_function()


def has_value(instr: Instr) -> bool:
    """Return whether `instr` defines a value: its type is not the empty tuple."""
    return not (isinstance(instr.type, Tuple) and not instr.type.types)


class Printer:
    """Assigns names to the values and blocks of one function, and formats any part of it."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._main_package = Package("main", "main", Scope(None))
        self._block_names = {block: f"b{number}" for number, block in enumerate(function.blocks)}
        self._value_names: dict[Value, str] = {}
        for number, param in enumerate(function.params + function.captures):
            has_unique_name = (
                param.name not in ("", "_") and f"%{param.name}" not in self._value_names.values()
            )
            self._value_names[param] = f"%{param.name}" if has_unique_name else f"%{number}"
        instrs = (instr for block in function.blocks for instr in block.instrs if has_value(instr))
        self._value_names.update((instr, f"t{number}") for number, instr in enumerate(instrs))

    def format_function(self) -> str:
        lines = [self.format_header()]
        for block in self._function.blocks:
            lines.append(self.format_block_header(block))
            lines += (f"    {self.format_instr(instr, block)}" for instr in block.instrs)
        return "\n".join(lines) + "\n"

    def format_header(self) -> str:
        """Format the function's name, parameters, results and captures."""
        function = self._function
        text = f"func {format_symbols(function.symbol)}({self._format_params(function.params)})"
        if results := [self._format_type(result.type) for result in function.signature.results]:
            text += f" {results[0]}" if len(results) == 1 else f" ({', '.join(results)})"
        return f"{text} captures({self._format_params(function.captures)})" if function.captures else text

    def get_block_name(self, block: Block) -> str:
        return self._block_names.get(block, "b?")

    def format_block_header(self, block: Block) -> str:
        """Format the name, label and predecessors of `block`."""
        text = f"{self.get_block_name(block)}: {block.label}"
        return f"{text} <- {self._format_block_names(block.preds)}" if block.preds else text

    def format_instr(self, instr: Instr, block: Block) -> str:
        """Format `instr`. Its `block` supplies the successors of a terminator."""
        text: str = instr.op.value
        if instr.args:
            text += " " + ", ".join(map(self.format_value, instr.args))
        if instr.aux is not None:
            text += f" {{{self._format_aux(instr.aux)}}}"
        if instr.op in (Op.JUMP, Op.BRANCH):
            text += f" -> {self._format_block_names(block.succs)}"
        if has_value(instr):
            text = f"{self.format_value(instr)} = {text} : {self._format_type(instr.type)}"
        return f"{text}  // {instr.name}" if instr.name else text

    def format_value(self, value: Value) -> str:
        """Format `value` as an operand. A value from another function is "?"."""
        match value:
            case Const():
                return _format_constant(value.value)
            case GlobalRef():
                return f"&{format_symbols(value.symbol)}"
            case FuncRef():
                return format_symbols(value.symbol)
            case TypeRef():
                return f"type({self._format_type(value.described)})"
            case ItabRef():
                return f"itab({self._format_type(value.concrete)}, {self._format_type(value.interface)})"
        return self._value_names.get(value, "?")

    def _format_aux(self, aux: object) -> str:
        match aux:
            case Enum():
                return aux.name.lower()
            case FieldRef():
                return aux.name or str(aux.index)
            case Type():
                return self._format_type(aux)
        return str(getattr(aux, "name", aux))

    def _format_type(self, t: Type) -> str:
        return format_type(t, self._main_package)

    def _format_params(self, params: list[Param]) -> str:
        return ", ".join(f"{self.format_value(param)} {self._format_type(param.type)}" for param in params)

    def _format_block_names(self, blocks: Iterable[Block]) -> str:
        return ", ".join(map(self.get_block_name, blocks))


def _format_constant(value: bool | int | float | bytes | None) -> str:
    """Format the value of a `Const`, truncating a long string."""
    if value is None:
        return "zero"
    if isinstance(value, bytes):
        escaped = repr(b"'\"" + value[:_MAX_STRING_BYTES])[5:-1]  # both quotes make repr choose single ones
        text = escaped.replace("\\'", "'").replace('"', '\\"')
        return f'"{text}"' + ("..." if len(value) > _MAX_STRING_BYTES else "")
    return str(value).lower()
