"""The views `llvm` and `asm`: LLVM's output without metadata and directives, matched to source lines."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from typing import NamedTuple

from gocell_compiler.abi.display_names import format_symbols
from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.link.elf import ElfFile
from gocell_compiler.llvm.emit import emit_module
from gocell_compiler.llvm.formatting import format_global_name, quote_string
from gocell_compiler.llvm.request import Output, Request
from gocell_compiler.llvm.server import LlvmServer
from gocell_compiler.llvm.targets import HOST, TARGETS, Target
from gocell_compiler.source.files import SourceFile
from gocell_compiler.ssa.ir import Function
from gocell_compiler.support.errors import GocellError

from .control_flow import select_snapshots
from .listing import (
    Line,
    Span,
    Style,
    format_source_line,
    get_line_range,
    get_source_line_text,
    make_line,
    render_side_by_side,
    render_text,
)
from .selection import create_naming_data_builder, select_functions
from .view import View, ViewOptions

_DEFINITION = re.compile(r'^define [^@\n]*@("[^"\n]*"|[^(\n]+)\(.*?^}', re.MULTILINE | re.DOTALL)
_LOCATION = re.compile(
    r"^(!\d+) = (?:distinct )?!DILocation\(line: (\d+)(?:.*inlinedAt: (!\d+))?", re.MULTILINE
)
_DEBUG_REFERENCE = re.compile(r"!dbg (!\d+)")
_IR_METADATA = re.compile(r'("[^"]*")|,? ![\w.]+ !\d+| #\d+| hidden| local_unnamed_addr|\s+; preds = .*')

_FUNCTION = re.compile(r"-- Begin function (.*?)\n(.*?)-- End function", re.DOTALL)
_LINE_DIRECTIVE = re.compile(r"\.loc\s+\d+ (\d+)")
_INLINED_AT = re.compile(r"@\[ .*:(\d+)[ \]]*$")
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|(?:^|\s+)(?:#\s|//).*')
_INSTRUCTION = re.compile(r"\t[a-z]")
_SYMBOL = re.compile(r'"[^"]*"|\w[\w.@·]*')  # but not the IR's unnamed globals, such as @0
_BYTES_WIDTH = 3 * 10
_DIRECTIVE = re.compile(r"\.(?!LBB)|$")  # directives, and labels other than those of blocks

_REMARK_OPTIONS = tuple(f"-pass-remarks{kind}=loop-vectorize" for kind in ("", "-missed", "-analysis"))
_REMARK = re.compile(
    r"^remark: (.*?):(\d+):\d+: (.*?)(?:\. .*#pragma.*)?$", re.MULTILINE
)  # drops the advice about C pragmas


class _CodeLine(NamedTuple):
    text: str
    source_line: int = 0  # 0 if it has none


def render_llvm(artifacts: Artifacts, options: ViewOptions) -> View:
    """Render the IR after LLVM's passes, or before them if `options.after` is set."""
    functions = select_functions(artifacts, options)
    if options.after:
        select_snapshots(artifacts, options)  # raises for a pass that did not run
    modules = artifacts.ir if options.after else _run_llvm(artifacts, Output.IR)
    code = {name: lines for module in modules for name, lines in _parse_ir_functions(module)}
    return _render_with_source(
        artifacts, functions, lambda symbol: code.get(format_global_name(symbol)[1:].strip('"')), ";"
    )


def render_asm(artifacts: Artifacts, options: ViewOptions) -> View:
    return render_assembly(artifacts, select_functions(artifacts, options), options)


def get_target(options: ViewOptions) -> Target:
    target = TARGETS.get(options.target or HOST.name)
    if target is None:
        raise GocellError(f"unknown target {options.target}: the targets are {', '.join(TARGETS)}")
    return target


