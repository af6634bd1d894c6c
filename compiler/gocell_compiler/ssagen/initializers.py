"""Package-level variables, and the function that initializes a package.

The constant parts of an initializer become static data and need no code. That includes the arrays and structs
that its slices and pointers refer to. The other parts are stored by the package's init function.

    var table = []int{1, f()}     data: table = {&data1, 2, 2}, data1 = {1, 0}     code: data1[1] = f()
"""

from ..abi.mangling import get_object_symbol, get_script_symbol, get_symbol_prefix
from ..ssa.ir import FuncRef, Function, FunctionKind, Global, Origin
from ..types.info import CheckedPackage, Info, Initializer, Script
from ..types.model import Signature, Var
from . import conversions, expressions, functions, literals, order
from .function_builder import FunctionBuilder
from .init_targets import StaticTarget
lazy from .generator import Generator

_PROCEDURE = Signature([], [])


def build_package_init(
    generator: Generator, checked: CheckedPackage, symbol: str, kind: FunctionKind
) -> None:
    """Define the globals of `checked`, and the function `symbol` that initializes them.

    It runs the variable initializers, then the init functions, then a cell's top-level statements.
    """
    path = checked.package.path
    defined = {
        var: Global(get_object_symbol(var), var.type)
        for var in checked.variables
        if _is_defined_in(path, var)
    }
    generator.module.globals += defined.values()
    name = get_symbol_prefix(path) + "init"
    # The initializers lie in several files. Each file's are shown as if inlined in a wrapper.
    wrapper = Origin(name, None, is_wrapper=True)
    builder = FunctionBuilder(generator, Function(symbol, _PROCEDURE, wrapper, [], kind=kind), Info(), {})
    builder.runs_once = bool(checked.variables)  # a cell defines none here, and may be run again
    for initializer in checked.initializers:
        if initializer.file is not builder.origin.file:
            builder.origin = Origin(name, initializer.file, initializer.value.pos, caller=wrapper)
        _lower_initializer(builder, initializer, defined)
    builder.origin = wrapper
    for body in checked.bodies:
        if body.func.name == "init" and not body.func.receiver:
            builder.emit_call(generator.request_function(body.func), [])
    if checked.script:
        builder.emit_call(_build_script(generator, checked.script, get_script_symbol(symbol)), [])
    builder.emit_return()
    generator.module.functions.append(builder.finish_function())


def _is_defined_in(path: str, var: Var) -> bool:
    """Return whether the package `path` defines `var`. A linkname into another package is only an alias."""
    return var.name != "_" and (not var.link_name or var.link_name.rpartition(".")[0] == path)


def _lower_initializer(
    builder: FunctionBuilder, initializer: Initializer, defined: dict[Var, Global]
) -> None:
    """Lower `initializer`, as static data if it sets a single variable that is in `defined`."""
    builder.info, builder.pos = initializer.info, initializer.value.pos
    targets, expr = initializer.targets, initializer.value
    if len(targets) == 1 and targets[0] in defined:
        order.lower_side_effects(builder, (expr,))
        literals.initialize_target(builder, StaticTarget(builder, defined[targets[0]]), expr, targets[0].type)
        return
    for var, source in zip(targets, expressions.lower_operands(builder, [expr], len(targets)), strict=True):
        if var.name != "_":
            builder.write_variable(var, conversions.convert_implicitly(builder, source, var.type))


def _build_script(generator: Generator, script: Script, symbol: str) -> FuncRef:
    """Build the function `symbol` from the top-level statements of a cell, and return a reference to it."""
    origin = Origin("main.cell", script.file, script.stmts[0].pos if script.stmts else 0)
    function = Function(symbol, _PROCEDURE, origin, [], kind=FunctionKind.CELL_STATEMENTS)
    builder = FunctionBuilder(generator, function, script.info, {})
    functions.lower_body(builder, script.stmts, script.stmts[-1].end - 1 if script.stmts else 0)
    generator.module.functions.append(builder.finish_function())
    return FuncRef(_PROCEDURE, symbol)
