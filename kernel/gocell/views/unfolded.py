"""SSA before constant folding, as in `t1 = add 2, 6`.

The checker evaluates constant expressions, as the language requires, so the real SSA never contains them.
This module runs the same generator again, with only the values of their operands.
"""

from dataclasses import replace

from gocell_compiler.abi.mangling import is_in_initializer
from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.ssa.ir import Function
from gocell_compiler.ssagen.generator import Generator
from gocell_compiler.support.limits import raise_recursion_limit
from gocell_compiler.syntax import nodes
from gocell_compiler.types.constants import represent_constant
from gocell_compiler.types.info import Info
from gocell_compiler.types.model import Constant, Type
from gocell_compiler.types.predicates import get_default_type, is_float, is_integer, is_untyped

from .selection import raise_stage_not_reached

UNFOLDED = "unfolded"

_ARITHMETIC = ("+", "-", "*", "/", "%", "&", "|", "^", "&^")


def build_unfolded_functions(artifacts: Artifacts) -> dict[str, Function]:
    """Return the unfolded SSA of each function, by symbol."""
    checked = artifacts.checked or raise_stage_not_reached("type-checked")
    script = checked.script and replace(
        checked.script, info=_unfold_constants(checked.script.info, checked.script.stmts)
    )
    bodies = [replace(body, info=_unfold_constants(body.info, [body.decl])) for body in checked.bodies]
    generator = Generator(lambda _: True)
    init_symbol = min(
        (symbol for symbol in artifacts.history if is_in_initializer(symbol)), key=len, default=""
    )
    with raise_recursion_limit():
        generator.add_package(replace(checked, bodies=bodies, script=script), init_symbol)
        return {function.symbol: function for function in generator.build_pending().functions}


def _unfold_constants(info: Info, roots: list[nodes.Stmt] | list[nodes.FuncDecl]) -> Info:
    """Return a copy of `info` without the values of the arithmetic expressions below `roots`."""
    info = replace(info, types=dict(info.types), values=dict(info.values))
    stack: list[nodes.Node] = list(roots)
    while stack:
        node = stack.pop()
        if isinstance(node, nodes.Expr) and node in info.values:
            stack += _unfold_expression(node, info)
        elif isinstance(node, nodes.KeyValue):
            stack.append(node.value)  # an array literal's key has to stay a constant
        elif not isinstance(node, nodes.ArrayType | nodes.ConstDecl):
            stack += nodes.iter_children(node)
    return info


def _unfold_expression(x: nodes.Expr, info: Info) -> list[nodes.Expr]:
    """Remove the value of `x` from `info` and return its operands, if they give that value at run time."""
    t = info.types[x]
    if is_untyped(t) or not (is_integer(t) or is_float(t)):
        return []
    if isinstance(x, nodes.Paren):
        operands = [x.x]
    elif isinstance(x, nodes.Binary) and x.op in _ARITHMETIC:
        operands = [x.x, x.y]
    else:
        return []
    values = [
        _convert_operand(operand, info, t, exact=isinstance(x, nodes.Binary) and x.op not in "+-*")
        for operand in operands
    ]
    if None in values:
        return []
    del info.values[x]
    for operand, value in zip(operands, values, strict=True):
        assert value is not None
        info.types[operand], info.values[operand] = t, value
    return operands


def _convert_operand(x: nodes.Expr, info: Info, t: Type, exact: bool) -> Constant | None:
    """Return the value of `x` as a `t`, or None if that would change the operation.

    In 7 / 2 the operands are integers, even where the result is converted to a float.
    """
    if exact and is_integer(get_default_type(info.types[x])) != is_integer(t):
        return None
    return represent_constant(info.values[x], t)