def render_assembly(artifacts: Artifacts, functions: list[Function], options: ViewOptions) -> View:
    """Return the assembly of `functions`, in their order."""
    target = get_target(options)
    if options.with_bytes and target is not HOST:
        raise GocellError(f"--bytes needs the assembler, and there is one only for this machine: {HOST.name}")
    outputs = _run_llvm(artifacts, Output.ASSEMBLY, target)
    if options.with_bytes:
        outputs = [_add_encodings(artifacts, text) for text in outputs]
    code = {name: list(_parse_assembly(body)) for text in outputs for name, body in _FUNCTION.findall(text)}
    return _render_with_source(artifacts, functions, code.get, "//" if target.name == "arm64" else "#")


def collect_vectorizer_remarks(artifacts: Artifacts) -> Iterator[tuple[str, int, str]]:
    """Yield the file, line and text of each remark of the loop vectorizer.

    This starts a separate LLVM process, since LLVM's options are process-wide and cannot be reset.
    """
    requests = [each for each in _build_requests(artifacts, Output.IR) if each.level >= 2]
    if requests:
        with closing(LlvmServer(options=_REMARK_OPTIONS)) as llvm:
            for request in requests:
                llvm.compile_request(request)
            for file, number, message in dict.fromkeys(_REMARK.findall(llvm.take_messages())):
                yield file, int(number), message


def _build_requests(artifacts: Artifacts, output: Output, target: Target = HOST) -> list[Request]:
    """Return the LLVM requests for `target`. For the host, they have the IR and levels of the linked code."""
    if target is not HOST:
        if artifacts.llvm_settings.features:
            raise GocellError(f"--no-feature applies only to this machine's target, {HOST.name}")
        ir = emit_module(artifacts.functions, create_naming_data_builder(), target=target)
        return [Request(ir, artifacts.level, output, target.name, artifacts.llvm_settings)]
    levels = artifacts.ir_levels or [artifacts.level] * len(artifacts.ir)
    return [
        Request(ir, level, output, settings=artifacts.llvm_settings)
        for ir, level in zip(artifacts.ir, levels, strict=True)
    ]


def _run_llvm(artifacts: Artifacts, output: Output, target: Target = HOST) -> list[str]:
    """Compile the modules of `artifacts` to `output`, and return the text of each."""
    with _open_llvm_server(artifacts) as llvm:
        return [
            llvm.compile_request(request).decode() for request in _build_requests(artifacts, output, target)
        ]


def _open_llvm_server(artifacts: Artifacts) -> AbstractContextManager[LlvmServer]:
    return nullcontext(artifacts.llvm) if artifacts.llvm else closing(LlvmServer())


def _add_encodings(artifacts: Artifacts, assembly: str) -> str:
    """Return `assembly` with each instruction's bytes, found by assembling it between two labels."""
    lines = assembly.split("\n")
    numbers = [number for number, text in enumerate(lines) if _INSTRUCTION.match(text)]
    labelled = list(lines)
    for number in numbers:
        labelled[number] = f"start.{number}:\n{lines[number]}\nend.{number}:"
    ir = f'target triple = "{HOST.triple}"\nmodule asm {quote_string(chr(10).join(labelled))}\n'
    with _open_llvm_server(artifacts) as llvm:
        elf = ElfFile(llvm.compile_request(Request(ir, 0)))
    labels = {symbol.name: symbol for symbol in elf.symbols}
    for number in numbers:
        start, end = labels[f"start.{number}"], labels[f"end.{number}"]
        encoding = elf.sections[start.section].content[start.value : end.value].hex(" ")
        lines[number] = f"\t{encoding:<{_BYTES_WIDTH}} {_format_instruction(lines[number])}"
    return "\n".join(lines)


def _format_instruction(raw: str) -> str:
    mnemonic, _, operands = _COMMENT.sub(r"\1", raw).strip().partition("\t")
    return f"{mnemonic:<7} {operands.expandtabs(1)}".rstrip()


