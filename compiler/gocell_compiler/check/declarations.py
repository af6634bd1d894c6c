"""Declarations of constants, variables, types and functions. Spec: "Declarations and scope".

Top-level names may be used in any order, so each object is resolved when it is first needed. Naming a
defined type does not resolve it. Reading its underlying type does.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..syntax import nodes
from ..types.identity import get_type_set
from ..types.info import Body
from ..types.model import Const, Func, Named, Object, Scope, Signature, Type, TypeName, TypeParam, Var
from ..types.predicates import is_const_type
from ..types.universe import INVALID, UNTYPED_INT
from . import (
    assignments,
    cycles,
    embeds,
    expressions,
    limits,
    scopes,
    signatures,
    statements,
    type_expressions,
)
from .assignability import assign_to_target, check_assignable
from .context import Checker, Declaration, FunctionContext, PackageState

MAX_RESOLUTION_DEPTH = 5000

# The scope of a constant spec holds its iota under this key, which no identifier can shadow.
IOTA_BINDING = "·iota"


def resolve_object(state: PackageState, obj: Object) -> None:
    """Compute the type of `obj`, and a constant's value, unless that is done. Reentry is a cycle."""
    declaration = state.unresolved.get(obj)
    if declaration is None:
        return
    c, resolving = declaration.checker, state.resolving
    if obj in resolving:
        if obj.type is INVALID or not isinstance(obj, Func):  # unsafe.Sizeof(f) needs no signature
            _break_cycle(c, obj, [])
        return
    if state.resolution_depth >= MAX_RESOLUTION_DEPTH and not isinstance(obj, Func):
        chain = t"more than {MAX_RESOLUTION_DEPTH} declarations that each need the next"
        c.report_error(obj.pos, t"{obj.name} ends a chain of {chain}")
        _invalidate_object(state, obj)
        return
    state.resolution_depth += 1
    resolving.update(dict.fromkeys(declaration.objects))
    match obj, declaration.node:
        case Func(), nodes.FuncDecl() as node:
            signatures.resolve_function(c, obj, node)
        case Const(), _:
            _resolve_constant(c, obj, declaration)
        case TypeName(), nodes.TypeDecl() as node:
            _resolve_type(c, obj, node)
        case _:
            _resolve_variables(c, declaration)
    for resolved in declaration.objects:
        del resolving[resolved]
        state.unresolved.pop(resolved, None)
    if named := _get_defined_type(obj):
        cycles.check_finite(c, named)
    state.resolution_depth -= 1


def resolve_variable(c: Checker, variable: Var) -> None:
    """Resolve the global `variable` for a use, and reject a use inside the definition of its own type."""
    resolve_object(c.state, variable)
    t = variable.type
    if type(t) is Named and t.obj in c.state.resolving and t.obj in c.state.unresolved:
        _break_cycle(c, t.obj, [variable])
    elif type(t) is Named and t in c.state.checking_finiteness and t.definition is not INVALID:
        cycles.report_cycle(c, [t.obj, *c.state.resolving, variable])
        t.definition = INVALID


def _break_cycle(c: Checker, obj: Object, through: list[Object]) -> None:
    """Report the cycle from `obj` through the resolution stack and `through`, and invalidate `obj`."""
    stack = list(c.state.resolving)
    cycle = stack[stack.index(obj) :] + through
    if any(isinstance(member, TypeName | Func) for member in cycle):  # else init_order.py finds it
        cycles.report_cycle(c, cycle)
    _invalidate_object(c.state, obj)


def _invalidate_object(state: PackageState, obj: Object) -> None:
    """Abandon the resolution of `obj`, which leaves its type or its underlying type invalid."""
    del state.unresolved[obj]
    if named := _get_defined_type(obj):
        named.definition = INVALID


def resolve_methods(state: PackageState, name: str) -> None:
    """Resolve the signature of every method that a lookup of `name` could find."""
    for method in state.unresolved_methods.pop(name, ()):
        resolve_object(state, method)


