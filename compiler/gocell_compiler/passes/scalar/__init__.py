"""Scalar optimizations: the passes that work inside one function, and do not restructure its loops.

Each changes a `Function` in place. Read `mem2reg.py` first: the others see through values, not memory.

    Module                          Pass        Standard name
    mem2reg.py                      mem2reg     SSA construction, with scalar replacement of aggregates
    algebraic_simplification.py     simplify    peephole algebra and strength reduction
    sccp.py                         sccp        sparse conditional constant propagation
    cse.py                          cse         common subexpression elimination
    dce.py                          dce         dead code elimination
    cfg_simplification.py           cfg         branch folding, jump threading and block merging
    nil_check_elimination.py        nilcheck    nil check elimination
    bounds_check_elimination.py     bce         bounds check elimination
"""
