"""Lowering: the steps after the optional passes, which make a function's contract with the runtime explicit.

They run after the function's body has been saved for inlining, so callers copy none of this code. The output
has no heap `alloc` or heap `closure`, and is ready for `llvm`. In the order in which they run:

    stack_maps.py             marks the calls during which the collector scans the frame precisely
    safepoint_polls.py        the pass `polls`: lets loops and recursion be interrupted
    poll_policy.py            which polls the code of each package gets
    allocation_lowering.py    the pass `lower`: calls of the allocator. It first runs the next two.
    defer_lowering.py         expands the bookkeeping of `defer` into loads and stores
    spilling.py               spills long-lived temporaries of very long functions
"""
