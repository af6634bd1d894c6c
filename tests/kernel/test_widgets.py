"""The widgets and their saved form, as a front end receives them."""

import base64
import re
from xml.etree import ElementTree

import pytest

from gocell.views.snapshots import WIDGET_MIME_TYPE
from tests.support.recorder import Recorder

GCD = "func gcd(a, b int) int {\n\tfor b != 0 {\n\t\ta, b = b, a%b\n\t}\n\treturn a\n}"


@pytest.fixture
def go_recorder(kernel):
    return Recorder(kernel)


def get_snapshot(recorder, mime_type="text/html"):
    """Return the latest state of the latest snapshot."""
    contents = [message["content"] for message in recorder.messages]
    snapshots = [each for each in contents if "snapshot" in str(each.get("transient"))]
    return snapshots[-1]["data"][mime_type]


def get_widget_state(recorder, description):
    comm_id = recorder.find_widget(description=description)
    return next(
        each["data"]["state"] for each in recorder.get_contents("comm_open") if each["comm_id"] == comm_id
    )


def set_control(recorder, description, value):
    recorder.wait_for_idle(recorder.set_widget_value(recorder.find_widget(description=description), value))


def wait_for_snapshot(recorder, *texts):
    recorder.wait_until(lambda: all(text in get_snapshot(recorder) for text in texts))
    return re.sub(r"<[^>]*>", "", get_snapshot(recorder))


def decode_images(html):
    encoded_images = re.findall(r'<img src="data:image/svg\+xml;base64,([^"]*)"', html)
    return [ElementTree.fromstring(base64.b64decode(encoded)) for encoded in encoded_images]


@pytest.mark.parametrize(
    ("command", "expected_text"),
    [
        ("show pipeline --func gcd", "main.gcd:"),
        ("step gcd(84, 36)", "main.gcd b0"),
        ("interact gcd a=84,0 b=36,0", "gcd(a: 84, b: 36)"),
        ("tune gcd(84, 36) -O0", "bytes of code"),
    ],
)
def test_a_widget_follows_a_separate_snapshot(go_recorder, command, expected_text):
    go_recorder.evaluate_cell(GCD)
    request = go_recorder.run_cell(f"%go {command}")
    bundles = [content["data"] for content in go_recorder.get_contents("display_data", request)]
    snapshot, widget = (bundle for bundle in bundles if len(bundle) > 1)  # without any progress line
    assert (set(snapshot), set(widget)) == ({"text/html", "text/plain"}, {WIDGET_MIME_TYPE, "text/plain"})
    wait_for_snapshot(go_recorder, expected_text)
    assert "<svg" not in get_snapshot(go_recorder)


@pytest.mark.parametrize(
    "cell",
    [
        "%go show ssa --func gcd",
        "%go bench gcd(84, 36) -O0 --seconds 0.01",
        "display.Line([]int{1, 2})",
        'display.DOT("digraph { a -> b }")',
        """display.SVG(`<svg width="9" height="9"><text>é</text></svg>`)""",
    ],
)
def test_a_drawing_is_an_image_that_the_sanitizer_keeps(kernel, cell):
    kernel.run_checked(GCD)
    html = kernel.run_checked(cell).displays[-1]["text/html"]
    assert [image.tag for image in decode_images(html)] == ["{http://www.w3.org/2000/svg}svg"]
    assert "<svg" not in html


@pytest.mark.parametrize(("label", "rotated_count"), [("Jan", 0), ("September", 12)])
def test_twelve_bar_labels_are_rotated_if_they_would_overlap(kernel, label, rotated_count):
    cell = f'display.Bar(slices.Repeat([]string{{"{label}"}}, 12), make([]int, 12))'
    svg = kernel.run_checked(cell).displays[0]["image/svg+xml"]
    assert (svg.count(f">{label}<"), svg.count("rotate(")) == (12, rotated_count)


def test_a_source_line_has_one_colour_in_all_listings(kernel):
    grow = "func grow(n int) []int {\n\treturn make([]int, n)\n}"
    cell = f"%%go --show tokens,lowered,llvm,asm -O1\n{GCD}\n{grow}"
    colours_by_line = {}
    for bundle in kernel.run_checked(cell).displays:
        for colour, number in re.findall(r'rgba\(([\d,]+),0.16\)"><span[^>]*> *(\d+)', bundle["text/html"]):
            colours_by_line.setdefault(int(number), set()).add(colour)
    assert {3, 4, 9} <= colours_by_line.keys()
    assert all(len(colours) == 1 for colours in colours_by_line.values())


def test_interact_calls_the_function_when_a_control_moves(recorder):
    recorder.evaluate_cell("func greet(n int, x float64, loud bool, who string) { println(n, loud, who) }")
    recorder.evaluate_cell("%go interact greet n=1:9 who=Ada,Bob")
    assert get_snapshot(recorder, "text/plain") == 'greet(n: 5, x: 0.5, loud: false, who: "Ada")\n5 false Ada'
    set_control(recorder, "n", 7)
    assert get_snapshot(recorder, "text/plain").endswith("\n7 false Ada")
    outputs = recorder.get_widget_values(recorder.find_widget(_model_name="OutputModel"), "outputs")
    assert outputs[-1] == [{"output_type": "stream", "name": "stderr", "text": "7 false Ada\n"}]


