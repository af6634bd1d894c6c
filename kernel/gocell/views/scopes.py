"""The view `scopes`: the declarations of each block, their uses, and the declarations that they shadow.

The checker discards a scope when it leaves it. So each object is assigned to the innermost block, as the
spec defines blocks, that encloses its name.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.source.files import SourceFile
from gocell_compiler.support.limits import raise_recursion_limit
from gocell_compiler.syntax import nodes
from gocell_compiler.types.formatting import format_type
from gocell_compiler.types.info import Info
from gocell_compiler.types.model import Const, Field, Func, Object, Package, PackageName, TypeName, Var
from gocell_compiler.types.universe import UNIVERSE

from .listing import Line, Span, make_line
from .selection import merge_type_info, raise_stage_not_reached, select_nodes
from .view import View, ViewOptions, render_listing

_BLOCKS = {
    nodes.FuncDecl: "func",
    nodes.FuncLit: "func literal",
    nodes.Block: "block",
    nodes.If: "if",
    nodes.For: "for",
    nodes.Range: "for",
    nodes.Switch: "switch",
    nodes.TypeSwitch: "switch",
    nodes.Case: "case",
    nodes.CommCase: "case",
}
_KEYWORDS = {Const: "const", Var: "var", TypeName: "type", Func: "func", PackageName: "import"}


@dataclass(slots=True)
class _Block:
    title: str
    objects: list[Object] = field(default_factory=list)
    children: list[_Block] = field(default_factory=list)


def render_scopes(artifacts: Artifacts, options: ViewOptions) -> View:
    checked = artifacts.checked or raise_stage_not_reached("type-checked")
    package = checked.package
    collector = _ScopeCollector(merge_type_info(checked), package)
    top = _Block(f"package {package.name}", [*package.scope.objects.values()])
    with raise_recursion_limit():
        for source, node in select_nodes(artifacts, options):
            collector.visit_node(node, top, source)
        predeclared = sorted(obj.name for obj in collector.uses if UNIVERSE.get_object(obj.name) is obj)
        universe = Line(
            [Span("universe", "heading"), Span(f"  used here: {', '.join(predeclared)}", "faint")]
        )
        return render_listing([universe, *collector.format_block(top, 1, dict(UNIVERSE.objects))])


class _ScopeCollector:
    def __init__(self, info: Info, package: Package) -> None:
        self.info, self.package = info, package
        self.uses: dict[Object, dict[int, None]] = defaultdict(dict)  # line numbers, as an ordered set

    def visit_node(self, node: nodes.Node, block: _Block, source: SourceFile, is_body: bool = False) -> None:
        """Collect the scopes below `node` into `block`. A function body shares its parameters' block."""
        if isinstance(node, nodes.Name):
            self.visit_name(node, block, source)
        elif type(node) in _BLOCKS and not is_body:
            name = f" {node.name.name}" if isinstance(node, nodes.FuncDecl) else ""
            first, last = source.get_line_number(node.pos), source.get_line_number(node.end - 1)
            extent = f"line {first}" if first == last else f"lines {first} to {last}"
            block.children.append(block := _Block(f"{_BLOCKS[type(node)]}{name}, {extent}"))
        if isinstance(node, nodes.Case) and node in self.info.case_vars:
            block.objects.append(self.info.case_vars[node])
        for child in nodes.iter_children(node):
            self.visit_node(
                child, block, source, isinstance(node, nodes.FuncDecl | nodes.FuncLit) and child is node.body
            )

    def visit_name(self, name: nodes.Name, block: _Block, source: SourceFile) -> None:
        if used := self.info.uses.get(name):
            self.uses[used][source.get_line_number(name.pos)] = None
        obj = self.info.defs.get(name)
        is_local = obj is not self.package.scope.objects.get(name.name) and name.name != "_"
        if obj and is_local and not isinstance(obj, Field | Func):
            block.objects.append(obj)

    def format_block(self, block: _Block, depth: int, outer: dict[str, Object]) -> list[Line]:
        """Return the lines of `block` and its descendants, omitting subtrees that declare nothing."""
        visible = outer | {obj.name: obj for obj in block.objects}
        inner = [each for child in block.children for each in self.format_block(child, depth + 1, visible)]
        own = [self.format_declaration(obj, outer.get(obj.name), depth) for obj in block.objects]
        return [make_line("  " * depth + block.title, "heading", depth), *own, *inner] if own or inner else []

    def format_declaration(self, obj: Object, shadowed: Object | None, depth: int) -> Line:
        spans = [Span("  " * (depth + 1)), Span(_KEYWORDS[type(obj)], "keyword"), Span(f" {obj.name} ")]
        if not isinstance(obj, TypeName | PackageName):
            spans.append(
                Span(format_type(obj.type, self.package).removeprefix("func" * isinstance(obj, Func)), "type")
            )
        if obj in self.uses:
            spans.append(Span(f"  used on {', '.join(map(str, self.uses[obj]))}", "faint"))
        if isinstance(obj, Var) and obj.captured:
            spans.append(Span("  captured", "literal"))
        if shadowed and shadowed.file is None:
            spans.append(Span(f"  hides the predeclared {shadowed.name}", "bad"))
        elif (
            shadowed
            and shadowed.file
            and (shadowed.pos < obj.pos or shadowed is self.package.scope.get_object(shadowed.name))
        ):
            spans.append(
                Span(
                    f"  hides the {shadowed.name} of line {shadowed.file.get_line_number(shadowed.pos)}",
                    "bad",
                )
            )
        return Line(spans, depth)
