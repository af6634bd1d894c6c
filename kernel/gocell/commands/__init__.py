"""The commands behind `gocell COMMAND` and `%go COMMAND`, and the options that they share with `%%go`.

The input is a list of words. `registry.dispatch_command` looks up the `Command`, parses the remaining words
into `Arguments`, calls the command's function, and returns an exit status. A command reaches the user only
through the `Frontend` protocol and `print`, so the same function serves the terminal and a notebook.

Every invocation of `gocell` imports these modules, so they import the compiler lazily.

Read the modules in this order:

- `terminal`: the entry point of the shell command, and its `Frontend`.
- `registry`, `frontend`: the table of commands, and what a command may use.
- `options`, `lab_options`, `words`: the option definitions, the parser, and the splitting of a line.
- `programs` (run, check, build), `show`, `packages` (test, get), `lab` (bench, tune, profile).
- `notebook`: the commands that exist only in a notebook (ls, rm, reset, interact, step, export).
- `installation`: those that exist only in the shell (setup, env, clean, install-kernel, lab).
"""