def test_interact_shows_each_frame_of_an_area(go_recorder):
    go_recorder.evaluate_cell(
        "var area = display.NewArea()\n"
        'func draw(n int) int { area.Text("first"); area.Text("second"); return n }'
    )
    go_recorder.evaluate_cell("%go interact draw")
    assert get_snapshot(go_recorder, "text/plain") == "draw(n: 50)\nsecond\n50"
    go_recorder.evaluate_cell('area.HTML(`<b id="x">third</b><script>run()</script>`)')
    wait_for_snapshot(go_recorder, "<div><b>third</b></div>")
    outputs = go_recorder.get_widget_values(go_recorder.find_widget(_model_name="OutputModel"), "outputs")
    assert outputs[-1][0]["data"]["text/html"] == '<b id="x">third</b><script>run()</script>'


@pytest.mark.parametrize(
    ("setting", "expected_state"),
    [
        (
            "x=0.001:0.01",
            {"min": 0.001, "max": 0.01, "step": 0.0001, "value": 0.0055, "readout_format": ".12"},
        ),
        ("x=-0.3:0.7", {"step": 0.01, "value": 0.2, "readout_format": ".2f"}),
        ("x=0.5:2:0.1", {"step": 0.1, "value": 1.2}),
        ("x=1e6:9e6", {"step": 1e5, "value": 5e6}),
        ('x="0.5, 2"', {"_options_labels": ["0.5", "2.0"]}),
        ('s="Hello, world"', {"_model_name": "TextModel", "value": "Hello, world"}),
        ("s='a,b'", {"value": "a,b"}),
        ('"s=a, \\"b\\""', {"value": 'a, "b"'}),
        ("s=a\\,b=(", {"value": "a,b=("}),
        ("s=", {"value": ""}),
        ("s=red,green", {"_options_labels": ["red", "green"]}),
        ('s="dark red","a, b",', {"_options_labels": ["dark red", "a, b", ""]}),
    ],
)
def test_interact_settings(go_recorder, setting, expected_state):
    go_recorder.evaluate_cell("func f(x float64, s string, n int) {}")
    go_recorder.evaluate_cell(f"%go interact f {setting} n=1:3")
    state = get_widget_state(go_recorder, setting.lstrip('"')[0])
    assert {key: state[key] for key in expected_state} == expected_state


def test_interact_removes_the_rounding_error_of_a_slider(go_recorder):
    go_recorder.evaluate_cell("func f(x float64) float64 { return x }")
    go_recorder.evaluate_cell("%go interact f")
    set_control(go_recorder, "x", 0.1 + 0.2)
    assert get_snapshot(go_recorder, "text/plain") == "f(x: 0.3)\n0.3"


def test_interact_rejects_invalid_settings(kernel):
    kernel.run_checked("func f(n int, x float64, b bool, s string) {}")
    expected_errors = {
        "m=1:2": "no parameter m",
        "n=9:1": "cannot read n=9:1",
        "n=9": "cannot read n=9",
        "x=1:1": "cannot read x=1:1",
        "x=0:inf": "inf does not fit in float64",
        f"n=0:{2**63}": f"{2**63} does not fit in int",
        "b": "write NAME=SETTING",
        "b=true b=false": "b has two settings",
        "b=yes": "write true or false",
        's="open': "no closing quotation",
    }
    for setting, message in expected_errors.items():
        assert message in kernel.run_cell(f"%go interact f {setting}").error


def test_tune_labels_a_cancelled_measurement(go_recorder, tmp_path):
    stop_file = tmp_path / "stop"
    go_recorder.evaluate_cell(
        f'func wait() {{ for {{ if _, err := os.Stat("{stop_file}"); err == nil {{ return }} }} }}'
    )
    stop_file.touch()
    go_recorder.evaluate_cell("%go tune wait() -O0 --passes mem2reg,dce")
    wait_for_snapshot(go_recorder, "bytes of code")
    stop_file.unlink()
    set_control(go_recorder, "dce", False)
    wait_for_snapshot(go_recorder, "measuring…")
    go_recorder.click_button("Cancel")
    text = wait_for_snapshot(go_recorder, "Cancelled")
    assert "measuring…" not in text and "%%go -O0 --passes mem2regCancelled" in text
    stop_file.touch()
    go_recorder.click_button("Measure again")
    wait_for_snapshot(go_recorder, "against the first")


def test_tune_follows_a_redeclaration(go_recorder):
    go_recorder.evaluate_cell(
        "func offset() int { return 1 }\nfunc scale(n int) int { return n*111 + offset() }"
    )
    go_recorder.evaluate_cell("%go tune scale(2) -O0 --passes mem2reg,bce")
    text = wait_for_snapshot(go_recorder, "bytes of code")
    assert re.findall(r"main\.(\w+):", text)[:2] == ["scale", "offset"]
    assert "_lab.Serve" not in text

    go_recorder.evaluate_cell("unrelated := 1")
    assert "changed after" not in get_snapshot(go_recorder)
    go_recorder.evaluate_cell("func scale(n uint8) (uint8, error) { return n * 222, nil }")
    wait_for_snapshot(go_recorder, "scale changed after this was measured")
    set_control(go_recorder, "bce", False)
    text = wait_for_snapshot(go_recorder, "against the first")
    assert "The same as at the start" in text and "%n, 222" in text
    assert "%n, 111" not in text and "changed after" not in text

    go_recorder.evaluate_cell("%go rm scale")
    go_recorder.click_button("Measure again")
    assert "222" not in wait_for_snapshot(go_recorder, "undefined: scale")
