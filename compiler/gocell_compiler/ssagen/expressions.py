"""Expressions: dispatch on the node, and the lowering of names, constants and logical operators.

An expression is lowered for its value, or as a condition that branches to one of two blocks.

    v = a && b          branch a -> then, done;  then: b; jump -> done;  done: v = phi false, b
    if a && b {...}     branch a -> and, else;   and: branch b -> then, else
"""

from collections.abc import Sequence
from fractions import Fraction

from ..ssa.intrinsics import get_intrinsic
from ..ssa.ir import Block, Const, FuncRef, Op, Value
from ..syntax import nodes
from ..types.constants import represent_constant
from ..types.model import ComplexConstant, Constant, Func, Map, Signature, Tuple, Type, Var
from ..types.predicates import is_complex, is_float, is_integer
from ..types.universe import BOOL
from . import (
    calls,
    channels,
    conversions,
    functions,
    interfaces,
    literals,
    lvalues,
    maps,
    methods,
    operators,
    order,
    slices,
    wrappers,
)
from .builder import FALSE, NIL, TRUE, IRBuilder
from .function_builder import FunctionBuilder, Operand


def lower_expression(builder: FunctionBuilder, expr: nodes.Expr) -> Value:
    """Lower the complete expression `expr`: its side effects in order, then its value."""
    order.lower_side_effects(builder, (expr,))
    return lower_value(builder, expr)


def lower_operand(builder: FunctionBuilder, expr: nodes.Expr) -> Operand:
    """Return `lower_value` of `expr`, with its source type."""
    return Operand(lower_value(builder, expr), builder.get_type(expr))


def lower_value_as_type(builder: FunctionBuilder, expr: nodes.Expr, t: Type) -> Value:
    """Return `lower_value` of `expr`, implicitly converted to `t`."""
    return conversions.convert_implicitly(builder, lower_operand(builder, expr), t)


def lower_value(builder: FunctionBuilder, expr: nodes.Expr) -> Value:
    """Return the value of `expr`. The caller has already run `order.lower_side_effects` on it."""
    if (constant_value := builder.info.values.get(expr)) is not None:
        return lower_constant(builder, constant_value, builder.get_type(expr))
    if evaluated := builder.evaluated.get(expr):
        return evaluated
    match expr:
        case nodes.Name():
            return _lower_name(builder, expr)
        case nodes.Selector():
            return _lower_selector(builder, expr)
        case nodes.Call() if expr in builder.info.conversions:
            return conversions.lower_conversion(builder, expr.args[0], builder.get_type(expr))
        case nodes.Call():
            return calls.lower_call(builder, expr)
        case nodes.Binary(op="&&" | "||"):
            return _lower_logical(builder, expr)
        case nodes.Binary():
            return operators.lower_binary(builder, expr)
        case nodes.Index():
            return _lower_index(builder, expr)
        case nodes.Paren():
            return lower_value(builder, expr.x)
        case nodes.Unary():
            return _lower_unary(builder, expr)
        case nodes.SliceExpr():
            return slices.lower_slice_expression(builder, expr)
        case nodes.CompositeLit():
            return literals.lower_composite(builder, expr)
        case nodes.FuncLit():
            return functions.lower_function_literal(builder, expr)
        case nodes.TypeAssert():
            return interfaces.lower_assertion(builder, expr)
    raise AssertionError(f"no value for {type(expr).__name__}")


def lower_operands(builder: FunctionBuilder, exprs: Sequence[nodes.Expr], count: int = 0) -> list[Operand]:
    """Lower an expression list, a multi-valued call or, if `count` is 2, a comma-ok expression."""
    if len(exprs) == 1 and isinstance(t := builder.info.types[exprs[0]], Tuple):
        results = builder.emit_unpack(lower_value(builder, exprs[0]))
        types = map(builder.substitute_type, t.types)
        return [Operand(x, result_type) for x, result_type in zip(results, types, strict=True)]
    if len(exprs) == 1 and count == 2:
        result, ok = _lower_comma_ok(builder, nodes.strip_parentheses(exprs[0]))
        return [Operand(result, builder.get_type(exprs[0])), Operand(ok, BOOL)]
    order.lower_side_effects(builder, exprs)
    return [lower_operand(builder, expr) for expr in exprs]


def _lower_comma_ok(builder: FunctionBuilder, expr: nodes.Expr) -> tuple[Value, Value]:
    """Lower a receive, map index or type assertion, and return its value and success flag."""
    if isinstance(expr, nodes.Unary):
        return channels.lower_receive(builder, expr)
    order.lower_side_effects(builder, (expr,))
    if isinstance(expr, nodes.Index):
        return maps.lower_lookup(builder, expr)
    assert isinstance(expr, nodes.TypeAssert)
    return interfaces.emit_comma_ok_assertion(builder, lower_operand(builder, expr.x), builder.get_type(expr))


def lower_constant(builder: IRBuilder, constant_value: Constant, t: Type) -> Value:
    """Return `constant_value` as a `t`. It is rounded here, since in generic code the checker could not."""
    if isinstance(constant_value, bool | bytes) or (isinstance(constant_value, int) and is_integer(t)):
        return Const(t, constant_value)
    real, imaginary = (
        (constant_value.real, constant_value.imag)
        if isinstance(constant_value, ComplexConstant)
        else (constant_value, 0)
    )
    if is_complex(t):
        part_type = operators.get_complex_part_type(t)
        return builder.emit_pack(t, *(lower_constant(builder, part, part_type) for part in (real, imaginary)))
    if is_float(t):
        rounded = represent_constant(real, t.underlying)
        assert isinstance(rounded, Fraction)
        return Const(t, float(rounded))
    return Const(t, int(real))


