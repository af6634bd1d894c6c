"""Expressions that denote types. Spec: "Types"."""

from collections.abc import Callable
from typing import Any

from ..syntax import nodes
from ..syntax.literals import decode_string
from ..types import model
from ..types.constants import to_int
from ..types.model import Field, Interface, Named, Object, Pointer, Type, TypeName, TypeParam
from ..types.predicates import is_comparable, is_integer, is_untyped
from ..types.substitution import instantiate_generic, substitute_type
from ..types.universe import INVALID, UNSAFE_POINTER
from . import aliases, declarations, expressions, generics, indexing, interfaces, limits, scopes, signatures
from .context import Checker, ExpressionRule
from .messages import Message
from .operands import Operand, create_invalid_operand

_OBJECT_KINDS: dict[type[Object], str] = {
    model.Const: "constant",
    model.Func: "function",
    model.PackageName: "package name",
    model.Builtin: "built-in function",
    model.Nil: "untyped nil",
}


def check_type(c: Checker, expr: nodes.Expr) -> Type:
    """Return and record the type that `expr` denotes, which is INVALID after an error."""
    t = c.info.types[expr] = _RULES.get(type(expr), _report_not_a_type)(c, expr)
    return t


def check_value_type(c: Checker, expr: nodes.Expr) -> Type:
    """Return the type that `expr` denotes, which must not be a constraint. Spec: "General interfaces"."""
    t = check_type(c, expr)
    if type(t) is Interface or (
        type(t) is Named and (t.definition is None or type(t.definition) is Interface)
    ):
        c.defer_check(lambda: interfaces.check_not_constraint(c, expr, t))
    return t


def check_type_operand(c: Checker, expr: nodes.Expr) -> Operand:
    """Check a type literal in the position of an expression, as in a conversion."""
    t = check_type(c, expr)
    return create_invalid_operand(expr) if t is INVALID else Operand("type", expr, t)


def _check_type_name(c: Checker, name: nodes.Name) -> Type:
    """Return the type that `name` denotes, rejecting a generic type and any object that is not a type."""
    obj = scopes.resolve_name(c, name)
    if isinstance(obj, TypeName):
        return reject_generic(c, name, obj).type if get_type_params(obj) else resolve_type_name(c, name, obj)
    if obj:
        c.state.used.add(obj)
        del c.info.uses[name]  # or `var v v` would seem to need its own value too
        c.report_error(name, t"{name.name} ({_describe_object_kind(c, obj)}) is not a type")
    return INVALID


def _describe_object_kind(c: Checker, obj: Object) -> str:
    """Return how errors classify `obj`, such as "local variable"."""
    if not isinstance(obj, model.Var):
        return _OBJECT_KINDS[type(obj)]
    if c.function and obj in c.function.signature.params:
        return "parameter"
    return "package-level variable" if obj.is_global else "local variable"


def resolve_type_name(c: Checker, at: nodes.Expr, obj: TypeName) -> Type:
    """Return the type that the use of `obj` at `at` denotes, resolving it if it is an alias."""
    if obj.package is None and obj.name in ("any", "comparable"):
        c.require_version(18, at, t"predeclared {obj.name}")
    if not obj.is_alias:
        return obj.type
    declarations.resolve_object(c.state, obj)
    return aliases.resolve_alias_use(c.state, obj, obj.type)


def _check_qualified_type_name(c: Checker, expr: nodes.Selector) -> Type:
    """Return the type `pkg.T`. Any other selector is not a type. Spec: "Qualified identifiers"."""
    qualifier = scopes.peek_name(c, expr.x.name) if isinstance(expr.x, nodes.Name) else None
    if not isinstance(qualifier, model.PackageName):
        x = expressions.dispatch_expression(c, expr.x)
        obj = expressions.get_denoted_object(c, expr.x)
        if isinstance(obj, TypeName) and get_type_params(obj):
            reject_generic(c, expr.x, obj)
        elif x.mode != "invalid" and not _is_cyclic(x.type):
            c.report_error(expr.name, t"{expr} is not a type")
        return INVALID
    x = expressions.dispatch_expression(c, expr)
    if isinstance(obj := c.info.uses.get(expr.name), TypeName):
        return reject_generic(c, expr, obj).type if get_type_params(obj) else x.type
    if x.mode != "invalid":
        c.report_error(expr, t"{x} is not a type")
    return INVALID


def _is_cyclic(t: Type) -> bool:
    """Return whether `t` is invalid. Reading its underlying type reports the cycle in `type T T.x`."""
    return isinstance(t, Named) and not t.origin and t.underlying is INVALID


def _report_not_a_type(c: Checker, expr: nodes.Expr) -> Type:
    if not isinstance(expr, nodes.BadExpr):
        c.report_error(expr, t"{expr} is not a type")
        expressions.mark_used(c, [expr])
    return INVALID


# Generic types


