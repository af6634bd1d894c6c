"""Determines which of a notebook's methods its code can reach without naming them."""

from collections.abc import Iterable, Mapping

from ....ssagen.interfaces import InterfaceKey
from ....syntax import nodes
from ....types.formatting import get_type_key
from ....types.identity import is_exported
from ....types.model import Func, Named, Object, Struct
from ...execution.history import HistoryEntry
from ...library import Library
from ...semantic.declarations import (
    Declaration,
    get_receiver_type,
    is_generic_func,
)
from .side_effects import get_root_name

# These reach a type's exported methods by name or by index, without any interface.
_REFLECTIVE_SELECTORS = frozenset({"Method", "MethodByName", "Methods", "NumMethod"})
_REFLECTIVE_PACKAGES = frozenset({"net/rpc", "text/template"})


class MethodVisibility:
    """What the cells so far can discover about methods through interfaces, assertions and reflection."""

    def __init__(self, library: Library, declarations: Mapping[str, Declaration]) -> None:
        """`declarations` is a live view of the current declarations, by key."""
        self._library, self._current = library, declarations
        self._packages: set[str] = set()
        self._asserted: set[InterfaceKey] = set()
        self._converted: set[InterfaceKey] = set()
        self._selected_names: set[str] = set()
        self._embedded_names: set[str] = set()
        self._has_reflective_package = False

    def add_cell(self, entry: HistoryEntry) -> None:
        """Record the assertions, conversions and selectors of the cell of `entry`, and of its imports."""
        self._asserted |= entry.asserted_interfaces
        self._converted |= entry.converted_interfaces
        for package in self._library.list_transitive_imports(entry.imported, self._packages):
            self._packages.add(package.path)
            self._asserted.update(self._library.imports.get_asserted_interfaces(package.path))
            is_library = self._library.session.loader.is_library(package.path)
            may_reflect = "reflect" in package.imports and not is_library
            self._has_reflective_package |= may_reflect or package.path in _REFLECTIVE_PACKAGES
        for node in nodes.walk_tree(entry.cell.file):
            if isinstance(node, nodes.Selector):
                self._selected_names.add(node.name.name)
            elif isinstance(node, nodes.StructType):
                self._embedded_names.update(get_root_name(f.type) for f in node.fields if not f.names)

    def _is_dynamically_visible(self, method: Object) -> bool:
        """Return whether an assertion or reflection could find `method`, or a promoted one that it hides."""
        assert isinstance(method, Func)
        uses_reflection = self._has_reflective_package or not self._selected_names.isdisjoint(
            _REFLECTIVE_SELECTORS
        )
        if uses_reflection and is_exported(method.name):
            return True
        if is_generic_func(method) or self._involves_embedding(method):
            return _has_method_named(self._asserted, method.name)
        receiver = get_receiver_type(method)
        assert receiver
        names = {other.name for other in (method, *receiver.declared_methods)}
        names.update(
            key.partition(".")[2] for key in self._current if key.startswith(receiver.obj.name + ".")
        )
        return any(
            (method.name, get_type_key(method.type)) in interface
            and all(name in names for name, _ in interface)
            for interface in self._asserted
        )

    def may_be_called_indirectly(self, method: Object) -> bool:
        """Return whether the code so far may call `method` through an interface or reflection."""
        return self._is_dynamically_visible(method) or _has_method_named(self._converted, method.name)

    def is_addition_observable(self, obj: Object) -> bool:
        """Return whether `obj` is a method whose existence could change what the code so far does."""
        if not get_receiver_type(obj):
            return False
        if self._involves_embedding(obj):
            return obj.name in self._selected_names or self.may_be_called_indirectly(obj)
        return self._is_dynamically_visible(obj)

    def _involves_embedding(self, method: Object) -> bool:
        """Return whether the receiver type of `method` has an embedded field, or is embedded itself."""
        receiver = get_receiver_type(method)
        assert receiver
        if isinstance(struct := receiver.underlying, Struct) and any(f.embedded for f in struct.fields):
            return True
        embedded = (self._current[name].obj.type for name in self._embedded_names & self._current.keys())
        return any(isinstance(t, Named) and (t.origin or t).obj.name == receiver.obj.name for t in embedded)


def _has_method_named(interfaces: Iterable[InterfaceKey], name: str) -> bool:
    return any(other == name for interface in interfaces for other, _ in interface)
