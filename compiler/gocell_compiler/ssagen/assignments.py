"""Assignments and variable declarations.

As the spec requires, an assignment has two phases. It evaluates the right side and the index and pointer
operands of the targets, and then stores from left to right.

    i, a[i] = x, y      s = a; k = i; store &i, x; bounds_check k, len(s); store &s[k], y
    a[i] += x           p = &a[i]; store p, add (load p), x
"""

from collections.abc import Callable, Sequence
from functools import partial

from ..ssa.ir import Value
from ..syntax import nodes
from ..types.model import Var
from ..types.universe import UNIVERSE
from . import conversions, expressions, lvalues, maps, operators, order, slices
from .function_builder import FunctionBuilder, Operand


def assign_expressions(
    builder: FunctionBuilder, targets: Sequence[nodes.Expr], values: Sequence[nodes.Expr]
) -> None:
    """Lower `targets = values`. A single value may be a multi-valued call or a comma-ok expression."""
    order.lower_side_effects(builder, targets)
    assign_operands(builder, targets, expressions.lower_operands(builder, values, len(targets)))


def assign_operands(
    builder: FunctionBuilder, targets: Sequence[nodes.Expr], sources: Sequence[Operand]
) -> None:
    """Assign the evaluated `sources` to `targets`. Surplus sources, as of a range or receive, are dropped."""
    order.lower_side_effects(builder, targets)
    if len(targets) > 1:
        for target in targets:
            lvalues.evaluate_target_operands(builder, target)
    for target, source in zip(targets, sources, strict=False):
        lvalues.assign_to_target(builder, target, source)


def lower_assignment(builder: FunctionBuilder, stmt: nodes.Assign) -> None:
    """Lower an assignment, a short variable declaration or a compound assignment such as `x += y`."""
    if stmt.op == "=" and (call := _match_self_append(builder, stmt)):
        _lower_self_append(builder, stmt.targets[0], call)
    elif stmt.op in ("=", ":="):
        assign_expressions(builder, stmt.targets, stmt.values)
    else:
        order.lower_side_effects(builder, (stmt.targets[0], stmt.values[0]))
        operand = partial(expressions.lower_value, builder, stmt.values[0])
        _lower_compound_assignment(builder, stmt.targets[0], stmt.op[:-1], operand, stmt.op_pos)


def _match_self_append(builder: FunctionBuilder, stmt: nodes.Assign) -> nodes.Call | None:
    """Return the call if `stmt` has the form `x.s = append(x.s, ...)` and x.s is not a local variable.

    Such a statement usually changes only the length, so it need not store the whole slice header.
    """
    target, call = stmt.targets[0], stmt.values[0]
    if len(stmt.targets) > 1 or type(call) is not nodes.Call:
        return None
    if type(call.func) is not nodes.Name or builder.info.uses[call.func] is not UNIVERSE.get_object("append"):
        return None
    if len(call.args) < 2 or (call.spread and type(call.args[1]) is nodes.Call):
        return None  # it may be a call of make, whose allocation `builtins` elides
    if not lvalues.are_same_lvalue(builder, target, call.args[0]):
        return None
    var = builder.info.uses[target] if type(target) is nodes.Name else None
    return None if isinstance(var, Var) and not var.is_global else call  # a local is in registers


def _lower_self_append(builder: FunctionBuilder, target: nodes.Expr, call: nodes.Call) -> None:
    """Lower `target = append(target, ...)`, storing only the header fields that change."""
    order.lower_side_effects(builder, call.args)
    t, header_address = builder.get_type(target), lvalues.lower_address(builder, call.args[0])
    s = builder.emit_load(header_address, t)
    appended = [expressions.lower_operand(builder, arg) for arg in call.args[1:]]
    builder.pos = call.func.end
    if call.spread:
        more = conversions.convert_implicitly(builder, appended[0], t)
        slices.emit_append_spread(builder, s, t, more, header_address)
    else:
        elements = [conversions.convert_implicitly(builder, x, slices.get_element_type(t)) for x in appended]
        slices.emit_append(builder, s, t, elements, header_address)


def lower_inc_dec(builder: FunctionBuilder, stmt: nodes.IncDec) -> None:
    order.lower_side_effects(builder, (stmt.x,))
    lower_one = partial(expressions.lower_constant, builder, 1, builder.get_type(stmt.x))
    _lower_compound_assignment(builder, stmt.x, stmt.op[0], lower_one, stmt.pos)


def _lower_compound_assignment(
    builder: FunctionBuilder, target: nodes.Expr, op: str, lower_operand: Callable[[], Value], pos: int
) -> None:
    """Lower `target op= y`, where `lower_operand` evaluates y.

    A panic must not leave a new key in a map, so a map element is inserted after any `op` that may panic.
    """
    element = lvalues.match_map_element(builder, target)
    if element and operators.may_panic(op):
        lvalues.evaluate_target_operands(builder, element)
        old_value, _ = maps.lower_lookup(builder, element)
        result = operators.emit_arithmetic(builder, op, old_value, lower_operand())
        builder.emit_store(maps.lower_element_address(builder, element), result)
        return
    if element:
        y, address = lower_operand(), maps.lower_element_address(builder, element)
    else:
        address, y = lvalues.lower_address(builder, target), lower_operand()
    builder.pos = pos
    old_value = builder.emit_load(address, builder.get_type(target))
    builder.emit_store(address, operators.emit_arithmetic(builder, op, old_value, y))


def lower_declaration(builder: FunctionBuilder, stmt: nodes.DeclStmt) -> None:
    """Lower the variable declarations in `stmt`. Constants and types need no code."""
    for decl in stmt.decls:
        if not isinstance(decl, nodes.VarDecl):
            continue
        if decl.values:
            assign_expressions(builder, decl.names, decl.values)
            continue
        for name in decl.names:
            if name.name != "_" and isinstance(var := builder.info.defs[name], Var):
                builder.declare_variable(var)