def lower_condition(builder: FunctionBuilder, expr: nodes.Expr, if_true: Block, if_false: Block) -> None:
    """Branch to `if_true` or `if_false` on `expr`, without materializing the value of && or ||."""
    match expr:
        case nodes.Paren():
            lower_condition(builder, expr.x, if_true, if_false)
        case nodes.Unary(op="!") if expr not in builder.info.values:
            lower_condition(builder, expr.x, if_false, if_true)
        case nodes.Binary(op="&&" | "||") if expr not in builder.info.values:
            _lower_short_circuit(builder, expr, if_true, if_false)
        case _:
            builder.emit_branch(lower_expression(builder, expr), if_true, if_false)


def _lower_short_circuit(
    builder: FunctionBuilder, expr: nodes.Binary, if_true: Block, if_false: Block
) -> None:
    """Lower && or || as a condition."""
    right = Block("and" if expr.op == "&&" else "or")
    if expr.op == "&&":
        lower_condition(builder, expr.x, right, if_false)
    else:
        lower_condition(builder, expr.x, if_true, right)
    builder.start_block(right)
    lower_condition(builder, expr.y, if_true, if_false)


def _lower_logical(builder: FunctionBuilder, expr: nodes.Binary) -> Value:
    """Lower && or || for its value."""
    if isinstance(expr.x, nodes.Binary) and expr.x.op in ("&&", "||"):
        return _lower_logical_chain(builder, expr)
    left = lower_expression(builder, expr.x)
    if expr.op == "&&":
        return builder.emit_conditional(left, lambda: lower_expression(builder, expr.y), FALSE)
    return builder.emit_conditional(builder.emit_not(left), lambda: lower_expression(builder, expr.y), TRUE)


def _lower_logical_chain(builder: FunctionBuilder, expr: nodes.Binary) -> Value:
    """Lower `a && b && c` with one phi. With a phi per operator, jump threading would take quadratic time."""
    right, decided, done = Block("if.then"), Block("if.else"), Block("if.done")
    is_and = expr.op == "&&"
    lower_condition(builder, expr.x, *((right, decided) if is_and else (decided, right)))
    builder.start_block(decided)
    builder.emit_jump(done)
    builder.start_block(right)
    last = lower_expression(builder, expr.y)
    builder.fall_through_to_block(done)
    return builder.emit(Op.PHI, BOOL, [FALSE if is_and else TRUE, last])


def _lower_name(builder: FunctionBuilder, name: nodes.Name) -> Value:
    """Return the value of the variable, function or nil that `name` denotes."""
    obj = builder.info.uses[name]
    if isinstance(obj, Var):
        return builder.read_variable(obj)
    if isinstance(obj, Func):
        ref = resolve_function(builder, name, obj)
        if get_intrinsic(ref.symbol):
            return wrappers.request_intrinsic_wrapper(builder.generator, ref)
        return ref
    return NIL


def resolve_function(builder: FunctionBuilder, name: nodes.Name, func: Func) -> FuncRef:
    """Return a reference to `func`, instantiated with the type arguments recorded for its use at `name`."""
    type_args = tuple(map(builder.substitute_type, builder.info.type_args.get(name, ())))
    return builder.generator.request_function(func, type_args)


def _lower_selector(builder: FunctionBuilder, expr: nodes.Selector) -> Value:
    """Lower a qualified identifier, a field selection, a method value or a method expression."""
    selection = builder.info.selections.get(expr)
    if selection is None:
        return _lower_name(builder, expr.name)
    if selection.kind == "field":
        return lvalues.lower_lvalue(builder, expr).load_value(builder)
    if selection.kind == "method":
        return methods.lower_method_value(builder, expr)
    receiver_type = builder.get_type(expr.x)
    return builder.generator.request_method(receiver_type, methods.resolve_selection(builder, expr))


def _lower_index(builder: FunctionBuilder, expr: nodes.Index) -> Value:
    indexed = builder.get_type(expr.x).underlying
    if isinstance(indexed, Signature):  # an instantiation: the type arguments are recorded for the name
        return lower_value(builder, expr.x)
    if isinstance(indexed, Map):
        return maps.lower_lookup(builder, expr)[0]
    return lvalues.lower_lvalue(builder, expr).load_value(builder)


def _lower_unary(builder: FunctionBuilder, expr: nodes.Unary) -> Value:
    match expr.op:
        case "*":
            return lvalues.lower_lvalue(builder, expr).load_value(builder)
        case "&" if isinstance(literal := nodes.strip_parentheses(expr.x), nodes.CompositeLit):
            return literals.allocate_composite(builder, literal, builder.get_type(literal))
        case "&":
            return lvalues.lower_address(builder, expr.x)
        case "<-":
            return channels.lower_receive(builder, expr)[0]
        case "+":
            return lower_value(builder, expr.x)
        case "-":
            return operators.emit_negation(builder, lower_value(builder, expr.x))
    return builder.emit(Op.NOT, builder.get_type(expr), [lower_value(builder, expr.x)])
