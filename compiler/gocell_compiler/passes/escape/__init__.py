"""Escape analysis, and the stack allocation that it allows: the pass `escape`.

The input is a group of mutually recursive functions, in which a variable whose address may be kept starts as
`alloc {heap}`. The pass changes those that do not escape to `alloc {stack}`. It also records, as `Leaks`,
where each function lets its parameters flow, for the analysis of its callers.

    escape_graph.py           where one function's pointers flow, in `EscapeGraph`
    escape_analysis.py        the fixpoint over a group, and the choice of storage
    escape_annotations.py     leaks that are declared and not inferred
    append_stack_buffer.py    a stack buffer for the first `append` to an empty slice
    allocation_remarks.py     remarks on the allocations inside the runtime
"""
