"""The entry points for checking an expression, and the rules for names and literals.

From the most permissive: `dispatch_expression`, `check_expression`, `check_value`.
"""

from collections.abc import Iterable
from fractions import Fraction

from ..syntax import literals, nodes
from ..types import constants, reals, universe
from ..types.model import (
    Builtin,
    ComplexConstant,
    Const,
    Object,
    PackageName,
    Signature,
    Tuple,
    Type,
    TypeName,
    Var,
)
from ..types.universe import INVALID
from . import constant_folding, declarations, generics, scopes, signatures, statements, type_expressions
from .context import Checker, FunctionContext
from .messages import is_cascading_error
from .operands import VALUE_MODES, AssignmentTarget, Operand, create_invalid_operand

MAX_LITERAL_LENGTH = 10_000  # of a number


def dispatch_expression(c: Checker, expr: nodes.Expr) -> Operand:
    """Apply the rule for `expr` and record the result, which may even be a generic function or type."""
    x = c.state.dialect.expressions[type(expr)](c, expr)
    c.info.types[expr] = x.type
    if x.value is not None:
        c.info.values[expr] = x.value
    return x


def record_operand(c: Checker, x: Operand) -> Operand:
    """Record the type and value of `x`, which did not come from `dispatch_expression`."""
    c.info.types[x.expr] = x.type
    if x.value is not None:
        c.info.values[x.expr] = x.value
    return x


def check_expression(c: Checker, expr: nodes.Expr, target: AssignmentTarget | None = None) -> Operand:
    """Check `expr`, which may be a type, a built-in or any number of values, but nothing generic.

    If it is assigned to `target`, that may determine the type arguments of a generic function.
    """
    if target is not None:
        c.expectation = expr, None if target.type is INVALID else target.type
    x = dispatch_expression(c, expr)
    return require_instantiated(c, x, target) if x.mode == "type" or type(x.type) is Signature else x


def require_instantiated(c: Checker, x: Operand, target: AssignmentTarget | None = None) -> Operand:
    """Reject a generic type, and infer the type arguments of a generic function. Spec: "Instantiations"."""
    if x.mode == "type":
        obj = get_denoted_object(c, x.expr)
        if isinstance(obj, TypeName) and type_expressions.get_type_params(obj):
            name = nodes.strip_parentheses(x.expr)
            return c.reject_expression(name, t"cannot use generic type {name} without instantiation")
    elif type(x.type) is Signature and x.type.type_params:
        return generics.infer_function_value(c, x, x.type, target)
    return x


def check_value(c: Checker, expr: nodes.Expr, target: AssignmentTarget | None = None) -> Operand:
    """Check that `expr` is exactly one value. `target` is as for `check_expression`."""
    if target is not None:
        c.expectation = expr, None if target.type is INVALID else target.type
    x = dispatch_expression(c, expr)
    kind = type(x.type)
    if x.mode in VALUE_MODES and kind is not Tuple and kind is not Signature:
        return x
    return require_single_value(c, require_instantiated(c, x, target))


def check_value_as(c: Checker, expr: nodes.Expr, expected: Type | None) -> Operand:
    """Check that `expr` is exactly one value. Only a dialect infers anything from the `expected` type."""
    c.expectation = expr, expected
    x = dispatch_expression(c, expr)
    return x if x.mode == "constant" else require_single_value(c, require_instantiated(c, x))


def require_single_value(c: Checker, x: Operand) -> Operand:
    """Return `x` if it is exactly one value, and otherwise report what it is. Spec: "Operands"."""
    if x.mode in VALUE_MODES:
        if type(x.type) is Tuple:
            return c.reject_expression(x.expr, t"multiple-value {x} in single-value context")
        return x
    if x.mode == "invalid" or (x.mode == "type" and is_cascading_error(t"{x.type}")):
        return create_invalid_operand(x.expr)
    problems = {"no value": "used as value", "built-in": "must be called", "type": "is not an expression"}
    return c.reject_expression(x.expr, t"{x} {problems[x.mode]}")


def expand_values(c: Checker, x: Operand) -> list[Operand]:
    """Return an operand for each result of the call `x`, or else the single value `x`."""
    if type(x.type) is Tuple and x.type.types:
        return [Operand("value", x.expr, t) for t in x.type.types]
    return [require_single_value(c, x)]


def mark_used(c: Checker, exprs: Iterable[nodes.Expr]) -> None:
    """Check `exprs`, which an error has left without a context, so that their names count as used."""
    for expr in exprs:
        if isinstance(expr, nodes.KeyValue):
            mark_used(c, [expr.value])
        elif isinstance(expr, nodes.CompositeLit) and expr.type is None:
            mark_used(c, expr.elements)
        elif not nodes.is_blank(expr):
            dispatch_expression(c, expr)


def get_denoted_object(c: Checker, expr: nodes.Expr) -> Object | None:
    """Return the object that the checked identifier or qualified identifier `expr` denotes."""
    expr = nodes.strip_parentheses(expr)
    if type(expr) is nodes.Selector:
        expr = expr.name
    return c.info.uses.get(expr) if type(expr) is nodes.Name else None


