"""Type-checks a cell together with the earlier declarations whose meaning it changes.

Whether a name has really changed shows only after type checking, and decides which earlier declarations
must be checked along with the cell. So checking is repeated until it reaches a fixpoint. Most cells need
only one round.

Each key is in one of these states:
- *kept*: the cell declares it exactly as before, so the earlier object and its code are reused.
- *changed*: it means something else to its users, which are *rechecked*.
- *broken*: it failed that check, or uses one that did. The earlier object stays, and using it is an error.
- none of these, such as a function with a new body and its old signature: only machine code depends on that.
"""

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace

from ...check.cell import CheckedCell
from ...source.diagnostics import Diagnostic
from ...support.errors import GocellError
from ...support.graphs import find_reachable
from ...syntax import nodes
from ...types.model import Const, Func, Named, Object, PackageName, TypeName, Var
from .cells import compute_text_fingerprint, get_decl_key
from .declarations import (
    NO_EDIT,
    Declaration,
    DeclarationEdit,
    DeclarationError,
    get_binding,
    get_object_key,
    get_receiver_type,
    is_generic_func,
)
from .environment import CheckEnvironment
from .fingerprints import compute_declaration_fingerprint
from .method_users import MethodUsers
from .plus_sources import compute_original_fingerprint


@dataclass(frozen=True, slots=True)
class FixpointResult:
    """The last round of checking, and the state of each key."""

    checked: CheckedCell
    declared: dict[str, Declaration]  # by the cell or rechecked, imports and variables too
    kept: dict[str, Declaration]
    changed: Collection[str]
    broken: dict[str, DeclarationError]
    removed: list[str]
    unusable: dict[str, DeclarationError]  # `broken`, and the earlier broken declarations that stay so


