"""Encodes export data, as a table of separate entries with readable keys.

    package fmt            the package's name and its exported names
    object fmt Println     a constant, variable, type or function
    method os File.Close   a method
    file fmt/print.go      a line table
    summary fmt.Println    the interprocedural summary of a function
    symbol type:int        empty: the package's object defines this symbol
    asserted fmt           the interfaces that the package's type assertions test for

An entry is a sequence of pickles that share one memo. So the later ones (a type's definition, a generic
function's body) can be decoded lazily, and still refer to the type parameters in the first.
A reference to a value that has its own entry, in any package, is pickled as a call of `resolve_entry`.
"""

import io
import marshal
import pickle
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass
from typing import Any

from ...abi.representation import VOID
from ...passes.summary import Summary
from ...source.files import NO_POS, SourceFile
from ...ssagen.interfaces import InterfaceKey
from ...syntax.nodes import Node
from ...types.identity import is_exported
from ...types.info import Info
from ...types.members import get_methods
from ...types.model import Func, Named, Object, Package, Pointer, TypeName, TypeParam
from ...types.substitution import get_named_instance, instantiate_method
from ...types.universe import ANY, BASIC_TYPES, BYTE, RUNE, UNIVERSE, UNSAFE

# The entries that every reader starts with. These values are compared by identity.
PREDECLARED: Mapping[str, object] = {
    **{f"type {t.name}": t for t in (*BASIC_TYPES.values(), BYTE, RUNE)},
    **{f"object {name}": obj for name, obj in UNIVERSE.objects.items()},
    **{f"object unsafe {name}": obj for name, obj in UNSAFE.scope.objects.items()},
    "package unsafe": UNSAFE,
    "type any": ANY,
    "type ()": VOID,
}


def resolve_entry(key: str) -> object:
    """Stand in pickles for a lookup of the entry `key`. The reader substitutes its own function."""
    raise NotImplementedError


def encode_exports(
    package: Package,
    imported: Mapping[str, object],
    summaries: Mapping[str, Summary],
    symbols: Iterable[str],
    asserted_interfaces: Iterable[InterfaceKey],
) -> bytes:
    """Return the export data of `package`. `imported` holds other packages' decoded entries, by key."""
    own: dict[str, Object] = {}
    for name, obj in package.scope.objects.items():
        own[f"object {package.path} {name}"] = obj
        if named := get_defined_type(obj):
            own.update((f"method {package.path} {name}.{m.name}", m) for m in get_methods(named))
    own_package = f"package {package.path}"
    writer = _ExportWriter({**imported, **own, own_package: package})
    names = [name for name in package.scope.objects if is_exported(name)]
    writer.entries[own_package] = marshal.dumps((package.name, names), 2)
    for key, obj in own.items():
        writer.write_object(key, obj)
    for symbol, summary in summaries.items():
        writer.write_entry(f"summary {symbol}", [summary], keeps_positions=False)
    writer.entries.update((f"symbol {symbol}", b"") for symbol in symbols)
    writer.entries[f"asserted {package.path}"] = marshal.dumps(sorted(asserted_interfaces), 2)
    return marshal.dumps(writer.entries)


def get_defined_type(obj: Object) -> Named | None:
    """Return the type that `obj` defines, or None if `obj` is an alias or no type name."""
    t = obj.type
    return t if type(obj) is TypeName and type(t) is Named and t.obj is obj and not t.origin else None