def get_type_params(obj: TypeName) -> list[TypeParam]:
    """Return the type parameters of the type or alias `obj`, which are none unless it is generic."""
    if obj.is_alias or type(obj.type) is not Named:
        return obj.alias_params
    return obj.type.type_params


def describe_generic_type(c: Checker, obj: TypeName) -> Message:
    """Return the name of `obj` with its type parameters, such as "Pair[K comparable, V any]"."""
    if obj not in c.state.resolving:
        declarations.resolve_object(c.state, obj)
    return t"{Named(TypeName(obj.name, INVALID), type_params=get_type_params(obj))}"


def reject_generic(c: Checker, at: nodes.Expr, obj: TypeName) -> Operand:
    return c.reject_expression(
        at, t"cannot use generic type {describe_generic_type(c, obj)} without instantiation"
    )


def check_generic_type(c: Checker, x: Operand, instance: nodes.Expr) -> TypeName | None:
    """Return the generic type or alias that `x` names in `instance`, or None after an error."""
    expr = x.expr
    obj = expressions.get_denoted_object(c, expr)
    if x.mode == "type" and isinstance(obj, TypeName) and get_type_params(obj):
        return obj
    if x.mode == "type" and instance is expr:
        c.report_error(expr, t"{expr} is not a generic type")
    elif x.mode == "type":
        c.report_error(expr, t"invalid operation: {instance} ({expr} is not a generic type)")
    elif x.mode != "invalid":
        kind = t" ({_describe_object_kind(c, obj)})" if obj and isinstance(expr, nodes.Name) else ""
        c.report_error(expr, t"{expr}{kind} is not a type")
    return None


def _check_instantiation(c: Checker, expr: nodes.Index) -> Type:
    generic = check_generic_type(c, expressions.dispatch_expression(c, expr.x), expr)
    return instantiate_type(c, generic, expr) if generic else INVALID


def instantiate_type(c: Checker, generic: TypeName, expr: nodes.Index) -> Type:
    """Return the instance `expr` of `generic`. Constraints are verified later. Spec: "Instantiations"."""
    c.require_version(18, expr, "type instantiation")
    args = [check_value_type(c, index) for index in expr.indices]
    params = get_type_params(generic)
    if INVALID in args or generic.type is INVALID:
        return INVALID
    if len(args) != len(params):
        problem = "not enough" if len(args) < len(params) else "too many"
        c.report_error(
            expr, t"{problem} type arguments for type {generic.name}: have {len(args)}, want {len(params)}"
        )
        return INVALID if generic.is_alias else Named(generic, INVALID, type_args=tuple(args))

    def verify_arguments() -> None:
        declarations.resolve_object(c.state, generic)
        generics.verify_type_arguments(c, params, args, [index.pos for index in expr.indices])

    c.defer_check(verify_arguments)
    if isinstance(generic.type, Named) and not generic.is_alias:
        instance = instantiate_generic(generic.type, tuple(args))
        c.state.instance_exprs.setdefault(instance, expr)
        return instance
    aliased = substitute_type(generic.type, dict(zip(params, args, strict=True)))
    return (
        INVALID
        if limits.report_oversized_type(c, expr, aliased)
        else aliases.resolve_alias_use(c.state, generic, aliased, args)
    )


# Type literals


def _check_pointer_type(c: Checker, expr: nodes.Unary) -> Type:
    """Spec: "Pointer types"."""
    if expr.op != "*":
        return _report_not_a_type(c, expr)
    elem = check_value_type(c, expr.x)
    return INVALID if elem is INVALID else Pointer(elem)


def _check_array_type(c: Checker, expr: nodes.ArrayType) -> Type:
    """Spec: "Array types"."""
    length = _check_array_length(c, expr.length)
    elem = check_value_type(c, expr.elem)
    return INVALID if length is None else _record_sized_type(c, expr, model.Array(elem, length))


def _record_sized_type(c: Checker, expr: nodes.Expr, t: Type) -> Type:
    """Register `t` for `limits.check_sizes`, and return it."""
    c.state.sized_types.append((c, expr, t))
    return t


def _check_array_length(c: Checker, expr: nodes.Expr) -> int | None:
    """Return the length that `expr` gives an array type, or None after an error. Spec: "Array types"."""
    x = _LENGTH_RULES.get(type(expr), expressions.check_value)(c, expr)
    number = None if x.value is None else to_int(x.value)
    is_integer_typed = is_integer(x.type)
    if number is not None and number in indexing.INDEX_RANGE and (is_integer_typed or is_untyped(x.type)):
        return number
    prefix, suffix = _LENGTH_ERRORS[x.mode == "constant", is_integer_typed]
    if x.mode != "invalid":
        c.report_error(expr, t"{prefix}array length {x}{suffix}")
    return None


