"""Checking a notebook cell, as a package whose outer scope holds the declarations of earlier cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ..source.diagnostics import Diagnostic
from ..support.records import record
from ..syntax import nodes
from ..types.info import CheckedPackage, Info, Script
from ..types.model import Field, Func, Named, Object, Package, Scope, Signature, Tuple, Type
from . import aliases, declarations, expressions, imports, statements, toplevel
from .assignability import assign_default_type
from .context import Checker, Dialect, FunctionContext, PackageState
from .init_order import collect_referenced_objects
from .operands import VALUE_MODES
from .rules import GO


@dataclass(frozen=True, slots=True)
class NotebookContext:
    """What the checker needs from the notebook: the earlier names, and hooks."""

    scope: Scope  # the latest object of each name, imports included. The checker never changes it.
    resolve_undefined: Callable[[str], Object | None]  # asked last about a name that is otherwise undefined
    get_version: Callable[[Object], str]  # of a new type or constant, or a function once it has its signature
    suffix: str  # makes the versions of this cell's local types and init functions unique
    # Returns the func(...any) that displays the cell's final expression.
    get_display_function: Callable[[nodes.Node, Type, Info], Func | None]


@dataclass(frozen=True, slots=True)
class EarlierDeclarations:
    """Declarations from an earlier cell, to recheck together with this one."""

    file: nodes.File
    imports: dict[str, Object]  # the imports of the cell that it came from


@record
class CheckedCell:
    """The result of `check_cell`."""

    checked: CheckedPackage  # compilable only if `errors` and `broken` are empty
    imports: dict[str, Object]  # by the names that the cell's imports bound
    replaced_methods: dict[Named, list[Func]]  # the previous methods of earlier cells' types
    declared: list[tuple[Object, nodes.Decl | nodes.Stmt, nodes.File]] = field(default_factory=list)
    uses: dict[Object, list[Object]] = field(default_factory=dict)  # each one's nonlocal references
    errors: list[Diagnostic] = field(default_factory=list)  # in the cell itself
    broken: dict[Object, list[Diagnostic]] = field(default_factory=dict)  # errors in rechecked declarations

    def restore_methods(self) -> None:
        """Undo the cell's changes to the methods of earlier cells' types."""
        _restore_methods(self.replaced_methods)


def check_cell(
    cell: nodes.File,
    notebook: NotebookContext,
    importer: Callable[[str], Package],
    rechecked: Sequence[EarlierDeclarations] = (),
    dialect: Dialect = GO,
) -> CheckedCell:
    """Check `cell` together with the `rechecked` declarations. Errors are returned in the result."""

    def create_state(labels_aliases: bool) -> PackageState:
        return PackageState(
            Package("main", "main", Scope(notebook.scope)),
            importer,
            dialect,
            labels_aliases=labels_aliases,
            get_version=notebook.get_version,
            local_suffix=notebook.suffix,
            resolve_undefined=notebook.resolve_undefined,
            earlier_names=notebook.scope,
        )

    state = create_state(labels_aliases=False)
    result = _run_checker(state, cell, notebook, rechecked)
    if result.errors and state.uses_aliases:
        labelled = _run_checker(create_state(labels_aliases=True), cell, notebook, rechecked)
        labelled.restore_methods()
        result.errors = aliases.select_diagnostics(result.errors, labelled.errors)
    return result


def _run_checker(
    state: PackageState, cell: nodes.File, notebook: NotebookContext, rechecked: Sequence[EarlierDeclarations]
) -> CheckedCell:
    """Run all phases of the checker once, on the fresh `state`."""
    c = toplevel.create_file_checker(state, cell)
    imported = imports.declare_imports(c, cell.imports)
    files = dict.fromkeys(toplevel.collect_objects(c, cell), cell)
    imports.check_conflicts(imported)
    toplevel.apply_linknames(c, cell)
    for earlier in rechecked:
        old = toplevel.create_file_checker(state, earlier.file)
        old.scope.objects.update(earlier.imports)
        files |= dict.fromkeys(toplevel.collect_objects(old, earlier.file), earlier.file)
    try:
        toplevel.attach_methods(state)
        script_checker = c.fork_checker()
        script, variables = _check_script(script_checker, cell.stmts, notebook) if cell.stmts else (None, {})
        checked = toplevel.check_declarations(state, script_checker)
    except BaseException:  # such as an interrupt while a package is being built
        _restore_methods(state.replaced_methods)
        raise
    checked.script = script

    dotted = {name: obj for name in imported.dot_imported if (obj := imported.find_dot_imported(name))}
    result = CheckedCell(checked, dotted | c.scope.objects, state.replaced_methods)
    for obj, declaration in state.declarations.items():
        result.declared.append((obj, declaration.node, files[obj]))
        result.uses[obj] = _collect_external_references(state, declaration.checker.info)
    result.declared += [(variable, stmt, cell) for variable, stmt in variables.items()]
    _attribute_errors(state, cell, result)
    return result


def _restore_methods(replaced: dict[Named, list[Func]]) -> None:
    for named, methods in replaced.items():
        named.declared_methods = methods


def _check_script(
    c: Checker, stmts: list[nodes.Stmt], notebook: NotebookContext
) -> tuple[Script, dict[Object, nodes.Stmt]]:
    """Check the cell's top-level `stmts`. Return them, and the statement that declares each variable.

    The variables join the package scope as they are reached, before any function body is checked.
    """
    state = c.state
    for name in list(state.unresolved_methods):
        declarations.resolve_methods(state, name)
    c.scope = Scope(c.scope, state.package.scope.objects)
    c.function = function = FunctionContext(Signature([], []))
    variables: dict[Object, nodes.Stmt] = {}
    checked = []
    for stmt in stmts:
        count = len(c.scope.objects)
        if stmt is stmts[-1] and isinstance(stmt, nodes.ExprStmt):
            checked.append(_check_final_expression(c, stmt, notebook))
        elif isinstance(stmt, nodes.Results):
            checked.append(_check_final_list(c, stmt, notebook))
        else:
            statements.check_statement(c, stmt)
            checked.append(stmt)
        newest = islice(reversed(c.scope.objects.values()), len(c.scope.objects) - count)
        variables |= dict.fromkeys(reversed(list(newest)), stmt)
    statements.report_unused(c, function)
    return Script(checked, c.info, c.file), variables


def _check_final_expression(c: Checker, stmt: nodes.ExprStmt, notebook: NotebookContext) -> nodes.Stmt:
    """Check the cell's last statement, and return the statement that displays its value."""
    x = expressions.check_expression(c, stmt.x)
    if x.mode not in VALUE_MODES:
        statements.check_discarded_operand(c, x)
        return stmt
    if not assign_default_type(c, x, "the cell's result"):
        return stmt
    display_function = notebook.get_display_function(stmt.x, x.type, c.info)
    return _build_display_call(c, stmt, display_function, [stmt.x]) if display_function else stmt


