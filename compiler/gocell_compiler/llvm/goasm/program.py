"""Translates a package's assembly files: their functions, data, symbols and labels."""

import re
from collections.abc import Sequence

from ...abi.mangling import get_object_symbol
from ...ssa.ir import Function
from ...types.model import Const, Func, Package, Signature
from ...types.universe import FLOAT64
from . import amd64 as machine
from .adapters import build_adapter, get_result_word_indices
from .reader import Statement, read_statements

_SYMBOL = re.compile(r"(?P<name>[^+(]+)(?P<offset>\+\d+)?\(SB\)(?:/(?P<size>\d))?")
_ARGUMENT = re.compile(r"\w+\+(\d+)\(FP\)")
_RELATIVE_JUMP = re.compile(r"([-+]?\d+)\(PC\)")
_FLOAT = re.compile(r"\$\(?(-?\d+\.\d*(?:e[-+]?\d+)?)\)?")
_INTEGER_DIRECTIVES = {"1": ".byte", "2": ".short", "4": ".long", "8": ".quad"}


def translate_go_assembly(files: Sequence[str], package: Package) -> tuple[str, list[Function]]:
    """Return `files` in the syntax of LLVM's assembler, and the adapters through which Go code calls them."""
    lines: list[str] = []
    adapters: list[Function] = []
    for number, text in enumerate(files):
        statements = list(
            read_statements(text, _collect_constant_macros(package) if "go_asm.h" in text else {})
        )
        file = _FileTranslator(package, f".Lgo{number}", _collect_function_operands(statements))
        for statement in statements:
            file.translate_statement(statement)
        lines += [".section .rodata", *file.data, ".text", *file.code]
        adapters += file.adapters
    return "\n".join(lines), adapters


def _collect_function_operands(statements: list[Statement]) -> dict[str, str]:
    """Return the operands of each function as one string, which shows the registers that it uses.

    A function that calls or jumps to another gets the operands of the whole file.
    """
    texts: dict[str, str] = {}
    callers: set[str] = set()
    function = ""
    for name, operands in statements:
        function = operands[0].removesuffix("(SB)") if name == "TEXT" else function
        texts[function] = " ".join([texts.get(function, ""), *operands])
        if name in ("CALL", "JMP") and operands[0].endswith("(SB)"):
            callers.add(function)
    return texts | dict.fromkeys(callers, " ".join(texts.values()))


def _collect_constant_macros(package: Package) -> dict[str, str]:
    """Return the macros that go_asm.h defines for the integer constants of `package`."""
    objects = package.scope.objects.values()
    return {
        f"const_{obj.name}": str(obj.value)
        for obj in objects
        if type(obj) is Const and type(obj.value) is int
    }


