"""The `pipeline` explorer and the static views."""

from playwright.sync_api import expect

FILL = "func fill(slice []int) {\n\tfor i := range slice {\n\t\tslice[i] = i * (2 + 6)\n\t}\n}"
MARKUP = 'func markup() string { return "<img src=x>" }'
PIPELINE = f"%%go --show pipeline -O2 --func fill\n{FILL}\n{MARKUP}"
VIEW_CELLS = {
    "pipeline": PIPELINE,
    "ssa": "%go show ssa --func fill",
    "asm": f"%%go --show asm -O1 --no-run\n{FILL}",
    "types": "%%go --show types --no-run\nvar n = 1.5 * (2 + 6)",
    "remarks": "%go show remarks --func fill -O3",
    "values": "type Shape interface{ Area() int }\ntype Square struct{ side int }\n"
    "func (s *Square) Area() int { return s.side * s.side }\n"
    "type Scene struct {\n\thead, tail []int\n\tshape Shape\n}\n"
    "all := []int{2, 3, 5, 7}\nscene := Scene{all[:2], all[2:], &Square{3}}\nlen(all)",
    "memory": "%go show layout --func scene",
    "link": "%%go --show link\nfill(all)",
    "bench": "%go bench fill(all) --vs -O0 --seconds 0.05",
    "profile": "%go profile fill(all) --seconds 0.2",
    "bar": "var months []string\nvar days []int\nfor m := time.January; m <= time.December; m++ {\n"
    "\tmonths, days = append(months, m.String()), append(days, 25+int(m))\n}\ndisplay.Bar(months, days)",
}


def open_explorer(lab):
    lab.open_notebook("explorer.ipynb", [PIPELINE])
    lab.run_all_cells()
    explorer = lab.get_output(0).locator(".gocell-pipeline")
    return explorer, *(explorer.locator("section").nth(index) for index in range(4))


def get_scroll_offset(pane):
    return pane.locator("pre").evaluate("body => body.scrollTop")


def test_a_click_highlights_the_same_code_in_every_pane(lab):
    explorer, source, tree, ssa, machine = open_explorer(lab)
    source.get_by_text("*", exact=True).click()
    assert "".join(source.locator(".lit").all_text_contents()) == "i * (2 + 6)"
    expect(tree.locator(".lit").first).to_contain_text("Binary *")
    expect(ssa.locator(".lit").first).to_contain_text("shl")
    expect(machine.locator(".lit").first).to_be_in_viewport()

    ssa.get_by_label("stage", exact=True).select_option("ssa unfolded")
    expect(ssa.locator(".lit").first).to_contain_text("add 2, 6")
    ssa.get_by_label("next stage").click()
    expect(ssa.locator(".lit").first).to_contain_text(", 8")
    machine.get_by_label("stage", exact=True).select_option("asm arm64")
    expect(machine.locator(".lit", has_text="str").first).to_be_attached()

    ssa.locator("div", has_text="phi").locator(".value").first.click()
    assert ssa.locator(".same").count() > 2
    expect(source.locator(".lit").first).to_have_text("for")

    source.get_by_label("function").select_option("markup")
    expect(source).to_contain_text("<img src=x>")
    expect(explorer.locator("img")).to_have_count(0)


def test_stepping_keeps_scroll_offsets_and_keyboard_focus(lab):
    _, _, _, pane, other_pane = open_explorer(lab)
    menu, next_button = pane.get_by_label("stage", exact=True), pane.get_by_label("next stage")
    menu.select_option("llvm")
    expect(pane).to_contain_text("define")
    for body, offset in ((pane, 60), (other_pane, 90)):
        body.locator("pre").evaluate("(body, offset) => { body.scrollTop = offset }", offset)

    next_button.focus()
    lab.page.keyboard.press("Enter")
    expect(pane).not_to_contain_text("define")
    assert (get_scroll_offset(pane), get_scroll_offset(other_pane)) == (60, 90)
    for _ in range(6):  # past the last stage
        lab.page.keyboard.press("Space")
    expect(menu).to_have_value("link")
    expect(next_button).to_be_disabled()
    expect(next_button).to_be_focused()

    menu.focus()
    lab.page.keyboard.press("ArrowUp")
    expect(next_button).to_be_enabled()
    expect(menu).to_be_focused()
    assert get_scroll_offset(other_pane) == 90


def test_views_render_in_both_themes(lab, save_screenshot):
    lab.open_notebook("views.ipynb", VIEW_CELLS.values())
    lab.run_all_cells()
    for theme in ("Dark", "Light"):  # the server keeps the last one
        lab.set_theme(theme)
        for index, name in enumerate(VIEW_CELLS):
            output = lab.get_output(index)
            selector = {"pipeline": ".gocell-pipeline", "asm": "pre", "remarks": "pre", "values": "pre"}
            expect(output.locator(selector.get(name, "img")).last).to_be_visible()
            assert output.locator("img").evaluate_all("images => images.every(image => image.naturalWidth)")
            save_screenshot(output, f"view-{name}-{theme.lower()}")
