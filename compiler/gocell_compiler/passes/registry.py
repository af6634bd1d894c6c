"""The pass registry: every pass, the default pipeline of each level, and the constraints on its order."""

from typing import NamedTuple

from ..support.errors import GocellError
from .calls.closure_fusion import fuse_closures
from .calls.devirtualization import devirtualize_calls
from .calls.indirect_call_promotion import promote_indirect_calls
from .calls.inlining import inline_calls
from .calls.recursive_inlining import inline_recursive_calls
from .context import Pass, PassOptions
from .escape.escape_analysis import allocate_on_stack
from .loops.branch_preservation import preserve_branches
from .loops.global_promotion import promote_globals
from .loops.licm import hoist_loop_invariants
from .loops.loop_unrolling import unroll_loops
from .loops.loop_versioning import version_loops
from .loops.store_sinking import sink_global_stores
from .lowering.allocation_lowering import lower_allocations
from .lowering.safepoint_polls import insert_polls
from .scalar.algebraic_simplification import simplify_instructions
from .scalar.bounds_check_elimination import eliminate_bounds_checks
from .scalar.cfg_simplification import simplify_cfg
from .scalar.cse import eliminate_common_subexpressions
from .scalar.dce import eliminate_dead_code
from .scalar.mem2reg import promote_variables
from .scalar.nil_check_elimination import eliminate_nil_checks
from .scalar.sccp import propagate_constants

# Any of these, in any order and any number of times, give a correct program.
OPTIONAL_PASSES = {
    entry.name: entry
    for entry in (
        Pass("mem2reg", promote_variables, "SSA construction: promotes variables from memory to values."),
        Pass("sccp", propagate_constants, "Sparse conditional constant propagation."),
        Pass("simplify", simplify_instructions, "Algebraic simplification and strength reduction."),
        Pass("cse", eliminate_common_subexpressions, "Common subexpression and redundant load elimination."),
        Pass("dce", eliminate_dead_code, "Dead code elimination."),
        Pass("cfg", simplify_cfg, "CFG simplification: folds branches, threads jumps and merges blocks."),
        Pass("inline", inline_calls, "Inlining of small functions and closures."),
        Pass("globals", promote_globals, "Register promotion of notebook variables in a cell's loops."),
        Pass("devirt", devirtualize_calls, "Devirtualization of calls on interfaces of known type."),
        Pass("speculate", promote_indirect_calls, "Indirect call promotion: tests for likely targets."),
        Pass("escape", allocate_on_stack, "Escape analysis: moves variables from the heap to the stack."),
        Pass("unfold", inline_recursive_calls, "Recursive inlining: inlines a function into itself, once."),
        Pass("fuse", fuse_closures, "Closure fusion: specializes a closure for the functions it captures."),
        Pass("nilcheck", eliminate_nil_checks, "Nil check elimination."),
        Pass("bce", eliminate_bounds_checks, "Bounds check elimination."),
        Pass("licm", hoist_loop_invariants, "Loop-invariant code motion."),
        Pass("unroll", unroll_loops, "Full unrolling of inner loops with a small trip count."),
        Pass("version", version_loops, "Loop versioning: adds a copy without checks, behind a guard."),
        Pass("chases", preserve_branches, "Branch preservation: prevents if-conversion that delays a load."),
    )
}
POLLS_PASS = Pass("polls", insert_polls, "Safepoint polls: lets loops and recursion be interrupted.")
STORES_PASS = Pass("stores", sink_global_stores, "Store sinking: writes notebook variables at loop exits.")
LOWER_PASS = Pass("lower", lower_allocations, "Allocation lowering: turns heap variables into calls.")

# A function's body is saved for inlining before the first of these passes enlarges it.
_CODE_EXPANDING_PASSES = ("speculate", "unfold", "unroll", "version")

