"""The go and defer statements.

Both evaluate the call's operands at once, and pass the runtime a *thunk*: a func() that makes the call.

    go f(x)        runtime.newproc(closure(func() { f(x) }))
    defer f(x)     runtime.deferPush(frame, record, closure(func() { f(x) }))
    return         runtime.deferLeave(frame); return

A function that defers links its records into a list in its stack frame. If there are few defer statements
and none is nested in another statement, they are *open-coded*: each return makes the calls directly, and
only a panic reads the list.

If a deferred call might recover, the function's body becomes a closure that runtime.deferRun calls. A
recovered panic then returns from deferRun, and the results are intact in the enclosing frame.
"""

from collections.abc import Iterator

from ..abi.mangling import NESTED_DEFER_THUNK, NESTED_GO_THUNK, NESTED_PROTECTED_BODY
from ..abi.representation import VOID
from ..abi.runtime_layout import DEFER_FRAME_GUARD, DEFER_FRAME_SIZE, DEFER_RECORD_SIZE
from ..ssa.ir import FieldRef, FuncRef, FunctionKind, Instr, Op, Origin, Storage, Value
from ..syntax import nodes
from ..types.model import Array, Builtin, Func, Pointer, Signature, Var
from ..types.sizes import WORD
from ..types.universe import UINTPTR, UNSAFE_POINTER
from . import calls, functions, statements, wrappers
from .function_builder import FunctionBuilder

