"""Tiered compilation: start in cheap baseline code, and switch to optimized code while the program runs.

The input is SSA functions. The output is baseline machine code at first, and later optimized code for the
functions and running loops that turn out to be hot. This package knows nothing of cells: whoever owns the
functions implements the protocols in `interfaces`.

Entry points:
- `policy.select_tier` decides whether a `CompilationUnit` starts in the baseline tier.
- `baseline.compile_baseline` compiles it with counters and on-stack replacement (OSR) points.
- `background.BackgroundOptimizer` is the thread that profiles baseline code and replaces what is hot.

`BaselineTable` is the only lasting state: a `BaselineFunction` for each function that has baseline code.

Reading order:
1. `interfaces`: what the JIT needs from its host.
2. `policy`: which tier new code starts in.
3. `baseline`: the baseline tier.
4. `osr`: the SSA transformations for on-stack replacement.
5. `hotness`: from counters to a `TierUpRequest`.
6. `tier_up`: from that request to a `TierUpJob`, which the host compiles.
7. `background`, `compiler_lock`: the thread, and how it shares the compiler with the foreground.
"""
