"""Hygienic naming: Go text for types, packages and temporaries that no name of the source shadows."""

import json
import re
from collections.abc import Callable, Sequence

from ..syntax import nodes
from ..syntax.literals import decode_string
from ..types import model
from ..types.formatting import MessageFormatter
from ..types.model import Object, Package, PackageName, Type
from ..types.predicates import get_default_type, has_nil, is_boolean, is_exported, is_numeric, is_string
from ..types.universe import UNSAFE, UNSAFE_POINTER


class UnexportedNameError(Exception):
    """A type or member is unexported by another package, so the translation cannot name it."""


class Namer:
    """Chooses the names in the translation of one file, and collects the imports that they need."""

    def __init__(
        self, file: nodes.File, path: str, declared: set[str], outer: Callable[[str], Object | None]
    ) -> None:
        """`declared` holds the names declared in any scope of the package. `outer` looks up a notebook's."""
        self._path, self._declared, self._outer = path, declared, outer
        self._words = set(re.findall(r"\w+", file.source.text))
        self._imports = {decode_string(decl.path.text).decode(): decl.name for decl in file.imports}
        self._import_names = {
            name.name if name else path.rpartition("/")[2] for path, name in self._imports.items()
        }
        self._added: dict[str, tuple[str, Package]] = {}
        self._unique_names: set[str] = set()

    def reset_unique_names(self) -> None:
        """Start a new declaration, so that its translation does not depend on the preceding ones."""
        self._unique_names.clear()

    def generate_variable_name(self, base: str, unique: bool = False) -> str:
        """Return a variant of `base` that the source lacks. If `unique`, reserve it in this declaration."""
        name, number = base, 1
        while name in self._words or name in self._unique_names:
            number += 1
            name = f"{base}{number}"
        if unique:
            self._unique_names.add(name)
        return name

    def qualify_package(self, package: Package) -> str:
        """Return the name that denotes `package` in the output, adding an import if necessary."""
        if package.path in self._imports:
            written = self._imports[package.path]
            name = written.name if written else package.name
            if name not in (".", "_") and name not in self._declared:
                return name
        if package.path not in self._added:
            name = package.name
            while self._is_taken(name, package):
                name += "_"
            self._import_names.add(name)
            self._added[package.path] = name, package
        return self._added[package.path][0]

    def _is_taken(self, name: str, package: Package) -> bool:
        """Return whether `name` already denotes something other than `package`."""
        if name in self._declared or name in self._import_names:
            return True
        outer = self._outer(name)
        imported = outer.imported if isinstance(outer, PackageName) else None
        return outer is not None and (imported is None or imported.path != package.path)

    def reuse_import(self, name: str, package: Package) -> None:
        """Prefer `name`, which is already bound to `package`, unless the source declares it."""
        if name not in self._declared:
            self._added.setdefault(package.path, (name, package))

    def get_added_packages(self) -> dict[str, Package]:
        return dict(self._added.values())

    def format_added_imports(self) -> str:
        return "".join(
            f"import {'' if name == package.name else name + ' '}{json.dumps(path)}\n"
            for path, (name, package) in sorted(self._added.items())
        )

    def format_object(self, obj: Object) -> str:
        """Return the name of `obj`, qualified if it belongs to another package."""
        if obj.package is None or self._is_local(obj):
            return obj.name
        if not is_exported(obj.name):
            raise UnexportedNameError(f"{obj.package.name}.{obj.name}")
        return f"{self.qualify_package(obj.package)}.{obj.name}"

    def _is_local(self, obj: Object) -> bool:
        return obj.package is None or obj.package.path == self._path

    def format_type(self, t: Type) -> str:
        return _SourceTypeFormatter(self).format_type(get_default_type(t))

    def format_signature(self, t: model.Signature, names: Sequence[str] = ()) -> str:
        """Return the parameters and results of `t`, with the parameter `names` if they are given."""
        params = [self.format_type(param.type) for param in t.params]
        if t.variadic:
            params[-1] = "..." + params[-1].removeprefix("[]")
        if names:
            params = [f"{name} {param}" for name, param in zip(names, params, strict=True)]
        return f"({', '.join(params)}){self.format_results([result.type for result in t.results])}"

    def format_results(self, types: Sequence[Type]) -> str:
        """Return the result list for `types`, with a leading space unless it is empty."""
        return (
            ""
            if not types
            else f" {self._format_type_list(types)}"
            if len(types) == 1
            else f" ({self._format_type_list(types)})"
        )

    def format_zero_value(self, t: Type) -> str:
        if isinstance(t, model.TypeParam):
            return f"*new({self.format_type(t)})"
        for test, text in ((has_nil, "nil"), (is_numeric, "0"), (is_string, '""'), (is_boolean, "false")):
            if test(t):
                return text
        return f"{self.format_type(t)}{{}}"

    def _format_type_list(self, types: Sequence[Type]) -> str:
        return ", ".join(map(self.format_type, types))

    def format_member(self, member: Object) -> str:
        """Return the name of the field or method `member`. Raise UnexportedNameError if it is private."""
        if not (is_exported(member.name) or self._is_local(member)):
            raise UnexportedNameError(member.name)
        return member.name


class _SourceTypeFormatter(MessageFormatter):
    """Formats types for source code, where each name must resolve correctly in the file."""

    def __init__(self, namer: Namer) -> None:
        super().__init__(None)
        self.namer = namer

    def format_basic(self, t: model.Basic) -> str:
        return f"{self.namer.qualify_package(UNSAFE)}.Pointer" if t is UNSAFE_POINTER else t.name

    def format_named(self, t: model.Named) -> str:
        arguments = f"[{', '.join(map(self.format_type, t.type_args))}]" if t.type_args else ""
        return self.namer.format_object(t.obj) + arguments

    def format_type_param(self, t: model.TypeParam) -> str:
        return t.obj.name

    def format_field(self, field: model.Field) -> str:
        return (
            self.format_type(field.type)
            if field.embedded
            else f"{self.namer.format_member(field)} {self.format_type(field.type)}"
        )

    def format_method_name(self, method: model.Func) -> str:
        return self.namer.format_member(method)

    def format_parameter(self, var: model.Var, type_text: str) -> str:
        return type_text
