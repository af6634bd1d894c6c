"""The registry of views, for the kernel and the shell. A view's module is imported on first use."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from gocell_compiler.support.errors import GocellError
lazy from gocell_compiler.driver.artifacts import Artifacts

from .view import View, ViewOptions

_DEFAULT_OPTIONS = ViewOptions()


class ViewKind(NamedTuple):
    module: str  # defines the function render_NAME
    required_stage: str  # the last stage that must run
    summary: str


# In the order of the stages.
VIEWS = {
    "bytes": ViewKind("lexical", "source", "The source as hex and UTF-8."),
    "tokens": ViewKind("lexical", "parse", "Tokens with their kinds and positions."),
    "ast": ViewKind("syntax", "parse", "The syntax tree."),
    "go": ViewKind("formatted", "check", "The code as formatted, ordinary Go."),
    "types": ViewKind("syntax", "check", "The syntax tree with types and constant values."),
    "scopes": ViewKind("scopes", "check", "What each block declares, uses, hides and captures."),
    "layout": ViewKind("layout", "check", "Each type's offsets, padding and method sets."),
    "lowered": ViewKind(
        "lowered", "ir", "What built-ins, maps, channels and interfaces become, on the source."
    ),
    "ssa": ViewKind("control_flow", "ir", "Each function's control-flow graph, in SSA form."),
    "dom": ViewKind("control_flow", "ir", "The dominator tree, with frontiers."),
    "passes": ViewKind("control_flow", "ir", "What each SSA pass changed, and its time."),
    "escape": ViewKind("remarks", "ir", "What goes to the heap and why, on the source."),
    "remarks": ViewKind("remarks", "ir", "What the passes and the vectorizer decided, on the source."),
    "llvm": ViewKind("machine", "ir", "LLVM IR, matched to source lines."),
    "asm": ViewKind("machine", "ir", "Assembly, matched to source lines."),
    "link": ViewKind("link", "object", "The linked modules, their symbols and the order of initialization."),
    "pipeline": ViewKind("pipeline", "object", "An explorer that follows source through every stage."),
}


def get_last_required_stage(names: list[str]) -> str:
    """Return the last stage that must run for the views in `names`."""
    return [kind.required_stage for name, kind in VIEWS.items() if name in names][-1]


def validate_view_names(names: Sequence[str], error: type[GocellError] = GocellError) -> None:
    """Raise `error` if one of `names` is not a view."""
    for name in names:
        if name not in VIEWS:
            raise error(f"unknown view {name}: the views are {', '.join(VIEWS)}")


def show(name: str, artifacts: Artifacts, options: ViewOptions = _DEFAULT_OPTIONS) -> View:
    """Render the view `name` of `artifacts`."""
    validate_view_names([name])
    render = getattr(import_module(f".{VIEWS[name].module}", __package__), f"render_{name}")
    view: View = render(artifacts, options)
    return view
