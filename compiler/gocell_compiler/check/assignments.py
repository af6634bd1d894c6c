"""Statements and declarations that pair a list of values with a list of targets."""

from collections.abc import Sequence

from ..syntax import nodes
from ..types.model import Var
from ..types.universe import UNTYPED_BOOL
from . import arity, expressions, lvalues, operators, scopes
from .assignability import assign_to_target, check_assignable
from .context import Checker
from .operands import AssignmentTarget, Operand

_COMMA_OK_MODES = ("map index expression", "comma, ok expression")


def check_assignment(c: Checker, stmt: nodes.Assign) -> None:
    """Check `=`, `:=` or `op=`. Spec: "Assignment statements"."""
    if stmt.op == ":=":
        _check_short_declaration(c, stmt)
    elif stmt.op == "=":
        targets = [lvalues.check_lvalue(c, target) for target in stmt.targets]
        if not assign_values(c, targets, stmt.values, "assignment"):
            expressions.mark_used(c, [target.expr for target in targets if target.mode != "invalid"])
    elif len(stmt.targets) != 1 or len(stmt.values) != 1:
        c.report_error(stmt.op_pos, t"assignment operation {stmt.op} requires single-valued expressions")
    else:
        x, y = expressions.check_value(c, stmt.targets[0]), expressions.check_value(c, stmt.values[0])
        check_compound_assignment(c, stmt, x, y)


def check_compound_assignment(c: Checker, stmt: nodes.Assign, x: Operand, y: Operand) -> None:
    """Check `x op= y`, whose operands are already checked. Spec: "Assignment statements"."""
    operation = nodes.Binary(stmt.pos, stmt.end, stmt.op, stmt.op_pos, x.expr, y.expr)
    if operators.check_operand_types(c, operation, x, y):
        lvalues.require_lvalue(c, x)


def assign_values(
    c: Checker, targets: Sequence[AssignmentTarget], exprs: list[nodes.Expr], site: str
) -> bool:
    """Assign the values of `exprs` to `targets`, and return whether their numbers agree."""
    values = _check_value_list(c, exprs, targets)
    if len(values) < len(targets) == 2 and values[0].mode in _COMMA_OK_MODES:
        values.append(Operand("value", values[0].expr, UNTYPED_BOOL))
    if len(values) != len(targets):
        arity.report_assignment_mismatch(c, len(targets), exprs, values)
        c.state.used.update(target for target in targets if isinstance(target, Var))
        return False
    for index, target in enumerate(targets):
        is_blank = type(target) is Operand and target.mode == "blank"
        assign_to_target(c, values[index], target, "assignment to _ identifier" if is_blank else site)
    return True


def check_return_values(c: Checker, stmt: nodes.Return, results: list[Var]) -> None:
    """Check the values of `stmt` against the function's `results`. Spec: "Return statements"."""
    values = _check_value_list(c, stmt.values, results)
    if len(values) != len(results):
        arity.report_result_count(c, stmt, values, results)
        return
    for x, result in zip(values, results, strict=True):
        check_assignable(c, x, result.type, "return statement")


def _check_value_list(
    c: Checker, exprs: list[nodes.Expr], targets: Sequence[AssignmentTarget]
) -> list[Operand]:
    """Return the values of `exprs`, whether or not there is one for each of `targets`.

    An expression that stands alone may yield several values. In a longer list each must yield one, which is
    not enforced if the list has the wrong length anyway.
    """
    match exprs:
        case [expr]:
            x = expressions.check_expression(c, expr, targets[0] if len(targets) == 1 else None)
            return expressions.expand_values(c, x)
        case _ if len(exprs) == len(targets):
            return [expressions.check_value(c, *pair) for pair in zip(exprs, targets, strict=True)]
    return [expressions.check_expression(c, expr) for expr in exprs]


def _check_short_declaration(c: Checker, stmt: nodes.Assign) -> None:
    """Check `names := values`. Spec: "Short variable declarations".

    The left side is validated first, on its own. If it is malformed, the values are not matched with it.
    """
    block = c.scope.objects
    names = _filter_declarable_names(c, stmt.targets)
    variables = [_get_or_create_variable(c, name) for name in names]
    new_variables = [v for v in variables if v.name not in block and v.name != "_"]
    if len(names) < len(stmt.targets):
        expressions.mark_used(c, stmt.values)
    else:
        if not new_variables:
            c.report_error(stmt.op_pos, "no new variables on left side of :=")
        assign_values(c, variables, stmt.values, "assignment")
    for variable in new_variables:
        scopes.declare_variable(c, variable)


def _filter_declarable_names(c: Checker, targets: list[nodes.Expr]) -> list[nodes.Name]:
    """Return the `targets` that may stand on the left side of `:=`, and report the others."""
    names: list[nodes.Name] = []
    for target in targets:
        if not isinstance(target, nodes.Name):
            report_non_name(c, target)
        elif target.name != "_" and target.name in [earlier.name for earlier in names]:
            c.report_error(target, t"{target} repeated on left side of :=")
        elif target.name not in c.scope.objects or type(c.scope.objects[target.name]) is Var:
            names.append(target)
        else:
            c.report_error(target, t"cannot assign to {target}")
    return names


def report_non_name(c: Checker, target: nodes.Expr) -> None:
    """Report that `target`, on the left side of `:=`, is not an identifier."""
    expressions.mark_used(c, [target])
    c.report_error(target, t"non-name {target} on left side of :=")


def _get_or_create_variable(c: Checker, name: nodes.Name) -> Var:
    """Return the variable of the current block that `name` redeclares, or else a new one."""
    variable = c.scope.objects.get(name.name)
    if not isinstance(variable, Var):
        return scopes.create_variable(c, name)
    c.info.uses[name] = variable
    variable.reassigned = True
    return variable