def resolve_interface_methods(state: PackageState, interface: Type) -> None:
    """Resolve every method that could implement one of the methods of `interface`."""
    if state.unresolved_methods:
        for method in get_type_set(interface).methods:
            resolve_methods(state, method.name)


def _get_defined_type(obj: Object) -> Named | None:
    """Return the type that `obj` defines, if it is the name in a type definition."""
    is_definition = isinstance(obj, TypeName) and not obj.is_alias
    return obj.type if is_definition and isinstance(obj.type, Named) else None


# Constants


def pair_constant_specs(decls: list[nodes.Decl]) -> Iterator[tuple[nodes.Decl, nodes.ConstDecl | None]]:
    """Yield each of `decls`, with the spec whose type and expressions it has if it is a constant spec."""
    source = None
    for decl in decls:
        if isinstance(decl, nodes.ConstDecl) and (decl.values or decl.type or not decl.iota):
            source = decl
        yield decl, source


def create_constants(c: Checker, decl: nodes.ConstDecl, source: nodes.ConstDecl) -> list[Declaration]:
    """Create the constants of `decl`, with the expressions of `source`. Spec: "Constant declarations"."""
    names, values = decl.names, source.values
    if len(names) > len(values):
        c.report_error(names[len(values)], t"missing init expr for {names[len(values)].name}")
    elif len(names) < len(values) and source is decl:
        c.report_error(values[len(names)], t"extra init expr {values[len(names)]}")
    elif len(names) < len(values):
        c.report_error(decl, t"extra init expr at {c.format_position(values[len(names)].pos)}")
    return [
        Declaration(
            c.fork_checker(),
            decl,
            [Const(name.name, INVALID, c.state.package, c.file, name.pos)],
            source.type,
            values[index] if index < len(values) else None,
        )
        for index, name in enumerate(names)
    ]


def _resolve_constant(c: Checker, constant: Const, declaration: Declaration) -> None:
    """Compute the type and value of `constant`, in a scope that binds its iota. Spec: "Iota"."""
    decl = declaration.node
    assert isinstance(decl, nodes.ConstDecl)
    error_count = len(c.state.errors)
    outer = c.scope
    c.scope = Scope(outer, {IOTA_BINDING: Const("iota", UNTYPED_INT, value=decl.iota)})
    declared_type = _check_constant_type(c, declaration.type) if declaration.type else None
    if declaration.value and declared_type is not INVALID:
        _evaluate_constant(c, constant, declaration.value, declared_type)
    c.scope = outer
    if len(c.state.errors) > error_count and not decl.values:
        _relocate_errors(c, error_count, declaration, constant.pos)


def _check_constant_type(c: Checker, expr: nodes.Expr) -> Type:
    """Return the type that `expr` denotes, or INVALID if no constant can have it. Spec: "Constants"."""
    t = type_expressions.check_type(c, expr)
    if is_const_type(t):
        return t
    if t.underlying is not INVALID:
        c.report_error(expr, t"invalid constant type {t}")
    return INVALID


def _evaluate_constant(c: Checker, constant: Const, expr: nodes.Expr, declared_type: Type | None) -> None:
    """Give `constant` the value of `expr`. Spec: "Constant declarations"."""
    x = expressions.check_value(c, expr)
    if x.mode == "constant":
        constant.type = declared_type or x.type
        if check_assignable(c, x, constant.type, "constant declaration"):
            constant.value = x.value
    elif x.mode != "invalid" and not _uses_invalid_constant(c, expr):
        c.report_error(expr, t"{x} is not constant")


def _relocate_errors(c: Checker, start: int, declaration: Declaration, pos: int) -> None:
    """Move to `pos` the errors from index `start` on that lie in the expressions of `declaration`.

    A constant spec without values repeats the expressions of an earlier one, whose line is not at fault.
    """
    exprs = [expr for expr in (declaration.type, declaration.value) if expr]
    errors = c.state.errors
    for index, error in enumerate(errors[start:], start):
        if error.file is c.file and any(expr.pos <= error.pos <= expr.end for expr in exprs):
            errors[index] = replace(error, pos=pos)