def check_name(c: Checker, expr: nodes.Name) -> Operand:
    """Spec: "Operands"."""
    return create_object_operand(c, expr, scopes.resolve_name(c, expr))


def create_object_operand(c: Checker, expr: nodes.Expr, obj: Object | None) -> Operand:
    """Return the operand for a use of `obj`, resolving its declaration if necessary. Spec: "Operands"."""
    state = c.state
    if type(obj) is Var:
        if obj.is_global:
            if state.unresolved or state.resolving:
                declarations.resolve_variable(c, obj)
        elif c.function is not None and obj.pos < c.function.literal_pos:
            obj.captured = True
        return create_invalid_operand(expr) if obj.type is INVALID else Operand("variable", expr, obj.type)
    if obj is None:
        return create_invalid_operand(expr)
    if type(obj) is TypeName:
        t = type_expressions.resolve_type_name(c, expr, obj)
        return create_invalid_operand(expr) if t is INVALID else Operand("type", expr, t)
    if type(obj) is Builtin:
        return Operand("built-in", expr, INVALID)
    if type(obj) is PackageName:
        return c.reject_expression(expr, t"use of package {obj.name} not in selector")
    if obj in state.unresolved:
        declarations.resolve_object(state, obj)
    if obj.type is INVALID:
        return create_invalid_operand(expr)
    if type(obj) is not Const or obj.value is None:
        return Operand("value", expr, obj.type)
    if obj.package is None and obj.name == "iota":
        iota = c.scope.lookup_name(declarations.IOTA_BINDING)
        if not isinstance(iota, Const):
            return c.reject_expression(expr, "cannot use iota outside constant declaration")
        return Operand("constant", expr, obj.type, iota.value)
    return Operand("constant", expr, obj.type, obj.value)


def check_basic_literal(c: Checker, expr: nodes.BasicLit) -> Operand:
    """Return the untyped constant that `expr` denotes. Spec: "Constants"."""
    kind, text = expr.kind, expr.text
    if kind == "string":
        return Operand("constant", expr, universe.UNTYPED_STRING, literals.decode_string(text))
    if kind == "rune":
        return Operand("constant", expr, universe.UNTYPED_RUNE, literals.decode_rune(text))
    if len(text) > MAX_LITERAL_LENGTH:
        return c.reject_expression(expr, t"excessively long constant: {text[:10]}... ({len(text)} chars)")
    if c.language_version < 13 and (feature := _find_go1_13_feature(expr)):
        c.require_version(13, expr, feature)
    if kind == "int":
        value = literals.decode_integer(text)
        if value.bit_length() > constants.MAX_INTEGER_BITS:
            return constant_folding.reject_overflow(c, expr)
        return Operand("constant", expr, universe.UNTYPED_INT, value)
    number = reals.create_real(*literals.decode_float(text))
    if constants.is_infinite(number):
        return c.reject_expression(expr, t"malformed constant: {text}")
    if kind == "float":
        return Operand("constant", expr, universe.UNTYPED_FLOAT, number)
    return Operand("constant", expr, universe.UNTYPED_COMPLEX, ComplexConstant(Fraction(0), number))


def _find_go1_13_feature(number: nodes.BasicLit) -> str | None:
    """Name the syntax in `number` that needs go1.13, if there is any. Spec: "Go 1.13"."""
    prefix = number.text[:2].lower()
    if "_" in number.text:
        return "underscore in numeric literal"
    if prefix == "0x" and number.kind != "int":
        return "hexadecimal floating-point literal"
    return {"0b": "binary literal", "0o": "0o/0O-style octal literal"}.get(prefix)


def check_function_literal(c: Checker, expr: nodes.FuncLit) -> Operand:
    """Spec: "Function literals"."""
    outer = c.open_scope()
    signature = signatures.check_signature(c, expr.type)
    parameter_scope, c.scope = c.scope, outer

    def check_body() -> None:
        saved_scope, c.scope = c.scope, parameter_scope
        function = FunctionContext(signature, literal_pos=expr.pos)
        statements.check_function_body(c, function, expr.body)
        if function.recovers:
            c.info.recovering_literals.add(expr)
        c.scope = saved_scope

    if c.state.resolving:
        c.defer_check(check_body)  # it may mention what is being declared
    else:
        check_body()
    return Operand("value", expr, signature)


def check_parenthesized(c: Checker, expr: nodes.Paren) -> Operand:
    x = dispatch_expression(c, expr.x)
    return Operand(x.mode, expr, x.type, x.value)


def check_key_value(c: Checker, expr: nodes.KeyValue) -> Operand:
    """Reject `key: value` outside a composite literal."""
    return c.reject_expression(expr, "no key:value expected")


def check_bad_expression(c: Checker, expr: nodes.BadExpr) -> Operand:
    """Skip an expression that the parser has already reported."""
    return create_invalid_operand(expr)
