"""Function calls.

A call is lowered in two steps, because go, defer and method values separate them: `prepare_call` evaluates
the callee and the arguments, and `PreparedCall.emit_call` makes the call, possibly in another function.

    f(x)        call main.f, x
    fn(x)       nil_check fn; call fn, x                      fn is a func value
    g(x, y)     a = alloc [2]T; a[0] = x; a[1] = y; call main.g, pack(a, 2, 2)      g is variadic
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..abi.representation import VOID, get_result_type
from ..ssa.edit import make_zero
from ..ssa.ir import FuncRef, Instr, Op, Storage, Value
from ..syntax import nodes
from ..types.model import Array, Builtin, Func, Signature
from ..types.sizes import has_pointers
from . import builtins, conversions, expressions, methods, order, slices
from .function_builder import FunctionBuilder, Operand


class PreparedCall(NamedTuple):
    """A call whose `operands` are evaluated. `emit_call` takes a builder and its view of the operands."""

    operands: list[Value]
    emit_call: Callable[[FunctionBuilder, Sequence[Value]], Value]
    as_func_value: Value | None = None  # the callee, if it is a func value with no parameters or results


def lower_call(builder: FunctionBuilder, expr: nodes.Call) -> Value:
    prepared = prepare_call(builder, expr)
    builder.pos = expr.func.end
    return prepared.emit_call(builder, prepared.operands)


def prepare_call(builder: FunctionBuilder, expr: nodes.Call) -> PreparedCall:
    """Evaluate the callee and arguments of `expr`, and return the call still to emit."""
    func = nodes.strip_parentheses(expr.func)
    name = _get_callee_name(builder, func)
    declared = builder.info.uses[name] if name else None
    if isinstance(declared, Builtin):
        return builtins.prepare_call(builder, declared.name, expr)
    signature = builder.get_type(func).underlying
    assert isinstance(signature, Signature)
    order.lower_side_effects(builder, (func, *expr.args))
    if name and isinstance(declared, Func):
        callee = _prepare_direct_call(expressions.resolve_function(builder, name, declared), [])
    elif isinstance(func, nodes.Selector) and methods.is_method(builder, func):
        callee = methods.prepare_method_call(builder, func)
    else:
        callee = _prepare_indirect_call(expressions.lower_value(builder, func), signature)
    actuals = expressions.lower_operands(builder, expr.args)
    arguments = _convert_arguments(builder, expr, actuals, signature)
    prepared = callee._replace(operands=callee.operands + arguments)
    if isinstance(func, nodes.Selector) and func in builder.info.selections:
        declared = builder.info.selections[func].obj
    if isinstance(declared, Func) and "go:uintptrescapes" in declared.directives:
        return _keep_converted_pointers_alive(prepared, actuals)
    return prepared


def _keep_converted_pointers_alive(prepared: PreparedCall, actuals: list[Operand]) -> PreparedCall:
    """Extend `prepared` so that the p of each argument `uintptr(p)` stays alive until the call returns."""
    converted = [x for x, _ in actuals if isinstance(x, Instr) and x.op is Op.CONVERT]
    pointers = [x.args[0] for x in converted if has_pointers(x.args[0].type)]
    count = len(prepared.operands)

    def emit_call(builder: FunctionBuilder, operands: Sequence[Value]) -> Value:
        result = prepared.emit_call(builder, operands[:count])
        for pointer in operands[count:]:
            builder.call_runtime("KeepAlive", VOID, pointer)
        return result

    return PreparedCall(prepared.operands + pointers, emit_call)


def _get_callee_name(builder: FunctionBuilder, func: nodes.Expr) -> nodes.Name | None:
    """Return the identifier f if `func` has the form f, pkg.f or f[T]."""
    if isinstance(func, nodes.Index) and isinstance(builder.get_type(func.x), Signature):
        func = nodes.strip_parentheses(func.x)
    if isinstance(func, nodes.Selector) and func not in builder.info.selections:
        return func.name
    return func if isinstance(func, nodes.Name) else None


def _prepare_direct_call(ref: FuncRef, operands: list[Value]) -> PreparedCall:
    return PreparedCall(operands, lambda builder, operands: builder.emit_call(ref, operands))


def _prepare_indirect_call(func: Value, signature: Signature) -> PreparedCall:
    def emit_call(builder: FunctionBuilder, operands: Sequence[Value]) -> Value:
        if not isinstance(operands[0], FuncRef):
            builder.emit_nil_check(operands[0])
        return builder.emit(Op.CALL, get_result_type(signature), list(operands))

    return PreparedCall([func], emit_call, None if signature.params or signature.results else func)


def _convert_arguments(
    builder: FunctionBuilder, expr: nodes.Call, actuals: list[Operand], signature: Signature
) -> list[Value]:
    """Convert `actuals` to the parameter types of `signature`, packing variadic ones into a slice."""
    types = [param.type for param in signature.params]
    if not signature.variadic or expr.spread:
        return [conversions.convert_implicitly(builder, x, t) for x, t in zip(actuals, types, strict=True)]
    *fixed, rest = types
    arguments = [conversions.convert_implicitly(builder, x, t) for x, t in zip(actuals, fixed, strict=False)]
    elem = slices.get_element_type(rest)
    extra = [conversions.convert_implicitly(builder, x, elem) for x in actuals[len(fixed) :]]
    if not extra:
        return [*arguments, make_zero(rest)]
    array = builder.emit_alloc(Array(elem, len(extra)), Storage.HEAP)
    return [*arguments, slices.build_slice(builder, array, elem, extra)]