def _uses_invalid_constant(c: Checker, expr: nodes.Expr) -> bool:
    """Return whether `expr` names a constant whose value was rejected, which then counts as a plain value."""
    named = (c.info.uses.get(node) for node in nodes.walk_tree(expr) if isinstance(node, nodes.Name))
    return any(isinstance(obj, Const) and obj.value is None for obj in named)


# Variables


def create_globals(c: Checker, decl: nodes.VarDecl) -> list[Declaration]:
    """Create the variables of `decl`. They share one `Declaration` unless each has its own initializer."""
    _reject_embed_directive(c, decl)
    package = c.state.package
    variables: list[Object] = [
        Var(n.name, INVALID, package, c.file, n.pos, is_global=True) for n in decl.names
    ]
    if len(decl.values) == len(variables):
        pairs = zip(variables, decl.values, strict=True)
        return [
            Declaration(c.fork_checker(), decl, [variable], decl.type, value) for variable, value in pairs
        ]
    return [
        Declaration(c.fork_checker(), decl, variables, decl.type, decl.values[0] if decl.values else None)
    ]


def _reject_embed_directive(c: Checker, decl: nodes.VarDecl) -> None:
    """Report a //go:embed directive that the loader has not replaced with its marker."""
    for directive in decl.directives:
        if directive.name == "go:embed":
            c.report_error(directive, "//go:embed is not supported")


def _resolve_variables(c: Checker, declaration: Declaration) -> None:
    """Give the variables of `declaration` their type. If it is explicit, the initializer is checked later."""
    if declaration.type is None:
        _initialize_globals(c, declaration)
        return
    t = type_expressions.check_value_type(c, declaration.type)
    for variable in declaration.objects:
        variable.type = t
    if declaration.value:
        c.defer_check(lambda: _initialize_globals(c, declaration))


def _initialize_globals(c: Checker, declaration: Declaration) -> None:
    """Check the initializer of `declaration` against its variables."""
    decl = declaration.node
    assert isinstance(decl, nodes.VarDecl)
    variables = [obj for obj in declaration.objects if isinstance(obj, Var)]
    values = [declaration.value] if declaration.value and len(decl.values) == len(decl.names) else decl.values
    if earlier := c.state.earlier_names:  # in a notebook, `var n = n + 1` reads the earlier n
        c.open_scope()
        c.scope.objects.update(
            {v.name: old for v in variables if isinstance(old := earlier.get_object(v.name), Var)}
        )
    _check_variable_spec(c, decl, variables, values)
    if marker := embeds.find_embed_marker(decl):
        c.defer_check(lambda: embeds.check_embedded_variable(c, decl, marker, variables[0].type))


def _check_variable_spec(
    c: Checker, decl: nodes.VarDecl, variables: list[Var], values: list[nodes.Expr]
) -> None:
    """Match the `values` of `decl` with its `variables`. Spec: "Variable declarations"."""
    if decl.type and variables[0].type is INVALID:
        c.state.used.update(variables)
        expressions.mark_used(c, values)
    elif len(values) == len(variables):
        for variable, value in zip(variables, values, strict=True):
            assign_to_target(c, expressions.check_value(c, value, variable), variable, "variable declaration")
    elif len(values) > 1:
        expressions.mark_used(c, values)
        if len(values) > len(variables):
            c.report_error(values[len(variables)], t"extra init expr {values[len(variables)]}")
        else:
            c.report_error(decl.names[len(values)], t"missing init expr for {decl.names[len(values)].name}")
    elif values:
        assignments.assign_values(c, variables, values, "variable declaration")


def _check_local_variables(c: Checker, decl: nodes.VarDecl) -> None:
    """Check `decl`, and only then bring its variables into scope. Spec: "Declarations and scope"."""
    t = type_expressions.check_value_type(c, decl.type) if decl.type else INVALID
    variables = [scopes.create_variable(c, name, t) for name in decl.names]
    _check_variable_spec(c, decl, variables, decl.values)
    for variable in variables:
        scopes.declare_variable(c, variable)


