"""Escape analysis (`escape`): allocates on the stack the variables that do not outlive their function.

A variable stays in the heap if its address can flow to unknown memory, to a result, or into a later iteration
of its loop, or if it is too large. Stacks never move, so a short-lived heap object may point into one.

`EscapeGraph` traces the flows in one function, and applies each callee's summary at a call. A recursive group
starts with empty summaries, and is analyzed again until none grows.

Example of `escape`:

    func f() *int { x, y := new(int), new(int); *y = *x; return y }

    Before:                               After:
    b0: entry                             b0: entry
        t0 = alloc {heap} : *int  // x        t0 = alloc {stack} : *int  // x
        t1 = alloc {heap} : *int  // y        t1 = alloc {heap} : *int  // y
        t2 = load t0 : int                    t2 = load t0 : int
        store t1, t2                          store t1, t2
        return t1                             return t1
"""

from ...ssa.edit import Builder, iter_phis
from ...ssa.ir import Block, FuncRef, Function, Instr, Op, Storage
from ...ssa.loops import Loop, find_blocks_in_cycles, is_reducible
from ...types.formatting import format_type
from ...types.model import Array, Pointer, Tuple
from ...types.sizes import get_type_size, has_pointers
from ...types.universe import UINT8
from ..analysis.addresses import get_pointee_type
from ..context import Context
from ..runtime_calls import emit_runtime_call
from ..summary import NO_LEAK, Leaks
from .allocation_remarks import find_runtime_allocations
from .append_stack_buffer import add_append_buffer
from .escape_annotations import get_declared_leaks
from .escape_graph import EscapeGraph

MAX_STACK_BYTES = 64 * 1024
_BUFFER_BYTES = 32


def allocate_on_stack(function: Function, context: Context) -> None:
    """Analyze all of `context.group` when `function` is its first member, and assign storage."""
    if function is context.group[0]:
        for member, graph in _solve_group(context).items():
            _assign_storage(member, graph, context)
            if context.options.remarks is not None:
                context.options.remarks.extend(find_runtime_allocations(member))


def _solve_group(context: Context) -> dict[Function, EscapeGraph]:
    """Compute `context.leaks` as a least fixpoint, and return each function's final escape graph."""
    group = context.group
    callers: dict[str, list[Function]] = {}
    for function in group:
        no_leaks = Leaks((NO_LEAK,) * len(function.params), (NO_LEAK,) * len(function.captures))
        context.leaks[function.symbol] = get_declared_leaks(function) or no_leaks
        callers[function.symbol] = []
    graphs: dict[Function, EscapeGraph] = {}
    worklist = dict.fromkeys(group)
    while worklist:
        function = worklist.popitem()[0]
        graph = EscapeGraph(function, context)
        if function not in graphs:
            for symbol in graph.group_dependencies:
                callers[symbol].append(function)
        graphs[function] = graph
        leaks = get_declared_leaks(function) or graph.leaks
        if leaks != context.leaks[function.symbol]:
            context.leaks[function.symbol] = leaks
            worklist = dict.fromkeys(callers[function.symbol]) | worklist
    return graphs


def _assign_storage(function: Function, graph: EscapeGraph, context: Context) -> None:
    """Move to the stack, or give a stack buffer to, each allocation of `function` that does not escape."""
    candidates: dict[Instr, Block] = {}
    grow_calls: list[Instr] = []
    for variable, block in graph.variables.items():
        if variable.aux is Storage.STACK:
            continue
        if type(variable.type) is Tuple:
            grow_calls.append(variable)
        elif variable in graph.escaped:
            _report_decision(variable, f"escapes to the heap: {graph.explain_escape(variable)}", context)
        elif variable.op is Op.ALLOC and get_type_size(get_pointee_type(variable)) > MAX_STACK_BYTES:
            _report_decision(variable, "is too large for the stack", context)
        else:
            candidates[variable] = block
    loop_carried = _find_loop_carried_variables(function, graph, candidates, context) if candidates else set()
    for variable in candidates:
        if variable in loop_carried:
            _report_decision(variable, "escapes to the heap: it outlives an iteration of its loop", context)
        elif variable.op is Op.CALL:
            _add_stack_buffer(variable, candidates[variable])
            _report_decision(variable, "stays on the stack if it is short", context)
        else:
            variable.aux = Storage.STACK
            _report_decision(variable, "stays on the stack", context)
    for grow_call in grow_calls:
        if grow_call not in graph.escaped and add_append_buffer(grow_call, function):
            context.remark(grow_call, "the slice's first array stays on the stack")


def _add_stack_buffer(call: Instr, block: Block) -> None:
    """Allocate a stack buffer in `block`, and redirect `call` to the callee's variant that takes one."""
    callee, *args = call.args
    assert isinstance(callee, FuncRef)
    builder = Builder([], call)
    buffer = builder.emit(Op.ALLOC, Pointer(Array(UINT8, _BUFFER_BYTES)), aux=Storage.STACK)
    call.args = emit_runtime_call(
        builder, callee.symbol.removeprefix("runtime.") + "In", call.type, buffer, *args
    ).args
    block.instrs.insert(block.instrs.index(call), buffer)


def _find_loop_carried_variables(
    function: Function, graph: EscapeGraph, candidates: dict[Instr, Block], context: Context
) -> set[Instr]:
    """Return those `candidates` whose address may reach a later iteration of their loop.

    A stack variable has one slot, which every iteration reuses. An address reaches the next iteration only
    through a phi in the header of its loop or an enclosing one, or through a variable from outside the loop.
    """
    if len(function.blocks) == 1:
        return set()
    dominators = context.get_dominator_tree(function)
    if not is_reducible(dominators):
        cyclic = find_blocks_in_cycles(function.blocks)
        return {variable for variable, block in candidates.items() if block in cyclic}

    loop_carried: set[Instr] = set()
    unvisited = dict(candidates)
    for loop in context.get_loops(function):
        inside = [variable for variable, block in unvisited.items() if block in loop.blocks]
        if not inside:
            continue
        carried_sources = [
            source
            for variable, sources in graph.contents.items()
            if graph.variables[variable] not in loop.blocks
            for source in sources
        ]
        enclosing: Loop | None = loop
        while enclosing:
            carried_sources += [(phi, 0) for phi in iter_phis(enclosing.header) if has_pointers(phi.type)]
            enclosing = enclosing.parent
        reached = graph.trace_sources(carried_sources)
        for variable in inside:
            del unvisited[variable]
            if reached.get(variable) == 0:
                loop_carried.add(variable)
    return loop_carried


def _report_decision(variable: Instr, decision: str, context: Context) -> None:
    """Emit a remark that names `variable`, followed by `decision`."""
    if context.options.remarks is None:
        return
    if variable.op is Op.CLOSURE:
        code = variable.args[0]
        subject = f"the closure {code.symbol}" if isinstance(code, FuncRef) else "a closure"
    elif variable.op is Op.CALL:
        subject = f"a new {format_type(variable.type)}"
    else:
        subject = variable.name or f"a new {format_type(get_pointee_type(variable))}"
    context.remark(variable, f"{subject} {decision}")