class _FileTranslator:
    """Translates one assembly file, statement by statement, into `code`, `data` and `adapters`."""

    def __init__(self, package: Package, prefix: str, operands: dict[str, str]) -> None:
        self.code: list[str] = []
        self.data: list[str] = []
        self.adapters: list[Function] = []
        self._package = package
        self._prefix = prefix  # of the file's own labels
        self._operands = operands
        self._contents: dict[str, list[str]] = {}  # of the data that GLOBL has yet to declare
        self._function = ""
        self._frame = machine.Frame(0)
        self._instruction_count = 0

    def translate_statement(self, statement: Statement) -> None:
        match statement:
            case "TEXT", [name, *_, sizes]:
                self._start_function(name.removesuffix("(SB)"), int(sizes[1:].partition("-")[0]))
            case "DATA", [location, value]:
                self._add_data(location, value)
            case "GLOBL", [name, *_, size]:
                label = self._translate_symbol(_parse_symbol(name)["name"])
                self.data += [
                    ".balign 64",
                    f"{label}:",
                    *self._contents.pop(label, []),
                    f".org {label}+{size[1:]}",
                ]
            case "PCALIGN", [alignment]:
                self.code.append(f".balign {alignment[1:]}")
            case name, _ if name.endswith(":"):
                self.code.append(f"{self._function}.{name}")
            case name, operands:
                self._instruction_count += 1
                self.code += [
                    f"{self._prefix}.{self._instruction_count}:",
                    *self._translate_instruction(name, operands),
                ]

    def _start_function(self, name: str, size: int) -> None:
        """Begin the function `name` with a frame of `size` bytes. Export it only if Go code declares it."""
        self._function, self._frame = self._translate_symbol(name.replace("·", "code.")), machine.Frame(size)
        self.code.append(".balign 32")
        declared = self._package.scope.get_object(name[1:]) if name.startswith("·") else None
        if isinstance(declared, Func) and "gocell:original" in declared.directives:
            # An overlay has replaced the function, and declares the assembly version under this name.
            declared = self._package.scope.get_object(f"{declared.name}Assembly")
        if isinstance(declared, Func) and isinstance(signature := declared.type, Signature):
            entry, operands = get_object_symbol(declared), self._operands[name]
            saved = machine.find_callee_saved_registers(operands)
            if _has_float_signature(signature) and machine.FloatFrame.has_free_registers(operands):
                self._frame = machine.FloatFrame(len(signature.params), saved)
            else:
                entry += ".entry"
                self.adapters.append(build_adapter(get_object_symbol(declared), signature, entry))
                self._frame = machine.Frame(size, saved, get_result_word_indices(signature))
            self.code += [f'.globl "{entry}"', f'"{entry}":']
        else:
            self.code.append(f"{self._function}:")
        self.code += self._frame.format_prologue()

    def _add_data(self, location: str, value: str) -> None:
        """Record a DATA directive, until the GLOBL directive that declares its symbol."""
        symbol = _parse_symbol(location)
        label = self._translate_symbol(symbol["name"])
        number = _FLOAT.fullmatch(value)
        content = f".double {number[1]}" if number else f"{_INTEGER_DIRECTIVES[symbol['size']]} {value[1:]}"
        self._contents.setdefault(label, []).extend([f".org {label}{symbol['offset'] or ''}", content])

    def _translate_instruction(self, name: str, operands: list[str]) -> list[str]:
        if name == "NOP":
            return []
        if name == "RET":
            return [*self._frame.format_epilogue(), "retq"]
        if name == "CALL" or name.startswith("J"):
            is_tail_call = name != "CALL" and operands[0].endswith("(SB)")
            leave = self._frame.format_epilogue() if is_tail_call else []
            return [*leave, machine.translate_instruction(name, operands, self._translate_jump_target)]
        return [machine.translate_instruction(name, operands, self._translate_special_operand)]

    def _translate_jump_target(self, operand: str) -> str:
        if relative := _RELATIVE_JUMP.fullmatch(operand):
            return f"{self._prefix}.{self._instruction_count + int(relative[1])}"
        if operand.endswith("(SB)"):
            return self._translate_symbol(operand.removesuffix("(SB)"))
        return f"{self._function}.{operand}"

    def _translate_special_operand(self, operand: str) -> str | None:
        """Translate `operand` if it is a symbol, an argument or a float constant. Otherwise return None."""
        if symbol := _SYMBOL.fullmatch(operand):
            return machine.format_rip_relative(self._translate_symbol(symbol["name"]), symbol["offset"] or "")
        if argument := _ARGUMENT.fullmatch(operand):
            return self._frame.format_argument(int(argument[1]))
        if number := _FLOAT.fullmatch(operand):  # the processor has no float immediates
            label = f"{self._prefix}.float{self._instruction_count}"
            self.data += [".balign 8", f"{label}:", f".double {number[1]}"]
            return machine.format_rip_relative(label, "")
        return None

    def _translate_symbol(self, name: str) -> str:
        """Return the label for `name`: a Go symbol if it contains a middle dot, and otherwise file-local."""
        package, dot, member = name.partition("·")
        if not dot:
            return f"{self._prefix}.{name.removesuffix('<>')}"
        path = package.replace("\N{DIVISION SLASH}", "/") or self._package.path
        return f'"{path}.{member}"'


def _has_float_signature(signature: Signature) -> bool:
    """Return whether `signature` has only float64 parameters and a single float64 result."""
    variables = signature.params + signature.results
    return len(signature.results) == 1 and all(variable.type is FLOAT64 for variable in variables)


def _parse_symbol(operand: str) -> re.Match[str]:
    symbol = _SYMBOL.fullmatch(operand)
    assert symbol, operand
    return symbol
