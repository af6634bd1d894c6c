"""Package gocell/display, the display protocol, and the rich forms of a result."""

import base64
from xml.etree import ElementTree

import pytest

from gocell.output import frames


def test_rich_output_keeps_its_order_with_text(kernel):
    reply = kernel.run_checked(
        'fmt.Println("a")\ndisplay.HTML("<b>é</b>")\nfmt.Println("b")\ndisplay.LaTeX(`x^2`)'
    )
    assert reply.order == ["stream", "display_data", "stream", "display_data"]
    assert (reply.displays[0]["text/html"], reply.displays[1]["text/latex"]) == ("<b>é</b>", "$$x^2$$")
    assert (reply.stdout, reply.result) == ("a\nb\n", None)


def test_frames_may_be_split_anywhere():
    shown, text, delimiter = [], [], "\x1esecret"
    parser = frames.FrameParser(delimiter, text.append, lambda _target, bundle: shown.append(bundle))
    for char in f"a\x1e{delimiter}{{new{delimiter},text/html{delimiter},<b>{delimiter}}}b\x1e":
        parser.feed_text(char)
    parser.end_job(was_aborted=False)
    assert (shown, "".join(text)) == ([{"text/html": "<b>"}], "a\x1eb\x1e")


def test_an_area_is_updated_in_place(kernel):
    assert kernel.run_checked('area := display.NewArea()\narea.Text("first")').order == ["display_data"]
    assert kernel.run_checked('area.Markdown("*second*")').updates[-1]["text/markdown"] == "*second*"


def test_progress_bar_ends_full(kernel):
    reply = kernel.run_checked("bar := display.NewProgress(100000)\nfor range 100000 { bar.Add(1) }")
    assert reply.updates[-1]["text/plain"] == "100000 of 100000"
    assert len(reply.updates) < 1000


@pytest.mark.parametrize(
    "call",
    [
        "Line([]int{1, 2, 3}, []float64{1, math.NaN(), 1e9}, []uint8{0, 0, 0})",
        "Line(nil, []float64{})",
        "Scatter([]float64{5}, []float64{5})",
        'Bar([]string{"<a>", "&"}, []int{-1, 2})',
        r'Bar([]string{"\x00\x1b\xff", "]]>"}, []any{1, 2.5})',
        "Line(nil, []float64{math.MaxFloat64, -math.MaxFloat64, math.Inf(1)})",
        "Scatter([]float64{1e-320, 2e-320})",
        'DOT("digraph { a -> b }")',
    ],
)
def test_plots_are_well_formed_svg(kernel, call):
    reply = kernel.run_checked(f"display.{call}")
    svg = reply.displays[0]["image/svg+xml"]
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert ("NaN" in svg, "Inf" in svg, reply.stderr) == (False, False, "")


def test_a_long_series_is_downsampled_and_keeps_its_outlier(kernel):
    kernel.run_checked("ys := make([]int, 300_000)\nys[123_456] = 1")
    for call in ("Line", "Scatter"):
        svg = kernel.run_checked(f"display.{call}(ys)").displays[0]["image/svg+xml"]
        assert len(svg) < 50_000
        assert " 12.0" in ElementTree.fromstring(svg)[-1].get("d")  # the plot's upper edge


def test_invalid_dot_source_shows_a_syntax_error(kernel):
    assert "syntax error" in kernel.run_checked('display.DOT("digraph {")').displays[0]["text/plain"]


def test_an_image_result_has_a_png_form(kernel):
    reply = kernel.run_checked("image.NewGray(image.Rect(0, 0, 3, 2))")
    assert reply.result == "*image.Gray of 3\N{MULTIPLICATION SIGN}2 pixels"
    assert base64.b64decode(reply.rich_result["image/png"]).startswith(b"\x89PNG")
    assert kernel.run_checked("image.Rect(0, 0, 3, 2)").result == "(0,0)-(3,2)"


def test_a_slice_of_structs_is_a_table_of_text(kernel):
    reply = kernel.run_checked('type Row struct { Name string; n int }\n[]Row{{"<script>", 1}}')
    assert reply.result == "[{<script> 1}]"
    assert "<th>Name</th><th>n</th>" in reply.rich_result["text/html"]
    assert "<td>&lt;script&gt;</td><td>1</td>" in reply.rich_result["text/html"]
    assert "text/html" not in kernel.run_checked("[]int{1}").rich_result


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("make([]int, 10_000_000)", " 0 ... (9999900 more)]"),
        ("s := []any{nil}\ns[0] = s\ns", "[... (1 more)]" + "]" * 8),
        ('m := map[string]any{}\nm["self"] = m\nm', "map[... (1 more)]" + "]" * 8),
        ('strings.Repeat("a", 1e6)', "a... (900002 more bytes)"),
    ],
)
def test_large_and_cyclic_results_are_truncated(kernel, code, ending):
    assert kernel.run_checked(code).result.endswith(ending)


def test_display_prints_text_outside_a_notebook(run_go):
    program = (
        'package main\nimport "gocell/display"\nfunc main() { display.Table([][]int{{1, 2}}, "a", "b") }'
    )
    assert run_go(program).stdout == "a\tb\n1\t2\n"