def _check_final_list(c: Checker, stmt: nodes.Results, notebook: NotebookContext) -> nodes.Stmt:
    """Check the list of values that ends a cell, and return the statement that displays them."""
    operands = [expressions.check_value(c, value) for value in stmt.values]
    for x in operands:
        assign_default_type(c, x, "the cell's result")
    if display_function := notebook.get_display_function(stmt, Tuple([x.type for x in operands]), c.info):
        return _build_display_call(c, stmt, display_function, stmt.values)
    blanks: list[nodes.Expr] = [nodes.Name(stmt.pos, stmt.pos, "_") for _ in operands]
    return nodes.Assign(stmt.pos, stmt.end, "=", stmt.pos, blanks, stmt.values)


def _build_display_call(
    c: Checker, stmt: nodes.Stmt, display_function: Func, values: list[nodes.Expr]
) -> nodes.Stmt:
    """Return a checked call of `display_function` with `values`, at the position of `stmt`."""
    name = nodes.Name(stmt.pos, stmt.pos, display_function.name)
    call = nodes.Call(stmt.pos, stmt.end, name, values, spread=False)
    c.info.uses[name] = display_function
    c.info.types |= {name: display_function.type, call: Tuple([])}
    return nodes.ExprStmt(stmt.pos, stmt.end, call)


def _collect_external_references(state: PackageState, info: Info) -> list[Object]:
    """Return the objects that a declaration refers to, except fields and its own locals."""
    own = {*info.defs.values(), *info.case_vars.values()}
    found = (obj for obj in collect_referenced_objects(info) if not isinstance(obj, Field))
    return [obj for obj in found if obj not in own or obj in state.declarations]


def _attribute_errors(state: PackageState, cell: nodes.File, result: CheckedCell) -> None:
    """File each error in `result` under the cell, or under the rechecked declaration that contains it."""
    for error in toplevel.sort_diagnostics(state.errors):
        if error.file is cell.source:
            result.errors.append(error)
            continue
        for obj, node, file in result.declared:
            if file.source is error.file and node.pos <= error.pos < node.end:
                result.broken.setdefault(obj, []).append(error)
