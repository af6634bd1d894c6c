"""The view `lowered`: each high-level construct, with the SSA that was generated for it."""

from collections import defaultdict

from gocell_compiler.abi.display_names import format_symbols
from gocell_compiler.abi.mangling import has_type_arguments, is_in_package
from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.source.files import SourceFile
from gocell_compiler.ssa.ir import FuncRef, Instr, ItabRef, Op, Storage, TypeRef
from gocell_compiler.ssa.printer import Printer
from gocell_compiler.syntax import nodes
from gocell_compiler.types.formatting import format_type
from gocell_compiler.types.info import Info
from gocell_compiler.types.model import Builtin, Chan, Map, Signature
from gocell_compiler.types.predicates import is_interface, is_string
from gocell_compiler.types.typesets import get_core_type
from gocell_compiler.types.universe import INVALID

from .annotations import Note, render_annotated_source
from .control_flow import format_instruction
from .listing import Line, Span, make_line
from .selection import (
    merge_type_info,
    raise_stage_not_reached,
    select_functions,
    select_nodes,
    select_source_ranges,
)
from .view import View, ViewOptions

_MAX_LINES = 14
_STATEMENTS = {
    nodes.Go: "go statement",
    nodes.Defer: "defer statement",
    nodes.Send: "channel send",
    nodes.Select: "select",
    nodes.TypeSwitch: "type switch",
    nodes.TypeAssert: "type assertion",
    nodes.FuncLit: "function literal",
}


def render_lowered(artifacts: Artifacts, options: ViewOptions) -> View:
    functions = [artifacts.history[f.symbol][0].function for f in select_functions(artifacts, options)]
    info = merge_type_info(artifacts.checked or raise_stage_not_reached("type-checked"))
    constructs = {
        (source.name, pos): construct
        for source, root in select_nodes(artifacts, options)
        for pos, construct in _map_constructs(root, info).items()
    }
    notes = []
    for function in functions:
        printer = Printer(function)
        variables: set[Instr] = set()
        groups: dict[tuple[str, int, str], list[Line]] = defaultdict(list)
        for block in function.blocks:
            for instr in block.instrs:
                file: SourceFile | None = instr.origin.file
                if instr.op is Op.ALLOC and instr.aux is Storage.STACK and instr.name:
                    variables.add(instr)  # the declaration is not part of the construct that initializes it
                elif (
                    file
                    and instr.op is not Op.JUMP
                    and not (instr.op is Op.STORE and instr.args[0] in variables)
                ):
                    construct = constructs.get((file.name, instr.pos))
                    if implicit := _name_implicit_construct(instr):
                        construct = construct or (instr.pos, implicit)
                    if construct:
                        groups[file.name, *construct].append(format_instruction(printer, instr, block))
        instance = f" in {format_symbols(function.symbol)}" if has_type_arguments(function.symbol) else ""
        for (name, pos, title), lines in groups.items():
            if len(lines) > _MAX_LINES:
                lines[_MAX_LINES - 1 :] = [
                    make_line(f"… {len(lines) - _MAX_LINES + 1} more: see --after ssagen", "faint")
                ]
            notes.append(Note(name, pos, [Span(title + instance, "heading")], lines))
    return render_annotated_source(select_source_ranges(artifacts, options), notes)


def _map_constructs(root: nodes.Node, info: Info) -> dict[int, tuple[int, str]]:
    """Map each position that generated instructions have to the start and the name of their construct."""
    constructs = {}
    assigned: set[nodes.Expr] = set()
    for node in nodes.walk_tree(root):
        if isinstance(node, nodes.Assign | nodes.IncDec):
            assigned.update(node.targets if isinstance(node, nodes.Assign) else [node.x])
        if title := _name_construct(node, info, node in assigned):
            pos = node.x.end if isinstance(node, nodes.Index | nodes.TypeAssert) else node.pos
            pos = node.op_pos if isinstance(node, nodes.Binary) else pos
            constructs[pos] = pos, title
            if isinstance(node, nodes.Call):
                constructs[node.func.end] = constructs[pos]
    return constructs


def _name_construct(node: nodes.Node, info: Info, is_assigned: bool) -> str | None:
    """Return the title of `node`, if it is a construct that the view shows."""
    if isinstance(node, nodes.Expr) and node in info.values:
        return None
    match node:
        case nodes.Call(func=nodes.Name() as name) if isinstance(info.uses.get(name), Builtin):
            return name.name
        case nodes.Call() if node in info.conversions and is_interface(info.types[node]):
            return "conversion to an interface"
        case nodes.Index(x=x) if isinstance(get_core_type(info.types.get(x, INVALID)), Map):
            return "map assignment" if is_assigned else "map access"
        case nodes.Range(x=x):
            t = info.types[x]
            kind = {Signature: "a function", Map: "a map", Chan: "a channel"}.get(type(t.underlying))
            return f"range over {kind or format_type(t.underlying)}"
        case nodes.Unary(op="<-"):
            return "channel receive"
        case nodes.Binary(x=x) if is_string(info.types.get(x, INVALID)):
            return f"{node.op} on strings"
    return _STATEMENTS.get(type(node))


def _name_implicit_construct(instr: Instr) -> str | None:
    """Return the title of an operation that has no syntax of its own, if `instr` is one."""
    if instr.op is Op.PACK and isinstance(instr.args[0], ItabRef | TypeRef):
        return "conversion to an interface"
    if instr.op is Op.INVOKE:
        return "call through an interface"
    if instr.op is Op.ALLOC and instr.aux is Storage.HEAP:
        return "allocation, unless escape analysis finds that the stack will do"
    callee = instr.args[0] if instr.op is Op.CALL else None
    return (
        "call of the runtime"
        if isinstance(callee, FuncRef) and is_in_package(callee.symbol, "runtime")
        else None
    )
