"""The Go kernel and the IPython magics: the handlers of Jupyter's requests.

The input is a request, such as a cell to execute or a position to complete. The output is its reply: a
`GoResult` or a `GoError` for a cell. Both ways in share one implementation. `kernel.GoKernel` is IPython's
kernel with a shell that rewrites each Go cell as a Python call, and `magics.GoMagics` adds `%%go` and `%go`
to any IPython shell. Each of them calls `cells.CellRunner`.

Read the modules in this order:

- `kernel`, `magics`: the two ways in.
- `cells`: the steps of one cell or `%go` line.
- `gonb`: translates the special commands of the GoNB kernel.
- `environment`: propagates the working directory, environment variables and arguments to the worker.
- `frontend`: the `Frontend` through which commands reach the notebook.
- `signals`: delivers interrupts to subshells and widget threads.
- `unsupported`: the kernel that runs on an unsupported system.
"""
