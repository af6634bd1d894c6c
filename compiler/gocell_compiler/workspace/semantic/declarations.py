"""The declarations that a notebook's cells have left, and the dependency graph between them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...abi.mangling import get_object_symbol
from ...support.errors import GocellError
from ...syntax import nodes
from ...types.model import Const, Func, Named, Object, PackageName, Pointer, Signature, TypeName, Var
from .closure_holders import is_holder
from .plus_sources import TranslatedSource


class DeclarationError(NamedTuple):
    """Why a declaration is *broken*: it does not compile or has lost its value, or depends on one such."""

    root_key: str
    cause: str

    def format_reason(self, key: str) -> str:
        """Return why the declaration `key` cannot be used."""
        return self.cause if key == self.root_key else f"it depends on {self.root_key}: {self.cause}"


class DeclarationEdit(NamedTuple):
    """A change to the declarations that comes from a command or a failure, and not from source text."""

    removed: Sequence[str] = ()
    forced: Sequence[str] = ()  # keys to check and compile again, though nothing has changed
    broken: dict[str, DeclarationError] | None = None


NO_EDIT = DeclarationEdit()


@dataclass(frozen=True, eq=False)
class Declaration:
    """A top-level name or a method, with what is needed to type-check it again."""

    key: str
    obj: Object
    file: nodes.File
    node: nodes.Decl | None = None  # None for variables and imports, which are never checked again
    uses: tuple[str, ...] = ()  # the keys of other declarations
    # The imports and built-ins that it was written with, which later cells cannot rebind.
    pinned: dict[str, Object] = field(default_factory=dict)
    error: DeclarationError | None = None

    @cached_property
    def identifiers(self) -> frozenset[str]:
        """Every identifier in its syntax tree, resolved or not."""
        found = nodes.walk_tree(self.node) if self.node else ()
        return frozenset(node.name for node in found if type(node) is nodes.Name)

    @cached_property
    def has_embedded_fields(self) -> bool:
        """Whether a struct type that is written in it has an embedded field."""
        found = nodes.walk_tree(self.node) if self.node else ()
        return any(not f.names for node in found if type(node) is nodes.StructType for f in node.fields)

    @property
    def is_translated(self) -> bool:
        """Whether it is a Go+ function or constant, whose meaning depends on inferred types and operators."""
        return isinstance(self.file.source, TranslatedSource) and self.kind in ("func", "const")

    @property
    def kind(self) -> str:
        """One of "import", "const", "type", "var" and "func"."""
        if not is_notebook_object(self.obj):
            return "import"
        return {Var: "var", Const: "const", TypeName: "type", Func: "func"}[type(self.obj)]


class DeclarationTable:
    """The notebook's symbol table: the latest declaration of each key, and the users of each."""

    def __init__(self) -> None:
        self.by_key: dict[str, Declaration] = {}
        self.broken: dict[str, Declaration] = {}
        self.ever_declared: set[str] = set()  # includes removed keys, whose symbols are still linked
        # Symbol suffixes by name and fingerprint, so a function that regains a signature regains its symbol.
        self.function_versions: dict[tuple[str, Hashable], str] = {}
        self._users: dict[str, dict[str, None]] = defaultdict(dict)

    def lookup_object(self, key: str) -> Object | None:
        declaration = self.by_key.get(key)
        return declaration.obj if declaration else None

    def resolve_name(self, name: str) -> Declaration:
        """Return the declaration of `name`, as in `T.M` or `main.(*T).M`. Raise GocellError if none."""
        key = name.removeprefix("main.").replace("(*", "").replace(")", "")
        if key not in self.by_key:
            raise GocellError(f"the notebook declares no {name}")
        return self.by_key[key]

    def list_visible(self) -> list[Declaration]:
        """Return the declarations that the user wrote, which excludes closure holders."""
        return [declaration for key, declaration in self.by_key.items() if not is_holder(key)]

    def get_users(self, key: str) -> Iterable[str]:
        """Return the keys of the declarations that use `key`. A type's methods are among them."""
        return self._users.get(key, ())

    def remove_declaration(self, key: str) -> None:
        self.broken.pop(key, None)
        if old := self.by_key.pop(key, None):
            for used in old.uses:
                del self._users[used][key]

    def set_declaration(self, declaration: Declaration) -> None:
        """Add `declaration`, replacing any that has its key."""
        key = declaration.key
        self.remove_declaration(key)
        self.by_key[key] = declaration
        self.ever_declared.add(key)
        if declaration.error:
            self.broken[key] = declaration
        for used in declaration.uses:
            self._users[used][key] = None

    def restore_types(self) -> None:
        """Reset the methods and the message suffix of each defined type to what this table says."""
        for key, declaration in self.by_key.items():
            obj = declaration.obj
            if declaration.kind == "type" and isinstance(obj.type, Named) and obj.type.obj is obj:
                users = (self.by_key[user].obj for user in self.get_users(key))
                obj.type.declared_methods = [
                    f for f in users if isinstance(f, Func) and get_receiver_type(f) is obj.type
                ]
                obj.message_suffix = ""


def is_notebook_object(obj: Object) -> bool:
    """Return whether `obj` is declared by a cell, as opposed to imported or predeclared."""
    return type(obj) is not PackageName and obj.package is not None and obj.package.path == "main"


def get_receiver_type(obj: Object) -> Named | None:
    """Return the base type of the receiver of `obj`, uninstantiated, or None if `obj` is no method."""
    if not (isinstance(obj, Func) and obj.receiver):
        return None
    t = obj.receiver.type
    base = t.elem if isinstance(t, Pointer) else t
    return base.origin or base if isinstance(base, Named) else None


def get_object_key(obj: Object) -> str:
    """Return the name of `obj`, or "Type.Name" for a method."""
    receiver = get_receiver_type(obj)
    return f"{receiver.obj.name}.{obj.name}" if receiver else obj.name


def is_generic_func(func: Func) -> bool:
    """Return whether `func` or its receiver has type parameters."""
    return bool(func.receiver_type_params or (isinstance(func.type, Signature) and func.type.type_params))


def get_binding(obj: Object) -> Hashable:
    """Return a value that is equal for two objects if code that uses one is valid for the other."""
    if isinstance(obj, PackageName):
        return obj.imported.path if obj.imported else None
    return get_object_symbol(obj) if isinstance(obj, Var | Func) else obj
