"""The optimization lab: the commands bench, tune and profile, and user-defined passes.

An `Experiment` wraps Go code in a harness that calls package gocell/lab. Compiling it under some options
gives a `Variant`, which runs on the notebook's own variables and answers requests to time it, count its
allocations, profile it or describe its result. Each variant's result is verified against unoptimized code.

Read the modules in this order:

- `settings`: conversion between arguments and codegen options. The entry points are in `commands.lab`.
- `harness`, `experiment`, `files`: compiling and running the measured code.
- `timing`, `confidence`, `report`: interleaved measurement, its statistics and its presentation.
- `bench`, `equivalence`, `go_reference`: the bench command, and the comparison with Go's compiler.
- `search`, `panel`: the tune command.
- `profile`: the profile command.
- `passes`, `registry`: the public API for passes that are written in a Python cell.
"""
