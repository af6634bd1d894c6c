"""`%go interact`, and output that arrives while the user does something else."""

import pytest
from playwright.sync_api import expect

DESCRIBE = """func describe(learningRateOfTheFirstLayer float64, s string, includesTheWholeHistory bool) {
	fmt.Println(learningRateOfTheFirstLayer, s)
}"""
ANIMATE = """proceed := make(chan bool)
func animate(n int) {
	area, bar := display.NewArea(), display.NewProgress(n)
	area.Text("first frame")
	area.Text("second frame")
	go func() {
		<-proceed
		area.Text(fmt.Sprint("last frame of ", n))
		bar.Add(n)
	}()
}"""
TICKER = """go func() {
	for tick := 0; ; tick++ {
		fmt.Println("tick", tick)
		time.Sleep(300 * time.Millisecond)
	}
}()"""


def test_controls_are_readable(lab, save_screenshot):
    command = '%go interact describe learningRateOfTheFirstLayer=0.001:0.01 s="Hello, world"'
    lab.open_notebook("controls.ipynb", [DESCRIBE, command])
    lab.run_all_cells()
    widget = lab.get_output(1).locator(".gocell-widget")
    expect(widget).to_contain_text("0.0055 Hello, world")
    expect(widget.get_by_label("s", exact=True)).to_have_value("Hello, world")
    widget.get_by_role("slider").press("ArrowRight")
    expect(widget).to_contain_text("0.0056 Hello, world")
    widget.get_by_role("slider").press("Home")
    expect(widget.locator(".widget-readout")).to_have_text("0.001")
    expect(widget).to_contain_text("0.001 Hello, world")
    is_complete = "labels => labels.every(label => label.scrollWidth <= label.clientWidth)"
    assert widget.locator("label, .widget-readout").evaluate_all(is_complete)
    save_screenshot(lab.get_output(1), "interact-controls")


@pytest.mark.parametrize("front_end", ["lab", "notebook"])
def test_an_area_and_a_progress_bar_update(lab, save_screenshot, front_end):
    lab.open_notebook("area.ipynb", [ANIMATE, "%go interact animate n=4,8", "// later"], front_end)
    lab.run_all_cells()
    widget = lab.get_output(1).locator(".gocell-widget")
    for count in (4, 8):
        widget.get_by_label("n", exact=True).select_option(str(count))
        expect(widget).to_contain_text(f"0 of {count}")
        expect(widget).to_contain_text("second frame")
        lab.run_cell(2, "proceed <- true")
        expect(widget).to_contain_text(f"{count} of {count}")
        expect(widget).to_contain_text(f"last frame of {count}")
        expect(widget).not_to_contain_text("second frame")
    save_screenshot(lab.get_output(1), f"interact-area-{front_end}")


def test_a_goroutines_output_continues_after_help_and_widget_messages(lab):
    lab.open_notebook("ticker.ipynb", [DESCRIBE, "%go interact describe", TICKER, "// typed"])
    for index in range(3):
        lab.run_cell(index)

    def expect_more_output():
        next_tick = lab.get_output(2).inner_text().count("tick") + 2
        expect(lab.get_output(2)).to_contain_text(f"tick {next_tick}\n")

    lab.page.locator(".jp-Cell .cm-content").nth(3).fill("fmt.Print")
    lab.page.keyboard.press("Tab")
    expect(lab.page.locator(".jp-Completer:visible")).to_contain_text("Println")
    expect_more_output()
    lab.page.keyboard.press("Escape")
    lab.page.keyboard.press("Shift+Tab")
    expect(lab.page.locator(".jp-Tooltip")).to_contain_text("func Print")
    expect_more_output()
    widget = lab.get_output(1).locator(".gocell-widget")
    widget.get_by_label("s", exact=True).fill("typed")
    expect(widget).to_contain_text("0.5 typed")
    expect_more_output()
    ticks = lab.get_output(2).inner_text().split()[1::2]
    assert ticks == [str(tick) for tick in range(len(ticks))]
