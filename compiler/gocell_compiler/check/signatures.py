"""Parameters, results, receivers and type parameters."""

from ..syntax import nodes
from ..types.model import (
    Basic,
    Func,
    Interface,
    Named,
    Pointer,
    Signature,
    Slice,
    Type,
    TypeName,
    TypeParam,
    Var,
)
from ..types.substitution import copy_type_params, instantiate_generic
from ..types.universe import ANY, INVALID, UNSAFE_POINTER
from . import aliases, declarations, expressions, interfaces, scopes, type_expressions
from .context import Checker
from .messages import format_count


def resolve_function(c: Checker, func: Func, decl: nodes.FuncDecl) -> None:
    """Compute the signature of `func`, and leave `c` in its scope. Spec: "Function declarations"."""
    c.open_scope()
    if decl.receiver:
        func.receiver = _resolve_receiver(c, func, decl.receiver)
    params = create_type_params(c, [name for group in decl.type_params for name in group.names])
    declare_type_params(c, params, decl.type_params)
    if params and func.name != "init":  # which may have none in any version
        c.require_version(18, decl.type_params[0], "type parameter")
    if not decl.receiver:
        func.type = Signature([], [], type_params=params)  # for a signature that mentions the function
    func.type = check_signature(c, decl.type, func.receiver)
    func.type.type_params = params
    func.version = func.version or c.state.get_version(func)


def check_signature(c: Checker, node: nodes.FuncType, receiver: Var | None = None) -> Signature:
    """Return the signature `node`, and declare its parameters. Spec: "Function types"."""
    params, results = (
        _check_parameter_list(c, node.params, True),
        _check_parameter_list(c, node.results, False),
    )
    for result in results:
        result.reassigned = True
    for variable in [receiver, *params, *results] if receiver else params + results:
        if variable.name:
            scopes.declare_object(c, variable)
    variadic = bool(node.params) and isinstance(node.params[-1].type, nodes.Dots)
    result_type = c.info.types[node] = Signature(params, results, variadic)
    return result_type


def _check_parameter_list(c: Checker, groups: list[nodes.Field], may_be_variadic: bool) -> list[Var]:
    """Return the variables of `groups`, where a final `...T` has the type `[]T`."""
    variables = []
    for group in groups:
        type_expr = group.type
        if isinstance(type_expr, nodes.Dots) and type_expr.elem:
            if not may_be_variadic:
                c.report_error(type_expr, "invalid use of ...")
            elif group is not groups[-1] or len(group.names) > 1:
                c.report_error(type_expr, "can only use ... with final parameter")
            t: Type = Slice(type_expressions.check_value_type(c, type_expr.elem))
            c.info.types[type_expr] = t
        else:
            t = type_expressions.check_value_type(c, type_expr)
        variables += _create_group_variables(c, group, t)
    return variables


def _create_group_variables(c: Checker, group: nodes.Field, t: Type) -> list[Var]:
    """Return a variable of type `t` for each name in `group`, or one unnamed variable."""
    if group.names:
        return [scopes.create_variable(c, name, t) for name in group.names]
    return [Var("", t, c.state.package, c.file, group.pos)]


def create_type_params(c: Checker, names: list[nodes.Name]) -> list[TypeParam]:
    """Create type parameters for `names`, constrained by `any` until `declare_type_params` runs."""
    params = []
    for index, name in enumerate(names):
        obj = TypeName(name.name, INVALID, c.state.package, c.file, name.pos)
        obj.type = param = TypeParam(obj, index, ANY)
        params.append(param)
    return params


def declare_type_params(c: Checker, params: list[TypeParam], groups: list[nodes.Field]) -> None:
    """Bring `params` into scope, and then check their constraints. Spec: "Type parameter declarations"."""
    if not params:
        return
    for param in params:
        scopes.declare_object(c, param.obj)
    remaining = iter(params)
    for group in groups:
        constraint = interfaces.check_constraint(c, group.type)
        for name, param in zip(group.names, remaining, strict=False):
            param.constraint = constraint
            c.info.defs[name] = param.obj


def get_base_type_name(type_expr: nodes.Expr) -> nodes.Expr:
    """Return the `T` of a receiver or embedded field written `T`, `*T`, `T[P]` or `*T[P]`."""
    base = _strip_pointer(type_expr)
    return base.x if isinstance(base, nodes.Index) else base


