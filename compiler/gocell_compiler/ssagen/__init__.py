"""SSA generation: lowers type-checked syntax trees to the IR of `ssa`.

The input is a `CheckedPackage` and the output is an `ssa.ir.Module`. The entry point is `Generator`: call
`add_package`, then `build_pending`. Generic code is monomorphized. A variable that is reassigned or addressed
is lowered to an ALLOC with loads and stores, which the mem2reg pass later promotes to phis.

A `lower_` function takes syntax, an `emit_` function takes SSA values, and both append instructions through a
`FunctionBuilder`. A `request_` function returns a reference to a function, and queues its body if needed.

Reading order:

    generator                             the worklist of functions: declared, instantiated and synthesized
    builder, function_builder             instruction emission, and the state of the function being lowered
    functions, statements, expressions    the recursive descent over a function's body
    order, lvalues, assignments           evaluation order, addressable operands, and assignment
    operators, equality, conversions      operators and conversions
    calls, methods, builtins, printing    calls of each kind
    loops, range_functions, switches      control flow
    defers, channels                      go, defer, select and channel operations
    slices, maps, hashing, interfaces     the built-in data types
    literals, init_targets, initializers  composite literals, and package initialization
    wrappers                              synthesized method adapters and thunks

Each module opens with how its feature is lowered; its examples are pseudocode, with most checks left out. The
modules are mutually recursive, as the grammar is, so they import one another as modules.
"""