_DEFER_FRAME = Array(UNSAFE_POINTER, DEFER_FRAME_SIZE // WORD)
_DEFER_RECORD = Array(UNSAFE_POINTER, DEFER_RECORD_SIZE // WORD)
_GUARD = FieldRef(2, DEFER_FRAME_GUARD, "guard")
_THUNK = Signature([], [])
_BODY = Signature([Var("guard", UINTPTR)], [])
_MAX_CALLS_AT_EXITS = 16


def walk_statements(body: list[nodes.Stmt]) -> Iterator[nodes.Node]:
    """Yield the statements in `body` at any depth, except those in function literals."""
    stack: list[nodes.Node] = list(body)
    while stack:
        node = stack.pop()
        yield node
        if not isinstance(node, nodes.Assign | nodes.ExprStmt | nodes.Return):
            stack.extend(child for child in nodes.iter_children(node) if not isinstance(child, nodes.Expr))


def lower_body_with_defers(builder: FunctionBuilder, body: list[nodes.Stmt], end: int) -> None:
    """Lower the function body `body`, which ends at position `end`, with any setup that its defers need."""
    inside = list(walk_statements(body))
    deferred = [stmt for stmt in inside if isinstance(stmt, nodes.Defer)]
    if not deferred:
        statements.lower_statements(builder, body)
        return
    activation = builder.activation
    # A goto can repeat a defer statement.
    activation.defers_on_heap = any(isinstance(s, nodes.Branch) and s.keyword == "goto" for s in inside)
    is_unconditional = len(deferred) == sum(isinstance(stmt, nodes.Defer) for stmt in body)
    calls_at_exits = len(deferred) * (1 + sum(isinstance(stmt, nodes.Return) for stmt in inside))
    if is_unconditional and not activation.defers_on_heap and calls_at_exits <= _MAX_CALLS_AT_EXITS:
        activation.pending_defers = []
    functions.declare_results(builder)
    if any(_may_recover(builder, stmt) for stmt in deferred):
        _lower_protected_body(builder, body, end)
    else:
        _enter_defer_frame(builder)
        statements.lower_statements(builder, body)


def _enter_defer_frame(builder: FunctionBuilder, guard: Value | None = None) -> None:
    """Allocate and register the function's runtime.deferFrame. `guard` is where a recovery resumes."""
    address = builder.emit_alloc(_DEFER_FRAME)
    if guard:
        builder.emit_store(builder.emit(Op.FIELD, Pointer(UINTPTR), [address], _GUARD), guard)
    builder.activation.defer_frame = Var("defers", UNSAFE_POINTER)
    builder.declare_variable(builder.activation.defer_frame, address)
    builder.call_runtime("deferEnter", VOID, address)


def _lower_protected_body(builder: FunctionBuilder, body: list[nodes.Stmt], end: int) -> None:
    """Lower `body` as a closure that runs under runtime.deferRun, so that a panic in it can be recovered."""
    activation = builder.activation
    inner = activation.protected_body = functions.begin_nested_function(
        builder, FunctionKind.PROTECTED_BODY, NESTED_PROTECTED_BODY, _BODY
    )
    inner.activation = activation
    # In a traceback the closure stands for the function.
    inner.origin = inner.function.origin = builder.origin
    builder.origin = Origin(builder.origin.name, builder.origin.file, builder.origin.pos, is_wrapper=True)
    for instr in builder.block.instrs:
        instr.origin = builder.origin
    builder.function.origin = builder.origin
    _enter_defer_frame(inner, inner.function.params[0])
    statements.lower_statements(inner, body)
    inner.pos = end
    statements.emit_function_exit(inner)
    builder.call_runtime("deferRun", VOID, functions.finish_closure(builder, inner, Storage.STACK))
    activation.defer_frame = None
    statements.emit_function_exit(builder)


def emit_deferred_calls(builder: FunctionBuilder) -> None:
    """Emit the code that runs the function's deferred calls, if it has any, at a return."""
    activation = builder.activation
    if not activation.defer_frame:
        return
    address = builder.read_variable(activation.defer_frame)
    if activation.pending_defers is None:
        builder.call_runtime("deferLeave", VOID, address)
        return
    for record, thunk in reversed(activation.pending_defers):
        builder.call_runtime("deferPop", VOID, address, record)
        is_known = isinstance(thunk, FuncRef) or (isinstance(thunk, Instr) and thunk.op is Op.CLOSURE)
        builder.emit(Op.CALL, VOID, [thunk if is_known else builder.emit_nil_check(thunk)])
    builder.call_runtime("deferExit", VOID, address)


def _may_recover(builder: FunctionBuilder, stmt: nodes.Defer) -> bool:
    """Return whether the function that `stmt` defers may call recover. An unknown callee may."""
    match nodes.strip_parentheses(_get_call(stmt).func):
        case nodes.FuncLit() as literal:
            return literal in builder.info.recovering_literals
        case nodes.Selector() as selector if selector in builder.info.selections:
            method = builder.info.selections[selector].obj
            return not isinstance(method, Func) or not method.receiver or _calls_recover(method)
        case (nodes.Name() as name) | nodes.Selector(name=name):
            callee = builder.info.uses[name]
            return _calls_recover(callee) if isinstance(callee, Func) else not isinstance(callee, Builtin)
    return True


def _calls_recover(func: Func) -> bool:
    """Return whether `func` calls recover directly, or may because it is linked to another symbol."""
    return (func.origin or func).recovers or func.link_name is not None


def _get_call(stmt: nodes.Go | nodes.Defer) -> nodes.Call:
    call = nodes.strip_parentheses(stmt.call)
    assert isinstance(call, nodes.Call)
    return call


def _lower_call_to_thunk(
    builder: FunctionBuilder, stmt: nodes.Go | nodes.Defer, suffix: str, storage: Storage
) -> Value:
    """Evaluate the operands of the call in `stmt`, and return a func() that makes the call."""
    call = calls.prepare_call(builder, _get_call(stmt))
    builder.pos = stmt.pos
    return call.as_func_value or wrappers.build_thunk(builder, suffix, _THUNK, call, storage)


def lower_go(builder: FunctionBuilder, stmt: nodes.Go) -> None:
    builder.call_runtime("newproc", VOID, _lower_call_to_thunk(builder, stmt, NESTED_GO_THUNK, Storage.HEAP))


def lower_defer(builder: FunctionBuilder, stmt: nodes.Defer) -> None:
    activation = builder.activation
    assert activation.defer_frame
    on_heap = activation.defers_on_heap or any(target.continue_block for target in builder.branch_targets)
    storage = Storage.HEAP if on_heap else Storage.STACK
    thunk = _lower_call_to_thunk(builder, stmt, NESTED_DEFER_THUNK, storage)
    if on_heap:
        builder.call_runtime("deferPushHeap", VOID, builder.read_variable(activation.defer_frame), thunk)
        return
    record = builder.emit_alloc(_DEFER_RECORD)
    builder.call_runtime("deferPush", VOID, builder.read_variable(activation.defer_frame), record, thunk)
    if activation.pending_defers is not None:
        activation.pending_defers.append((record, thunk))
