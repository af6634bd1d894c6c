"""Directed graphs, laid out by Graphviz inside this process and drawn as SVG.

Graphviz receives only the nodes' sizes, so no user text enters DOT and the layout needs no installed font.
Nodes are opaque and edges are mid tones on a transparent background, which suits light and dark themes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import pygraphviz

from gocell_compiler.support.graphs import find_strongly_connected_components

from .listing import Line, Span, Style
from .markup import Fragment, Markup, join_markup
from .text import count_columns, escape_unprintable, truncate_text

GREY, GREEN, RED, BLUE = "#858585", "#229a48", "#e0454d", "#2583d1"
PLAIN_FILL, BLUE_FILL, GREEN_FILL = "#e9ecef", "#d6e7fb", "#d9f2df"
YELLOW_FILL, PURPLE_FILL = "#fdf0c8", "#eadcf8"

_FONT = t'font-family="Menlo,DejaVu Sans Mono,Consolas,Liberation Mono,monospace" font-size="13"'
_CHAR_WIDTH, _LINE_HEIGHT, _PADDING, _MARGIN, _COMPONENT_GAP = 7.85, 17, 5, 8, 24  # in pixels
_PIXELS_PER_INCH = 72  # Graphviz measures in inches
_MAX_LINE_LENGTH = 90
_TEXT_ATTRIBUTES: dict[Style, Fragment] = {
    "heading": t'font-weight="bold"',
    "faint": t'fill="#5d646c"',
    "keyword": t'fill="#7a28b0"',
    "literal": t'fill="#9a4a00"',
    "type": t'fill="#0b5cad"',
    "good": t'fill="#13702f"',
    "bad": t'fill="#b3202a"',
}

type Point = complex  # x + yj, with y growing downward


class _Node(NamedTuple):
    rows: list[list[Span]]  # the first is the title
    fill: str
    width: float
    height: float
    highlighted_row: int | None  # an index into `rows`


class EdgeStyle(NamedTuple):
    label: str = ""
    colour: str = GREY
    is_dashed: bool = False
    has_arrowhead: bool = True


_DEFAULT_EDGE_STYLE = EdgeStyle()


class Graph:
    """A graph whose connected components are stacked vertically, in the order of their first nodes."""

    def __init__(self, is_horizontal: bool = False, is_ordered: bool = False) -> None:
        """If `is_ordered`, the successors of each node are laid out in the order of its edges."""
        self._settings = "rankdir=LR" if is_horizontal else "rankdir=TB"
        self._settings += (
            " nodesep=0.1 ranksep=0.3" if is_horizontal and is_ordered else " nodesep=0.3 ranksep=0.6"
        )
        self._settings += " ordering=out" * is_ordered
        self._is_horizontal = is_horizontal
        self._nodes: list[_Node] = []
        self._edges: dict[tuple[int, int], EdgeStyle] = {}

    def add_node(
        self,
        title: Sequence[Span],
        body: Sequence[Line] = (),
        fill: str = PLAIN_FILL,
        highlighted_line: int | None = None,
    ) -> int:
        """Add a node and return its ID. `highlighted_line` is an index into `body`."""
        rows = [_truncate_spans(spans) for spans in (title, *(each.spans for each in body))]
        width = (
            _CHAR_WIDTH * max(sum(count_columns(span.text) for span in row) for row in rows) + 4 * _PADDING
        )
        height = _LINE_HEIGHT * len(rows) + _PADDING * (2 if body else 1)
        highlighted_row = None if highlighted_line is None else highlighted_line + 1
        self._nodes.append(_Node(rows, fill, width, height, highlighted_row))
        return len(self._nodes) - 1

    def add_edge(self, tail: int, head: int, style: EdgeStyle = _DEFAULT_EDGE_STYLE) -> None:
        self._edges[tail, head] = style

    def equalize_widths(self, nodes: Sequence[int]) -> None:
        """Give each of `nodes` the width of the widest."""
        width = max(self._nodes[node_id].width for node_id in nodes)
        for node_id in nodes:
            self._nodes[node_id] = self._nodes[node_id]._replace(width=width)

    def render_svg(self) -> Markup:
        shapes: list[Fragment] = []
        width, top = 0.0, float(_MARGIN)
        for component in self._find_components():
            size = self._draw_component(component, top, shapes)
            width, top = max(width, size.real), top + size.imag + _COMPONENT_GAP
        width, height = round(width) + 2 * _MARGIN, round(top) - _COMPONENT_GAP + _MARGIN
        extent = t'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        opening = t'<svg xmlns="http://www.w3.org/2000/svg" {extent} {_FONT} fill="#1b1f24">'
        return join_markup([opening, *shapes, t"</svg>\n"], "\n")

    def _find_components(self) -> list[list[int]]:
        """Return the node IDs of each weakly connected component."""
        neighbours: dict[int, list[int]] = {node_id: [] for node_id in range(len(self._nodes))}
        for tail, head in self._edges:
            neighbours[tail].append(head)
            neighbours[head].append(tail)
        return sorted(map(sorted, find_strongly_connected_components(neighbours, neighbours.__getitem__)))

    def _draw_component(self, component: list[int], top: float, shapes: list[Fragment]) -> Point:
        """Lay out `component` below the y coordinate `top`, append it to `shapes`, and return its size."""
        layout = (
            pygraphviz.AGraph(string=self._format_dot(component)).draw(format="plain", prog="dot").decode()
        )
        header, *records = (record.split() for record in layout.replace("\\\n", "").splitlines())
        size = complex(float(header[2]), float(header[3])) * _PIXELS_PER_INCH

        def convert_point(x: str, y: str) -> Point:
            return complex(float(x), -float(y)) * _PIXELS_PER_INCH + complex(_MARGIN, top + size.imag)

        for kind, *words in records:
            if kind == "node":
                shapes.append(_draw_node(self._nodes[int(words[0])], convert_point(words[1], words[2])))
            elif kind == "edge":
                numbers = words[3 : 3 + 2 * int(words[2])]
                curve = list(map(convert_point, numbers[::2], numbers[1::2], strict=False))
                shapes.append(_draw_edge(self._edges[int(words[0]), int(words[1])], curve))
        return size

    def _format_dot(self, component: list[int]) -> str:
        nodes = {node_id: self._nodes[node_id] for node_id in component}
        lines = [
            f"graph [{self._settings}]",
            'node [shape=box fixedsize=true label=""]',
            "edge [arrowhead=none]",
        ]
        lines += [
            f"{node_id} [width={node.width / _PIXELS_PER_INCH:.3f} "
            f"height={node.height / _PIXELS_PER_INCH:.3f}]"
            for node_id, node in nodes.items()
        ]
        ports = " [tailport=e headport=w]" * self._is_horizontal
        lines += [f"{tail} -> {head}{ports}" for tail, head in self._edges if tail in nodes]
        return "digraph {\n" + "\n".join(lines) + "\n}"


def _truncate_spans(spans: Sequence[Span]) -> list[Span]:
    """Return `spans` with unprintable characters escaped, truncated to _MAX_LINE_LENGTH in total."""
    fitted = []
    remaining_columns = _MAX_LINE_LENGTH
    for text, style in spans:
        if text and remaining_columns > 0:
            fitted.append(Span(truncate_text(escape_unprintable(text), remaining_columns), style))
            remaining_columns -= len(fitted[-1].text)
    return fitted


def _draw_node(node: _Node, centre: Point) -> Fragment:
    corner = centre - complex(node.width, node.height) / 2
    title_height = _LINE_HEIGHT + _PADDING
    outline = t'x="{corner.real:.1f}" y="{corner.imag:.1f}" width="{node.width:.1f}" rx="3" stroke="{GREY}"'
    shapes = [t'<rect {outline} height="{node.height}" fill="#fcfcfd"/>'] * (len(node.rows) > 1)
    shapes.append(t'<rect {outline} height="{title_height}" fill="{node.fill}"/>')
    if node.highlighted_row is not None:
        top = corner.imag + _LINE_HEIGHT * node.highlighted_row + _PADDING + 2
        bounds = t'x="{corner.real + 1:.1f}" y="{top:.1f}" width="{node.width - 2:.1f}"'
        shapes.append(t'<rect class="highlight" {bounds} height="{_LINE_HEIGHT}" fill="{BLUE_FILL}"/>')
    for index, row in enumerate(node.rows):
        start = corner + complex(2 * _PADDING, _LINE_HEIGHT * (index + 1) - 1.5 + _PADDING * bool(index))
        spans = [t"<tspan {_TEXT_ATTRIBUTES.get(style, '')}>{text}</tspan>" for text, style in row]
        shapes.append(t'<text x="{start.real:.1f}" y="{start.imag:.1f}" xml:space="preserve">{spans}</text>')
    return t'<g class="node">{shapes}</g>'


def _draw_edge(style: EdgeStyle, curve: list[Point]) -> Fragment:
    """Return an edge along `curve`, the control points of a chain of cubic Bézier segments."""
    dashes = t' stroke-dasharray="5 3"' if style.is_dashed else ""
    path = f"M{_format_points(curve[:1])} C{_format_points(curve[1:])}"
    shapes = [t'<path d="{path}" fill="none" stroke="{style.colour}" stroke-width="1.4"{dashes}/>']
    if style.has_arrowhead:
        tip = curve[-1]
        back = next((point - tip for point in reversed(curve) if abs(point - tip) > 1), -1j)
        corners = [tip + back / abs(back) * complex(9, side) for side in (-3.5, 3.5)]
        shapes.append(t'<polygon points="{_format_points([tip, *corners])}" fill="{style.colour}"/>')
    if style.label:
        # At t = 1/3 on the first segment, so that it does not overlap the label of a reverse edge.
        middle = (8 * curve[0] + 12 * curve[1] + 6 * curve[2] + curve[3]) / 27
        width = 6.6 * len(style.label) + 8
        bounds = t'x="{middle.real - width / 2:.1f}" y="{middle.imag - 9:.1f}" width="{width:.1f}"'
        shapes.append(t'<rect {bounds} height="14" rx="7" fill="{style.colour}"/>')
        anchor = t'x="{middle.real:.1f}" y="{middle.imag + 2:.1f}" text-anchor="middle"'
        shapes.append(t'<text {anchor} font-size="11" fill="white">{style.label}</text>')
    return t'<g class="edge">{shapes}</g>'


def _format_points(points: list[Point]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)
