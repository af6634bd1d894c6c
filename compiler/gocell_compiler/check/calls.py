"""Call expressions, which may also be conversions or calls of built-ins. Spec: "Calls"."""

from ..syntax import nodes
from ..types.model import Signature, Slice, Tuple, Type
from ..types.typesets import get_core_type, get_specific_types
from ..types.universe import INVALID
from . import arity, builtins, conversions, expressions, generics
from .assignability import check_assignable
from .context import Checker
from .messages import explain_missing_core_type
from .operands import Operand, create_invalid_operand


def check_call(c: Checker, expr: nodes.Call) -> Operand:
    return apply_callee(c, expr, expressions.dispatch_expression(c, expr.func))


def apply_callee(c: Checker, expr: nodes.Call, callee: Operand, args: list[Operand] | None = None) -> Operand:
    """Check `expr`, given its checked `callee`. A dialect may pass checked `args` too."""
    if callee.mode == "built-in":
        return builtins.check_builtin_call(c, expr, args)
    if callee.mode == "type":
        callee = expressions.require_instantiated(c, callee)
        if callee.mode == "type":
            return conversions.check_conversion(c, expr, callee.type)
    signature = callee.type if type(callee.type) is Signature else _check_callable(c, callee)
    if signature is None:
        expressions.mark_used(c, expr.args)
        return create_invalid_operand(expr)
    instance = pass_arguments(c, expr, signature, args or check_arguments(c, expr))
    if instance is None:
        return create_invalid_operand(expr)
    results = instance.results
    if len(results) == 1:
        t = results[0].type
        return create_invalid_operand(expr) if t is INVALID else Operand("value", expr, t)
    return Operand("value" if results else "no value", expr, Tuple([result.type for result in results]))


def _check_callable(c: Checker, callee: Operand) -> Signature | None:
    """Return the signature of `callee`, or report that it is not a function. Spec: "Calls"."""
    if expressions.require_single_value(c, callee).mode == "invalid":
        return None
    if isinstance(core := get_core_type(callee.type), Signature):
        return core
    other = next(
        (t for t in get_specific_types(callee.type) if not isinstance(t.underlying, Signature)), None
    )
    reason = t"{other} is not a function" if other else explain_missing_core_type(callee.type)
    c.report_error(callee.expr, t"invalid operation: cannot call {callee}: {reason}")
    return None


def check_arguments(c: Checker, expr: nodes.Call) -> list[Operand]:
    """Return the operands of the arguments of `expr`, expanding a lone call with several results.

    A generic function among them stays generic: its type arguments are inferred with the callee's.
    """
    if len(expr.args) == 1:
        return expressions.expand_values(c, expressions.dispatch_expression(c, expr.args[0]))
    return [
        expressions.require_single_value(c, expressions.dispatch_expression(c, argument))
        for argument in expr.args
    ]


def pass_arguments(
    c: Checker, expr: nodes.Call, signature: Signature, args: list[Operand]
) -> Signature | None:
    """Assign `args` to the parameters of `signature`. Spec: "Calls".

    Return the signature, instantiated if it was generic, or None if instantiation failed.
    """
    params = _match_parameter_types(c, expr, signature, args)
    generic = bool(signature.type_params)
    for x in args:
        if x.mode == "invalid":
            params = None
        elif type(x.type) is Signature and x.type.type_params:
            generic = True
    if params is not None and generic:
        instance = generics.infer_call(c, expr, signature, params, args)
        params = _match_parameter_types(c, expr, instance, args) if instance else None
        signature = instance or signature
    if params is None:
        return None if signature.type_params else signature
    for index, x in enumerate(args):
        if x.type is not params[index]:
            check_assignable(c, x, params[index], expr)
    return signature


def _match_parameter_types(
    c: Checker, expr: nodes.Call, signature: Signature, args: list[Operand]
) -> list[Type] | None:
    """Return the parameter type for each of `args`. Spec: "Passing arguments to ... parameters"."""
    types = [param.type for param in signature.params]
    if expr.spread:
        if not signature.variadic:
            c.report_error(expr, t"cannot use ... in call to non-variadic {expr.func}")
            return None
        if len(args) > len(expr.args):
            c.report_error(expr, t"cannot use ... with {len(args)}-valued {expr.args[0]}")
            return None
    elif signature.variadic and len(args) >= len(types) - 1:
        rest = types.pop()
        assert isinstance(rest, Slice)
        return types + [rest.elem] * (len(args) - len(types))
    if len(args) == len(types):
        return types
    arity.report_argument_count(c, expr, args, signature)
    return None
