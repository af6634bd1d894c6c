"""Translates x86-64 instructions and registers from Go's assembly syntax to AT&T syntax.

Both syntaxes put the source operand first, and most mnemonics differ only in case. But Go has one name for
each register, whose width the mnemonic determines.
"""

import re
from collections.abc import Callable, Sequence

ARGUMENT_REGISTERS = 6
_RESULT_REGISTERS = ("%rax", "%rdx", "%rcx")

# By width: 1, 2, 4 and 8 bytes.
_REGISTERS = {
    **{f"{r.upper()}X": (f"{r}l", f"{r}x", f"e{r}x", f"r{r}x") for r in "abcd"},
    **{r.upper(): (f"{r}l", r, f"e{r}", f"r{r}") for r in ("si", "di", "bp", "sp")},
    **{f"R{n}": (f"r{n}b", f"r{n}w", f"r{n}d", f"r{n}") for n in range(8, 16)},
}
_SUFFIXES = "BWLQ"
_VECTOR = re.compile(r"[XYZ]\d+")
_MEMORY = re.compile(r"(.*?)\((\w+)\)(?:\((\w+)\*(\d)\))?")

_CONDITIONS = {"EQ": "e", "LT": "l", "GT": "g", "CC": "nc", "CS": "c", "HI": "a", "LS": "be", "MI": "s"}
_RENAMED = {
    "MOVOU": "movdqu",
    "MOVOA": "movdqa",
    "IMUL3Q": "imulq",
    "CVTSD2SL": "cvtsd2si",
    "CVTTSD2SQ": "cvttsd2si",
    "CVTSL2SD": "cvtsi2sd",
    "CVTSQ2SD": "cvtsi2sd",
    **{f"{name}L": f"{name.lower()}d" for name in ("PADD", "PSUB", "PSLL", "PSRL", "PSRA", "PCMPEQ")},
    **{f"J{go}": f"j{ours}" for go, ours in _CONDITIONS.items()},
}
# Where the mnemonic does not end in the width of its general registers.
_WIDTHS = {"CVTSL2SD": "L", "CVTSQ2SD": "Q", "PEXTRB": "L", "PEXTRD": "L", "PINSRB": "L", "PINSRD": "L"}
_SHIFTS = ("SHL", "SHR", "SAR", "ROL", "ROR")


def translate_instruction(
    name: str, operands: list[str], translate_special: Callable[[str], str | None]
) -> str:
    """Return the instruction `name` in AT&T syntax.

    `translate_special` translates an operand that is a symbol, label, argument or float, and returns None
    for any other.
    """
    mnemonic = _RENAMED.get(name) or name.lower()
    widths = [_WIDTHS.get(name, name[-1])] * len(operands)
    if name[:-1] == "CMP":
        operands = operands[::-1]
    elif name == "CMPSD":
        operands = [f"${operands[2]}", *operands[:2]]
    elif name[:-1] in _SHIFTS and len(operands) > 1:
        widths[0] = "B"
        if len(operands) == 3:
            mnemonic = f"{name[:-1]}d{name[-1]}".lower()
    elif name.startswith("CMOV"):
        mnemonic, widths = "cmov" + _CONDITIONS.get(name[5:], name[5:].lower()), [name[4]] * 2
    elif name.startswith("CRC32") and name != "CRC32Q":
        widths[1] = "L"
    elif name == "MOVL" and any(map(_VECTOR.fullmatch, operands)):
        mnemonic = "movd"
    elif name == "MOVQ" and operands[0].startswith("$") and operands[0].endswith("(SB)"):
        mnemonic, operands = "leaq", [operands[0][1:], operands[1]]
    translated = [
        translate_special(text) or _translate_operand(text, width)
        for text, width in zip(operands, widths, strict=True)
    ]
    # In a FloatFrame, an immediate may be moved to a result that is in a vector register.
    if name == "MOVQ" and translated[0].startswith("$") and translated[1].startswith("%xmm"):
        return f"movq {translated[0]}, %r11; movq %r11, {translated[1]}"
    return f"{mnemonic} {', '.join(translated)}"


def _translate_operand(text: str, width: str) -> str:
    """Translate a register, memory or immediate operand. `width` is B, W, L or Q, for a general register."""
    if text in _REGISTERS:
        return "%" + _REGISTERS[text][_SUFFIXES.index(width)]
    if _VECTOR.fullmatch(text):
        return f"%{text[0].lower()}mm{text[1:]}"
    if not text.startswith("$") and (memory := _MEMORY.fullmatch(text)):
        offset, base, index, scale = memory.groups()
        scaled = f",{_translate_operand(index, 'Q')},{scale}" if index else ""
        return f"{offset}({_translate_operand(base, 'Q')}{scaled})"
    return text


def format_rip_relative(name: str, offset: str) -> str:
    return f"{name}{offset}(%rip)"


def find_callee_saved_registers(text: str) -> list[str]:
    """Return the callee-saved registers of the C convention that occur in `text`."""
    return [_translate_operand(name, "Q") for name in ("BX", "R12", "R13", "R14", "R15") if name in text]


class Frame:
    """The stack frame of an assembly function.

    Go's assembly preserves no register, so a function that compiled code calls must save those in `saved`.
    """

    def __init__(self, size: int, saved: Sequence[str] = (), results: range = range(0)) -> None:
        """`results` holds the indices of the result words in the block of arguments and results."""
        self._size = size
        self._results = results
        self._saved = ["%rbp", *saved] if size or saved else []

    def format_prologue(self) -> list[str]:
        lines = [f"pushq {register}" for register in self._saved]
        if lines:
            lines.insert(1, "movq %rsp, %rbp")
        return lines + [f"subq ${self._size}, %rsp"] * bool(self._size)

    def format_epilogue(self) -> list[str]:
        lines = [
            f"movq {self.format_argument(8 * word)}, {_RESULT_REGISTERS[index]}"
            for index, word in enumerate(self._results)
        ]
        # Functions within a file may return flags, which lea leaves alone.
        lines += [f"leaq {self._size}(%rsp), %rsp"] * bool(self._size)
        return lines + [f"popq {register}" for register in reversed(self._saved)]

    def format_argument(self, offset: int) -> str:
        """Return the operand for the argument at the byte `offset`, above the return address."""
        return f"{self._size + 8 * len(self._saved) + 8 + offset}(%rsp)"


class FloatFrame(Frame):
    """The frame of a small function from float64s to a float64, which keeps both in unused registers.

    Passing them on the stack would keep the processor from overlapping consecutive calls.
    """

    def __init__(self, arguments: int, saved: Sequence[str]) -> None:
        super().__init__(0, saved)
        self._arguments = arguments

    @staticmethod
    def has_free_registers(text: str) -> bool:
        """Return whether the operands in `text` avoid the stack and the registers that this frame uses."""
        return not re.search(r"\b([XY](8|9|1\d)|R11|SP)\b", text)

    def format_prologue(self) -> list[str]:
        moves = [f"movaps %xmm{index}, {self.format_argument(8 * index)}" for index in range(self._arguments)]
        return super().format_prologue() + moves

    def format_epilogue(self) -> list[str]:
        return [f"movaps {self.format_argument(8 * self._arguments)}, %xmm0", *super().format_epilogue()]

    def format_argument(self, offset: int) -> str:
        return f"%xmm{8 + offset // 8}"
