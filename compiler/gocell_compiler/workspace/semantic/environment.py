"""The notebook as the type checker sees it, and one round of checking a cell against it."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ...check.cell import CheckedCell, EarlierDeclarations, NotebookContext, check_cell
from ...check.context import Dialect
from ...check.rules import GO
from ...driver.timings import Timings
from ...source.diagnostics import Diagnostic
from ...support.errors import GocellError
from ...syntax import nodes
from ...syntax.literals import decode_string
from ...types.info import Info, Selection
from ...types.members import lookup_member
from ...types.model import Func, Object, Package, PackageName, Scope, Tuple, Type
from ...types.universe import ERROR, INVALID, UNIVERSE, UNSAFE
from ..library import Library
from .cells import Cell, compute_text_fingerprint
from .declarations import Declaration, DeclarationTable, get_object_key, get_receiver_type, is_notebook_object
from .plus_sources import TranslatedSource, compute_original_fingerprint
lazy from .plus_retranslation import Retranslator

RESULT_PACKAGE = "internal/notebook"
_IMAGE_METHODS = ("At", "Bounds", "ColorModel")


@dataclass
class CheckEnvironment:
    """Resolves a cell's free names: to earlier declarations, or to packages that it need not import."""

    cell: Cell
    declarations: DeclarationTable
    library: Library
    timings: Timings
    tag: str  # the suffix that makes this compilation's symbols unique: see abi.mangling
    removed_keys: Collection[str]  # treated as undeclared
    is_transient: bool = False
    dialect: Dialect = GO

    def __post_init__(self) -> None:
        self.imported: dict[str, None] = {}  # the paths of the packages to initialize before the cell runs
        self._automatic_imports: dict[str, Object] = {}
        self._retranslated: dict[str, Declaration] = {}  # earlier Go+ functions, by key

    def build_imports(self) -> None:
        """Compile the cell's explicit imports in parallel. The checker reports those that do not exist."""
        import_paths = (
            decode_string(decl.path.text).decode(errors="replace") for decl in self.cell.file.imports
        )
        paths = []
        for path in import_paths:
            with suppress(GocellError):
                paths.append(self.library.resolve_import(path))
        self.library.build_packages(paths, self.timings)

    def check_file(
        self, file: nodes.File, rechecked: Sequence[Declaration], get_version: Callable[[Object], str]
    ) -> CheckedCell:
        """Type-check `file` together with the earlier declarations `rechecked`.

        `get_version` gives the suffix of each declared object's symbol. Go+ declarations in `rechecked` are
        translated again, and if a translation changes, the check is repeated.
        """
        notebook = NotebookContext(
            Scope(self.dialect.universe, load=self.lookup_earlier),
            self._import_by_name,
            get_version,
            self.tag,
            self._select_display_function,
        )

        def check_round() -> CheckedCell:
            earlier = [self._isolate_declaration(self.get_retranslated(old)) for old in rechecked]
            return check_cell(file, notebook, self._import_by_path, earlier, self.dialect)

        checked = check_round()
        translated = {old.key: self.get_retranslated(old) for old in rechecked if old.is_translated}
        if not translated:
            return checked
        if checked.errors:  # Nothing can be inferred, and the earlier translations may be out of date.
            checked.broken = {
                obj: found for obj, found in checked.broken.items() if get_object_key(obj) not in translated
            }
            return checked
        changed, errors = self._retranslate_declarations([*translated.values()], notebook, checked)
        if changed:
            self._retranslated |= {new.key: new for new in changed}
            checked.restore_methods()
            checked = check_round()
        checked.broken |= {
            obj: errors[get_object_key(obj)]
            for obj, _, _ in checked.declared
            if get_object_key(obj) in errors
        }
        return checked

    def get_retranslated(self, old: Declaration) -> Declaration:
        """Return `old` with the translation that the latest round has checked."""
        return self._retranslated.get(old.key, old)

    def compute_plus_fingerprint(self, node: nodes.Decl) -> Hashable:
        """Return the fingerprint of the Go+ text of the cell's declaration `node`, or None in a Go cell."""
        if self.dialect is GO:  # plain Go, or the translation
            return compute_original_fingerprint(node, self.cell.source)
        return compute_text_fingerprint(node, self.cell.source)

    def lookup_earlier(self, name: str) -> Object | None:
        """Return the object that an earlier cell bound to `name`, unless it is being removed.

        A whole program sees the built-in of that name instead, unless it declares the name itself.
        """
        if self.cell.is_whole_program and name not in self.cell.keys and UNIVERSE.get_object(name):
            return None
        declaration = self.declarations.by_key.get(name)
        return declaration.obj if declaration and name not in self.removed_keys else None

    def make_declaration(
        self, obj: Object, node: nodes.Decl, used: list[Object], checked: CheckedCell
    ) -> Declaration:
        """Return the table entry for `obj`, which is declared by `node` and names the objects `used`."""
        earlier = self.declarations.by_key.get(get_object_key(obj))
        file, file_imports = self.cell.file, checked.imports
        if earlier and (earlier := self.get_retranslated(earlier)).node is node:
            file, file_imports = earlier.file, earlier.pinned
        if isinstance(file.source, TranslatedSource):
            used = [*used, *self._resolve_references(file.source.find_references(node), checked)]
        pinned = {other.name: other for other in used if self._is_pinned(other, file_imports)}
        uses = dict.fromkeys(get_object_key(other) for other in used if self._is_current(other, checked))
        if receiver := get_receiver_type(obj):
            uses[receiver.obj.name] = None
        return Declaration(get_object_key(obj), obj, file, node, tuple(uses), pinned)

    def _is_pinned(self, obj: Object, file_imports: Mapping[str, Object]) -> bool:
        """Return whether `obj` is an import or a built-in that is named without a qualifier."""
        if is_notebook_object(obj):
            return False
        name = obj.name
        bindings = file_imports.get(name), self.lookup_earlier(name), UNIVERSE.get_object(name)
        return type(obj) is PackageName or obj in bindings

    def _resolve_references(self, references: Sequence[Object], checked: CheckedCell) -> list[Object]:
        """Return the current objects for `references`, which come from a check of the Go+ text."""
        scope = self._make_current_scope(checked)
        found = (scope.get_object(obj.name) if is_notebook_object(obj) else obj for obj in references)
        return list(filter(None, found))

    def _make_current_scope(self, checked: CheckedCell) -> Scope:
        """Return the notebook's scope as it will be once `checked` is committed."""
        return Scope(None, checked.checked.package.scope.objects, self.lookup_earlier)

    def _retranslate_declarations(
        self, translated: Sequence[Declaration], notebook: NotebookContext, checked: CheckedCell
    ) -> tuple[list[Declaration], dict[str, list[Diagnostic]]]:
        """Return those of `translated` whose Go translation changes, and the Go+ errors by key."""
        with self.timings.measure_stage("translate"):
            retranslator = Retranslator(
                replace(notebook, scope=self._make_current_scope(checked)), self._import_by_path
            )
            return retranslator.translate_declarations(
                [(old, self._isolate_declaration(old)) for old in translated]
            )

    def _is_current(self, obj: Object, checked: CheckedCell) -> bool:
        """Return whether `obj` is a notebook object that a later cell can change.

        That excludes a method of a type that has been replaced.
        """
        if not is_notebook_object(obj):
            return False
        receiver = get_receiver_type(obj)
        named = receiver.obj if receiver else obj
        scope = checked.checked.package.scope
        return named in (scope.get_object(named.name), self.lookup_earlier(named.name))

    def _isolate_declaration(self, declaration: Declaration) -> EarlierDeclarations:
        """Return `declaration` as a file of its own, with the bindings that the cell's scope would hide."""
        assert declaration.node
        file = replace(declaration.file, imports=[], decls=[declaration.node], stmts=[])
        hidden_by_builtins = {
            name: self.declarations.by_key[name].obj
            for name in declaration.uses
            if name in self.declarations.by_key
            and name not in self.removed_keys
            and not self.lookup_earlier(name)
        }
        return EarlierDeclarations(file, declaration.pinned | hidden_by_builtins)

    def _import_by_path(self, import_path: str) -> Package:
        if import_path == "unsafe":
            return UNSAFE
        return self._import_package(self.library.resolve_import(import_path))

    def _import_package(self, path: str) -> Package:
        """Return the package `path`, and record that it must be initialized."""
        package = self.library.import_package(path, self.timings)
        self.imported[path] = None
        return package

    def _import_by_name(self, name: str) -> Object | None:
        """Import the package named `name`, if there is one and the cell uses `name` as a qualifier."""
        should_import = name not in self._automatic_imports and name in self.cell.qualifiers
        if should_import and (path := self.library.session.loader.find_library_path(name)):
            self._automatic_imports[name] = PackageName(name, INVALID, imported=self._import_by_path(path))
        return self._automatic_imports.get(name)

    def _select_display_function(self, node: nodes.Node, t: Type, info: Info) -> Func | None:
        """Return the function that makes the final expression `node` the cell's result, if it has one."""
        if self.cell.hides_result or (isinstance(node, nodes.Expr) and _is_print_call(node, info)):
            return None
        if not isinstance(t, Tuple) and all(
            isinstance(lookup_member(t, name, None), Selection) for name in _IMAGE_METHODS
        ):
            self._import_package("gocell/display")  # its initializer lets Show render images
        last = t.types[-1] if isinstance(t, Tuple) else t
        name = "ShowWithError" if last is ERROR else "Show"
        show = self._import_package(RESULT_PACKAGE).scope.get_object(name)
        assert isinstance(show, Func)
        return show


def _is_print_call(expr: nodes.Expr, info: Info) -> bool:
    """Return whether `expr` calls one of fmt's Print or Fprint functions."""
    call = nodes.strip_parentheses(expr)
    if not isinstance(call, nodes.Call):
        return False
    name = call.func.name if isinstance(call.func, nodes.Selector) else call.func
    func = info.uses.get(name) if isinstance(name, nodes.Name) else None
    return bool(
        func and func.package and func.package.path == "fmt" and func.name.startswith(("Print", "Fprint"))
    )