# Types


def create_type_declaration(c: Checker, decl: nodes.TypeDecl) -> Declaration:
    """Create the type name of `decl`. A defined type resolves itself when its underlying type is read."""
    state = c.state
    obj = TypeName(decl.name.name, INVALID, state.package, c.file, decl.name.pos, is_alias=decl.is_alias)
    params = signatures.create_type_params(c, [name for group in decl.type_params for name in group.names])
    if decl.is_alias:
        obj.alias_params = params
    else:
        obj.type = Named(obj, type_params=params, outer_args=c.type_params)
        obj.type.complete = lambda _: resolve_object(state, obj)
    return Declaration(c.fork_checker(), decl, [obj])


def _resolve_type(c: Checker, obj: TypeName, decl: nodes.TypeDecl) -> None:
    """Check the right side of `decl`. Spec: "Alias declarations", "Type definitions"."""
    named = _get_defined_type(obj)
    params = named.type_params if named else obj.alias_params
    if named and params:
        c.require_version(18, decl.type_params[0], "type parameter")
    outer = c.open_scope()
    signatures.declare_type_params(c, params, decl.type_params)
    t = type_expressions.check_type(c, decl.type)
    c.scope = outer
    if isinstance(t, TypeParam) and (named or t in params):
        if named is None:
            c.report_error(decl.type, "cannot use type parameter declared in alias declaration as RHS")
        else:
            subject = "a type parameter" if t in params else t"function type parameter {t.obj.name}"
            c.report_error(decl.type, t"cannot use {subject} as RHS in type declaration")
        t = INVALID
    if named is None:
        c.require_version(23 if params else 9, decl, "generic type alias" if params else "type alias")
        obj.type = INVALID if limits.report_oversized_type(c, decl.name, t) else t
        return
    c.state.declared_as[named] = t
    underlying = t.underlying
    named.definition = named.definition or underlying  # a cycle has made it invalid
    named.complete = None


def _check_local_type(c: Checker, decl: nodes.TypeDecl) -> None:
    """Check a local type declaration, whose name is in scope at once. Spec: "Type declarations"."""
    state = c.state
    declaration = create_type_declaration(c, decl)
    declaration.checker = c
    obj = c.info.defs[decl.name] = declaration.objects[0]
    obj.version = state.allocate_version()
    scopes.declare_object(c, obj)
    state.unresolved[obj] = declaration
    resolve_object(state, obj)
    c.run_deferred_checks()


def check_declaration_statement(c: Checker, stmt: nodes.DeclStmt) -> None:
    """Spec: "Declarations and scope"."""
    for decl, source in pair_constant_specs(stmt.decls):
        if isinstance(decl, nodes.VarDecl):
            _check_local_variables(c, decl)
        elif isinstance(decl, nodes.TypeDecl):
            _check_local_type(c, decl)
        elif isinstance(decl, nodes.ConstDecl) and source:
            declarations = create_constants(c, decl, source)
            for name, declaration in zip(decl.names, declarations, strict=True):
                constant = c.info.defs[name] = declaration.objects[0]
                assert isinstance(constant, Const)
                _resolve_constant(c, constant, declaration)
            for declaration in declarations:
                scopes.declare_object(c, declaration.objects[0])


# Functions


def check_function(c: Checker, func: Func, decl: nodes.FuncDecl) -> Body:
    """Check the body of `func`, whose signature is resolved. Spec: "Function declarations"."""
    signature = func.type
    assert isinstance(signature, Signature)
    body = Body(func, decl, c.info, c.file)
    c.type_params = (*func.receiver_type_params, *signature.type_params)
    if c.type_params:
        func.load_body = lambda: body
    if decl.body:
        function = FunctionContext(signature)
        statements.check_function_body(c, function, decl.body)
        func.recovers = function.recovers
    elif signature.type_params:
        c.report_error(decl.name, "generic function is missing function body")
    elif func.name == "init" and not decl.receiver:
        c.report_error(decl.name, "func init must have a body")
    return body