# Each step, with the lowest optimization level that runs it. ORDER_CONSTRAINTS has the reasons.
_DEFAULT_PIPELINE = (
    ("mem2reg", 1),
    ("simplify", 2),
    ("devirt", 2),
    ("inline", 1),
    ("dce", 1),
    ("globals", 1),
    ("mem2reg", 1),
    ("inline", 3),
    ("dce", 3),
    ("mem2reg", 3),
    ("simplify", 1),
    ("sccp", 3),
    ("cfg", 1),
    ("cse", 2),
    ("nilcheck", 1),
    ("bce", 2),
    ("dce", 1),
    ("escape", 1),
    ("fuse", 3),
    ("speculate", 3),
    ("inline", 3),
    ("unfold", 3),
    ("unroll", 3),
    ("cfg", 3),
    ("simplify", 3),
    ("dce", 3),
    ("licm", 3),
    ("version", 3),
    ("chases", 2),
)


class OrderConstraint(NamedTuple):
    """From `min_level` on, the default schedule runs `passes` in this order. Others may run in between."""

    min_level: int
    passes: tuple[str, ...]
    reason: str


# A test checks these. The first is needed for correctness, and the others for performance.
ORDER_CONSTRAINTS = [
    OrderConstraint(min_level, tuple(passes.split()), reason)
    for min_level, passes, reason in (
        (0, "polls stores", "A store must not be sunk past a poll, where the loop may be interrupted."),
        (1, "mem2reg inline", "The inliner finds call targets through values, not through memory."),
        (1, "inline dce mem2reg", "Once an inlined closure is dead, its captured variables can be promoted."),
        (1, "inline globals", "Each call that remains reloads the local copies."),
        (1, "globals mem2reg", "The local copies are variables in memory."),
        (1, "inline simplify", "Inlining brings constant arguments to their uses."),
        (1, "inline simplify cfg", "Inlining leaves constant branches, and blocks to merge."),
        (1, "inline escape", "An inlined constructor's result can stay in its caller's frame."),
        (1, "cfg dce escape", "A dead use must not make a variable escape."),
        (2, "mem2reg simplify devirt", "Folding an interface value's PACK exposes its itab."),
        (2, "devirt inline", "The inliner needs direct calls."),
        (2, "cse nilcheck", "Nil check elimination recognizes a pointer by its identity."),
        (2, "cse bce", "Bounds check elimination recognizes an index by its identity."),
        (3, "inline mem2reg inline dce mem2reg", "A second round inlines closures that were in variables."),
        (3, "inline simplify sccp cfg", "Only loop-carried constants are left for the solver."),
        (3, "escape fuse dce", "A fused closure has no escape summary, and leaves the old closures dead."),
        (3, "devirt inline speculate inline", "Only unknown targets are predicted, and then inlined."),
        (3, "unroll cfg simplify", "The unrolled iterations merge, and each has a constant counter."),
        (3, "unroll version", "Unrolling can make the enclosing loop an innermost one."),
        (3, "licm version", "Hoisting leaves less code to duplicate."),
        (3, "bce version", "Only a loop that still has checks is worth duplicating."),
        (3, "version chases", "A loop with a cold block is not versioned."),
    )
]


def get_default_passes(level: int) -> tuple[str, ...]:
    """Return the names of the optional passes that the optimization `level` runs, in order."""
    return tuple(name for name, min_level in _DEFAULT_PIPELINE if level >= min_level)


def schedule_passes(options: PassOptions) -> tuple[list[Pass], list[Pass], list[Pass]]:
    """Return the optional passes before and after a body is saved for inlining, and the required passes.

    Raise GocellError if `options.passes` names an unknown pass.
    """
    passes_by_name = OPTIONAL_PASSES | {entry.name: entry for entry in options.custom_passes}
    for name in options.passes:
        if name not in passes_by_name:
            raise GocellError(f"unknown pass {name!r}; the passes are {', '.join(passes_by_name)}")
    passes = [passes_by_name[name] for name in options.passes]
    expanding = (index for index, entry in enumerate(passes) if entry.name in _CODE_EXPANDING_PASSES)
    split = next(expanding, len(passes))
    required = [POLLS_PASS, STORES_PASS, LOWER_PASS] if options.polls else [LOWER_PASS]
    return passes[:split], passes[split:], required
