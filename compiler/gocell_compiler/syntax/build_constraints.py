"""The //go:build line, which selects a file and may set its language version."""

import re
from collections.abc import Container

# A tag, or one of the operators "!", "&&" and "||" with its operands.
type Constraint = str | tuple[str, list[Constraint]]

_GO_BUILD_LINE = re.compile(r"^\ufeff?[^\S\n]*//go:build(?!\S)(.*)|(/\*(?s:.*?)\*/|//.*)", re.MULTILINE)
_TOKEN = re.compile(r"[\w.]+|&&|\|\||\S")


def find_go_build_lines(comments: str) -> list[str]:
    """Return the expression of each //go:build line in `comments`, the text above a package clause."""
    if "//go:build" not in comments:
        return []
    return [expression for expression, other_comment in _GO_BUILD_LINE.findall(comments) if not other_comment]


def parse_constraint(expression: str) -> Constraint:
    """Parse the `expression` of a //go:build line. Raise ValueError if it is malformed."""
    tokens = _TOKEN.findall(expression)[::-1]

    def accept_token(token: str) -> bool:
        return tokens[-1:] == [token] and bool(tokens.pop())

    def parse_binary(operator: str) -> Constraint:
        operands: list[Constraint] = []
        while not operands or accept_token(operator):
            operands.append(parse_binary("&&") if operator == "||" else parse_operand())
        return operator, operands

    def parse_operand() -> Constraint:
        if accept_token("!"):
            if accept_token("!"):
                raise ValueError("double negation not allowed")
            return "!", [parse_operand()]
        if accept_token("("):
            inner = parse_binary("||")
            if not accept_token(")"):
                raise ValueError("missing close paren")
            return inner
        if tokens and re.match(r"[\w.]", tokens[-1]):
            return str(tokens.pop())
        raise ValueError(f"unexpected token {tokens[-1]}" if tokens else "unexpected end of expression")

    constraint = parse_binary("||")
    if tokens:
        raise ValueError(f"unexpected token {tokens[-1]}")
    return constraint


def evaluate_constraint(constraint: Constraint, tags: Container[str]) -> bool:
    """Return whether `constraint` holds when exactly the build tags in `tags` are set."""
    if isinstance(constraint, str):
        return constraint in tags
    operator, operands = constraint
    values = [evaluate_constraint(operand, tags) for operand in operands]
    return not values[0] if operator == "!" else all(values) if operator == "&&" else any(values)


def compute_minimum_version(constraint: Constraint, is_negated: bool = False) -> int:
    """Return the lowest N for which `constraint` can hold under Go 1.N, or 0 if it implies no version."""
    if isinstance(constraint, str):
        release = re.fullmatch(r"go1\.([0-9]+)", constraint)
        return int(release[1]) if release and not is_negated else 0
    operator, operands = constraint
    if operator == "!":
        return compute_minimum_version(operands[0], not is_negated)
    is_conjunction = (operator == "&&") != is_negated  # De Morgan's laws
    versions = [compute_minimum_version(operand, is_negated) for operand in operands]
    return max(versions) if is_conjunction else min(versions)
