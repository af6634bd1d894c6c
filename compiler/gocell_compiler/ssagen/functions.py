"""Function declarations and function literals.

Closure conversion happens as the body is lowered: a variable that the function has not declared is a capture.
A variable that never changes is captured by value, and any other by address.

    n, k := 0, 2                    t0 = alloc {heap} : *int
    f := func() { n += k }          t1 = closure main.main.func1, t0, 2 {heap}

A literal with no captures is just a reference to its function.
"""

from collections.abc import Sequence

from ..abi import mangling
from ..ssa.ir import FuncRef, Function, FunctionKind, Op, Origin, Param, Storage, Value
from ..syntax import nodes
from ..types.formatting import format_reflect_name
from ..types.info import Body
from ..types.model import Func, Named, Object, Pointer, Signature, Type, TypeParam, Var
from . import defers, statements
from .function_builder import Activation, FunctionBuilder
lazy from .generator import Generator


def get_traceback_name(func: Func) -> str:
    """Return the name of `func` as tracebacks show it, such as "main.f[...]"."""
    assert func.package and isinstance(func.type, Signature)
    if func.link_name:
        return func.link_name
    if not func.receiver:
        prefix = mangling.get_symbol_prefix(func.package.path)
        return prefix + func.name + ("[...]" if func.type.type_params else "")
    return get_method_traceback_name(func.receiver.type, func.name)


def get_method_traceback_name(receiver: Type, name: str) -> str:
    """Return the traceback name of the method `name` of `receiver`, such as "main.(*T).m"."""
    named = receiver.elem if isinstance(receiver, Pointer) else receiver
    if not isinstance(named, Named):
        owner = format_reflect_name(named)
        return f"go:{owner if named is receiver else f'(*{owner})'}.{name}"
    if not named.obj.package:
        return f"go:builtin.{named.obj.name}.{name}"
    owner = named.obj.name + ("[...]" if named.type_args or named.type_params else "")
    prefix = mangling.get_symbol_prefix(named.obj.package.path)
    return f"{prefix}{owner if named is receiver else f'(*{owner})'}.{name}"


def build_declared_function(
    generator: Generator,
    ref: FuncRef,
    body: Body,
    type_args: dict[TypeParam, Type],
    name_suffix: str = "",
    kind: FunctionKind = FunctionKind.PLAIN,
) -> None:
    """Lower `body`, instantiated with `type_args`, and add it to the module as `ref`.

    A declaration without a body is added only if it has directives for later stages to read.
    """
    decl, func = body.decl, body.func
    assert isinstance(ref.type, Signature)
    origin = Origin(get_traceback_name(func) + name_suffix, body.file, decl.name.pos)
    function = Function(ref.symbol, ref.type, origin, make_params(ref.type), directives=func.directives)
    function.shared, function.kind = bool(type_args), kind
    if decl.body:
        builder = FunctionBuilder(generator, function, body.info, type_args)
        _lower_function(builder, [decl.receiver] if decl.receiver else [], decl.type, decl.body)
        generator.module.functions.append(builder.finish_function())
    elif func.directives - {"go:linkname"}:
        generator.module.functions.append(function)


def lower_function_literal(builder: FunctionBuilder, expr: nodes.FuncLit) -> Value:
    signature = builder.get_type(expr).underlying
    assert isinstance(signature, Signature)
    builder.pos = expr.pos
    inner = begin_nested_function(builder, FunctionKind.LITERAL, mangling.NESTED_LITERAL, signature)
    _lower_function(inner, [], expr.type, expr.body)
    return finish_closure(builder, inner, Storage.HEAP)


def make_params(signature: Signature) -> list[Param]:
    return [Param(param.type, param.name) for param in signature.params]


def begin_nested_function(
    builder: FunctionBuilder, kind: FunctionKind, suffix: str, signature: Signature
) -> FunctionBuilder:
    """Return a builder for a function nested in that of `builder`, with a symbol such as "main.f.func1"."""
    symbol = mangling.get_nested_symbol(builder.function.symbol, suffix, builder.allocate_number(suffix))
    origin = Origin(_allocate_nested_name(builder, suffix), builder.origin.file, builder.pos)
    function = Function(
        symbol, signature, origin, make_params(signature), shared=builder.function.shared, kind=kind
    )
    return FunctionBuilder(builder.generator, function, builder.info, builder.type_args, builder)


def _allocate_nested_name(builder: FunctionBuilder, suffix: str) -> str:
    """Return the traceback name of the next nested function of this `kind`.

    As in Go, it is numbered within the enclosing function of the source, and not within a loop's body.
    """
    owner = builder
    while owner.parent and (owner.range_func_body or owner.activation.protected_body is owner):
        owner = owner.parent
    separator = "." if suffix == mangling.NESTED_LITERAL and owner.parent else suffix
    return f"{owner.origin.name}{separator}{owner.allocate_number('name' + suffix)}"


def finish_closure(
    builder: FunctionBuilder, inner: FunctionBuilder, storage: Storage, captures: Sequence[Value] = ()
) -> Value:
    """Finish the nested function of `inner`, and return its func value.

    `captures` are the captured values that are not variables. They precede the captured variables.
    """
    function = inner.finish_function()
    builder.generator.module.functions.append(function)
    code = FuncRef(function.signature, function.symbol)
    if not function.captures:
        return code
    if storage is Storage.HEAP:
        for var in inner.captured:
            builder.mark_escaping(var)
    return builder.emit(Op.CLOSURE, function.signature, [code, *captures, *inner.captured.values()], storage)


def _get_declared_variables(builder: FunctionBuilder, groups: list[nodes.Field]) -> list[Var | None]:
    """Return the variable of each parameter or result in `groups`, or None for an unnamed or blank one."""
    objects: list[Object | None] = []
    for group in groups:
        objects += [None if name.name == "_" else builder.info.defs[name] for name in group.names] or [None]
    return [obj if isinstance(obj, Var) else None for obj in objects]


def _lower_function(
    builder: FunctionBuilder, receiver: list[nodes.Field], t: nodes.FuncType, body: nodes.Block
) -> None:
    """Declare the receiver, the parameters and results of `t`, and lower `body`."""
    function = builder.function
    variables = _get_declared_variables(builder, receiver + t.params)
    for var, param in zip(variables, function.params, strict=True):
        if var:
            builder.declare_variable(var, param)
    named = _get_declared_variables(builder, t.results)
    pairs = zip(named, function.signature.results, strict=True)
    results = [var or Var("result", result.type, reassigned=True) for var, result in pairs]
    builder.activation = Activation(results)
    if t.results and t.results[0].names:
        declare_results(builder)
    lower_body(builder, body.stmts, body.end - 1)


def lower_body(builder: FunctionBuilder, body: list[nodes.Stmt], end: int) -> None:
    """Lower the statements `body` of a Go function, and its implicit return at the position `end`."""
    defers.lower_body_with_defers(builder, body, end)
    builder.pos = end
    if builder.function.signature.results:
        builder.emit_terminator(Op.UNREACHABLE, [])
    else:
        statements.emit_function_exit(builder)


def declare_results(builder: FunctionBuilder) -> None:
    """Declare the results as variables, so that closures and deferred calls can assign to them."""
    if not builder.activation.results_declared:
        builder.activation.results_declared = True
        for result in builder.activation.results:
            builder.declare_variable(result)
