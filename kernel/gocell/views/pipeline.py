"""The view `pipeline`: the source beside any three stages, where a click highlights the same code in all.

Python renders each pane from another view on demand. `pipeline.js` displays the panes and handles clicks.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.llvm.targets import HOST, TARGETS
from gocell_compiler.ssa.printer import format_function
from gocell_compiler.support.errors import GocellError
from gocell_compiler.syntax import nodes

from .annotations import render_annotated_source
from .control_flow import get_default_step, get_numbered_steps, select_snapshots
from .formatted import highlight_tokens
from .listing import CSS, MAX_HTML_LINES, Line, make_line, render_html, render_panes, render_text
from .machine import get_target
from .selection import get_declared_names, select_functions, select_nodes, select_source_ranges
from .snapshots import Snapshot
from .table import show
from .text import escape_unprintable
from .unfolded import UNFOLDED
from .view import View, ViewOptions

_ALL_FUNCTIONS = "(everything)"
_BEFORE_SSA = ("bytes", "tokens", "ast", "types", "scopes", "layout", "lowered")
_AFTER_SSA = ("dom", "escape", "remarks", "llvm")


class Explorer(anywidget.AnyWidget):
    """The widget. The front end sets `function` and `chosen`, from which `content` is derived."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    functions = traitlets.List(traitlets.Unicode()).tag(sync=True)
    function = traitlets.Unicode().tag(sync=True)
    chosen = traitlets.List(traitlets.Unicode()).tag(sync=True)  # a stage for each pane
    content = traitlets.Dict().tag(sync=True)

    def __init__(self, stages: _StageRenderer, functions: list[str], function: str) -> None:
        self._stages = stages
        super().__init__(functions=functions, function=function, chosen=stages.get_default_stages())
        self.snapshot = Snapshot(stages.render_snapshot(self.chosen))
        self._update_panes()
        self.observe(self._update_panes, ["function", "chosen"])

    def _update_panes(self, _: object = None) -> None:
        func = None if self.function == _ALL_FUNCTIONS else self.function
        if func != self._stages.options.func:
            self._stages = _StageRenderer(self._stages.artifacts, replace(self._stages.options, func=func))
        self.content = self._stages.build_content(self.chosen)
        self.snapshot.update(self._stages.render_snapshot(self.chosen))


@dataclass(frozen=True, slots=True, repr=False)
class PipelineView(View):
    """IPython displays it as an Explorer. Its text and HTML are the Explorer's first snapshot."""

    create_explorer: Any = None

    def _ipython_display_(self) -> None:
        explorer = self.create_explorer()
        explorer.snapshot.display_with(explorer)


def render_pipeline(artifacts: Artifacts, options: ViewOptions) -> View:
    get_target(options)  # this and the next raise for an unknown value, which a pane would only display
    if options.after:
        select_snapshots(artifacts, options)
    stages = _StageRenderer(artifacts, options)
    snapshot = stages.render_snapshot(stages.get_default_stages())
    declarations = [
        decl for file in artifacts.files for decl in file.decls if isinstance(decl, nodes.FuncDecl)
    ]
    function = options.func or _ALL_FUNCTIONS
    functions = [
        *dict.fromkeys(
            [_ALL_FUNCTIONS, *(name for d in declarations for name in get_declared_names(d)), function]
        )
    ]
    return PipelineView(
        snapshot.text, snapshot.html, create_explorer=lambda: Explorer(stages, functions, function)
    )


@dataclass
class _StageRenderer:
    """Renders and caches the lines of each stage, for one selection of functions."""

    artifacts: Artifacts
    options: ViewOptions
    cached_lines: dict[str, list[Line]] = field(default_factory=dict)

    @cached_property
    def ssa_steps(self) -> list[str]:
        """The passes that changed a selected function, and the one that --after names."""
        steps: dict[str, bool] = {}
        try:
            functions = select_functions(self.artifacts, self.options)
        except GocellError:  # the pane shows the error
            functions = []
        for function in functions:
            before = ""
            for name, snapshot in get_numbered_steps(self.artifacts, function):
                text = format_function(snapshot)
                steps[name], before = steps.get(name, False) or text != before, text
        return [UNFOLDED, *(name for name in steps if steps[name] or name == self.options.after)]

    def list_stages(self) -> list[str]:
        machines = sorted(TARGETS, key=lambda name: name != HOST.name)
        ssa = (f"ssa {name}" for name in self.ssa_steps)
        return [*_BEFORE_SSA, *ssa, *_AFTER_SSA, *(f"asm {name}" for name in machines), "link"]

    def get_default_stages(self) -> list[str]:
        tree = "types" if self.artifacts.checked else "ast"
        step = self.options.after or get_default_step(self.ssa_steps)
        return [tree, f"ssa {step}", f"asm {self.options.target or HOST.name}"]

    def get_lines(self, stage: str) -> list[Line]:
        """Return the lines of `stage`, or its error message if it cannot be rendered."""
        if stage not in self.cached_lines:
            try:
                self.cached_lines[stage] = self._render_stage(stage)
            except GocellError as error:
                self.cached_lines[stage] = [make_line(text, "bad") for text in str(error).splitlines()]
        return self.cached_lines[stage]

    def _render_stage(self, stage: str) -> list[Line]:
        if stage == "source":
            return list(render_annotated_source(select_source_ranges(self.artifacts, self.options), []).lines)
        name, _, detail = stage.partition(" ")
        options = replace(
            self.options, after=detail if name == "ssa" else None, target=detail if name == "asm" else None
        )
        return list(show(name, self.artifacts, options).lines)

    def render_snapshot(self, stages: list[str]) -> View:
        """Return the source and `stages` as static panes."""
        panes = {name: self.get_lines(name) for name in ("source", *stages)}
        text = "\n\n".join(f"== {name}\n{render_text(lines)}" for name, lines in panes.items())
        return View(text, render_panes({name: render_html(lines) for name, lines in panes.items()}))

    def build_content(self, chosen: list[str]) -> dict[str, Any]:
        """Return the JSON state for the stages in `chosen`. A range is [file, start, end, is_whole_line]."""
        excerpts = select_source_ranges(self.artifacts, self.options)
        roots = select_nodes(self.artifacts, self.options) if self.artifacts.files else []
        return {
            "stages": self.list_stages(),
            "styles": CSS,
            "source": [
                [
                    [source.name, pos, pos + len(text)],
                    "\n".join(map(escape_unprintable, text.expandtabs(4).split("\n"))),
                    style,
                ]
                for source, start, end, _ in excerpts
                for pos, text, style in [*highlight_tokens(source), (end, "\n", "plain")]
                if start <= pos < end or (pos, text) == (end, "\n")
            ],
            "nodes": [
                [source.name, node.pos, node.end]
                for source, root in roots
                for node in nodes.walk_tree(root)
                if not isinstance(node, nodes.Name | nodes.BasicLit)
            ],
            "panes": [
                {"stage": stage, "rows": list(map(_serialize_line, self.get_lines(stage)[:MAX_HTML_LINES]))}
                for stage in chosen
            ],
        }


def _serialize_line(line: Line) -> list[Any]:
    source_range = line.source_range and [line.source_range.source.name, *line.source_range[1:]]
    return [source_range, [[escape_unprintable(text), style] for text, style in line.spans if text]]
