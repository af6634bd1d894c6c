"""For-in loops (`for v <- xs, cond`) and numeric ranges (2:9:3). Comprehensions use the same clauses."""

from ..check import expressions, loops, lvalues, scopes, statements
from ..check.assignability import assign_to_target, check_assignable
from ..check.context import Checker
from ..check.operands import Operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.control_flow import parse_controlled_block, parse_for_statement
from ..syntax.expressions import parse_expression
from ..syntax.parser_state import Parser
from ..syntax.tokens import NAME
from ..types.constants import represent_constant, to_float
from ..types.model import Type, TypeParam
from ..types.predicates import get_default_type, holds_for_all_types, is_complex, is_float, is_numeric
from ..types.universe import INT, INVALID
from .inference import find_common_type
from .operators import find_operator_method
from .rewrites import register_rewrite
from .source_map import mark_generated
from .writer import Writer

_ZERO_STEP = "the step of a range must not be zero"


@record
class NumericRange(nodes.DialectExpr):
    """The range start:stop:step, which excludes `stop`."""

    start: nodes.Expr | None
    stop: nodes.Expr
    step: nodes.Expr | None


@record
class ForIn(nodes.Range):
    """A for-in loop. It subclasses Range so that break, continue and labels treat it as a loop."""

    cond: nodes.Expr | None


def parse_for_in_statement(p: Parser) -> nodes.Stmt:
    """ForStmt = ... | ( ForClause | NumericRangeClause ) Block ."""
    offset = 1
    while p.peek_token(offset) == NAME and p.peek_token(offset + 1) == ",":
        offset += 2
    is_for_in = p.peek_token(offset) == NAME and _is_in_operator(p, offset + 1)
    checkpoint = p.save_checkpoint()
    p.in_header = True
    loop = parse_clause(p) if is_for_in else _parse_numeric_range_clause(p)
    if loop is None:
        p.restore_checkpoint(checkpoint)
        return parse_for_statement(p)
    loop.body = parse_controlled_block(p, "for")
    loop.end = loop.body.end
    return loop


def _is_in_operator(p: Parser, offset: int) -> bool:
    """Return whether the token at `offset` is "<-" or the contextual keyword "in"."""
    return p.peek_token(offset) == "<-" or (
        p.peek_token(offset) == NAME and p.texts[p.index + offset] == "in"
    )


def parse_clause(p: Parser) -> ForIn:
    """ForClause = "for" IdentifierList ( "<-" | "in" ) Sequence [ Filter ] .
    Filter = ( "," | "if" ) Expression .
    """
    pos = p.consume_token()
    targets: list[nodes.Expr] = [*p.parse_name_list()]
    if not _is_in_operator(p, 0):
        p.raise_unexpected(", expected <- or in")
    p.consume_token()
    x = _parse_sequence(p)
    has_condition = p.kind == "if" or (p.kind == "," and p.peek_token() in p.grammar.operands)
    cond = parse_expression(p) if has_condition and p.accept_token(p.kind) else None
    return ForIn(pos, p.end, targets, True, x, nodes.Block(p.end, p.end, []), cond)


def _parse_numeric_range_clause(p: Parser) -> ForIn | None:
    """NumericRangeClause = "for" [ identifier ( ":=" | "=" ) ] "range" NumericRange .

    Return None if the tokens are not one. The caller then backtracks.
    """
    pos = p.consume_token()
    targets: list[nodes.Expr] = [p.parse_name()] if p.kind == NAME else []
    define = p.kind != "="
    if (targets and not (p.accept_token(":=") or p.accept_token("="))) or not p.accept_token("range"):
        return None
    x = _parse_sequence(p)
    if not isinstance(x, NumericRange):
        return None
    return ForIn(pos, p.end, targets, define, x, nodes.Block(p.end, p.end, []), None)


def _parse_sequence(p: Parser) -> nodes.Expr:
    """Sequence = Expression | NumericRange .
    NumericRange = [ Expression ] ":" Expression [ ":" Expression ] .
    """
    pos = p.pos
    start = None if p.kind == ":" else parse_expression(p)
    if start and p.kind != ":":
        return start
    p.consume_token()
    stop = parse_expression(p)
    step = parse_expression(p) if p.accept_token(":") else None
    return NumericRange(pos, p.end, p.source, start, stop, step)


def check_for_in_statement(c: Checker, loop: ForIn) -> None:
    outer = c.scope
    check_clause(c, loop)
    loops.check_loop_body(c, loop.body)
    c.scope = outer

    def write_loop(w: Writer) -> str:
        opening, closing = write_clause(w, loop)
        return f"{opening}\n{w.write_block_contents(loop.body)}{closing}"

    register_rewrite(c, loop, write_loop)


def check_clause(c: Checker, loop: ForIn) -> None:
    """Check the header of `loop`, and declare its variables in a new scope, which the caller must close."""
    types = (
        _check_numeric_range(c, loop, loop.x)
        if isinstance(loop.x, NumericRange)
        else _check_sequence(c, loop)
    )
    c.open_scope()
    skips_key = len(types) > len(loop.targets) == 1
    for target, t in zip(loop.targets, types[skips_key:] + [INVALID] * len(loop.targets), strict=False):
        assert isinstance(target, nodes.Name)
        if loop.define:
            scopes.declare_object(c, scopes.create_variable(c, target, t))
        elif t is not INVALID:
            assign_to_target(c, Operand("value", target, t), lvalues.check_lvalue(c, target), "assignment")
    if loop.cond:
        statements.check_condition(c, loop.cond, "for")
    if not isinstance(loop.x, NumericRange):
        used = c.state.used

        def write_variables(w: Writer) -> str:
            names = [w.info.defs[name] for name in loop.targets if isinstance(name, nodes.Name)]
            texts = ["_"] * skips_key + [obj.name if obj in used else "_" for obj in names]
            while texts[-1:] == ["_"]:
                texts.pop()
            return f"{', '.join(texts)} := " if texts else ""

        register_rewrite(c, loop.targets[0], write_variables)


