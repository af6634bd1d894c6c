"""For statements, with and without a range clause."""

from ..syntax import nodes
from ..types.identity import are_identical
from ..types.model import Array, Chan, Map, Pointer, Signature, Slice, Type, Var
from ..types.predicates import holds_for_all_types, is_boolean, is_integer, is_numeric, is_string, is_untyped
from ..types.typesets import get_core_type
from ..types.universe import BOOL, INT, INVALID, RUNE
from . import assignments, expressions, lvalues, scopes, statements, untyped
from .assignability import assign_to_target
from .context import Checker
from .messages import Message, explain_missing_core_type
from .operands import AssignmentTarget, Operand, create_invalid_operand


def check_for_statement(c: Checker, stmt: nodes.For) -> None:
    """Spec: "For statements with single condition", "For statements with for clause"."""
    outer = c.open_scope()
    statements.check_statement(c, stmt.init)
    _mark_shared_variables(c)
    if stmt.cond:
        statements.check_condition(c, stmt.cond, "for")
    if isinstance(stmt.post, nodes.Assign) and stmt.post.op == ":=":
        expressions.mark_used(c, stmt.post.values)  # the parser has reported it
    else:
        statements.check_statement(c, stmt.post)
    check_loop_body(c, stmt.body)
    c.scope = outer


def _mark_shared_variables(c: Checker) -> None:
    """Record that before go1.22 all iterations share the variables of the current scope. Spec: "Go 1.22"."""
    if c.language_version < 22:
        for variable in c.scope.objects.values():
            assert isinstance(variable, Var)
            variable.reassigned = True
            c.info.shared_loop_variables.add(variable)


def check_loop_body(c: Checker, body: nodes.Block) -> None:
    """Check `body`, in which break and continue are allowed."""
    function = statements.get_current_function(c)
    function.loop_depth += 1
    function.breakable_depth += 1
    statements.check_block(c, body)
    function.loop_depth -= 1
    function.breakable_depth -= 1


def check_range_statement(c: Checker, stmt: nodes.Range) -> None:
    """Spec: "For statements with range clause"."""
    x = expressions.check_value(c, stmt.x)
    types = check_range_operand(c, stmt, x)
    outer = c.open_scope()
    targets = _declare_iteration_variables(c, stmt) if stmt.define else _check_iteration_lvalues(c, stmt)
    if types and holds_for_all_types(x.type, is_integer):
        _assign_iteration_count(c, x, targets[0] if targets else Operand("blank", stmt.x, INVALID))
    else:
        for target, expr, t in zip(targets, stmt.targets, types, strict=False):
            assign_to_target(c, Operand("value", expr, t), target, "assignment")
    c.state.used.update(target for target in targets[len(types) :] if isinstance(target, Var))
    check_loop_body(c, stmt.body)
    c.scope = outer


def _check_iteration_lvalues(c: Checker, stmt: nodes.Range) -> list[AssignmentTarget]:
    return [lvalues.check_lvalue(c, target) for target in stmt.targets]


def _declare_iteration_variables(c: Checker, stmt: nodes.Range) -> list[AssignmentTarget]:
    """Declare the variables of `for k, v := range x`, as yet without types."""
    targets: list[AssignmentTarget] = []
    for expr in stmt.targets:
        if isinstance(expr, nodes.Name):
            targets.append(variable := scopes.create_variable(c, expr))
            scopes.declare_variable(c, variable)
        else:
            assignments.report_non_name(c, expr)
            targets.append(create_invalid_operand(expr))
    if not c.scope.objects:
        c.report_error(stmt, "no new variables on left side of :=")
    _mark_shared_variables(c)
    return targets


def _assign_iteration_count(c: Checker, count: Operand, target: AssignmentTarget) -> None:
    """Check `range count` over an integer, as the assignment of `count` to the iteration variable.

    That would let an untyped `count` become a float, so numeric types other than integers are excluded first.
    """
    match target:
        case Operand(expr=expr, type=t) if is_untyped(count.type) and _admits_fractions(t):
            c.report_error(expr, t"cannot use iteration variable of type {t}")
        case _:
            assign_to_target(c, count, target, "range clause")


def _admits_fractions(t: Type) -> bool:
    return holds_for_all_types(t, is_numeric) and not holds_for_all_types(t, is_integer)


def check_range_operand(c: Checker, stmt: nodes.Range, x: Operand) -> list[Type]:
    """Return the types of the values that each iteration over `x` yields, which are none after an error."""
    if x.mode == "invalid":
        return []
    types = _get_yielded_types(c, x)
    if not isinstance(types, list):
        c.report_error(x.expr, t"cannot range over {x}{types and ': '}{types}")
        return []
    if len(stmt.targets) > len(types):
        limit = ("no iteration variables", "only one iteration variable", "at most two iteration variables")
        subject = t"range over {x}" if len(types) < 2 else "range clause"
        c.report_error(stmt.targets[len(types)], t"{subject} permits {limit[len(types)]}")
    return types


def _get_yielded_types(c: Checker, x: Operand) -> list[Type] | Message:
    """Return the types that a range over `x` yields, or the reason, possibly empty, why it is invalid."""
    core = get_core_type(x.type)
    if isinstance(core, Pointer) and isinstance(core.elem.underlying, Array):
        core = core.elem.underlying
    match core:
        case None:
            return explain_missing_core_type(x.type)
        case Slice() | Array():
            return [INT, core.elem]
        case Map():
            return [core.key, core.elem]
        case Chan(direction="send"):
            return t"receive from send-only channel {x.type}"
        case Chan():
            return [core.elem]
        case Signature():
            return "requires go1.23 or later" if c.language_version < 23 else _get_iterator_types(core)
    if is_string(core):
        untyped.use_default_type(c, x)
        return [INT, RUNE]
    if is_integer(core):
        return "requires go1.22 or later" if c.language_version < 22 else [x.type]
    return ""


def _get_iterator_types(iterator: Signature) -> list[Type] | Message:
    """Return the types that a range over the function `iterator` yields, or why it has the wrong shape.

    Whatever its shape, it determines the nearest valid iterator type, with which it is then compared.
    """
    yield_type = iterator.params[0].type if iterator.params else INVALID
    core = get_core_type(yield_type)
    actual = core if isinstance(core, Signature) else Signature([], [])
    expected = Signature(actual.params[:2], [Var("", BOOL)], actual.variadic)
    normalized = Signature([Var("", actual), *iterator.params[1:]], iterator.results)
    if are_identical(normalized, Signature([Var("", expected)], [])):
        return [param.type for param in expected.params]
    has_boolean_result = [is_boolean(result.type) for result in actual.results] == [True]
    differences = (
        (len(iterator.params) != 1, "wrong argument count"),
        (bool(iterator.results), "unexpected results"),
        (core is None, t"in yield type, {explain_missing_core_type(yield_type)}"),
        (actual is not core, "argument is not func"),
        (actual.params != expected.params, "yield func has too many parameters"),
        (not has_boolean_result, "yield func does not return bool"),
        (True, "yield func returns user-defined boolean, not bool"),
    )
    return (
        t"func must be func(yield func(...) bool): {next(text for differs, text in differences if differs)}"
    )
