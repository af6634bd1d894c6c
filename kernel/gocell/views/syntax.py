"""The views `ast` and `types`: the syntax tree, without and with types and constant values."""

from collections.abc import Callable, Sequence
from dataclasses import fields

from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.source.files import SourceFile
from gocell_compiler.support.limits import raise_recursion_limit
from gocell_compiler.syntax import nodes

from .graphs import BLUE_FILL, GREEN_FILL, PLAIN_FILL, PURPLE_FILL, YELLOW_FILL
from .listing import Line, SourceRange, Span
from .selection import merge_type_info, raise_stage_not_reached, select_nodes
from .text import truncate_text
from .trees import Tree, render_forest
from .type_annotations import TypeAnnotator
from .view import View, ViewOptions

_MAX_TEXT_LENGTH = 32
_FILLS = (
    (nodes.Name | nodes.BasicLit, YELLOW_FILL),
    (nodes.Expr, GREEN_FILL),
    (nodes.Stmt, BLUE_FILL),
    (nodes.Decl, PURPLE_FILL),
    (nodes.Node, PLAIN_FILL),
)
_TITLE_FIELDS = ("name", "text", "op", "keyword", "direction")
# A child's role is the singular of its field's name, except for these fields.
_ROLES = dict.fromkeys(["x", "y", "name", "names", "stmts", "decls", "fields", "cases"], "") | {
    "indices": "index"
}
_FLAG_LABELS = {"spread": "...", "define": ":=", "is_alias": "="}

type Annotator = Callable[[nodes.Node], Sequence[Line]]


def render_ast(artifacts: Artifacts, options: ViewOptions) -> View:
    return _render_syntax_tree(artifacts, options, lambda _: ())


def render_types(artifacts: Artifacts, options: ViewOptions) -> View:
    checked = artifacts.checked or raise_stage_not_reached("type-checked")
    return _render_syntax_tree(
        artifacts, options, TypeAnnotator(merge_type_info(checked), checked.package).annotate_node
    )


def _render_syntax_tree(artifacts: Artifacts, options: ViewOptions, annotate: Annotator) -> View:
    with raise_recursion_limit():
        return render_forest(
            [_build_tree(source, node, "", annotate) for source, node in select_nodes(artifacts, options)]
        )


def _build_tree(source: SourceFile, node: nodes.Node, role: str, annotate: Annotator) -> Tree:
    """Convert the subtree at `node` to a `Tree`. `role` is the label of its edge from the parent."""
    title = [Span(type(node).__name__, "heading")]
    fill = next(fill for kind, fill in _FILLS if isinstance(node, kind))
    tree = Tree(title, annotate(node), fill, role, SourceRange(source, node.pos, node.end))
    for name in [field.name for field in fields(node)[2:]]:
        value = getattr(node, name)
        if isinstance(value, str) and name in _TITLE_FIELDS:
            title.append(
                Span(" " + truncate_text(value, _MAX_TEXT_LENGTH), "literal" if name == "text" else "plain")
            )
        elif value is True:
            title.append(Span(" " + _FLAG_LABELS.get(name, name)))
        else:
            items = value if isinstance(value, list) else [value]
            role = _ROLES.get(name, name.removesuffix("s").replace("_", " "))
            tree.children += [
                _build_tree(source, item, role, annotate) for item in items if isinstance(item, nodes.Node)
            ]
    return tree