def _check_sequence(c: Checker, loop: ForIn) -> list[Type]:
    """Check the expression that `loop` iterates over, and return the types of the iteration values."""
    x = expressions.check_value(c, loop.x)
    if x.mode != "invalid" and (overload := find_operator_method(c, x, "Enum", 0)):
        c.report_error(loop.x, t"cannot range over {x}: custom iterators ({overload[0]}) are not supported")
    return [get_default_type(t) for t in loops.check_range_operand(c, loop, x)]


def _check_numeric_range(c: Checker, loop: ForIn, numeric_range: NumericRange) -> list[Type]:
    """Check `numeric_range`, and return its iteration type in a list, which is empty after an error."""
    bounds = [
        expressions.check_value(c, bound)
        for bound in (numeric_range.start, numeric_range.stop, numeric_range.step)
        if bound
    ]
    if any(x.mode == "invalid" for x in bounds):
        return []
    t = get_default_type(find_common_type(bounds) or INVALID)
    if not holds_for_all_types(t, lambda each: is_numeric(each) and not is_complex(each)):
        types = ", ".join(c.to_text(x.type) for x in bounds)
        c.report_error(
            numeric_range, t"cannot range over {numeric_range}: it needs numbers of one type, and has {types}"
        )
        return []
    for x in bounds:
        check_assignable(c, x, t, "range")
    if numeric_range.step and bounds[-1].value == 0:
        c.report_error(numeric_range.step, _ZERO_STEP)
    if len(loop.targets) > 1:
        c.report_error(loop.targets[1], t"range over {numeric_range} permits only one iteration variable")
    c.info.types[numeric_range] = t
    return [t]


def write_clause(w: Writer, loop: ForIn) -> tuple[str, str]:
    """Return the Go text that precedes the body of `loop`, and the text that follows it."""
    if isinstance(loop.x, NumericRange):
        opening = _write_counted_loop(w, loop, loop.x)
    else:
        opening = w.write_statement("for %srange %s {", w.table.rewrites[loop.targets[0]](w), loop.x)
    if loop.cond:
        opening += "\n" + w.write_statement("if %s {", loop.cond)
    return mark_generated(loop.pos, opening), "}\n}" if loop.cond else "}"


def _write_counted_loop(w: Writer, loop: ForIn, numeric_range: NumericRange) -> str:
    """Return the three-clause loop header for `numeric_range`.

    Its end and step are evaluated once. A non-constant step may be positive or negative.
    """
    written = next((name.name for name in loop.targets if isinstance(name, nodes.Name)), "_")
    counter = written if loop.define and written != "_" else w.namer.generate_variable_name("i")
    t = w.get_type(numeric_range)
    is_plain = t is INT or (numeric_range.start is not None and numeric_range.start not in w.info.values)
    variables = {counter: numeric_range.start or "0"}
    values = "%s" if is_plain else f"{w.namer.format_type(t)}(%s)"

    def evaluate_once(bound: nodes.Expr, name: str) -> str:
        """Return the text of `bound` if it is constant, or else of a variable `name` that holds it."""
        if bound in w.info.values:
            return w.write_node(bound)
        variables[name := w.namer.generate_variable_name(name)] = bound
        return name

    stop = evaluate_once(numeric_range.stop, "end")
    test, advance = f"{counter} < {stop}", f"{counter}++"
    body_lines = [] if written in (counter, "_") else [f"{written} = {counter}"]
    if numeric_range.step:
        step, constant = evaluate_once(numeric_range.step, "step"), w.info.values.get(numeric_range.step)
        advance = f"{counter} += {step}"
        following = (
            f"{counter} + {step}"
            if constant is None
            else f"{counter} + {w.write_primary(numeric_range.step)}"
        )
        is_monotonic = f"{following} > {counter}"
        if constant is None:
            test = f"({step} > 0 && {test} || {step} < 0 && {counter} > {stop} || {step} == 0)"
            is_monotonic = f"({is_monotonic}) == ({step} > 0)"
            body_lines.insert(0, f'if {step} == 0 {{\npanic("{_ZERO_STEP}")\n}}')
        elif (to_float(constant) or 0) < 0:
            test, is_monotonic = f"{counter} > {stop}", f"{following} < {counter}"
        if _may_overflow(w, numeric_range, numeric_range.step):
            variables[in_range := w.namer.generate_variable_name("inRange")] = "true"
            test, advance = f"{in_range} && {test}", f"{counter}, {in_range} = {following}, {is_monotonic}"
    template = f"for {', '.join(variables)} := {values}{', %s' * (len(variables) - 1)}; %s; %s {{"
    return "\n".join([w.write_statement(template, *variables.values(), test, advance), *body_lines])


def _may_overflow(w: Writer, numeric_range: NumericRange, step: nodes.Expr) -> bool:
    """Return whether adding `step` to the last value of `numeric_range` can wrap around."""
    t = w.get_type(numeric_range)
    stop_value, step_value = w.info.values.get(numeric_range.stop), w.info.values.get(step)
    if is_float(t) or step_value in (1, -1):
        return False
    if isinstance(stop_value, int) and isinstance(step_value, int) and not isinstance(t, TypeParam):
        return represent_constant(stop_value + step_value, t) is None
    return True
