"""Expression switches, type switches and select."""

from collections.abc import Sequence

from ..syntax import nodes
from ..types.formatting import get_type_key
from ..types.model import Nil, Type, TypeParam, Var
from ..types.predicates import is_interface, is_ordered
from ..types.universe import BOOL, INVALID, UNTYPED_NIL
from . import comparisons, expressions, scopes, selectors, statements, type_expressions, untyped
from .assignability import assign_default_type
from .context import Checker
from .duplicates import DuplicateDetector
from .messages import Message
from .operands import Operand
from .termination import get_last_statement


def _check_defaults(c: Checker, defaults: Sequence[nodes.Node]) -> None:
    """Allow at most one default case. Spec: "Switch statements", "Select statements"."""
    for extra in defaults[1:]:
        c.report_error(extra, t"multiple defaults (first at {c.format_position(defaults[0].pos)})")


def _check_case_body(c: Checker, body: list[nodes.Stmt]) -> None:
    """Check `body`, in which break is allowed."""
    function = statements.get_current_function(c)
    function.breakable_depth += 1
    statements.check_statement_list(c, body)
    function.breakable_depth -= 1


def _record_final_fallthrough(c: Checker, case: nodes.Case) -> nodes.Stmt | None:
    """Return the fallthrough that ends `case`, if any, and exempt it from the check in `check_branch`."""
    last = get_last_statement(case.body)
    while isinstance(last, nodes.Labeled):
        last = last.stmt
    if isinstance(last, nodes.Branch) and last.keyword == "fallthrough":
        statements.get_current_function(c).final_fallthroughs.add(last)
        return last
    return None


def check_switch(c: Checker, stmt: nodes.Switch) -> None:
    """Check the tag, then all case values, then the clauses. Spec: "Expression switches"."""
    outer = c.open_scope()
    statements.check_statement(c, stmt.init)
    tag_type = _check_switch_tag(c, stmt.tag) if stmt.tag else BOOL
    values = [expressions.check_value(c, expr) for case in stmt.cases for expr in case.values]
    if tag_type:
        _report_duplicate_values(c, [x for x in values if _check_case_value(c, stmt, tag_type, x)])
    _check_defaults(c, [case for case in stmt.cases if not case.values])
    for case in stmt.cases:
        if (fallthrough := _record_final_fallthrough(c, case)) and case is stmt.cases[-1]:
            c.report_error(fallthrough, "cannot fallthrough final case in switch")
        switch_scope = c.open_scope()
        _check_case_body(c, case.body)
        c.scope = switch_scope
    c.scope = outer


def _check_switch_tag(c: Checker, expr: nodes.Expr) -> Type | None:
    """Return the type of the tag `expr`, or None if it is invalid or no case value could be equal to it."""
    tag = expressions.check_value(c, expr)
    if not assign_default_type(c, tag, "switch expression"):
        return None
    if all(comparisons.find_comparison_error("==", tag.type, other) for other in (tag.type, UNTYPED_NIL)):
        c.report_error(expr, t"cannot switch on {tag} ({tag.type} is not comparable)")
        return None
    return tag.type


def _check_case_value(c: Checker, stmt: nodes.Switch, tag_type: Type, x: Operand) -> bool:
    """Return whether `x == tag` is a valid comparison."""
    if x.mode == "invalid" or not untyped.convert_or_report(c, x, tag_type):
        return False
    if error := comparisons.find_comparison_error("==", x.type, tag_type):
        c.report_error(x.expr, t"invalid case {x.expr} in switch on {stmt.tag or 'true'} ({error.reason})")
    return not error


def _report_duplicate_values(c: Checker, values: list[Operand]) -> None:
    """Report repeated integer, float and string constants, as the spec permits an implementation to."""
    detector = DuplicateDetector()
    for x in values:
        if (
            x.mode == "constant"
            and is_ordered(x.type)
            and (other := detector.add_entry(x.value, x.type, x.expr))
        ):
            _report_duplicate(c, x.expr, t"{x} in expression switch", other)


