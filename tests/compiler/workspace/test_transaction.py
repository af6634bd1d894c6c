"""A compiled cell changes the notebook's state only if its transaction is committed."""

import pytest

from gocell_compiler.source.files import SourceFile
from gocell_compiler.workspace.request import CompileRequest
from gocell_compiler.workspace.transaction import CellTransaction
from gocell_compiler.workspace.workspace import lock_workspace

SETUP = """
type T int
func (T) M() int { return 1 }
func apply[E any](f func() E) E { return f() }
func user() int { return apply(T(0).M) }
n := 1
"""
CHANGE = """
func (T) M() int { return apply(func() int { return 2 }) }
func (T) Added() {}
func apply[E any](f func() E) E { defer func() {}(); return f() }
p, boxed := &n, any(T(3))
"""


def snapshot_state(state):
    """Return a shallow copy of each table that a commit updates."""
    registry = state.registry
    return {
        "declarations": dict(state.declarations.by_key),
        "methods": list(state.declarations.lookup_object("T").type.declared_methods),
        "functions": dict(registry.by_symbol),
        "defined": set(registry.defined),
        "address-taken": set(registry.address_taken),
        "literals": dict(registry.literal_symbols),
        "method tables": dict(registry.method_tables),
        "history": list(state.history),
    }


@lock_workspace
def compile_change(workspace, commits):
    with CellTransaction(workspace.state, CompileRequest(SourceFile("change", CHANGE))) as transaction:
        compiled = transaction.compile_cell()
        if commits:
            transaction.commit(compiled)


@pytest.mark.parametrize("commits", [False, True])
def test_only_commit_changes_the_state(notebook, commits):
    notebook.evaluate_cell(SETUP)
    before = snapshot_state(notebook.workspace.state)
    compile_change(notebook.workspace, commits)
    after = snapshot_state(notebook.workspace.state)
    assert [name for name in before if before[name] != after[name]] == (list(before) if commits else [])
    assert notebook.evaluate_cell("user()") == ("2" if commits else "1")
