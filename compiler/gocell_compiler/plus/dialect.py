"""The parser and checker tables of Go+: those of Go, extended with the entries of each feature."""

from dataclasses import replace
from functools import cache

from ..check import rules
from ..check.context import ExpressionRule, StatementRule
from ..syntax import nodes, parser
from ..syntax.tokens import NAME
from ..types.model import Object, Pointer, Scope, TypeName
from . import (
    big_numbers,
    calls,
    comprehensions,
    error_handling,
    inference,
    interpolation,
    lambdas,
    literals,
    loops,
    operators,
    scanner,
    ternary,
)
from .rewrites import PlusDialect, RewriteTable

GRAMMAR = replace(
    parser.GO,
    scan=scanner.scan_plus_tokens,
    operands={
        **parser.GO.operands,
        **dict.fromkeys((NAME, "(", "=>"), lambdas.parse_lambda_or_operand),
        "[": literals.parse_brackets,
        "{": literals.parse_braces,
        scanner.BIG: big_numbers.parse_big_literal,
        "string": interpolation.parse_string,
        scanner.STRING_HEAD: interpolation.parse_interpolation,
    },
    suffixes={
        **parser.GO.suffixes,
        **dict.fromkeys((scanner.MUST, scanner.TRY), error_handling.parse_must_or_try),
        scanner.OR_ELSE: error_handling.parse_or_else,
    },
    infixes={"?": ternary.parse_ternary},
    statements={
        **parser.GO.statements,
        NAME: calls.parse_command_statement,
        **dict.fromkeys(("go", "defer"), calls.parse_go_or_defer_command),
        "for": loops.parse_for_in_statement,
        "{": literals.parse_block_or_literal,
    },
    declaration=operators.parse_declaration,
)

_EXPRESSIONS: dict[type[nodes.Expr], ExpressionRule] = {
    **rules.GO.expressions,
    ternary.Ternary: ternary.check_ternary,
    lambdas.Lambda: lambdas.check_lambda,
    error_handling.Must: error_handling.check_must,
    error_handling.Try: error_handling.check_try,
    error_handling.OrElse: error_handling.check_or_else,
    literals.ListLit: literals.check_list,
    literals.BraceLit: literals.check_braces,
    comprehensions.Comprehension: comprehensions.check_comprehension,
    interpolation.Interpolation: interpolation.check_interpolation,
    big_numbers.BigLit: big_numbers.check_literal,
    calls.Command: calls.check_command,
    nodes.Call: calls.check_call,
    nodes.Selector: calls.check_selector,
    nodes.CompositeLit: literals.check_composite,
    nodes.BasicLit: big_numbers.check_plain_literal,
    nodes.Paren: inference.check_parenthesized,
    nodes.Binary: operators.check_binary,
    nodes.Unary: operators.check_unary,
}

_STATEMENTS: dict[type[nodes.Stmt], StatementRule] = {
    **rules.GO.statements,
    loops.ForIn: loops.check_for_in_statement,
    nodes.ExprStmt: calls.check_expression_statement,
    nodes.Return: lambdas.check_return,
    nodes.Assign: operators.check_assignment,
    nodes.Switch: operators.check_switch,
    nodes.IncDec: operators.check_increment,
}

# The extra predeclared identifiers, each with the package and the member that it denotes.
PREDECLARED = {
    **{name: ("fmt", name.capitalize()) for name in ("print", "println", "printf", "sprintf", "errorf")},
    "bigint": (big_numbers.PACKAGE, "Int"),
    "bigrat": (big_numbers.PACKAGE, "Rat"),
}


def create_dialect(table: RewriteTable) -> PlusDialect:
    """Return the checker's configuration for Go+, whose rules record their results in `table`."""

    @cache
    def load_predeclared(name: str) -> Object | None:
        if name not in PREDECLARED:
            return None
        path, member = PREDECLARED[name]
        meant = table.importer(path).scope.get_object(member)
        assert meant
        obj = replace(meant, name=name, package=None)
        if isinstance(obj, TypeName):
            obj.type, obj.is_alias = Pointer(meant.type), True
        table.predeclared[obj] = meant
        return obj

    universe = Scope(rules.GO.universe, load=load_predeclared)
    return PlusDialect(_EXPRESSIONS, _STATEMENTS, rules.GO.builtins, universe, table.create_info, table=table)
