"""The widget that steps through a trace."""

import re

from gocell.views.stepper import Stepper, TracePlayer
from gocell_compiler.interp import traces
from gocell_compiler.workspace.options import CellOptions
from gocell_compiler.workspace.tools.inspection import trace_cell
from tests.support.jupyter import Kernel

FUNCTIONS = """
func double(n int) int { return 2 * n }
func grow(label string, times int) int {
	n := 1
	for range times {
		n = double(n)
	}
	return n
}"""


def make_stepper(notebook, code):
    notebook.evaluate_cell(FUNCTIONS)
    _, trace = trace_cell(
        notebook.workspace, code, CellOptions(passes=("mem2reg", "dce", "cfg")), notebook.streams
    )
    return Stepper(TracePlayer(trace))


def click_until(stepper, button, text):
    """Click `button` until the stepper shows `text`, and return the HTML of each frame on the way."""
    frames = []
    while text not in stepper.frame.value:
        assert stepper.slider.value < stepper.slider.max
        stepper.buttons[button].click()
        frames.append(stepper.frame.value)
    return frames


def test_stepping_shows_values_and_phi_edges(notebook):
    stepper = make_stepper(notebook, 'grow("<b>", 3)')
    click_until(stepper, "Step", "%times = 3")
    assert "&lt;b&gt;" in stepper.frame.value and "<b>" not in stepper.frame.value
    click_until(stepper, "Step", "→ 1  (came from b0, so it takes 1)")
    assert ">taken<" in stepper.frame.value
    frames = click_until(stepper, "Step over", "→ 4  (came from")
    assert not any("%n = " in frame for frame in frames)
    click_until(stepper, "Next block", "%n = 4")
    current_frame = stepper.frame.value
    stepper.buttons["Step"].click()
    stepper.buttons["Back"].click()
    assert stepper.frame.value == current_frame


def test_snapshot_follows_the_steps_and_stays_in_a_declared_function(notebook, monkeypatch):
    stepper = make_stepper(notebook, 'grow("", 2)')
    assert "main.grow b0" in stepper.frame.value and "main.grow b0" in stepper.snapshot.view.html
    click_until(stepper, "Step", "%n = 2")
    assert "main.double b0" in stepper.snapshot.view.html
    stepper.slider.value = stepper.slider.max
    assert "main.grow b" not in stepper.frame.value
    assert re.search(r"main\.grow b\d+: ret", stepper.snapshot.view.html)

    monkeypatch.setattr(traces, "MAX_STEPS", 100)
    view = make_stepper(notebook, 'grow("", 50)').snapshot.view
    assert "<img" in view.html and "steps were recorded" in view.html
    assert "mul" in view.text


def test_step_command_and_engine_option_in_kernel(goroot):
    with Kernel() as kernel:
        kernel.run_checked(FUNCTIONS)
        reply = kernel.run_cell('%go step grow("a b", 2)')
        assert reply.stdout == "4\n"
        assert "came from b0" in reply.displays[0]["text/plain"]
        assert kernel.run_cell("%%go --engine interp\ndouble(21)").result == "42"
        assert "divide by zero" in kernel.run_cell("%go step 1 / double(0)").error
