"""Translates earlier Go+ functions and holders again, when a cell changes what they depend on.

A translation spells out inferred types, operator methods and folded constants, so checking it again is not
enough. The Go+ text is checked against the objects that the cell has produced, and written as Go afresh.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...check.cell import EarlierDeclarations, NotebookContext, check_cell
from ...plus.dialect import create_dialect
from ...plus.rewrites import RewriteTable
from ...plus.translation import translate_fragment
from ...source.diagnostics import CompileError, Diagnostic
from ...source.files import SourceFile
from ...syntax import nodes
from ...syntax.parser import parse_cell
from ...types.model import Object, Package, PackageName, Scope
from ...types.universe import INVALID
from .cells import scan_token_texts
from .closure_holders import is_holder, make_holder_decl
from .declarations import Declaration, get_object_key, is_notebook_object
from .method_users import find_reachable_types
from .plus_sources import TranslatedSource, make_translated_source


class Retranslator:
    def __init__(self, notebook: NotebookContext, importer: Callable[[str], Package]) -> None:
        """`notebook.scope` has the objects as they will be once the cell is committed."""
        self._notes = RewriteTable(importer)
        self._dialect = create_dialect(self._notes)
        self._notebook = replace(
            notebook, scope=Scope(self._dialect.universe, load=notebook.scope.get_object)
        )
        self._importer = importer

    def translate_declarations(
        self, declarations: Sequence[tuple[Declaration, EarlierDeclarations]]
    ) -> tuple[list[Declaration], dict[str, list[Diagnostic]]]:
        """Return those of `declarations` whose translation has changed, and the errors by key."""
        originals = {old.key: self._isolate_original(old, earlier) for old, earlier in declarations}
        empty = nodes.File(0, 0, SourceFile("notebook", ""), None, [], [], [], [])
        checked = check_cell(empty, self._notebook, self._importer, [*originals.values()], self._dialect)
        try:
            objects = {get_object_key(obj): obj for obj, _, _ in checked.declared}
            errors = {get_object_key(obj): found for obj, found in checked.broken.items()}
            changed = []
            for old, _ in declarations:
                obj = objects.get(old.key)
                # A constant's translation depends on nothing, unless it becomes an error.
                if not obj or old.kind != "func" or old.key in errors or _has_invalid_type(checked.uses[obj]):
                    continue
                try:
                    if new := self._translate_declaration(old, originals[old.key]):
                        changed.append(new)
                except CompileError as error:
                    errors[old.key] = error.diagnostics
            return changed, errors
        finally:
            checked.restore_methods()

    def _isolate_original(self, old: Declaration, earlier: EarlierDeclarations) -> EarlierDeclarations:
        """Return the Go+ form of `earlier`. Predeclared names such as printf keep their meaning."""
        source, original = _get_original(old)
        if is_holder(old.key):
            original = make_holder_decl(old.key, [_make_statement(original)])
        assert isinstance(original, nodes.Decl)
        names = {node.name for node in nodes.walk_tree(original) if type(node) is nodes.Name}.difference(
            old.uses
        )
        predeclared = {
            name: obj for name in sorted(names) if (obj := self._dialect.universe.lookup_name(name))
        }
        file = replace(source.original.file, imports=[], decls=[original], stmts=[])
        return EarlierDeclarations(file, predeclared | earlier.imports)

    def _translate_declaration(self, old: Declaration, original: EarlierDeclarations) -> Declaration | None:
        """Return `old` with a new translation, or None if no token of it changes."""
        source, node = _get_original(old)
        is_statement = is_holder(old.key)
        if is_statement and isinstance(node, nodes.FuncDecl) and node.body:
            node = node.body
        scope = Scope(self._notebook.scope, original.imports)
        translation, packages = translate_fragment(original.file, node, self._notes, scope, is_statement)
        go = make_translated_source(translation, source.original)
        file, errors = parse_cell(go)
        if errors:
            raise CompileError([translation.relocate_error(error) for error in errors])
        [decl] = file.decls
        assert isinstance(decl, nodes.FuncDecl) and decl.body and isinstance(old.node, nodes.FuncDecl)
        if is_statement:
            decl = make_holder_decl(old.key, decl.body.stmts)
        if scan_token_texts(decl, go) == scan_token_texts(old.node, source):
            return None
        decl = replace(decl, directives=old.node.directives)
        added = {name: PackageName(name, INVALID, imported=package) for name, package in packages.items()}
        return replace(old, file=file, node=decl, pinned=old.pinned | added)


def _get_original(old: Declaration) -> tuple[TranslatedSource, nodes.Node]:
    """Return the translated source of `old`, and the Go+ node that `old` was translated from."""
    source = old.file.source
    assert isinstance(source, TranslatedSource) and old.node
    return source, source.find_original(old.node)


def _make_statement(node: nodes.Node) -> nodes.Stmt:
    """Return the statement that runs the top-level `node`: an init function, a variable or a statement."""
    if isinstance(node, nodes.FuncDecl) and node.body:
        return node.body
    if isinstance(node, nodes.VarDecl):
        return nodes.DeclStmt(node.pos, node.end, [node])
    assert isinstance(node, nodes.Stmt)
    return node


def _has_invalid_type(used: Sequence[Object]) -> bool:
    """Return whether one of `used` is broken. The checker then reports no error, but infers no types."""
    return INVALID in find_reachable_types(obj.type for obj in used if is_notebook_object(obj))