def _strip_pointer(type_expr: nodes.Expr) -> nodes.Expr:
    base = nodes.strip_parentheses(type_expr)
    return nodes.strip_parentheses(base.x) if isinstance(base, nodes.Unary) and base.op == "*" else base


def _resolve_receiver(c: Checker, func: Func, group: nodes.Field) -> Var:
    """Return the receiver of `func`. Whether its type may have methods is checked later."""
    base = _strip_pointer(group.type)
    if isinstance(base, nodes.Index):
        t = _resolve_generic_receiver(c, func, base)
        if t is not INVALID and base is not nodes.strip_parentheses(group.type):
            t = Pointer(t)
        c.info.types[group.type] = t
    else:
        t = type_expressions.check_value_type(c, group.type)
    c.defer_check(lambda: _check_receiver(c, get_base_type_name(base), t, isinstance(base, nodes.Index)))
    return _create_group_variables(c, group, t)[0]


def _resolve_generic_receiver(c: Checker, func: Func, expr: nodes.Index) -> Type:
    """Return the type of the receiver `T[P, Q]`, which declares P and Q. Spec: "Method declarations".

    They are the method's own copies of the type parameters of T.
    """
    generic = _check_generic_base(c, expr)
    if generic:
        params = copy_type_params(generic.type_params)
        c.state.receiver_params.update(zip(params, generic.type_params, strict=True))
    else:
        params = [TypeParam(TypeName("", INVALID), index, ANY) for index in range(len(expr.indices))]
    func.receiver_type_params = params
    for param, name in zip(params, expr.indices, strict=True):
        if isinstance(name, nodes.Name):
            param.obj = c.info.defs[name] = TypeName(name.name, param, c.state.package, c.file, name.pos)
            scopes.declare_object(c, param.obj)
        else:
            c.report_error(name, t"receiver type parameter {name} must be an identifier")
    return instantiate_generic(generic, params) if generic else INVALID


def _check_generic_base(c: Checker, expr: nodes.Index) -> Named | None:
    """Return the resolved generic type T of the receiver `T[P, Q]`, if it has that many type parameters."""
    name = expr.x
    obj = type_expressions.check_generic_type(c, expressions.dispatch_expression(c, name), name)
    c.require_version(18, name, "type instantiation")
    match obj:
        case TypeName(is_alias=False, type=Named() as generic):
            if len(generic.type_params) == len(expr.indices):
                declarations.resolve_object(c.state, obj)
                return generic
            have, want = format_count(len(expr.indices), "type parameter"), len(generic.type_params)
            c.report_error(name, t"receiver declares {have}, but receiver base type declares {want}")
        case TypeName():
            alias = type_expressions.describe_generic_type(c, obj)
            c.report_error(name, t"cannot define new methods on generic alias type {alias}")
    return None


def _check_receiver(c: Checker, base: nodes.Expr, t: Type, is_generic: bool) -> None:
    """Require that the receiver type `t` may have methods. Spec: "Method declarations"."""
    named = aliases.strip_alias_label(t.elem if isinstance(t, Pointer) else t)
    if named.underlying is INVALID:
        return
    instance = find_aliased_instantiation(c, base)
    if instance and not (isinstance(named, Named) and named.origin):
        c.report_error(base, t"cannot define new methods on instantiated type {instance}")
    elif not isinstance(named, Named | Basic):
        c.report_error(base, t"invalid receiver type {t}")
    elif isinstance(named, Basic) or not c.is_own_object(named.obj):
        c.report_error(base, t"cannot define new methods on non-local type {named}")
    elif named.origin and not is_generic:
        c.report_error(base, t"cannot define new methods on instantiated type {named}")
    elif isinstance(named.underlying, Pointer | Interface):
        c.report_error(base, t"invalid receiver type {named} (pointer or interface type)")
    elif named.underlying is UNSAFE_POINTER:
        c.report_error(base, t"invalid receiver type {named} (cannot be unsafe.Pointer)")


def find_aliased_instantiation(c: Checker, base: nodes.Expr) -> nodes.Expr | None:
    """Return the instantiation that `base` leads to through aliases, which its type alone may not reveal."""
    while isinstance(base, nodes.Name) and isinstance(obj := c.scope.lookup_name(base.name), TypeName):
        declaration = c.state.declarations.get(obj)
        if not (obj.is_alias and obj.type is not INVALID and declaration):
            break
        assert isinstance(declaration.node, nodes.TypeDecl)
        c, base = declaration.checker, _strip_pointer(declaration.node.type)
    return base if isinstance(base, nodes.Index) else None
