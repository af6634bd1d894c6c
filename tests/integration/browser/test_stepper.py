"""The `%go step` widget."""

from playwright.sync_api import expect

BRANCHES = "".join(f"\tif n%{divisor} == 0 {{\n\t\ttotal += n / {divisor}\n\t}}\n" for divisor in range(2, 8))
CELLS = [f"func score(n int) (total int) {{\n{BRANCHES}\treturn\n}}", "%go step score(420)"]


def test_the_current_instruction_and_the_buttons_stay_in_view(lab, save_screenshot):
    lab.open_notebook("step.ipynb", CELLS)
    lab.run_all_cells()
    stepper = lab.get_output(1).locator(".gocell-stepper")
    button, caption = stepper.get_by_role("button", name="Next block"), stepper.locator("pre")
    expect(caption).to_contain_text("main.score b0")
    button.scroll_into_view_if_needed()
    stepper.locator(".gocell-viewport").scroll_into_view_if_needed()
    position = button.bounding_box()
    button.focus()
    for key in ["Space", "Enter"] * 5:
        previous_caption = caption.text_content()
        lab.page.keyboard.press(key)
        expect(caption).not_to_have_text(previous_caption)
        expect(stepper.locator(".highlight")).to_be_in_viewport(ratio=0.99)
        expect(caption).to_be_in_viewport()
        assert button.bounding_box() == position
    assert stepper.locator(".gocell-viewport").evaluate("viewport => viewport.scrollTop") > 1000
    save_screenshot(lab.page, "stepper")
