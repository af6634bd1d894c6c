"""Selects the source, declarations and functions that a view shows."""

import re
from collections.abc import Iterator
from typing import NoReturn

from gocell_compiler.abi.display_names import format_symbols, strip_decorations
from gocell_compiler.abi.mangling import is_in_initializer
from gocell_compiler.datagen.builder import DataBuilder
from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.source.files import SourceFile
from gocell_compiler.ssa.ir import Function, Origin
from gocell_compiler.ssagen.generator import Generator
from gocell_compiler.support.errors import GocellError
from gocell_compiler.syntax import nodes
from gocell_compiler.types.info import CheckedPackage, Info

from .listing import SourceRange
from .view import ViewOptions

_MAX_SUGGESTED_NAMES = 12


def select_source_ranges(artifacts: Artifacts, options: ViewOptions) -> list[SourceRange]:
    """Return the source of the declarations that `options.func` names, or else every file."""
    if options.func:
        return [SourceRange(source, node.pos, node.end) for source, node in select_nodes(artifacts, options)]
    return [SourceRange(source, 0, len(source.text)) for source in artifacts.sources]


def select_nodes(artifacts: Artifacts, options: ViewOptions) -> list[tuple[SourceFile, nodes.Node]]:
    """Return the top-level nodes that `options.func` names, or else all of them, in source order."""
    if not artifacts.files and artifacts.linked and artifacts.linked.variables:
        raise GocellError(f"{options.func} is a variable: the view layout shows its memory")
    if not artifacts.files:
        raise_stage_not_reached("parsed")
    top_level_nodes = [
        (file.source, node)
        for file in artifacts.files
        for node in sorted([*file.imports, *file.decls, *file.stmts], key=lambda node: node.pos)
    ]
    if not options.func:
        return top_level_nodes
    named = [(name, item) for item in top_level_nodes for name in get_declared_names(item[1])]
    package = artifacts.files[0].package
    prefix = package.name if package else "main"
    requested_name = strip_decorations(options.func).rpartition("/")[2]
    matches = [item for name, item in named if f".{prefix}.{name}".endswith(f".{requested_name}")]
    return matches or _raise_unknown_name(f"declaration of {options.func}", [name for name, _ in named])


def select_functions(artifacts: Artifacts, options: ViewOptions) -> list[Function]:
    """Return the user's SSA functions, with closures and instances, that `options.func` names, or all.

    If none of the user's functions has that name, wrappers and library instances are searched too.
    """
    if not artifacts.ir and not artifacts.functions:
        raise_stage_not_reached("compiled")
    defined = [function for function in artifacts.functions if function.blocks]
    files = {source.name: index for index, source in enumerate(artifacts.sources)}

    def get_source_order(function: Function) -> tuple[int, int]:
        file = function.origin.file
        return files.get(file.name, -1) if file else -1, function.origin.pos

    user_functions = sorted(
        (f for f in defined if get_source_order(f)[0] >= 0 and not f.origin.is_wrapper), key=get_source_order
    )
    if not options.func:
        return [function for function in user_functions if not _is_empty_initializer(function)]
    return (
        [function for function in user_functions if _has_name(function, options.func)]
        or [function for function in defined if _has_name(function, options.func)]
        or _raise_unknown_name(
            f"compiled function {options.func}", [format_symbols(f.symbol) for f in user_functions]
        )
    )


def merge_type_info(checked: CheckedPackage) -> Info:
    """Return one `Info` with the entries of all bodies, initializers and statements of `checked`."""
    merged = Info()
    infos = [body.info for body in checked.bodies] + [each.info for each in checked.initializers]
    for info in infos + ([checked.script.info] if checked.script else []):
        for table in Info.__match_args__:
            getattr(merged, table).update(getattr(info, table))
    return merged


def create_naming_data_builder() -> DataBuilder:
    """Return a builder that yields data symbols and emits no data, as if other modules defined them."""
    return DataBuilder(Generator(lambda _: True), lambda _: True)


def get_outermost_position(origin: Origin, pos: int) -> tuple[Origin, int]:
    """Return the origin and position of the outermost call site if `origin` is inlined, or else the same."""
    while origin.caller:
        origin, pos = origin.caller, origin.call_pos
    return origin, pos


def raise_stage_not_reached(state: str) -> NoReturn:
    """Raise the error for code that has not reached `state`, such as "parsed"."""
    raise GocellError(f"there is nothing to show: the code was not {state}")


def get_declared_names(node: nodes.Node) -> Iterator[str]:
    """Yield the names that the declaration `node` binds. A method's name is Type.Method."""
    match node:
        case nodes.FuncDecl(receiver=nodes.Field(type=receiver), name=name):
            base = next(part for part in nodes.walk_tree(receiver) if isinstance(part, nodes.Name))
            yield f"{base.name}.{name.name}"
        case nodes.FuncDecl(name=name) | nodes.TypeDecl(name=name):
            yield name.name
        case nodes.VarDecl(names=names) | nodes.ConstDecl(names=names):
            yield from (name.name for name in names)


def get_declared_name(function: Function) -> str:
    """Return the name that `Workspace.lookup` takes for a notebook's `function`, such as List.Push."""
    return strip_decorations(function.symbol).removeprefix("main.")


def _has_name(function: Function, name: str) -> bool:
    """Return whether `function`, or the function that encloses it, matches the --func value `name`."""
    if "[" in name:
        return name in format_symbols(function.symbol)
    return bool(
        re.search(
            rf"(^|[./]){re.escape(strip_decorations(name))}($|[.-](func|range)\d)",
            strip_decorations(function.symbol),
        )
    )


def _is_empty_initializer(function: Function) -> bool:
    return is_in_initializer(function.symbol) and sum(len(block.instrs) for block in function.blocks) == 1


def _raise_unknown_name(description: str, names: list[str]) -> NoReturn:
    known = ", ".join(names[:_MAX_SUGGESTED_NAMES]) + ", ..." * (len(names) > _MAX_SUGGESTED_NAMES)
    raise GocellError(f"there is no {description} here" + (f": there are {known}" if names else ""))
