"""The runtime and the library overlays, as a notebook's cells observe them."""

from gocell_compiler.workspace.workspace import Workspace

POSITION = """
f := runtime.FuncForPC(reflect.ValueOf(value).Pointer())
file, line := f.FileLine(f.Entry())
fmt.Sprint(f.Name(), " ", file, ":", line)
"""


def test_func_value_resolves_to_the_latest_declaration(goroot):
    with Workspace() as workspace:
        workspace.run_cell("func answer() int { return 1 }\nvalue := answer")
        assert workspace.run_cell(POSITION).value == '"main.answer cell 1:1"'
        workspace.run_cell("\nfunc answer() int { return 2 }")
        assert workspace.run_cell(POSITION).value == '"main.answer cell 3:2"'


def test_cell_cannot_close_standard_output(goroot):
    with Workspace() as workspace:
        assert not workspace.run_cell("os.Stdout.Close()").error
        assert workspace.run_cell('n, _ := os.Stdout.WriteString("open")\nn').value == "4"
