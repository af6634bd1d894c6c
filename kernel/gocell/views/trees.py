"""Labelled trees, as an outline in text and as a graph."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .graphs import PLAIN_FILL, EdgeStyle, Graph
from .listing import NARROWING_HINT, Line, SourceRange, Span, make_line, render_text
from .view import View

MAX_BOXES = 400
_EMPTY_MESSAGE = "nothing to show"
_MAX_INDENT = 300  # in characters, 3 per level
_MAX_CHILDREN = 40
_MAX_VERTICAL_LEAVES = 6  # a tree with more leaves would be wider than the page, so it is drawn horizontally


@dataclass(slots=True, eq=False)
class Tree:
    title: Sequence[Span]
    notes: Sequence[Line] = ()
    fill: str = PLAIN_FILL
    role: str = ""  # the parent's field that holds this node
    source_range: SourceRange | None = None
    children: list[Tree] = field(default_factory=list)

    def format_heading(self) -> list[Span]:
        return [Span(self.role and f"{self.role}: ", "faint"), *self.title]

    def walk(self) -> Iterator[Tree]:
        stack = [self]
        while stack:
            tree = stack.pop()
            yield tree
            stack += tree.children


def render_forest(roots: Sequence[Tree]) -> View:
    lines = [each for root in roots for each in _format_outline(root)]
    return View(render_text(lines) or _EMPTY_MESSAGE, svg=_draw_forest(roots), lines=lines)


def _format_outline(root: Tree) -> Iterator[Line]:
    """Yield the subtree at `root` as indented lines with box-drawing branches."""
    stack = [(root, "", "")]
    while stack:
        tree, branch, indent = stack.pop()
        notes = [span for note in tree.notes for span in (Span("  "), *note.spans)]
        yield Line([Span(branch), *tree.format_heading(), *notes], source_range=tree.source_range)
        if len(indent) > _MAX_INDENT:  # keeps the outline of a deep tree linear in size
            indent = "…  " + indent[-_MAX_INDENT // 2 :]
        for child in reversed(tree.children):
            is_last = child is tree.children[-1]
            stack.append(
                (child, indent + ("└─ " if is_last else "├─ "), indent + ("   " if is_last else "│  "))
            )


def _draw_forest(roots: Sequence[Tree]) -> str:
    """Return `roots` as SVG. The traversal is breadth-first, so MAX_BOXES elides the deepest nodes."""
    leaves = max((sum(not tree.children for tree in root.walk()) for root in roots), default=0)
    is_horizontal = leaves > _MAX_VERTICAL_LEAVES
    graph = Graph(is_horizontal, is_ordered=True)
    shown_roots = roots[: MAX_BOXES // 4]
    columns = deque([(root, graph.add_node(root.title, root.notes, root.fill))] for root in shown_roots)
    remaining_boxes = MAX_BOXES - len(columns)
    is_folded = len(roots) > len(shown_roots)
    while columns:
        column, deeper = columns.popleft(), []
        if is_horizontal:  # so that no edge is routed around a wider node
            graph.equalize_widths([box for _, box in column])
        for tree, box in column:
            shown = tree.children[: min(_MAX_CHILDREN, remaining_boxes)]
            remaining_boxes -= len(shown)
            for child in shown:
                deeper.append((child, graph.add_node(child.format_heading(), child.notes, child.fill)))
                graph.add_edge(box, deeper[-1][1], EdgeStyle(has_arrowhead=False))
            if hidden := sum(1 for child in tree.children[len(shown) :] for _ in child.walk()):
                graph.add_edge(
                    box,
                    graph.add_node([Span(f"… {hidden} more", "faint")]),
                    EdgeStyle(is_dashed=True, has_arrowhead=False),
                )
                is_folded = True
        if deeper:
            columns.append(deeper)
    if is_folded:
        graph.add_node([Span("Part of this tree is folded", "heading")], [make_line(NARROWING_HINT)])
    if not roots:
        graph.add_node([Span(_EMPTY_MESSAGE, "faint")])
    return graph.render_svg()
