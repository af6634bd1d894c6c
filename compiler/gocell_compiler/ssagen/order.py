"""The order of evaluation.

The spec orders calls, receives and the logical operators from left to right, and does not say when variables
are read. Go's compiler reads them last, and real programs depend on that. So an expression is lowered in two
passes. The first evaluates the ordered operations, and caches their values in `FunctionBuilder.evaluated`.

    return v, json.Unmarshal(data, &v)        t0 = call json.Unmarshal, data, &v; t1 = load &v; return t1, t0
"""

from collections.abc import Iterable

from ..syntax import nodes
from . import expressions
from .function_builder import FunctionBuilder


def lower_side_effects(builder: FunctionBuilder, exprs: Iterable[nodes.Expr | None]) -> None:
    """Evaluate and cache the calls, receives, slice expressions and logical operators inside `exprs`."""
    constants = builder.info.values
    for expr in exprs:
        if expr is None or type(expr) is nodes.Name or expr in constants or expr in builder.evaluated:
            continue
        match expr:
            case nodes.Selector() | nodes.Paren() | nodes.TypeAssert():
                lower_side_effects(builder, (expr.x,))
            case nodes.Call() if expr in builder.info.conversions:
                lower_side_effects(builder, expr.args)
            case nodes.Call() | nodes.SliceExpr() | nodes.Binary(op="&&" | "||") | nodes.Unary(op="<-"):
                evaluate_early(builder, expr)
            case nodes.Binary():
                lower_side_effects(builder, (expr.x, expr.y))
            case nodes.Unary():
                lower_side_effects(builder, (expr.x,))
            case nodes.Index():
                lower_side_effects(builder, (expr.x, *expr.indices))
            case nodes.CompositeLit():
                lower_side_effects(builder, expr.elements)
            case nodes.KeyValue():
                lower_side_effects(builder, (expr.key, expr.value))


def evaluate_early(builder: FunctionBuilder, expr: nodes.Expr) -> None:
    """Evaluate `expr` at this point, and cache its value for later calls of `expressions.lower_value`."""
    builder.evaluated[expr] = expressions.lower_value(builder, expr)
