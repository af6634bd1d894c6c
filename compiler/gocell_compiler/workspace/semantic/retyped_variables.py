"""Keeps a variable when a cell that redeclares it with another type ends before that declaration.

The new variable is declared when the cell is committed, so after `data := parse(data)` had panicked the name
would be zero and the data lost. So the cell sets a flag after each such declaration, and where the flag is
still clear when the cell ends, the name is bound to the earlier variable again.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...abi.mangling import get_declared_flag_name
from ...support.graphs import find_reachable
from ...syntax import nodes
from ...types.info import CheckedPackage, Info, Initializer
from ...types.model import Var
from ...types.universe import INT
from .cells import list_declared_variables
from .declarations import Declaration, DeclarationTable


class RetypedVariable(NamedTuple):
    earlier: Declaration
    variable: Var
    flag: Var  # 1 once `variable` has been initialized


def find_retyped_variables(
    new: Sequence[Var], retired: Sequence[Var], declarations: DeclarationTable
) -> list[RetypedVariable]:
    """Return those of the variables `new` that take the name of one in `retired`, each with a new flag."""
    retired_names = {var.name for var in retired}
    return [
        RetypedVariable(
            declarations.by_key[var.name], var, replace(var, name=get_declared_flag_name(var.name), type=INT)
        )
        for var in new
        if var.name in retired_names
    ]


def add_flag_assignments(checked: CheckedPackage, retyped: Sequence[RetypedVariable]) -> CheckedPackage:
    """Return a copy of `checked` that sets the flag of each of `retyped` after its declaration."""
    flags = {each.variable.name: each.flag for each in retyped}
    initializers = []
    for initializer in checked.initializers:
        initializers.append(initializer)
        for flag in (flags.pop(var.name) for var in initializer.targets if var.name in flags):
            info = Info()
            initializers.append(
                Initializer([flag], _make_literal_one(initializer.value, info), info, initializer.file)
            )
    script = checked.script
    if script and flags:
        old = script.info
        info = replace(old, types=dict(old.types), values=dict(old.values), uses=dict(old.uses))
        stmts = []
        for stmt in script.stmts:
            stmts.append(stmt)
            names = list_declared_variables(stmt)
            for flag in (flags.pop(name.name) for name in names if name.name in flags):
                target = nodes.Name(stmt.pos, stmt.end, flag.name)
                info.uses[target], info.types[target] = flag, INT
                stmts.append(
                    nodes.Assign(stmt.pos, stmt.end, "=", stmt.pos, [target], [_make_literal_one(stmt, info)])
                )
        script = replace(script, stmts=stmts, info=info)
    return replace(checked, initializers=initializers, script=script)


def _make_literal_one(at: nodes.Node, info: Info) -> nodes.Expr:
    """Return the literal 1 with the position of `at`, and record its type and value in `info`."""
    one = nodes.BasicLit(at.pos, at.end, "int", "1")
    info.types[one], info.values[one] = INT, 1
    return one


def restore_variables(uninitialized: list[RetypedVariable], declarations: DeclarationTable) -> list[str]:
    """Put the earlier variables back, and return the keys of the functions that must be checked again."""
    for each in uninitialized:
        declarations.set_declaration(each.earlier)
    users = (user for each in uninitialized for user in declarations.get_users(each.earlier.key))
    keys = find_reachable(
        users, lambda key: declarations.get_users(key) if key in declarations.broken else ()
    )
    return [key for key in keys if declarations.by_key[key].kind == "func"]
