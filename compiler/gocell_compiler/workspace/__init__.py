"""The incremental compiler and run-time state behind a notebook: the public Python API.

The input is the text of one cell after another. The output is each cell's `CellResult`, and its effects in
the worker process. The entry point is `Workspace.run_cell`; the functions in `tools/` take a `Workspace` too.

One cell takes this path:

    Workspace.run_cell              takes the locks, and makes a CompileRequest
      execute_request
        CellTransaction.compile_cell
          semantic/                 source -> ChangeSet
          codegen/, jit/            ChangeSet -> CellCode
        CellTransaction.commit      links the object, and updates the NotebookState; or else rollback
        execution/                  runs the cell's entry points in the worker

Each layer imports only those above it in this list, which is also the reading order:
- `options`, `library`, `results`: a cell's options, its imported packages, and its result.
- `jit/`: tiered compilation, independent of cells.
- `semantic/`: the notebook's declarations, and what a cell changes in them.
- `request`: what to compile, and in which mode.
- `codegen/`: which functions to compile again, and their object.
- `execution/`: the worker process, interrupts, and whole programs.
- `state`, `transaction`, `executor`, `workspace`: all of the above, put together.
- `tools/`: export, listing, inspection, and builds for benchmarks.
"""
