"""Lets the closures that a cell's statements make follow later changes to constants, types and variables.

A statement never runs again, but it can be checked and compiled again as the body of a synthetic function,
its *holder*. Each function literal in it then replaces its earlier code, if its captures are the same.
A holder that no longer compiles is dropped, and its closures keep the code that they have.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...abi.mangling import HOLDER_PREFIX, get_holder_name
from ...check.init_order import collect_referenced_objects
from ...syntax import nodes
from ...types.info import CheckedPackage, Info
from ...types.model import Func, Object, Signature


def is_holder(key: str) -> bool:
    """Return whether the declaration `key` is a synthetic holder."""
    return key.startswith(HOLDER_PREFIX)


def build_holders(
    checked: CheckedPackage, file: nodes.File, tag: str, closure_positions: Sequence[int]
) -> Iterator[tuple[Func, nodes.FuncDecl, list[Object]]]:
    """Yield a holder for each statement that has a function literal at one of `closure_positions`.

    Each comes as its object, its declaration, and the objects that it names.
    """
    for stmt, info in _iter_statements(checked, file) if closure_positions else ():
        # The literal in `go func() {...}()` is already running when a later cell comes.
        started = stmt.call.pos if isinstance(stmt, nodes.Go) else None
        if any(stmt.pos <= pos < stmt.end and pos != started for pos in closure_positions):
            inside = list(nodes.walk_tree(stmt))
            used = Info(
                uses={
                    node: info.uses[node] for node in inside if type(node) is nodes.Name and node in info.uses
                },
                selections={
                    node: info.selections[node]
                    for node in inside
                    if type(node) is nodes.Selector and node in info.selections
                },
            )
            key = get_holder_name(tag, stmt.pos)
            yield (
                Func(key, Signature([], []), checked.package),
                make_holder_decl(key, [stmt]),
                collect_referenced_objects(used),
            )


def make_holder_decl(key: str, stmts: Sequence[nodes.Stmt]) -> nodes.FuncDecl:
    """Return the declaration of a function named `key` that executes `stmts` without declaring variables."""
    pos, end = stmts[0].pos, stmts[-1].end
    name, body = nodes.Name(pos, pos, key), nodes.Block(pos, end, list(map(_blank_declared_names, stmts)))
    return nodes.FuncDecl(pos, end, None, name, [], nodes.FuncType(pos, pos, [], []), body)


def _iter_statements(checked: CheckedPackage, file: nodes.File) -> Iterator[tuple[nodes.Stmt, Info]]:
    """Yield the code of `file` that runs once: initializers as assignments, init bodies, and statements."""
    for initializer in checked.initializers:
        value = initializer.value
        targets: list[nodes.Expr] = [_make_blank_name(value) for _ in initializer.targets]
        yield nodes.Assign(value.pos, value.end, "=", value.pos, targets, [value]), initializer.info
    for body in checked.bodies:
        if (
            body.file is file.source
            and body.decl.body
            and (body.func.name, body.func.receiver) == ("init", None)
        ):
            yield body.decl.body, body.info
    if checked.script:
        yield from ((stmt, checked.script.info) for stmt in file.stmts)


def _blank_declared_names(stmt: nodes.Stmt) -> nodes.Stmt:
    """Return `stmt` with `_` in place of each variable that it declares."""
    if isinstance(stmt, nodes.Assign) and stmt.op == ":=":
        return replace(stmt, op="=", targets=[_make_blank_name(target) for target in stmt.targets])
    if isinstance(stmt, nodes.DeclStmt):
        variables = (decl for decl in stmt.decls if isinstance(decl, nodes.VarDecl))
        return replace(
            stmt, decls=[replace(decl, names=list(map(_make_blank_name, decl.names))) for decl in variables]
        )
    return stmt


def _make_blank_name(at: nodes.Node) -> nodes.Name:
    return nodes.Name(at.pos, at.pos, "_")
