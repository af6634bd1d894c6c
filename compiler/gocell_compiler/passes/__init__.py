"""The SSA optimizer: the transformations that need Go's semantics. LLVM does the rest.

The input is a module's functions from `ssagen`. `manager.optimize_functions` changes them in place, callees
before callers, until they are ready for `llvm`. It returns a `Summary` of each, which goes into export data
so that other packages can inline the function and analyze escapes across its calls.

A pass is a plain function of a `Function` and a `Context`. Any list of the optional passes gives a correct
program. Each pass's module opens with its algorithm, and with an example that a test keeps true.

Read in this order:

    registry.py              every pass, the default pipeline, and the constraints on its order
    manager.py               runs the pipeline over the call graph
    context.py               options, cached analyses and remarks
    summary.py               what callers know about an optimized function

The subpackages are layers. Each imports only those that are listed above it:

    analysis/                facts about SSA, which change nothing
    scalar/                  SSA construction, constant propagation, redundancy and check elimination
    loops/                   code motion, unrolling, versioning, promotion of globals
    calls/                   inlining, and turning indirect calls into direct ones
    escape/                  escape analysis and stack allocation
    lowering/                safepoint polls, heap allocation, defers, stack maps

`body_template.py`, `runtime_calls.py` and `optimization_budget.py` are small helpers.
"""
