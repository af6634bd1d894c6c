"""Assembles the exported program from the declarations and the cells."""

from collections.abc import Iterator, Sequence

from ....check.package import check_package
from ....driver.timings import Timings
from ....source.diagnostics import CompileError
from ....source.files import SourceFile
from ....syntax import nodes
from ....syntax.formatter import format_source
from ....syntax.parser import parse_file
from ....types.model import Package
from ....types.universe import UNSAFE
from ....worker.protocol import Outcome
from ...execution.history import HistoryEntry
from ...library import Library
from ...semantic.cells import format_source_text
from ...semantic.declarations import Declaration, DeclarationTable
from .errors import create_export_error
from .history_checks import check_history
from .library_checks import check_library_state
from .namespace import ProgramNamespace
from .result_helpers import ResultHelpers
from .statements import CellTranslator

_SECTION_ORDER = ("import", "const", "type", "var", "func")


def export_program(history: Sequence[HistoryEntry], declarations: DeclarationTable, library: Library) -> str:
    """Return the source of a program with `declarations` that repeats `history`, or raise GocellError."""
    check_history(history, library)
    cells = [entry for entry in history if not entry.is_hidden]
    check_library_state(cells)
    exported = [
        old
        for old in declarations.list_visible()
        if not old.error and (old.key, old.kind) != ("main", "func")
    ]
    namespace = ProgramNamespace(exported, cells)
    helpers = ResultHelpers(namespace)
    functions = list(_format_cell_functions(cells, namespace, helpers))
    # Variables are formatted last, because the packages of their types can take any name that is left.
    variables_last = sorted(exported, key=lambda old: old.kind == "var")
    texts = {old: _format_declaration(old, namespace) for old in variables_last}
    sections = [texts[old] for old in sorted(exported, key=lambda old: _SECTION_ORDER.index(old.kind))]
    body = "\n\n".join(filter(None, [*sections, *functions, helpers.format_definitions()])) + "\n"
    namespace.complete_imports(body, [path for entry in cells for path in entry.imported], library)
    source = SourceFile("notebook.go", f"package main\n\n{namespace.format_imports()}\n\n{body}")
    _check_compiles(source, library)
    return format_source(source)


def _format_cell_functions(
    cells: Sequence[HistoryEntry], namespace: ProgramNamespace, helpers: ResultHelpers
) -> Iterator[str]:
    """Yield a function for each of `cells` that ran code, and then a main function that calls them."""
    calls = []
    for entry in cells:
        if body := CellTranslator(entry, namespace, helpers).format_body():
            name = namespace.allocate_name(entry.cell.source.name.replace(" ", ""))
            yield f"func {name}() {{\n{body}\n}}"
            calls.append(name)
            if _has_result(entry):
                calls.append(helpers.get_name("printResult"))
    yield f"func main() {{\n{''.join(f'\t{name}()\n' for name in calls)}}}"


def _has_result(entry: HistoryEntry) -> bool:
    """Return whether the cell of `entry` ran to its end and displayed a value."""
    result = entry.job_result
    return result is not None and result.outcome is Outcome.RETURNED and result.result is not None


def _format_declaration(declaration: Declaration, namespace: ProgramNamespace) -> str:
    """Return the top-level source of `declaration`: no initializer for a variable, and "" for an import."""
    key, node = declaration.key, declaration.node
    if declaration.kind == "var":
        return f"var {key} {namespace.format_variable_type(declaration.obj)}"
    if node is None:
        return ""
    namespace.record_uses(declaration.pinned.values(), key)
    text = format_source_text(node, declaration.file.source)
    if isinstance(node, nodes.ConstDecl) and "iota" in declaration.identifiers and node.iota:
        skipped = "\t_\n" * (node.iota - 1)  # blank specs give iota its original value
        return f"const (\n\t_ = iota\n{skipped}\t{text.removeprefix('const ')}\n)"
    return text


def _check_compiles(source: SourceFile, library: Library) -> None:
    """Parse and type-check the exported `source`, and raise GocellError with its first error."""

    def import_package(written: str) -> Package:
        if written == "unsafe":
            return UNSAFE
        return library.import_package(library.resolve_import(written), Timings())

    file, errors = parse_file(source)
    if not errors:
        try:
            check_package("main", [file], import_package)
            return
        except CompileError as error:
            errors = error.diagnostics
    line = source.get_line_text(source.get_line_number(errors[0].pos)).strip()
    raise create_export_error(
        "the notebook", f"as one program it does not compile: {errors[0].message}\n\t{line}"
    )