def _check_length_name(c: Checker, name: nodes.Name) -> Operand:
    """Check the `N` of `[N]T`. Only a constant counts as used, so a variable here forms no cycle."""
    obj = scopes.peek_name(c, name.name)
    if type(obj) is model.Const:
        return expressions.check_value(c, name)
    # `type T[P] ...` parses as an array type.
    return c.reject_expression(
        name,
        t"invalid array length {name}"
        if obj
        else t"undefined array length {name} or missing type constraint",
    )


def _reject_length_ellipsis(c: Checker, dots: nodes.Dots) -> Operand:
    return c.reject_expression(dots, "invalid use of [...] array (outside a composite literal)")


# The nodes that mean something else as an array length than as an expression.
_LENGTH_RULES: dict[type[nodes.Expr], ExpressionRule] = {
    nodes.Name: _check_length_name,
    nodes.Dots: _reject_length_ellipsis,
}

# The words around a rejected length, by whether it is constant and whether its type is an integer type.
_LENGTH_ERRORS = {
    (False, False): ("", " must be constant"),
    (False, True): ("", " must be constant"),
    (True, False): ("", " must be integer"),
    (True, True): ("invalid ", ""),
}


def _check_map_type(c: Checker, expr: nodes.MapType) -> Type:
    """Spec: "Map types"."""
    key = check_value_type(c, expr.key)

    def check_key() -> None:
        if key.underlying is not INVALID and not is_comparable(key):
            hint = " (missing comparable constraint)" if isinstance(key, TypeParam) else ""
            c.report_error(expr.key, t"invalid map key type {key}{hint}")

    c.defer_check(check_key)
    return model.Map(key, check_value_type(c, expr.elem))


def _check_function_type(c: Checker, expr: nodes.FuncType) -> Type:
    outer = c.open_scope()
    signature = signatures.check_signature(c, expr)
    c.scope = outer
    return signature


def _check_struct_type(c: Checker, expr: nodes.StructType) -> Type:
    """Spec: "Struct types"."""
    fields = []
    seen: dict[str, Field] = {}
    for group in expr.fields:
        t = check_value_type(c, group.type)
        tag = decode_string(group.tag.text) if group.tag else b""
        for name in group.names or _get_embedded_name(c, group.type, t):
            member = Field(name.name, t, c.state.package, c.file, name.pos, embedded=not group.names, tag=tag)
            if name.name != "_" and (other := seen.setdefault(name.name, member)) is not member:
                c.report_error(name, t"{name.name} redeclared{scopes.format_other_declaration(c, other)}")
                continue
            c.info.defs[name] = member
            fields.append(member)
    return model.Struct(fields)


def _get_embedded_name(c: Checker, expr: nodes.Expr, t: Type) -> list[nodes.Name]:
    """Return the implicit name of the embedded field `expr`, as a list that is empty after an error."""
    base = signatures.get_base_type_name(expr)
    name = base.name if isinstance(base, nodes.Selector) else base
    if not isinstance(name, nodes.Name):
        c.report_error(expr, t"invalid embedded field type {expr}")
        return []
    c.defer_check(lambda: _check_embedded(c, expr, t))
    return [name]


def _check_embedded(c: Checker, expr: nodes.Expr, t: Type) -> None:
    """Require that a struct may embed `t`. Spec: "Struct types"."""
    underlying = (t.elem if isinstance(t, Pointer) else t).underlying
    if underlying is UNSAFE_POINTER:
        c.report_error(expr, "embedded field type cannot be unsafe.Pointer")
    elif isinstance(underlying, Pointer):
        c.report_error(expr, "embedded field type cannot be a pointer")
    elif isinstance(underlying, TypeParam):
        c.report_error(expr, "embedded field type cannot be a (pointer to a) type parameter")
    elif isinstance(underlying, Interface) and isinstance(t, Pointer):
        c.report_error(expr, "embedded field type cannot be a pointer to an interface")


def _reject_ellipsis(c: Checker, expr: nodes.Dots) -> Type:
    c.report_error(expr, "invalid use of ...")
    return INVALID


_RULES: dict[type[nodes.Expr], Callable[[Checker, Any], Type]] = {
    nodes.Name: _check_type_name,
    nodes.Selector: _check_qualified_type_name,
    nodes.Index: _check_instantiation,
    nodes.Paren: lambda c, expr: check_type(c, expr.x),
    nodes.Unary: _check_pointer_type,
    nodes.ArrayType: _check_array_type,
    nodes.SliceType: lambda c, expr: model.Slice(check_value_type(c, expr.elem)),
    nodes.MapType: _check_map_type,
    nodes.ChanType: lambda c, expr: _record_sized_type(
        c, expr, model.Chan(check_value_type(c, expr.elem), expr.direction)
    ),
    nodes.FuncType: _check_function_type,
    nodes.StructType: _check_struct_type,
    nodes.InterfaceType: lambda c, expr: interfaces.check_interface_type(c, expr),
    nodes.Dots: _reject_ellipsis,
}