class RedeclarationAnalysis:
    """The state of the fixpoint iteration for one cell. Its dicts of None are ordered sets of keys."""

    def __init__(self, environment: CheckEnvironment, can_keep_code: Callable[[Func], bool]) -> None:
        """`can_keep_code` says whether a function that the cell repeats may keep its machine code."""
        self.environment, self._can_keep_code = environment, can_keep_code
        self.cell, self.declarations = environment.cell, environment.declarations
        self.earlier = {} if environment.is_transient else self.declarations.by_key
        self.kept: dict[str, Declaration] = {}
        self.changed: dict[str, None] = {}
        self.rechecked: dict[str, None] = {}
        self.broken: dict[str, DeclarationError] = {}
        self.removed: list[str] = []
        self._method_users = MethodUsers(self.declarations)

    def recheck_to_fixpoint(self, edit: DeclarationEdit = NO_EDIT) -> FixpointResult:
        """Apply `edit`, then check the cell until a round finds nothing new. This modifies earlier types."""
        self.kept = {
            key: self.earlier[key] for key, node in self.cell.decls.items() if self._can_keep(key, node)
        }
        self._apply_edit(edit)
        self._compare_types_and_constants()
        self._retry_broken(self.cell.keys)
        if self.environment.is_transient and any(
            key.split(".")[0] not in self.cell.keys for key in self.cell.decls
        ):
            raise GocellError("a method of the notebook's types must be declared in an ordinary cell")
        while True:
            before = self._measure_progress()
            checked = self._check_round(self.cell.file, self.rechecked)
            declared = self._collect_declarations(checked)
            stale_versions = self._compare_declarations(declared)
            if self._measure_progress() == before:
                self._mark_failures_broken(checked, declared)
            if self._measure_progress() == before and not stale_versions:
                break
            checked.restore_methods()
        keys = (*self.broken, *self.declarations.broken)
        unusable = {key: error for key in keys if (error := self._get_declaration_error(key))}
        return FixpointResult(checked, declared, self.kept, self.changed, self.broken, self.removed, unusable)

    def _apply_edit(self, edit: DeclarationEdit) -> None:
        self.removed += edit.removed
        self._mark_for_recheck(edit.forced)
        for key in self.removed:
            self._remove_method(self.earlier[key].obj)
        self._mark_changed(self.removed)
        self._mark_broken(edit.broken or {})

    def _measure_progress(self) -> Hashable:
        """Return a value that changes whenever a round finds more to recheck, break or remove."""
        return len(self.rechecked), len(self.kept), len(self.broken), len(self.removed)

    def _can_keep(self, key: str, node: nodes.Decl) -> bool:
        """Return whether the cell's `node` repeats the usable earlier declaration `key` word for word."""
        old, environment = self.earlier.get(key), self.environment
        if old is None or old.node is None or old.error:
            return False
        old_source = old.file.source
        return (
            compute_text_fingerprint(old.node, old_source) == compute_text_fingerprint(node, self.cell.source)
            and compute_original_fingerprint(old.node, old_source)
            == environment.compute_plus_fingerprint(node)
            and all("." in used or environment.lookup_earlier(used) for used in old.uses)
            and (not isinstance(old.obj, Func) or self._can_keep_code(old.obj))
        )

    # Checking

    def _check_round(self, file: nodes.File, rechecked: Iterable[str]) -> CheckedCell:
        """Type-check `file` without its kept declarations, along with the earlier keys `rechecked`."""
        # A key that the cell declares twice is left for the checker to report.
        keys = [get_decl_key(decl) for decl in file.decls]
        for key, decl in zip(keys, file.decls, strict=True):
            if key and self.cell.decls[key] is not decl:
                self.kept.pop(key, None)
        decls = [decl for key, decl in zip(keys, file.decls, strict=True) if key not in self.kept]
        earlier = [
            self.earlier[key] for key in rechecked if key not in self.broken and key not in self.removed
        ]
        return self.environment.check_file(replace(file, decls=decls), earlier, self._select_version)

    def _select_version(self, obj: Object) -> str:
        """Return the symbol suffix for `obj`: the earlier one, unless its key is known to have changed."""
        key = get_object_key(obj)
        if key in self.earlier and key not in self.changed:
            return self.earlier[key].obj.version
        is_first = "." not in key and key not in self.declarations.ever_declared
        return "" if is_first and not self.environment.is_transient else self.environment.tag

    def _collect_declarations(self, checked: CheckedCell) -> dict[str, Declaration]:
        """Return the table entry of each import and declaration in `checked`, by key."""
        declared = {name: Declaration(name, obj, self.cell.file) for name, obj in checked.imports.items()}
        for obj, node, _ in checked.declared:
            if isinstance(node, nodes.FuncDecl) and node.receiver and not get_receiver_type(obj):
                continue
            if isinstance(obj, Var):
                declared[obj.name] = Declaration(obj.name, obj, self.cell.file)
            elif isinstance(node, nodes.Decl) and get_decl_key(node):
                declared[get_object_key(obj)] = self.environment.make_declaration(
                    obj, node, checked.uses[obj], checked
                )
        declared.pop("_", None)
        return declared

    # Changes

    def _compare_types_and_constants(self) -> None:
        """Mark each type and constant that the cell redeclares as kept or changed.

        They are checked under their earlier versions. An unchanged one then has its earlier fingerprint, even
        if it refers to itself, or is spelled differently.
        """
        own = {key for key, node in self.cell.decls.items() if not isinstance(node, nodes.FuncDecl)}
        if self.cell.is_whole_program:
            self._mark_changed(key for key in self.cell.decls if key in own and self._has_other_methods(key))
        rewritten = [
            key for key in self.cell.decls if key in own and key in self.earlier and key not in self.kept
        ]
        candidates = find_reachable(
            (key for key in rewritten if key not in self.changed), self._list_type_and_constant_users
        )
        if not candidates:
            return
        for key in candidates:
            self.kept.pop(key, None)
        decls = [decl for decl in self.cell.file.decls if not isinstance(decl, nodes.FuncDecl)]
        others = [key for key in dict.fromkeys([*candidates, *self.rechecked]) if key not in self.cell.keys]
        checked = self._check_round(
            replace(self.cell.file, decls=decls, stmts=[]), filter(self._is_type_or_constant, others)
        )
        checked.restore_methods()
        declared = self._collect_declarations(checked)
        differing = [
            key
            for key in candidates
            if checked.errors
            or key not in declared
            or self.earlier[key].error
            or not _has_same_fingerprint(self.earlier[key].obj, declared[key].obj)
        ]
        for key in candidates:
            if key in own and key not in differing:
                self.kept[key] = replace(declared[key], obj=self.earlier[key].obj)
        # What uses a constant has just been compared with its new value, but a type had its old version.
        self._mark_changed(key for key in differing if not isinstance(self.earlier[key].obj, Const))
        self._mark_changed(differing, excluded=set(candidates).difference(differing))

    def _mark_changed(self, keys: Iterable[str], excluded: Collection[str] = ()) -> None:
        """Mark `keys` as changed, and their users other than `excluded` for rechecking.

        The change propagates to a type's methods, and to the users that are types or constants.
        """
        work = list(keys)
        for key in work:
            if key in self.changed:
                continue
            self.changed[key] = None
            self.kept.pop(key, None)
            old = self.earlier[key]
            if old.kind == "type" and isinstance(old.obj, TypeName):
                old.obj.message_suffix = f" (from {old.file.source.name})"
            users = [user for user in self._list_users(key) if user not in excluded]
            self._mark_for_recheck(users)
            methods = [user for user in users if user.startswith(key + ".")]
            if self.cell.is_whole_program and key in self.cell.keys:
                self.removed += (method for method in methods if method not in self.cell.keys)
            work += (*methods, *filter(self._is_type_or_constant, users))

    def _mark_for_recheck(self, keys: Iterable[str]) -> None:
        """Have the next round check `keys`: from the cell if it declares them, else from their own source."""
        for key in keys:
            if key in self.cell.keys:
                self.kept.pop(key, None)
            elif self.earlier[key].node:
                self.rechecked[key] = None

    def _mark_functions_for_recheck(self, keys: Iterable[str]) -> None:
        self._mark_for_recheck(key for key in keys if self.earlier[key].kind == "func")

    def _compare_declarations(self, declared: dict[str, Declaration]) -> bool:
        """Mark what `declared` changes, and assign the versions of its variables and functions.

        Return whether a type or method was checked under the wrong version, which takes another round.
        """
        stale_versions = False
        for key, new in declared.items():
            obj, old = new.obj, self.earlier.get(key)
            if new.node is None and key in self.rechecked:  # an import has taken the name
                self.removed += [key] * (key not in self.removed)
            if old and key not in self.changed and not _has_same_meaning(old, obj):
                self._mark_changed([key])
                stale_versions |= isinstance(obj, TypeName) or "." in key
                if receiver := self._get_earlier_receiver(obj):
                    self._mark_method_users_for_recheck(self._method_users.find_functions(receiver))
            if new.kind == "var" or (new.kind == "func" and "." not in key):
                obj.version = self._select_version(obj)
            if new.kind == "func" and "." not in key and not self.environment.is_transient:
                fingerprint = compute_declaration_fingerprint(obj)
                obj.version = self.declarations.function_versions.get((key, fingerprint), obj.version)
            if old and _has_body_dependent_users(old.obj, obj):
                self._mark_functions_for_recheck(self._list_users(key))
            receiver = self._get_earlier_receiver(obj)
            if receiver and not (old and get_receiver_type(old.obj) is receiver):
                self._mark_method_users_for_recheck(
                    self._method_users.find_affected_by_addition(receiver, obj.name)
                )
        rebound = [key for key, old in self.kept.items() if not self._has_same_pinned_bindings(old, declared)]
        self._mark_for_recheck(rebound)
        self._mark_changed(filter(self._is_type_or_constant, rebound))
        return stale_versions

    def _has_same_pinned_bindings(self, old: Declaration, declared: dict[str, Declaration]) -> bool:
        """Return whether the imports and built-ins that `old` uses still have the same meaning."""
        for name, pinned in old.pinned.items():
            now = declared[name].obj if name in declared else self.environment.lookup_earlier(name)
            if now and get_binding(now) != get_binding(pinned):
                return False
        return True

    # Method sets

    def _get_earlier_receiver(self, obj: Object) -> Named | None:
        """Return the receiver type of `obj`, if it is a method of a type that an earlier cell left."""
        receiver = get_receiver_type(obj)
        is_current = receiver and self.environment.lookup_earlier(receiver.obj.name) is receiver.obj
        return receiver if is_current else None

    def _remove_method(self, obj: Object) -> None:
        """If `obj` is a method, take it from its receiver type, and recheck the users of that method set."""
        if receiver := self._get_earlier_receiver(obj):
            self._mark_method_users_for_recheck(self._method_users.find_functions(receiver))
            receiver.declared_methods = [method for method in receiver.declared_methods if method is not obj]

    def _mark_method_users_for_recheck(self, functions: list[Declaration]) -> None:
        self._mark_for_recheck(function.key for function in functions)
        self._retry_broken(function.key for function in functions if function.error)

    # Broken declarations

    def _retry_broken(self, keys: Iterable[str]) -> None:
        """Recheck the broken declarations that `keys`, or the cell's named imports, may fix."""

        def find_broken_users(key: str) -> list[str]:
            name = key.rpartition(".")[2]
            broken = self.declarations.broken
            return [other for other, old in broken.items() if name in old.identifiers or key in old.uses]

        if self.declarations.broken and self.earlier:
            imports = (decl.name.name for decl in self.cell.file.imports if decl.name)
            retried = [
                key
                for key in find_reachable(sorted({*keys, *imports}), find_broken_users)
                if key in self.declarations.broken
            ]
            self._mark_for_recheck(retried)
            self._mark_changed(filter(self._is_type_or_constant, retried))

    def _mark_failures_broken(self, checked: CheckedCell, declared: dict[str, Declaration]) -> None:
        """Mark as broken each rechecked declaration that has errors in `checked`, or uses a broken one."""
        # By node, because a method whose receiver is wrong has no key of its own.
        objects: dict[nodes.Node | None, Object] = {node: obj for obj, node, _ in checked.declared}
        for key in self.rechecked:
            obj = objects.get(self.environment.get_retranslated(self.earlier[key]).node)
            if key in self.broken or key in self.removed:
                continue
            if obj is None or get_object_key(obj) != key:
                self._mark_broken({key: DeclarationError(key, "its receiver no longer names the same type")})
            elif obj in checked.broken:
                self._mark_broken({key: self._make_declaration_error(key, checked.broken[obj])})
        for key in self.rechecked:
            if key in declared and key not in self.broken:
                problems = filter(None, map(self._get_declaration_error, declared[key].uses))
                if problem := next(problems, None):
                    self._mark_broken({key: problem})

    def _get_declaration_error(self, key: str) -> DeclarationError | None:
        """Return the error that `key` will have once the cell is committed, or None."""
        if key in self.broken:
            return self.broken[key]
        old = self.declarations.broken.get(key)
        return old.error if old and key not in self.rechecked and key not in self.cell.keys else None

    def _mark_broken(self, errors: dict[str, DeclarationError]) -> None:
        """Mark the keys of `errors` as broken, and their transitive users outside the cell."""
        self.broken |= errors
        work = list(errors)
        for key in work:
            for user in self._list_users(key):
                if user in self.cell.keys:
                    self.kept.pop(user, None)
                elif user not in self.broken and user not in self.removed:
                    self.broken[user] = self.broken[key]
                    work.append(user)

    def _make_declaration_error(self, key: str, errors: list[Diagnostic]) -> DeclarationError:
        """Return the error for `key`, which names the changed declarations that caused `errors`."""
        old = self.earlier[key]
        causes = [used for used in old.uses if used in self.changed and used != key]
        if old.error and not causes:
            return old.error
        verb = "removed" if causes and all(used in self.removed for used in causes) else "changed"
        since = f" since {', '.join(causes)} {'was' if len(causes) == 1 else 'were'} {verb}" if causes else ""
        return DeclarationError(key, "\n\t".join([f"it does not compile{since}", *map(str, errors)]))

    # The dependency graph

    def _list_users(self, key: str) -> list[str]:
        return list(self.declarations.get_users(key))

    def _is_type_or_constant(self, key: str) -> bool:
        return isinstance(self.earlier[key].node, nodes.TypeDecl | nodes.ConstDecl)

    def _list_type_and_constant_users(self, key: str) -> list[str]:
        return list(filter(self._is_type_or_constant, self._list_users(key)))

    def _has_other_methods(self, key: str) -> bool:
        """Return whether the type `key` has methods that the cell does not declare."""
        return any(
            user.startswith(key + ".") and user not in self.cell.keys for user in self._list_users(key)
        )


def _has_same_meaning(old: Declaration, new: Object) -> bool:
    """Return whether the users of `old` need no recheck when `new` replaces it."""
    if old.kind == "import" or isinstance(new, PackageName):
        return get_binding(old.obj) == get_binding(new)
    # A Go+ constant is also checked again when its type gains a method, which may be an operator.
    if isinstance(new, TypeName) or (isinstance(new, Const) and not old.is_translated):
        return False  # it would have been kept
    return _has_same_fingerprint(old.obj, new) and not (old.error and old.kind == "var")


def _has_same_fingerprint(old: Object, new: Object) -> bool:
    return compute_declaration_fingerprint(old) == compute_declaration_fingerprint(new)


def _has_body_dependent_users(old: Object, new: Object) -> bool:
    """Return whether replacing the function `old` by `new` invalidates the SSA of its users.

    A generic caller instantiates the object that it was checked with, and `defer` depends on whether its
    callee calls recover.
    """
    if not (isinstance(old, Func) and isinstance(new, Func)):
        return False
    return is_generic_func(new) or old.recovers != new.recovers
