"""The result of checking a cell: what to compile, and how the notebook's declarations change."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace

from ...check.init_order import collect_referenced_objects
from ...syntax import nodes
from ...types.info import CheckedPackage
from ...types.model import Field, Func, Named, Object, Type, TypeName, Var
from ...types.predicates import get_child_types
from ...types.universe import UNIVERSE
from .cells import Cell, scan_token_texts
from .closure_holders import build_holders, is_holder
from .declarations import (
    Declaration,
    DeclarationEdit,
    DeclarationError,
    DeclarationTable,
    get_binding,
    is_notebook_object,
)
from .environment import CheckEnvironment
from .fingerprints import compute_declaration_fingerprint
from .redeclaration import FixpointResult
from .retyped_variables import RetypedVariable, find_retyped_variables
from .uses import iter_infos, iter_uses


@dataclass(frozen=True, slots=True)
class ChangeSet:
    """Describes a cell that has no errors. It reads the same before and after the commit."""

    cell: Cell
    tag: str
    is_transient: bool
    checked: CheckedPackage  # the cell's code, and the earlier declarations that were checked again
    imported: Collection[str]  # the paths of the packages to initialize before it runs
    declared: dict[str, Declaration]  # see FixpointResult
    kept: dict[str, Declaration]
    removed: list[str]
    named_functions: list[Func]  # the cell's options apply to these, though their source is an earlier cell's
    # The broken functions whose code becomes a panic, with its message. A function whose signature has a
    # replaced type keeps its code instead, for the values of that type.
    panic_stubs: list[tuple[Func, str]]
    new_variables: list[Var]  # they need storage
    zeroed_variables: list[Var]  # declared without a value, though their storage may be in use
    retired_variables: list[Var]  # no name denotes them once the cell has run
    retyped: list[RetypedVariable]
    cells_with_changed_closures: list[str]  # earlier Go+ cells whose closures get another translation
    notes: list[str]  # tell the user what the cell breaks
    environment: CheckEnvironment
    fixpoint: FixpointResult

    @property
    def methods_changed(self) -> bool:
        """Whether a method is declared or removed, so that method tables may be out of date."""
        return not self.is_transient and any("." in key for key in (*self.declared, *self.removed))

    @property
    def needs_new_definitions(self) -> bool:
        """Whether there is anything to compile beside the initializers, init functions and statements."""
        declares_code = any(declaration.node for declaration in self.declared.values())
        return declares_code or bool(self.new_variables or self.fixpoint.broken)

    @property
    def main(self) -> Func | None:
        """The main function, if the cell declares one."""
        declaration = (self.declared.get("main") or self.kept["main"]) if self.cell.has_main else None
        return declaration.obj if declaration and isinstance(declaration.obj, Func) else None

    def make_package_for_views(self) -> CheckedPackage:
        """Return `checked` with all the types that the cell declares, the kept ones too."""
        kept = [old.obj for old in self.kept.values() if isinstance(old.obj, TypeName)]
        return replace(self.checked, type_names=self.checked.type_names + kept)

    def uses_builtin(self, name: str) -> bool:
        builtin = UNIVERSE.get_object(name)
        return any(builtin in info.uses.values() for info in iter_infos(self.checked, self.cell.source))

    def compute_bindings(self) -> Hashable:
        """Return what the names in the cell's statements and initializers are bound to."""
        return tuple(map(get_binding, (*self.checked.variables, *self.list_run_once_uses())))

    def list_used_objects(self) -> list[Object]:
        """Return the objects that any part of the cell names."""
        return list({obj: None for _, obj in iter_uses(self.fixpoint.checked, self.cell.source)})

    def list_run_once_uses(self) -> list[Object]:
        """Return the non-local objects that the statements, initializers and init functions use."""
        own = {declaration.obj for declaration in self.declared.values()}
        return [
            obj
            for info in iter_infos(self.checked, self.cell.source, run_once_only=True)
            for obj in collect_referenced_objects(info)
            if not isinstance(obj, Field) and (obj.file is not self.cell.source or obj in own)
        ]


