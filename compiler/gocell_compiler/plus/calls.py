"""Command-style calls (`println x`), lower-case member names, and type inference for arguments."""

from collections.abc import Callable

from ..check import calls, expressions, selectors, statements
from ..check.context import Checker
from ..check.expressions import check_value_as
from ..check.inference import Inference, rename_signature
from ..check.operands import VALUE_MODES, Operand
from ..support.records import record
from ..syntax import nodes
from ..syntax.expressions import parse_expression_list, parse_unary_expression
from ..syntax.parser_state import Parser
from ..syntax.statements import parse_go_or_defer, parse_labeled_statement, parse_simple_statement
from ..syntax.tokens import COMPOUND_ASSIGNMENTS, EOF, NAME
from ..types.identity import get_type_set
from ..types.model import Chan, Func, Signature, Slice, Tuple, Type, TypeParam
from ..types.predicates import contains_type_param
from ..types.substitution import substitute_type
from ..types.typesets import get_core_type
from ..types.universe import ANY
from . import big_numbers
from .lambdas import Lambda
from .rewrites import get_rewrite_table, register_rewrite
from .scanner import follows_space

_ALSO_BINARY = frozenset({"+", "-", "*", "&", "^", "<-"})
_ASSIGNMENT_OPERATORS = frozenset({"=", ":=", "++", "--", "<-", *COMPOUND_ASSIGNMENTS})


@record
class Command(nodes.Call):
    """A call without parentheses, such as `println x, y`."""

    pass


def parse_command_statement(p: Parser) -> nodes.Stmt:
    """Statement = ... | Command .

    Parse any statement that starts with an identifier.
    """
    if p.peek_token() == ":":
        return parse_labeled_statement(p)
    command = _parse_command(p)
    return nodes.ExprStmt(command.pos, command.end, command) if command else parse_simple_statement(p)


def parse_go_or_defer_command(p: Parser) -> nodes.Stmt:
    """GoStmt = ... | "go" Command .
    DeferStmt = ... | "defer" Command .
    """
    return parse_go_or_defer(
        p, lambda p: (_parse_command(p) if p.kind == NAME else None) or parse_unary_expression(p)
    )