def _parse_ir_functions(module: str) -> Iterator[tuple[str, list[_CodeLine]]]:
    """Yield the name and the lines of each function that the IR text `module` defines."""
    locations = {name: (int(number), caller) for name, number, caller in _LOCATION.findall(module)}

    def get_outermost_line(text: str) -> int:
        """Return the line of the instruction `text`, or of its outermost call site if it is inlined."""
        reference = _DEBUG_REFERENCE.search(text)
        number, caller = 0, reference[1] if reference else ""
        while caller in locations:
            number, caller = locations[caller]
        return number

    for definition in _DEFINITION.finditer(module):
        texts = filter(None, definition[0].split("\n"))
        yield (
            definition[1].strip('"'),
            [_CodeLine(_IR_METADATA.sub(r"\1", t), get_outermost_line(t)) for t in texts],
        )


def _parse_assembly(body: str) -> Iterator[_CodeLine]:
    """Yield the instructions and block labels of a function's `body`, with their source lines."""
    number = 0
    for raw in body.split("\n"):
        if directive := _LINE_DIRECTIVE.match(raw.strip()):
            number = int((_INLINED_AT.search(raw) or directive)[1])
        text = _COMMENT.sub(r"\1", raw).strip()
        if not _DIRECTIVE.match(text) and text != "#" and not text.startswith(("#APP", "#NO_APP")):
            yield (
                _CodeLine(text)
                if text.endswith(":")
                else _CodeLine(f"    {_format_instruction(raw)}", number)
            )


def _render_with_source(
    artifacts: Artifacts,
    functions: list[Function],
    get_code: Callable[[str], list[_CodeLine] | None],
    comment: str,
) -> View:
    """Render the code of `functions`: beside its source in HTML, and with the source as comments in text."""
    sources = {source.name: source for source in artifacts.sources}
    text: list[Line] = []
    html: list[str] = []
    lines: list[Line] = []
    for function in functions:
        code = get_code(function.symbol) or [_CodeLine(f"{comment} LLVM kept no code for {function.symbol}")]
        code = [each._replace(text=_format_operands(each.text)) for each in code]
        source = sources.get(function.origin.file.name) if function.origin.file else None
        last_line = len(source.line_starts) if source else 0
        code = [each if each.source_line <= last_line else _CodeLine(each.text) for each in code]
        numbers = {each.source_line for each in code} - {0}
        shown_numbers = range(min(numbers, default=1), max(numbers, default=0) + 1)
        left = (
            [format_source_line(source, number, number in numbers) for number in shown_numbers]
            if source
            else []
        )
        right = [_format_code_line(each, source) for each in code]
        html.append(render_side_by_side(left, right))
        lines += right
        text += [*_interleave_source(code, source, comment), make_line()]
    return View(render_text(text).rstrip() or "no functions", "".join(html) or "no functions", lines=lines)


def _format_operands(text: str) -> str:
    """Return a line of IR or assembly with displayed names. The IR escapes the bytes of a middle dot."""
    return _SYMBOL.sub(lambda symbol: format_symbols(symbol[0].replace(r"\C2\B7", "·")), text)


def _format_code_line(code: _CodeLine, source: SourceFile | None) -> Line:
    number = Span(f"{code.source_line or '':>4} ", "faint")
    style: Style = "plain" if code.text.startswith(" ") else "heading"
    source_range = get_line_range(source, code.source_line) if source and code.source_line else None
    return Line([number, Span(code.text, style)], code.source_line or None, source_range)


def _interleave_source(code: list[_CodeLine], source: SourceFile | None, comment: str) -> Iterator[Line]:
    """Yield `code`, with a comment that quotes the source wherever the source line changes."""
    current = 0
    for text, number in code:
        if source and number and number != current:
            current = number
            indent = text[: len(text) - len(text.lstrip())]
            yield make_line(f"{indent}{comment} {number}: {get_source_line_text(source, number).strip()}")
        yield make_line(text)
