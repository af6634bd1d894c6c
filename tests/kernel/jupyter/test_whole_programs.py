"""The kernel's services, as a whole program in its own process uses them."""


def test_program_displays_rich_output(kernel):
    reply = kernel.run_checked('package main\nfunc main() { fmt.Print("before"); display.HTML("<b>") }')
    assert (reply.order, reply.displays[0]["text/html"]) == (["stream", "display_data"], "<b>")


def test_program_exchanges_values_with_python(ipython):
    ipython.run_checked("samples = [1.5, 2.5]")
    ipython.run_checked("""%%go -i samples -o total,samples
package main
var total float64
func main() { total, samples[0] = samples[0]+samples[1], 0 }""")
    assert ipython.run_checked("total, samples").result == "(4.0, [0.0, 2.5])"


def test_program_parses_its_arguments(kernel):
    program = (
        'package main\nvar size = flag.Int("size", 1, "")\nfunc main() { flag.Parse(); fmt.Print(*size) }'
    )
    assert kernel.run_checked(f"%args -size 3\n{program}").stdout == "3"
    assert kernel.run_checked("*size").result == "3"
