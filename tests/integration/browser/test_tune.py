"""The `%go tune` panel."""

import statistics
import time

import pytest
from playwright.sync_api import expect

_STEP = """	for i := range s {{
		if s[i]%{n} == 0 {{
			total += s[i] * {n}
		}} else {{
			total ^= s[len(s)-1-i] + total>>{n}
		}}
	}}
	total += len(s) * {n}
"""
FIFTY_LINES = (
    "func mix(s []int) (total int) {\n" + "".join(_STEP.format(n=n) for n in range(2, 8)) + "\treturn\n}"
)


def open_panel(lab):
    lab.open_notebook(
        "tune.ipynb", [FIFTY_LINES + "\nvar data = make([]int, 1000)", "%go tune mix(data)", "len(data)"]
    )
    lab.run_all_cells()
    panel = lab.get_output(1).locator(".gocell-widget")
    expect(panel).to_contain_text("bytes of code")
    return panel


def test_a_switch_updates_the_diff(lab):
    """With `pytest -s`, prints the time from a click until the diff shows the change."""
    panel = open_panel(lab)
    diff, durations = panel.locator(".widget-tab-contents"), []
    for click_index in range(10):
        expect(panel).to_contain_text("bytes of code")
        start_time = time.monotonic()
        panel.get_by_label("bce", exact=True).click()
        lab.page.wait_for_function(
            "([pane, isSame]) => pane.innerText.includes('The same as at the start') == isSame",
            arg=[diff.element_handle(), click_index % 2 == 1],
        )
        durations.append(time.monotonic() - start_time)
    print(f"a switch updates the diff in {1000 * statistics.median(durations):.0f} ms (median of 10)")


def test_controls_and_buttons(lab, save_screenshot):
    panel = open_panel(lab)
    panel.get_by_role("tab", name="Assembly").click()
    expect(panel.locator(".widget-tab-contents").get_by_text("main.mix:")).to_be_in_viewport()
    panel.get_by_role("button", name="↓").first.click()
    expect(panel).to_contain_text("%%go -O3 --passes simplify,mem2reg,")
    panel.get_by_label("LLVM's passes").click()
    expect(panel).to_contain_text("--no-llvm")
    expect(panel).to_contain_text("against the first")

    panel.get_by_label("seconds").fill("1")
    panel.get_by_role("button", name="Search").click()
    expect(panel).to_contain_text("before the search")
    panel.get_by_role("button", name="Worth of each pass").click()
    expect(panel).to_contain_text("without mem2reg")
    save_screenshot(lab.page, "tune-worth")

    lab.run_cell(2, "func mix(s []int) int { return len(s) * 222 }")
    expect(panel).to_contain_text("mix changed after this was measured")
    save_screenshot(lab.page, "tune-redeclared")
    panel.get_by_role("button", name="Measure again").click()
    expect(panel.locator(".widget-tab-contents")).to_contain_text("len(s) * 222")
    expect(panel).not_to_contain_text("without mem2reg")


@pytest.mark.parametrize(("front_end", "kernel_name"), [("lab", "gocell"), ("notebook", "python3")])
def test_cancel_stops_an_endless_function(lab, save_screenshot, front_end, kernel_name):
    declarations = "%%go\nkept := 7\nfunc spin(n int) int {\n\tfor n != 0 {\n\t\tn |= 1\n\t}\n\treturn n\n}"
    cells = ["%load_ext gocell", declarations, "%go tune spin(1)", "%%go\nkept * 6"]
    lab.open_notebook("endless.ipynb", cells, front_end, kernel_name)
    for index in range(kernel_name == "gocell", 3):
        lab.run_cell(index)
    panel = lab.get_output(2).locator(".gocell-widget")
    for has_bce in (False, True):
        panel.get_by_label("bce", exact=True).click()
        expect(panel.get_by_text("--no-pass bce")).to_have_count(0 if has_bce else 1)
        expect(panel).to_contain_text("measuring…")
        panel.get_by_role("button", name="Cancel").click()
        expect(panel).to_contain_text("Cancelled")
        expect(panel).not_to_contain_text("measuring…")
    lab.run_cell(3)
    expect(lab.get_output(3)).to_contain_text("42")
    save_screenshot(lab.get_output(2), f"tune-cancelled-{front_end}")
