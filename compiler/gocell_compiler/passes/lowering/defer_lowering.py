"""Defer lowering: expands the runtime calls that maintain a function's deferred calls into loads and stores.

A goroutine has a linked list of frames that defer, and each frame a linked list of records. The earlier
passes see calls, whose effects they know. The pass `lower` runs this if `inline` is enabled, and otherwise
the runtime's functions of the same names are called.

Example of `lower`, after `inline`:

    func g() {}
    func f() { defer g() }

    Before:
    ...
        t0 = alloc {stack} : *[3]unsafe.Pointer  // defers
        call runtime.deferEnter, t0
    ...

    After:
    ...
        t0 = alloc {stack} : *[3]unsafe.Pointer  // defers
        t1 = intrinsic 8 {thread_load} : unsafe.Pointer
        t2 = field t1 {deferFrames} : *unsafe.Pointer
        t3 = load t2 : unsafe.Pointer
        t4 = field t0 {outer} : *unsafe.Pointer
        store t4, t3
        intrinsic {compiler_barrier}
        t5 = field t1 {deferFrames} : *unsafe.Pointer
        store t5, t0
        intrinsic {compiler_barrier}
    ...
"""

from collections.abc import Callable

from ...abi import runtime_layout as layout
from ...ssa.edit import DELETE, Builder, rewrite_instructions
from ...ssa.intrinsics import Intrinsic
from ...ssa.ir import Const, FieldRef, FuncRef, Function, Instr, Op, Value
from ...types.model import Pointer
from ...types.universe import UINTPTR, UNSAFE_POINTER

_CURRENT_GOROUTINE = Const(UINTPTR, layout.THREAD_CURRENT)
_FRAMES = FieldRef(0, layout.GOROUTINE_DEFER_FRAMES, "deferFrames")
_OUTER = FieldRef(0, layout.DEFER_FRAME_OUTER, "outer")
_CALLS = FieldRef(1, layout.DEFER_FRAME_CALLS, "calls")
_OLDER = FieldRef(0, layout.DEFER_RECORD_OLDER, "older")
_CALL = FieldRef(1, layout.DEFER_RECORD_CALL, "call")


def lower_defer_calls(function: Function) -> None:
    def lower_call(call: Instr, builder: Builder) -> Value | None:
        callee, *args = call.args
        if type(callee) is not FuncRef or callee.symbol not in _EXPANSIONS:
            return None
        _EXPANSIONS[callee.symbol](builder, *args)
        return DELETE

    rewrite_instructions(function, lower_call, (Op.CALL,))


def _emit_defer_enter(builder: Builder, frame: Value) -> None:
    """Push `frame` on the goroutine's list of frames."""
    goroutine = _load_current_goroutine(builder)
    _store_field(builder, frame, _OUTER, _load_field(builder, goroutine, _FRAMES))
    _publish_field(builder, goroutine, _FRAMES, frame)


def _emit_defer_exit(builder: Builder, frame: Value) -> None:
    """Pop `frame` from the goroutine's list of frames."""
    _publish_field(builder, _load_current_goroutine(builder), _FRAMES, _load_field(builder, frame, _OUTER))


def _emit_defer_push(builder: Builder, frame: Value, record: Value, call: Value) -> None:
    """Store `call` in `record`, and push that on the list of `frame`."""
    _store_field(builder, record, _OLDER, _load_field(builder, frame, _CALLS))
    _store_field(builder, record, _CALL, call)
    _publish_field(builder, frame, _CALLS, record)


def _emit_defer_pop(builder: Builder, frame: Value, record: Value) -> None:
    """Pop `record` from the list of `frame`."""
    _publish_field(builder, frame, _CALLS, _load_field(builder, record, _OLDER))


_EXPANSIONS: dict[str, Callable[..., None]] = {
    "runtime.deferEnter": _emit_defer_enter,
    "runtime.deferExit": _emit_defer_exit,
    "runtime.deferPush": _emit_defer_push,
    "runtime.deferPop": _emit_defer_pop,
}


def _load_current_goroutine(builder: Builder) -> Value:
    return builder.emit(Op.INTRINSIC, UNSAFE_POINTER, _CURRENT_GOROUTINE, aux=Intrinsic("thread_load"))


def _emit_field_address(builder: Builder, record: Value, field: FieldRef) -> Value:
    return builder.emit(Op.FIELD, Pointer(UNSAFE_POINTER), record, aux=field)


def _load_field(builder: Builder, record: Value, field: FieldRef) -> Value:
    return builder.emit(Op.LOAD, UNSAFE_POINTER, _emit_field_address(builder, record, field))


def _store_field(builder: Builder, record: Value, field: FieldRef, value: Value) -> None:
    builder.emit_effect(Op.STORE, _emit_field_address(builder, record, field), value)


def _publish_field(builder: Builder, record: Value, field: FieldRef, value: Value) -> None:
    """Store `value` between compiler barriers: a fault or stack overflow may read the lists at any time."""
    builder.emit_effect(Op.INTRINSIC, aux=Intrinsic("compiler_barrier"))
    _store_field(builder, record, field, value)
    builder.emit_effect(Op.INTRINSIC, aux=Intrinsic("compiler_barrier"))
