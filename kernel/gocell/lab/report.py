"""Renders timings as a table and a bar chart."""

from collections.abc import Sequence
from typing import NamedTuple

from ..views.images import render_image
from ..views.listing import Line, Span, Style, format_table, make_line, render_html, render_text
from ..views.markup import Markup, render_markup
from ..views.text import count_columns, escape_unprintable, truncate_text
from ..views.view import View
from .confidence import (
    Estimate,
    describe_ratio,
    estimate_median,
    estimate_ratio,
    format_duration,
    is_faster,
    is_slower,
)

_BAR_WIDTH, _VALUE_WIDTH, _CHARACTER_WIDTH, _ROW_HEIGHT, _PADDING = 360, 80, 7.3, 24, 8  # in pixels
_MAX_LABEL_LENGTH = 40


class Row(NamedTuple):
    label: str
    nanoseconds: list[float]
    allocations: tuple[float, float] | None = None
    has_different_result: bool = False  # from the first row's


def render_comparison(rows: Sequence[Row], notes: Sequence[str] = ()) -> View:
    """Render the timings of `rows`, each relative to the first, followed by `notes`."""
    counts_allocations = rows[0].allocations is not None
    header = [
        "",
        "time",
        "95% interval",
        *["allocs", "bytes"] * counts_allocations,
        "against the first" * (len(rows) > 1),
    ]
    times = [estimate_median(row.nanoseconds) for row in rows]
    cells = [
        [
            Span(row.label),
            Span(format_duration(time.value), "literal"),
            Span(f"{format_duration(time.low)} to {format_duration(time.high)}", "faint"),
            *(Span(f"{round(count, 1):.10g}") for count in row.allocations or ()),
            Span("") if row is rows[0] else _compare_rows(row, rows[0]),
        ]
        for row, time in zip(rows, times, strict=True)
    ]
    lines: list[Line] = [*format_table(header, cells), *(make_line(note, "faint") for note in notes)]
    return View(
        render_text(lines), render_html(lines) + _render_bar_chart([row.label for row in rows], times)
    )


def _compare_rows(row: Row, first: Row) -> Span:
    span = format_ratio(estimate_ratio(row.nanoseconds, first.nanoseconds))
    return Span(f"{span.text}, but the result differs", "bad") if row.has_different_result else span


def format_ratio(relative: Estimate) -> Span:
    style: Style = "good" if is_faster(relative) else "bad" if is_slower(relative) else "faint"
    return Span(describe_ratio(relative), style)


def _render_bar_chart(labels: list[str], times: list[Estimate]) -> Markup:
    """Draw `times` with error bars. The background is opaque, since an image does not inherit the theme."""
    scale = _BAR_WIDTH / max(time.high for time in times)
    labels = [truncate_text(escape_unprintable(label), _MAX_LABEL_LENGTH) for label in labels]
    left = round(_CHARACTER_WIDTH * max(map(count_columns, labels))) + 2 * _PADDING
    shapes = [t'<rect width="100%" height="100%" rx="4" fill="white"/>']
    for index, (label, time) in enumerate(zip(labels, times, strict=True)):
        y = _PADDING + (index + 0.5) * _ROW_HEIGHT
        value, low, high = (left + scale * each for each in time)
        shapes.append(
            t'<text x="{left - _PADDING}" y="{y + 4}" text-anchor="end">{label}</text>'
            t'<path d="M{left} {y}H{value:.1f}" stroke="#4285f4" stroke-width="16"/>'
            t'<path d="M{low:.1f} {y - 4}v8m0-4H{high:.1f}m0-4v8" stroke="#222" fill="none"/>'
            t'<text x="{high + 6:.1f}" y="{y + 4}">{format_duration(time.value)}</text>'
        )
    size = t'width="{left + _BAR_WIDTH + _VALUE_WIDTH}" height="{len(labels) * _ROW_HEIGHT + 2 * _PADDING}"'
    svg = render_markup(t'<svg {size} font-family="monospace" font-size="12" fill="#222">{shapes}</svg>')
    return render_image(svg, "bar chart of the times", "margin-top:1em;display:block")
