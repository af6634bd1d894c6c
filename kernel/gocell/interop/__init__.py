"""Transfers values and calls between Python and Go: the options `-i` and `-o`, and `%go interact`.

Go code runs in the worker process, so every value is copied. The kernel runs a hidden cell that calls the Go
package gocell/kernel, which connects to a Unix socket and exchanges one encoded request and one reply.

The entry points are `variables.send_to_go`, `variables.fetch_from_go` and `interact.show_controls`. This
package imports NumPy and ipywidgets, so other packages import it lazily.

Read the modules in this order:

- `wire`: the encoding of values, and the inference of a Go type from a Python value.
- `exchange`: one round trip to the worker.
- `variables`: `-i` and `-o`, and `GoFunction`, the Python proxy for a Go function.
- `writeback`: applies a Go function's writes to the Python objects that were its arguments.
- `interact`, `controls`, `call_output`: `%go interact`, its input widgets and its output widget.
"""
