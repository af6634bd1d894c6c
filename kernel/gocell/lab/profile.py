"""The profile command: CPU samples by function, by source line and as a flame graph."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gocell_compiler.source.files import SourceFile
from gocell_compiler.support.errors import GocellError

from ..views.images import render_image
from ..views.listing import Line, Span, format_source_line, format_table, make_line, render_html, render_text
from ..views.markup import Markup, render_markup
from ..views.text import escape_unprintable, truncate_text
from ..views.view import View
from .experiment import Variant
from .harness import SOURCE_NAME
from .timing import calibrate_call_count

_MAX_FUNCTIONS = 12
_CONTEXT_LINES = 2
_WIDTH, _ROW_HEIGHT, _CHARACTER_WIDTH = 900, 18, 7


class Frame(NamedTuple):
    function: str
    file: str
    line: int


type Stack = list[Frame]  # outermost first


def run_profile(variant: Variant, seconds: float) -> View:
    """Sample `variant` for about `seconds`, and render the profile."""
    calls, elapsed = calibrate_call_count(variant.send_request, seconds / 10)
    calls = max(round(calls * seconds / elapsed), 1)
    code = variant.experiment.code
    stacks = [_parse_stack(text, code) for text in variant.send_request("profile", calls).splitlines()]
    if not stacks:
        raise GocellError(f"no samples: {code} spends its time waiting, not computing")
    sources = {
        source.name: source for source in variant.trial.artifacts.sources if source.name != SOURCE_NAME
    }
    lines = [
        make_line(f"{len(stacks)} samples of processor time, over {calls:,} calls", "faint"),
        *_format_function_table(stacks),
        *_format_hot_lines(stacks, sources),
    ]
    return View(render_text(lines), _render_flame_graph(stacks) + render_html(lines))


def _parse_stack(text: str, code: str) -> Stack:
    """Parse one sample, dropping the frames outside the harness and naming the harness's frame `code`."""
    fields = text.split("\t")
    stack = [Frame(fields[at], fields[at + 1], int(fields[at + 2])) for at in range(0, len(fields) - 1, 3)][
        ::-1
    ]
    for index, frame in enumerate(stack):
        if frame.file == SOURCE_NAME and index and stack[index - 1].function.startswith("gocell/lab."):
            return [frame._replace(function=code), *stack[index + 1 :]]
    own = [frame for frame in stack if frame.function not in ("runtime.goexit", "runtime.main")]
    return own or [Frame("(C library)", "", 0)]


def _format_percentage(count: int, stacks: list[Stack]) -> str:
    return f"{count / len(stacks):6.1%}" if count else " " * 6


def _format_function_table(stacks: list[Stack]) -> list[Line]:
    own = Counter(stack[-1].function for stack in stacks)
    total = Counter(name for stack in stacks for name in dict.fromkeys(frame.function for frame in stack))
    rows = (
        [
            Span(_format_percentage(count, stacks), "literal"),
            Span(_format_percentage(total[name], stacks)),
            Span(name),
        ]
        for name, count in own.most_common(_MAX_FUNCTIONS)
    )
    return format_table(["  self", " total", "function"], rows)


def _format_hot_lines(stacks: list[Stack], sources: dict[str, SourceFile]) -> Iterator[Line]:
    """Yield the sampled lines of `sources`. A sample in the library counts for the line that called it."""
    innermost = (
        next((frame for frame in reversed(stack) if frame.file in sources), None) for stack in stacks
    )
    counts = Counter((frame.file, frame.line) for frame in innermost if frame)
    for name, source in sources.items():
        hot = [number for file, number in counts if file == name and number]
        shown = {number + step for number in hot for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
        if hot:
            yield from (make_line(), make_line(name, "heading"))
        for number in sorted(shown.intersection(range(1, len(source.line_starts) + 1))):
            count = counts[name, number]
            spans = [
                Span(_format_percentage(count, stacks), "literal"),
                *format_source_line(source, number).spans,
            ]
            yield Line(spans, band=number if count >= 0.1 * len(stacks) else None)


@dataclass(slots=True)
class _CallTreeNode:
    count: int = 0
    children: dict[str, _CallTreeNode] = field(default_factory=dict)


def _render_flame_graph(stacks: list[Stack]) -> Markup:
    """Draw `stacks` with callers above callees. Directly recursive calls are merged into one box."""
    root = _CallTreeNode()
    for stack in stacks:
        node, previous = root, ""
        for name in (frame.function for frame in stack):
            if name != previous:
                node, previous = node.children.setdefault(name, _CallTreeNode()), name
                node.count += 1

    boxes, rows = [], 0
    tooltips = []  # transparent elements over the boxes, since an image shows no tooltips of its own
    scale = _WIDTH / len(stacks)
    work = [(root, 0.0, 0)]
    while work:
        parent, x, row = work.pop()
        for name, node in sorted(parent.children.items()):
            width, y, rows = node.count * scale, row * _ROW_HEIGHT, max(rows, row + 1)
            max_label_length = int(width / _CHARACTER_WIDTH) - 1
            label = truncate_text(escape_unprintable(name), max_label_length) if max_label_length > 2 else ""
            boxes.append(
                t'<rect x="{x:.1f}" y="{y}" width="{max(width - 1, 0.5):.1f}" height="{_ROW_HEIGHT - 1}" '
                t'fill="hsl({10 + zlib.crc32(name.encode()) % 45},85%,68%)"/>'
                t'<text x="{x + 3:.1f}" y="{y + 13}" fill="#111">{label}</text>'
            )
            title = f"{escape_unprintable(name)}: {_format_percentage(node.count, stacks).strip()}"
            bounds = f"left:{x:.1f}px;top:{y}px;width:{width:.1f}px;height:{_ROW_HEIGHT}px"
            tooltips.append(t'<div title="{title}" style="position:absolute;{bounds}"></div>')
            work.append((node, x, row + 1))
            x += width
    size = t'width="{_WIDTH}" height="{rows * _ROW_HEIGHT}"'
    svg = render_markup(t'<svg {size} font-family="monospace" font-size="11">{boxes}</svg>')
    image = render_image(svg, "flame graph", f"display:block;margin:0;max-width:{_WIDTH}px")
    return render_markup(
        t'<div style="position:relative;overflow-x:auto;margin-bottom:1em">{image}{tooltips}</div>'
    )
