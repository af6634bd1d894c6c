"""The pass manager: runs the pipeline over a module's call graph, bottom-up.

Each strongly connected component of the graph is a *group*, whose functions go through each pass together.
A finished group leaves a `Summary` of each function, which the passes over its callers read.
"""

from dataclasses import replace
from time import perf_counter

from ..ssa.dominators import compute_reverse_postorder
from ..ssa.ir import FuncRef, Function
from ..ssa.verifier import verify_function
from ..support.graphs import find_strongly_connected_components
from .analysis.call_targets import find_call_targets
from .calls.inlining import build_inlinable_body, can_return
from .context import Context, Pass, PassOptions
from .escape.escape_annotations import get_declared_leaks
from .lowering import stack_maps
from .optimization_budget import UNOPTIMIZED, mark_over_budget_functions
from .registry import schedule_passes
from .summary import Summary, SummaryLookup
lazy from ..ssagen.generator import Generator


def optimize_functions(
    functions: list[Function],
    get_external_summary: SummaryLookup,
    generator: Generator,
    options: PassOptions,
) -> dict[str, Summary]:
    """Optimize and lower `functions` in place, and return their summaries by symbol.

    `get_external_summary` is called at most once for each function that is defined elsewhere.
    """
    manager = _PassManager(functions, get_external_summary, generator, options)
    for group in manager.groups:
        manager.optimize_group(group)
    return {
        function.symbol: summary
        for function in functions
        if (summary := manager.summaries.get(function.symbol))
    }


class _PassManager:
    """The groups of one module, and the summaries of those that are finished."""

    def __init__(
        self,
        functions: list[Function],
        get_external_summary: SummaryLookup,
        generator: Generator,
        options: PassOptions,
    ) -> None:
        self.get_external_summary = get_external_summary
        self.generator = generator
        self.options = options
        self.minimal_options = replace(options, passes=("mem2reg",) * ("mem2reg" in options.passes))
        self.schedules = schedule_passes(options), schedule_passes(self.minimal_options)
        mark_over_budget_functions(functions)
        self.summaries: dict[str, Summary | None] = {
            function.symbol: Summary(leaks)
            for function in functions
            if not function.blocks and (leaks := get_declared_leaks(function))
        }
        defined = {function.symbol: function for function in functions if function.blocks}

        def get_referenced_functions(function: Function) -> list[Function]:
            return [
                defined[arg.symbol]
                for block in function.blocks
                for instr in block.instrs
                for arg in instr.args
                if type(arg) is FuncRef and arg.symbol in defined
            ]

        self.call_targets = find_call_targets(
            [*functions, *options.external_functions] if "speculate" in options.passes else []
        )
        self.groups = find_strongly_connected_components(defined.values(), get_referenced_functions)
        self.pending_groups = {function.symbol: group for group in self.groups for function in group}

    def get_summary(self, symbol: str) -> Summary | None:
        """Return the summary of `symbol`, and first optimize its group if that is still pending.

        It is None for an unknown function, and for one whose group is being optimized.
        """
        if symbol in self.pending_groups:  # a pass has turned an indirect call into a direct one
            self.optimize_group(self.pending_groups[symbol])
        elif symbol not in self.summaries:
            self.summaries[symbol] = self.get_external_summary(symbol)
        return self.summaries[symbol]

    def optimize_group(self, group: list[Function]) -> None:
        """Run the whole pipeline over `group` and record its summaries, unless that has begun already."""
        if group[0].symbol not in self.pending_groups:
            return
        for function in group:
            del self.pending_groups[function.symbol]
            self.summaries[function.symbol] = None
            if self.options.verify:
                verify_function(function, "ssagen")
        is_unoptimized = any(UNOPTIMIZED in function.directives for function in group)
        options = self.minimal_options if is_unoptimized else self.options
        early, late, required = self.schedules[is_unoptimized]
        context = Context(options, self.generator, group, self.get_summary, self.call_targets)
        self.run_passes(early, context)
        is_inlining_enabled = "inline" in options.passes
        bodies = [
            build_inlinable_body(function, context) if is_inlining_enabled else None for function in group
        ]
        self.run_passes(late, context)
        forces_collection = stack_maps.may_force_collection(group, self.get_summary)
        for function, body in zip(group, bodies, strict=True):
            leaks = get_declared_leaks(function) or context.leaks.get(function.symbol)
            inlined = tuple(context.inlined.get(function, ()))
            self.summaries[function.symbol] = Summary(
                leaks, body, inlined, can_return(function), forces_collection
            )
            if forces_collection:
                stack_maps.mark_stack_map_calls(function, context)
        if self.options.before_lowering:
            for function in group:
                self.options.before_lowering(function)
        self.run_passes(required, context)
        for function in group:
            function.blocks = compute_reverse_postorder(function)

    def run_passes(self, passes: list[Pass], context: Context) -> None:
        """Run each of `passes` over every function of `context.group`."""
        for name, run, _ in passes:
            context.pass_name = name
            for function in context.group:
                start = perf_counter()
                try:
                    run(function, context)
                except Exception as error:
                    error.add_note(f"in pass {name}, on {function.symbol}")
                    raise
                if self.options.observer:
                    self.options.observer(name, function, perf_counter() - start)
                if self.options.verify:
                    verify_function(function, name)