def build_change_set(
    environment: CheckEnvironment, result: FixpointResult, edit: DeclarationEdit
) -> ChangeSet:
    """Compare `result`, which has no errors, with the declarations before the cell."""
    cell, earlier, declared = environment.cell, environment.declarations.by_key, result.declared
    is_transient, checked = environment.is_transient, result.checked.checked
    named = [*result.kept.values(), *(declared[key] for key in edit.forced if key in declared)]
    newly_broken = {
        key: error
        for key, error in result.broken.items()
        if key != "main" and not is_holder(key) and not earlier[key].error
    }
    new_variables = [
        var
        for var in checked.variables
        if var.name in declared and (is_transient or var.name not in earlier or var.name in result.changed)
    ]
    zeroed = _find_zeroed_variables(cell, declared)
    replaced = (earlier[key].obj for key in result.changed)
    retired = [obj for obj in replaced if isinstance(obj, Var) and is_notebook_object(obj)]
    # A whole program runs as if no cell had come before it.
    initialized = [] if cell.is_whole_program else [var for var in new_variables if var not in zeroed]
    return ChangeSet(
        cell=cell,
        tag=environment.tag,
        is_transient=is_transient,
        checked=checked,
        imported=environment.imported,
        declared=declared,
        kept=result.kept,
        removed=result.removed,
        named_functions=[old.obj for old in named if isinstance(old.obj, Func)],
        panic_stubs=[
            (func, f"cannot use {key}: {error.format_reason(key)}")
            for key, error in newly_broken.items()
            if isinstance(func := earlier[key].obj, Func)
            and not _has_replaced_signature(func, result.changed)
        ],
        new_variables=new_variables,
        zeroed_variables=zeroed,
        retired_variables=new_variables if is_transient else retired,
        retyped=find_retyped_variables(initialized, retired, environment.declarations),
        cells_with_changed_closures=[
            new.file.source.name
            for key, new in declared.items()
            if is_holder(key) and new.node is not earlier[key].node
            if _scan_literals(new) != _scan_literals(earlier[key])
        ],
        # Whoever passes `edit.broken` reports the loss itself.
        notes=[] if cell.is_whole_program or edit.broken else _format_notes(newly_broken),
        environment=environment,
        fixpoint=result,
    )


def apply_changes(
    changes: ChangeSet, declarations: DeclarationTable, escaping_closures: Sequence[int]
) -> None:
    """Update `declarations`. Add a holder for each function literal at a position in `escaping_closures`."""
    result = changes.fixpoint
    for obj, decl, used in build_holders(changes.checked, changes.cell.file, changes.tag, escaping_closures):
        if (holder := changes.environment.make_declaration(obj, decl, used, result.checked)).uses:
            declarations.set_declaration(holder)
    for key, error in result.broken.items():
        old = declarations.by_key[key]
        declarations.set_declaration(replace(old, error=error))
        if isinstance(old.obj, TypeName):
            old.obj.message_suffix = ""  # nothing has replaced it after all
    for key in (*result.removed, *filter(is_holder, result.broken)):
        declarations.remove_declaration(key)
    for key, declaration in (changes.kept | changes.declared).items():
        declarations.set_declaration(declaration)
        if declaration.kind == "func" and "." not in key:
            fingerprint = compute_declaration_fingerprint(declaration.obj)
            declarations.function_versions[key, fingerprint] = declaration.obj.version


def _find_zeroed_variables(cell: Cell, declared: dict[str, Declaration]) -> list[Var]:
    """Return the variables of the top-level `var` declarations without values. A statement zeroes its own."""
    bare = [decl for decl in cell.file.decls if isinstance(decl, nodes.VarDecl) and not decl.values]
    objects = (declared[name.name].obj for decl in bare for name in decl.names if name.name != "_")
    return [var for var in objects if isinstance(var, Var)]


def _has_replaced_signature(func: Func, changed: Collection[str]) -> bool:
    """Return whether the signature or receiver of `func` has a defined type whose name is in `changed`."""

    def is_replaced(t: Type) -> bool:
        return (isinstance(t, Named) and t.obj.name in changed) or any(map(is_replaced, get_child_types(t)))

    return is_replaced(func.type) or bool(func.receiver and is_replaced(func.receiver.type))


def _scan_literals(holder: Declaration) -> list[tuple[str, ...]]:
    """Return the tokens of each function literal in `holder`."""
    assert holder.node
    literals = (node for node in nodes.walk_tree(holder.node) if type(node) is nodes.FuncLit)
    return [scan_token_texts(literal, holder.file.source) for literal in literals]


def _format_notes(newly_broken: dict[str, DeclarationError]) -> list[str]:
    """Return a note for each root cause in `newly_broken`, and one for the declarations that it breaks."""
    keys_by_error: dict[DeclarationError, list[str]] = {}
    for key, error in newly_broken.items():
        keys_by_error.setdefault(error, []).append(key)
    notes = []
    for error, keys in keys_by_error.items():
        notes.append(f"note: {error.root_key} cannot be used until it is fixed: {error.cause}")
        if others := [key for key in keys if key != error.root_key]:
            notes.append(f"note: nor can {', '.join(others)}, because of {error.root_key}")
    return notes
