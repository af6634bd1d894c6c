"""Loop optimizations. Most of them exist to leave LLVM an inner loop that it can vectorize.

They take natural loops from `Context.get_loops`, innermost first, and induction variables from `analysis`.

    Module                    Pass        Standard name
    licm.py                   licm        loop-invariant code motion
    loop_unrolling.py         unroll      full loop unrolling
    loop_versioning.py        version     loop versioning
    branch_preservation.py    chases      prevents if-conversion
    strip_mining.py           in polls    strip mining
    global_promotion.py       globals     register promotion of global variables
    store_sinking.py          stores      store sinking
"""
