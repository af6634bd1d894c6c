"""Interprocedural optimizations of calls: inlining, and the passes that expose more calls to it.

Callees are optimized before their callers. A pass reads a callee's `Summary` through `Context.get_summary`,
and copies its code from the summary's `BodyTemplate`, so it works alike across packages and cells.

    Module                        Pass         Standard name
    devirtualization.py           devirt       devirtualization
    inlining.py                   inline       function inlining
    recursive_inlining.py         unfold       recursive inlining
    indirect_call_promotion.py    speculate    indirect call promotion
    closure_fusion.py             fuse         closure specialization
"""