def _parse_command(p: Parser) -> Command | None:
    """Command = identifier { "." identifier } ExpressionList [ "..." ] .

    Return None, consuming nothing, if the tokens are not a command.
    """
    offset = 1
    while p.peek_token(offset) == "." and p.peek_token(offset + 1) == NAME:
        offset += 2
    is_bare = p.peek_token(offset) in (";", "}", EOF) and p.texts[p.index] == "println"
    if not (is_bare or _starts_arguments(p, offset)):
        return None
    func: nodes.Expr = p.parse_name()
    for _ in range(offset // 2):
        p.consume_token()
        name = p.parse_name()
        func = nodes.Selector(func.pos, name.end, func, name)
    args = [] if is_bare else parse_expression_list(p)
    spread = p.accept_token("...")
    return Command(func.pos, p.end, func, args, spread)


def _starts_arguments(p: Parser, offset: int) -> bool:
    """Return whether the token at `offset` starts a command's arguments.

    `f -x` and `f [1]` are commands. `f - x`, `f[1]`, `f (1, 2)` and `a [1] = 2` are plain Go.
    """
    kind = p.peek_token(offset)
    if kind not in p.grammar.operands or not follows_space(p, offset):
        return False
    if kind in _ALSO_BINARY:
        return not follows_space(p, offset + 1)
    after = p.peek_token(p.find_offset_after_brackets(offset))
    if kind == "(":
        return after not in (";", "}", EOF)
    return kind != "[" or after not in _ASSIGNMENT_OPERATORS


def check_command(c: Checker, node: Command) -> Operand:
    """Check `node` as a call, or as a send statement if its callee is a channel."""
    table = get_rewrite_table(c)
    table.callees.add(node.func)
    callee = expressions.dispatch_expression(c, node.func)
    if isinstance(get_core_type(callee.type), Chan) and callee.mode in VALUE_MODES:
        match node.args:
            case [nodes.Unary(op="<-", x=sent)]:  # Go's own `ch <-x`
                statements.check_statement(c, nodes.Send(node.pos, node.end, node.func, sent))
                return Operand("no value", node, Tuple([]))
    register_rewrite(
        c, node, lambda w: f"{w.write_node(node.func)}({w.write_list(node.args)}{'...' * node.spread})"
    )
    return _check_arguments_and_call(c, node, callee)


def check_call(c: Checker, node: nodes.Call) -> Operand:
    get_rewrite_table(c).callees.add(node.func)
    return _check_arguments_and_call(c, node, expressions.dispatch_expression(c, node.func))


def _check_arguments_and_call(c: Checker, node: nodes.Call, callee: Operand) -> Operand:
    """Check the call `node` of `callee`, with each parameter's type as the expected type of its argument."""
    signature = get_core_type(callee.type) if callee.mode in VALUE_MODES else None
    if callee.mode == "type" and len(node.args) == 1:
        if big_numbers.get_big_kind(callee.type):
            return big_numbers.check_conversion(c, node, callee.type)
        c.expectation = node.args[0], callee.type
    if callee.mode == "built-in" and c.to_text(node.func) == "append" and len(node.args) > 1:
        first = expressions.check_value(c, node.args[0])
        core = get_core_type(first.type)
        rest = core if node.spread else core.elem if isinstance(core, Slice) else None
        return calls.apply_callee(
            c, node, callee, [first, *(check_value_as(c, argument, rest) for argument in node.args[1:])]
        )
    if not isinstance(signature, Signature) or not node.args:
        return calls.apply_callee(c, node, callee)
    params = _get_parameter_types(node, signature)
    found: dict[int, Operand] = {}
    # Lambdas are checked last, because in a generic call the other arguments determine their types.
    for index in sorted(range(len(node.args)), key=lambda index: isinstance(node.args[index], Lambda)):
        argument, param = node.args[index], params[index]
        if param and contains_type_param(param, signature.type_params.__contains__):
            known = [(t, x.type) for i, x in found.items() if (t := params[i]) and x.mode in VALUE_MODES]
            param = (
                _infer_lambda_type(c, node, signature, argument, param, known)
                if isinstance(argument, Lambda)
                else None
            )
        c.expectation = argument, param
        found[index] = expressions.dispatch_expression(c, argument)
    if len(found) == 1:
        return calls.apply_callee(c, node, callee, expressions.expand_values(c, found[0]))
    return calls.apply_callee(
        c, node, callee, [expressions.require_single_value(c, found[index]) for index in sorted(found)]
    )


def _get_parameter_types(node: nodes.Call, signature: Signature) -> list[Type | None]:
    """Return the parameter type for each argument of `node`, or None for a surplus argument."""
    types: list[Type | None] = [param.type for param in signature.params]
    rest = types.pop() if signature.variadic and not node.spread else None
    return types + [rest.elem if isinstance(rest, Slice) else None] * len(node.args)


def _infer_lambda_type(
    c: Checker, call: nodes.Call, callee: Signature, node: Lambda, param: Type, known: list[tuple[Type, Type]]
) -> Type | None:
    """Return the type of the lambda `node`, which is passed as `param` to the generic function `callee`.

    `known` pairs the parameter types with the types of the arguments that are already checked. Return None if
    they do not determine the lambda's parameters. Its first return defines any undetermined results.
    """
    written = call.func.indices if isinstance(call.func, nodes.Index) else []
    explicit: dict[TypeParam, Type] = dict(
        zip(callee.type_params, map(c.info.types.__getitem__, written), strict=False)
    )
    sources = [*explicit, *(t for t, _ in known)]
    inferable: list[TypeParam] = []
    for source in sources:
        for candidate in callee.type_params:
            if candidate not in inferable and contains_type_param(source, [candidate].__contains__):
                inferable.append(candidate)
                sources += (term.type for term in get_type_set(candidate).terms or ())
    uninferable = [candidate for candidate in callee.type_params if candidate not in inferable]
    given = [
        explicit.get(p) or (_choose_placeholder_type(p) if p in uninferable else None)
        for p in callee.type_params
    ]
    inference = Inference()
    renaming = inference.add_type_params(callee.type_params, given)
    for parameter, argument in known:
        if isinstance(argument, Signature) and argument.type_params:
            argument = rename_signature(argument, inference.add_type_params(argument.type_params, []))
        inference.add_equation(substitute_type(parameter, renaming), argument)
    function = get_core_type(param)
    if inference.solve_equations() or not isinstance(function, Signature):
        return None
    if any(contains_type_param(each.type, uninferable.__contains__) for each in function.params):
        return None
    if any(contains_type_param(each.type, uninferable.__contains__) for each in function.results):
        get_rewrite_table(c).inferred_results.add(node)
    return substitute_type(
        function, dict(zip(callee.type_params, inference.get_type_arguments(renaming), strict=True))
    )


def _choose_placeholder_type(param: TypeParam) -> Type:
    """Return a type argument for `param`, so that inference does not fail while it is unknown."""
    terms = get_type_set(param).terms
    return terms[0].type if terms else ANY


def _resolve_lowercase_name(name: str, exists: Callable[[str], bool]) -> str:
    """Return `name` capitalized if only that form `exists`, and otherwise `name` itself."""
    capitalized = name[0].upper() + name[1:]
    return capitalized if capitalized != name and not exists(name) and exists(capitalized) else name


def check_selector(c: Checker, node: nodes.Selector) -> Operand:
    """Check `node`, where strings.toUpper means strings.ToUpper, and buf.len means buf.Len()."""
    x = selectors.check_selector(c, node, _resolve_lowercase_name)
    selection = c.info.selections.get(node)
    member = selection.obj if selection else c.info.uses.get(node.name)
    if member is None or member.name == node.name.name:
        return x
    if not isinstance(member, Func):
        return c.reject_expression(
            node,
            t"{node} undefined (only functions may be written in lower case: use {member.name})",
        )
    table = get_rewrite_table(c)
    is_called = node not in table.callees and isinstance(x.type, Signature) and not x.type.params
    register_rewrite(
        c, node, lambda w: f"{w.write_range(node, node.pos, node.name.pos)}{member.name}{'()' * is_called}"
    )
    if not is_called:
        return x
    table.statement_expressions.add(node)
    result = calls.apply_callee(c, nodes.Call(node.pos, node.end, node, [], spread=False), x)
    return Operand(result.mode, node, result.type)


def check_expression_statement(c: Checker, stmt: nodes.ExprStmt) -> None:
    """Check `stmt`, where the bare name of a function that needs no arguments is a call."""
    x = expressions.check_expression(c, stmt.x)
    table = get_rewrite_table(c)
    if stmt.x in table.statement_expressions:
        if stmt.x in table.early_returns and x.mode != "no value":
            blanks = ", ".join("_" for _ in expressions.expand_values(c, x))
            register_rewrite(c, stmt, lambda w: f"{blanks} = {w.write_node(stmt.x)}")
    elif (
        isinstance(stmt.x, nodes.Name | nodes.Selector)
        and x.mode in VALUE_MODES
        and _needs_no_argument(x.type)
    ):
        register_rewrite(c, stmt, lambda w: f"{w.write_node(stmt.x)}()")
    else:
        statements.check_discarded_operand(c, x)


def _needs_no_argument(t: Type) -> bool:
    return isinstance(t.underlying, Signature) and len(t.underlying.params) == t.underlying.variadic