def _report_duplicate(c: Checker, expr: nodes.Expr, description: Message, previous: nodes.Expr) -> None:
    c.report_error(expr, t"duplicate case {description}\n\t{c.format_position(previous.pos)}: previous case")


def check_type_switch(c: Checker, stmt: nodes.TypeSwitch) -> None:
    """Spec: "Type switches"."""
    outer = c.open_scope()
    statements.check_statement(c, stmt.init)
    x = _check_type_switch_operand(c, stmt.x)
    _check_defaults(c, [case for case in stmt.cases if not case.values])
    detector = DuplicateDetector()
    for case in stmt.cases:
        match [_check_case_type(c, x, expr, detector) for expr in case.values]:
            case [only_type] if only_type is not UNTYPED_NIL:
                _check_type_clause(c, case, stmt.name, only_type)
            case _:
                _check_type_clause(c, case, stmt.name, x.type)
    match stmt.name:
        case nodes.Name(name="_") as name:
            c.report_error(name, "no new variable on left side of :=")
        case nodes.Name() as name if not any(c.info.case_vars[case] in c.state.used for case in stmt.cases):
            c.report_error(name, t"{name} declared and not used")
    c.scope = outer


def _check_type_clause(c: Checker, case: nodes.Case, name: nodes.Name | None, t: Type) -> None:
    """Check the body of `case`, in which the switch's variable `name` has the type `t`."""
    if fallthrough := _record_final_fallthrough(c, case):
        c.report_error(fallthrough, "cannot fallthrough in type switch")
    outer = c.open_scope()
    if name:
        variable = c.info.case_vars[case] = Var(name.name, t, c.state.package, c.file, name.pos)
        scopes.declare_object(c, variable)
    _check_case_body(c, case.body)
    c.scope = outer


def _check_type_switch_operand(c: Checker, expr: nodes.Expr) -> Operand:
    """Require that `expr` has an interface type."""
    x = expressions.check_value(c, expr)
    if isinstance(x.type, TypeParam):
        return c.reject_expression(expr, t"cannot use type switch on type parameter value {x}")
    if x.mode != "invalid" and not is_interface(x.type):
        return c.reject_expression(expr, t"{x} is not an interface")
    return x


def _check_case_type(c: Checker, x: Operand, expr: nodes.Expr, detector: DuplicateDetector) -> Type:
    """Return the type that `expr` lists in a switch on `x`, which is that of nil for `nil`."""
    name = nodes.strip_parentheses(expr)
    if isinstance(name, nodes.Name) and isinstance(c.scope.lookup_name(name.name), Nil):
        t = expressions.check_value(c, expr).type
    elif (t := type_expressions.check_value_type(c, expr)) is INVALID:
        return t
    if other := detector.add_entry(get_type_key(t), t, expr):
        _report_duplicate(c, expr, t"{expr} in type switch", other)
    elif (
        x.mode != "invalid"
        and t is not UNTYPED_NIL
        and (reason := selectors.explain_impossible_assertion(c, x.type, t))
    ):
        detail = t"{x} cannot have dynamic type {t} {reason}"
        c.report_error(expr, t"impossible type switch case: {expr}\n\t{detail}")
    return t


def check_select(c: Checker, stmt: nodes.Select) -> None:
    """Spec: "Select statements"."""
    _check_defaults(c, [case for case in stmt.cases if not case.comm])
    for case in stmt.cases:
        if case.comm and not _is_communication(case.comm):
            c.report_error(case.comm, "select case must be send or receive (possibly with assignment)")
            continue
        outer = c.open_scope()
        statements.check_statement(c, case.comm)
        _check_case_body(c, case.body)
        c.scope = outer


def _is_communication(stmt: nodes.Stmt) -> bool:
    """Return whether `stmt` is a send, or a receive with an optional assignment."""
    match stmt:
        case nodes.ExprStmt(x=expr) | nodes.Assign(op="=" | ":=", values=[expr]):
            expr = nodes.strip_parentheses(expr)
            return isinstance(expr, nodes.Unary) and expr.op == "<-"
    return isinstance(stmt, nodes.Send)
