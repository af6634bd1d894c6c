"""A notebook that is opened without being run shows its pictures."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support.paths import SAMPLE_NOTEBOOKS

DECLARATIONS = """%%go
func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
func plot(name string, n int) int {
	fmt.Println("hello,", name)
	display.Line([]int{1, n, 2})
	return n * n
}"""
WIDGET_CELLS = {
    "pipeline": "%go show pipeline --func gcd",
    "step": "%go step gcd(84, 36)",
    "interact": "%go interact plot name=Ada n=1:9",
    "tune": "%go tune gcd(84, 36) --passes mem2reg,dce",
}
# What each snapshot shows after `operate_widgets`.
EXPECTED_TEXTS = {
    "pipeline": "define ",
    "step": "main.gcd b1",
    "interact": "hello, Grace",
    "tune": "%%go -O3 --passes dce",
}


def operate_widgets(lab, first_index):
    """Move each widget away from its initial state."""
    for index, name in enumerate(WIDGET_CELLS, first_index):
        output = lab.get_output(index)
        widget = output.locator(".gocell-widget")
        expect(widget).to_be_visible()
        match name:
            case "pipeline":
                widget.get_by_label("stage", exact=True).last.select_option("llvm")
            case "step":
                widget.get_by_role("button", name="Next block").click()
            case "interact":
                widget.get_by_label("name").fill("Grace")
                widget.get_by_label("name").press("Enter")
            case "tune":
                widget.get_by_label("mem2reg").click()
                expect(output.locator(".gocell-snapshot")).to_contain_text("against the first")
        expect(widget).to_contain_text(EXPECTED_TEXTS[name])
        expect(output.locator(".gocell-snapshot")).to_contain_text(EXPECTED_TEXTS[name])
        expect(output.locator(".gocell-snapshot")).to_be_hidden()


def check_snapshots(get_output, first_index, save_screenshot, label):
    for index, name in enumerate(WIDGET_CELLS, first_index):
        output = get_output(index)
        expect(output).to_contain_text(EXPECTED_TEXTS[name], use_inner_text=True)
        expect(output).not_to_contain_text("widget", use_inner_text=True)  # as in "Loading widget..."
        if name != "pipeline":
            check_images(output)
        save_screenshot(output, f"saved-{name}-{label}")


def check_images(output):
    expect(output.locator("img").first).to_be_visible()
    for image in output.locator("img").all():
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 50


def is_trusted(lab):
    return lab.page.evaluate(
        "() => [...jupyterapp.shell.currentWidget.model.cells].every(c => !c.outputs?.length || c.trusted)"
    )


@pytest.mark.parametrize(
    ("front_end", "kernel_name"), [("lab", "gocell"), ("notebook", "gocell"), ("lab", "python3")]
)
def test_saved_widgets_show_their_latest_state(lab, save_screenshot, front_end, kernel_name):
    label = f"{front_end}-{kernel_name}"
    setup = ["%load_ext gocell"] * (kernel_name == "python3") + [DECLARATIONS]
    lab.open_notebook(f"{label}.ipynb", [*setup, *WIDGET_CELLS.values()], front_end, kernel_name)
    lab.run_all_cells()
    operate_widgets(lab, len(setup))
    save_screenshot(lab.page, f"live-{label}")
    lab.save_notebook()

    lab.open_file(lab.path.name, front_end)
    assert is_trusted(lab)
    check_snapshots(lab.get_output, len(setup), save_screenshot, f"{label}-trusted")

    notebook = nbformat.read(lab.path, 4)
    notebook.metadata.title = "Any change invalidates the signature"
    nbformat.write(notebook, lab.directory / f"{label}-shared.ipynb")
    lab.open_file(f"{label}-shared.ipynb", front_end)
    assert not is_trusted(lab)
    check_snapshots(lab.get_output, len(setup), save_screenshot, f"{label}-untrusted")

    subprocess.run(
        [sys.executable, "-m", "nbconvert", "--to=html", "--log-level=ERROR", lab.path], check=True
    )
    with lab.browser.new_context(offline=True) as context:
        page = context.new_page()
        page.route("https://**", lambda route: route.abort())  # nbconvert's template links to MathJax
        page.goto(lab.path.with_suffix(".html").as_uri())
        cells = page.locator(".jp-CodeCell")
        check_snapshots(
            lambda index: cells.nth(index).locator(".jp-OutputArea"),
            len(setup),
            save_screenshot,
            f"{label}-html",
        )


def test_a_widget_survives_a_reload_and_is_replaced_by_its_snapshot_after_a_restart(lab):
    lab.open_notebook("reloaded.ipynb", [DECLARATIONS, WIDGET_CELLS["step"]])
    lab.run_all_cells()
    lab.save_notebook()
    lab.page.reload()
    output = lab.get_output(1)
    output.get_by_role("button", name="Next block").click()
    expect(output).to_contain_text(EXPECTED_TEXTS["step"], use_inner_text=True)
    expect(output.locator(".gocell-snapshot")).to_be_hidden()

    lab.restart_kernel()
    check_images(output)
    expect(output.locator(".gocell-widget")).to_be_hidden()


@pytest.mark.parametrize("path", SAMPLE_NOTEBOOKS, ids=lambda path: path.stem)
def test_untrusted_sample_notebook_shows_its_graphs(lab, save_screenshot, path):
    notebook = nbformat.read(path, 4)
    shutil.copy(path, lab.directory)
    lab.open_file(path.name)
    assert not is_trusted(lab)
    for index, cell in enumerate(notebook.cells):
        bundles = [output.get("data", {}) for output in cell.get("outputs", ())]
        if any("svg" in str(bundle) or "image/png" in bundle for bundle in bundles):
            check_images(lab.get_output(index))
            save_screenshot(lab.get_output(index), f"sample-{path.stem}-{index}")
