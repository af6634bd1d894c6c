"""The view `link`: the program's modules, and the symbol dependencies between them."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from gocell_compiler.abi.display_names import format_symbols
from gocell_compiler.abi.mangling import get_object_symbol
from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.link.format import DATA, OWN, ROOTS, TEXT, LinkObject

from .graphs import BLUE_FILL, PLAIN_FILL, PURPLE_FILL, YELLOW_FILL, Graph
from .listing import Line, Span, make_line, render_text
from .selection import raise_stage_not_reached, select_functions
from .text import truncate_text
from .view import View, ViewOptions

_INITIALIZER = re.compile(r".*\.\.init(@\w+)?")
_MAX_CELLS = 12
_MAX_NAMES_PER_NODE = 3
_MAX_NAME_LENGTH = 34
_EXTERNAL_LABEL = "the C library, or not yet defined"


@dataclass(slots=True, eq=False)
class _Module:
    obj: LinkObject
    state: str
    fill: str


def render_link(artifacts: Artifacts, options: ViewOptions) -> View:
    if artifacts.object is None:
        raise_stage_not_reached("compiled")
    if options.func and not artifacts.linked:
        select_functions(artifacts, options)  # raises for an unknown name
    compiled = artifacts.timings.compiled if artifacts.timings else []
    packages = [
        _Module(
            LinkObject.from_bytes(artifacts.read_object(package)),
            "compiled now" if package.path in compiled else "from the cache",
            PLAIN_FILL,
        )
        for package in artifacts.packages
    ]
    earlier = artifacts.linked.objects if artifacts.linked else []
    user_modules = [
        _Module(LinkObject.from_bytes(content), "linked earlier", BLUE_FILL) for content in earlier
    ]
    is_new = not artifacts.linked or any(source.name == artifacts.object.name for source in artifacts.sources)
    if is_new:  # otherwise it was compiled only for the views, and is not linked
        user_modules.append(_Module(artifacts.object, "compiled now", PURPLE_FILL))

    link_graph = _LinkGraph()
    for module in packages:
        link_graph.register_symbols(module)
    for module in user_modules[:-_MAX_CELLS]:
        link_graph.register_symbols(module)
    for module in user_modules[-_MAX_CELLS:]:
        link_graph.draw_module(module)
    if len(user_modules) > _MAX_CELLS:
        link_graph.add_note(
            f"{len(user_modules) - _MAX_CELLS} earlier cells are left out, unless one of these uses them", []
        )
    if is_new:
        link_graph.add_note(
            "order of initialization", _format_initialization_order(artifacts, artifacts.object)
        )
    link_graph.add_note(
        "permissions", [make_line("all lie in one arena, which is readable, writable and executable")]
    )
    return View(render_text(link_graph.lines), svg=link_graph.graph.render_svg(), lines=link_graph.lines)


def _format_initialization_order(artifacts: Artifacts, obj: LinkObject) -> list[Line]:
    rows = textwrap.wrap("".join(f"{package.path}, " for package in artifacts.packages), 88)
    bodies = artifacts.checked.bodies if artifacts.checked else []
    last = [symbol for symbol in obj.symbols if _INITIALIZER.fullmatch(symbol)]
    last += [
        get_object_symbol(body.func) for body in bodies if body.func.name == "main" and not body.func.receiver
    ]
    once = [make_line("(a package is initialized once, before the first cell that imports it)", "faint")]
    return [
        *map(make_line, rows),
        make_line(format_symbols(", ".join(last)), "heading"),
        *once * bool(artifacts.linked),
    ]


class _LinkGraph:
    """Builds the text and the graph. Modules must be added in link order."""

    def __init__(self) -> None:
        self.graph = Graph(is_horizontal=True)
        self.lines: list[Line] = []
        self.defining_modules: dict[str, _Module] = {}
        self.node_ids: dict[_Module, int] = {}

    def register_symbols(self, module: _Module) -> None:
        """Record the symbols of `module`. The first definition wins, except for a cell's functions."""
        for segment, _, names, _ in module.obj.definitions:
            for name in names:
                if name not in self.defining_modules or (module.obj.replaceable and segment == TEXT):
                    self.defining_modules[name] = module

    def draw_module(self, module: _Module) -> None:
        """Add a node for `module`, with an edge to each module that defines one of its undefined symbols."""
        obj = module.obj
        defined = [name for _, group, names, _ in obj.definitions if group == OWN for name in names]
        lists = {
            "defines": [name for name in defined if name not in self.defining_modules],
            "defines again": [name for name in defined if name in self.defining_modules],
            "shares": [name for _, group, names, _ in obj.definitions if group != OWN for name in names],
        }
        providers: dict[_Module | None, list[str]] = defaultdict(list)
        for name in obj.undefined_symbols:
            providers[self.defining_modules.get(name)].append(name)
        for provider, names in providers.items():
            lists[f"uses from {provider.obj.name if provider else _EXTERNAL_LABEL}"] = names
        box = self.add_module_node(module, {label: names for label, names in lists.items() if names})
        for provider in filter(None, providers):
            self.graph.add_edge(
                box,
                self.node_ids[provider] if provider in self.node_ids else self.add_module_node(provider, {}),
            )
        self.register_symbols(module)

    def add_module_node(self, module: _Module, lists: dict[str, list[str]]) -> int:
        """Add a node that lists the symbols in `lists` by label, and return its ID."""
        title = [Span(module.obj.name, "heading"), Span(f"  {module.state}", "faint")]
        self.lines += [Line(title), *_indent_lines(_format_sizes(module.obj))]
        body = _format_sizes(module.obj)
        for label, symbols in lists.items():
            names = list(map(format_symbols, symbols))
            self.lines += _indent_lines([make_line(label, "type"), *_indent_lines(map(make_line, names))])
            shown = [make_line(truncate_text(name, _MAX_NAME_LENGTH)) for name in names[:_MAX_NAMES_PER_NODE]]
            more = [make_line(f"… {len(names) - len(shown)} more", "faint")] * (len(names) > len(shown))
            body += [make_line(label, "type"), *_indent_lines(shown + more)]
        self.node_ids[module] = self.graph.add_node(title, body, module.fill)
        return self.node_ids[module]

    def add_note(self, title: str, body: list[Line]) -> None:
        self.lines += [make_line(title, "heading"), *_indent_lines(body)]
        self.graph.add_node([Span(title, "heading")], body, YELLOW_FILL)


def _format_sizes(obj: LinkObject) -> list[Line]:
    data = sum(len(obj.segments[segment][0]) for segment in (ROOTS, DATA))
    zeroed = sum(obj.segments[segment][1] for segment in (ROOTS, DATA)) - data
    sizes = f"text {obj.segments[TEXT][1]:,}, data {data:,}, bss {zeroed:,} bytes"
    return [
        make_line(sizes),
        make_line(f"{len(obj.symbols):,} symbols, {obj.relocation_count:,} relocations"),
    ]


def _indent_lines(lines: Iterable[Line]) -> list[Line]:
    return [Line([Span("  "), *each.spans]) for each in lines]