class _ExportWriter:
    """Collects a package's entries. `keys` maps the id of each value that has an entry to its key."""

    def __init__(self, with_entries: Mapping[str, object]) -> None:
        self.entries: dict[str, bytes] = {}
        self.keys = {id(value): key for key, value in with_entries.items()}

    def write_object(self, key: str, obj: Object) -> None:
        """Write the entry of `obj`. A type's definition and a generic body follow as separate pickles."""
        if named := get_defined_type(obj):
            # The name is a pickle of its own, because a constraint may refer to the type itself.
            name = (Named, (obj.name, obj.package, obj.version))
            self.write_entry(
                key, [name, named.type_params, (named.underlying, get_methods(named))], keeps_positions=False
            )
        elif isinstance(obj, Func) and obj.load_body:
            self.write_entry(
                key,
                [(Func, _get_field_values(obj, keeps_positions=True)), obj.load_body()],
                keeps_positions=True,
            )
        else:
            self.write_entry(
                key, [(type(obj), _get_field_values(obj, keeps_positions=False))], keeps_positions=False
            )

    def write_entry(self, key: str, parts: list[object], keeps_positions: bool) -> None:
        """Store `parts` under `key`, as consecutive pickles that share one memo."""
        buffer = io.BytesIO()
        pickler = _ExportPickler(buffer, self, keeps_positions)
        for part in parts:
            pickler.dump(part)
        self.entries[key] = buffer.getvalue()

    def write_line_table(self, file: SourceFile) -> str:
        """Write the line table of `file`, and return its key."""
        key = self.keys[id(file)] = f"file {file.traceback_name}"
        self.entries[key] = array("I", file.line_starts).tobytes()
        return key


class _ExportPickler(pickle.Pickler):
    """Pickles each dataclass as a call of its constructor, which is compact and omits cached fields."""

    def __init__(self, buffer: io.BytesIO, writer: _ExportWriter, keeps_positions: bool) -> None:
        super().__init__(buffer, pickle.HIGHEST_PROTOCOL)
        self.writer = writer
        self.keeps_positions = keeps_positions

    def reducer_override(self, value: Any) -> Any:
        """Return the callable and arguments that reconstruct `value`, or NotImplemented for the default."""
        cls = type(value)
        if key := self.writer.keys.get(id(value)):
            return resolve_entry, (key,)
        if cls is SourceFile:
            return resolve_entry, (self.writer.write_line_table(value),)
        if cls is Named:
            return self.reduce_named(value)
        if cls is TypeParam:  # its constraint may refer to it, so its fields are set after construction
            return TypeParam, (None, value.index, None), _get_slot_state(value, "obj", "constraint")
        if cls is Func and value.origin:
            t = value.receiver.type
            return instantiate_method, (t.elem if type(t) is Pointer else t, value.origin)
        if isinstance(value, Object):
            return cls, _get_field_values(value, self.keeps_positions)
        if cls is Info:
            return cls, tuple(_sort_if_set(getattr(value, name)) for name in cls.__match_args__)
        if cls is _SortedSet:
            return set, (list(value),)
        if is_dataclass(cls):
            return cls, tuple([getattr(value, name) for name in value.__match_args__])
        return NotImplemented

    def reduce_named(self, t: Named) -> Any:
        """Return the reduction of `t`, which is an instance, a package-level type or a local type."""
        if t.origin:
            return get_named_instance, (t.origin, t.outer_args, t.type_args)
        if id(t.obj) in self.writer.keys:
            return getattr, (t.obj, "type")
        # A local type is copied into each entry that mentions it. The copies are identical types.
        t.definition = t.underlying
        return Named, (None,), _get_slot_state(t, "obj", "definition", "type_params", "outer_args")


class _SortedSet(list[Any]):
    """A list that unpickles as a set. The iteration order of a set of nodes is not deterministic."""


def _sort_if_set(table: object) -> object:
    """Return `table` in source order if it is a set, and otherwise unchanged."""
    return _SortedSet(sorted(table, key=_get_source_range)) if type(table) is set else table


def _get_source_range(element: Node | Object) -> tuple[int, int]:
    return element.pos, element.pos if isinstance(element, Object) else element.end


def _get_slot_state(value: object, *names: str) -> tuple[None, dict[str, object]]:
    """Return the pickle state that restores the slots `names` of `value`."""
    return None, {name: getattr(value, name) for name in names}


def _get_field_values(obj: Object, keeps_positions: bool) -> tuple[object, ...]:
    """Return the constructor arguments of `obj`.

    Only generic code keeps positions, so moving any other declaration invalidates no importer.
    """
    fields: dict[str, object] = {name: getattr(obj, name) for name in obj.__match_args__}
    if not keeps_positions:
        fields.update(file=None, pos=NO_POS)
    if isinstance(obj, Func):
        fields["load_body"] = None
    return tuple(fields.values())
