"""Types as text, in three notations: for error messages, for package reflect, and as the linker's keys."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from ..syntax.printer import CHANNEL_PREFIXES
from .identity import get_member_key, get_package_path, get_type_set, is_exported
from .model import (
    Array,
    Basic,
    Chan,
    Field,
    Func,
    Interface,
    Map,
    Named,
    Object,
    Package,
    Pointer,
    Signature,
    Slice,
    Struct,
    Tuple,
    Type,
    TypeParam,
    Union,
    Var,
)
from .universe import ANY, BASIC_TYPES, UNIVERSE

_ESCAPES = {char: "\\" + letter for char, letter in zip('\a\b\f\n\r\t\v\\"', 'abfnrtv\\"', strict=True)}


def _get_package_name(package: Package) -> str:
    return package.name


def format_type(
    t: Type, relative_to: Package | None = None, get_qualifier: Callable[[Package], str] = _get_package_name
) -> str:
    """Format `t` for a message. Names from the package `relative_to` have no qualifier."""
    return MessageFormatter(relative_to, get_qualifier).format_type(t)


def format_signature(t: Type, relative_to: Package | None = None) -> str:
    """Format the function type `t` without the keyword `func`, to follow a name."""
    return format_type(t, relative_to).removeprefix("func")


def format_type_params(params: Sequence[TypeParam], format_constraint: Callable[[Type], str]) -> str:
    """Return a list such as "[K comparable, A, B any]", or "" if there are no `params`."""
    groups = groupby(params, key=lambda param: param.constraint)
    texts = [
        f"{', '.join(p.obj.name for p in group)} {format_constraint(constraint)}"
        for constraint, group in groups
    ]
    return f"[{', '.join(texts)}]" if texts else ""


def format_declaration_position(obj: Object) -> str:
    """Return the position of `obj` as far as it is known: export data keeps no columns, and few lines."""
    file = obj.file
    if file is None:
        return ""
    return f"{file.name}:{file.get_line_number(obj.pos)}" + (
        f":{file.get_column(obj.pos)}" if file.text else ""
    )


def format_reflect_name(t: Type) -> str:
    """Format `t` as %T prints it."""
    return _REFLECT_FORMATTER.format_type(t)


def get_type_key(t: Type) -> str:
    """Return a string that is equal exactly for identical types, if they contain no type parameter."""
    return t.cached_key or _KEY_FORMATTER.format_type(t)


def quote_string(data: bytes) -> str:
    """Return the string literal for `data`, as strconv.Quote writes it."""
    return '"' + "".join(map(_escape_character, data.decode(errors="surrogateescape"))) + '"'


def _escape_character(char: str) -> str:
    code = ord(char)
    if char in _ESCAPES or char.isprintable():
        return _ESCAPES.get(char, char)
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:  # the latter stand for bytes that are not UTF-8
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


class TypeFormatter:
    """The traversal that all notations share. Its own hooks produce the notation of package reflect."""

    def format_type(self, t: Type) -> str:
        match t:
            case Basic():
                return self.format_basic(t)
            case Named():
                return self.format_named(t)
            case Pointer(elem):
                return "*" + self.format_type(elem)
            case Slice(elem):
                return "[]" + self.format_type(elem)
            case Array(elem, length):
                return f"[{length}]{self.format_type(elem)}"
            case Map(key, elem):
                return f"map[{self.format_type(key)}]{self.format_type(elem)}"
            case Chan(Chan(direction="recv") as elem, "both"):
                return f"chan ({self.format_type(elem)})"
            case Chan(elem, direction):
                return CHANNEL_PREFIXES[direction] + self.format_type(elem)
            case Signature():
                return "func" + self.format_signature(t)
            case Struct(fields):
                return self.format_braced_list(
                    "struct",
                    [self.format_field(f) + (f" {quote_string(f.tag)}" if f.tag else "") for f in fields],
                )
            case Interface():
                return self.format_interface(t)
            case Tuple(types):
                return f"({', '.join(map(self.format_type, types))})"
            case Union(terms):
                return " | ".join("~" * term.tilde + self.format_type(term.type) for term in terms)
        assert isinstance(t, TypeParam)
        return self.format_type_param(t)

    def format_type_param(self, t: TypeParam) -> str:
        return t.obj.name

    def format_basic(self, t: Basic) -> str:
        return BASIC_TYPES[t.kind].name

    def format_named(self, t: Named) -> str:
        package = t.obj.package
        return (
            (f"{package.name}." if package else "")
            + t.obj.name
            + _TYPE_ARGUMENT_FORMATTER.format_type_args(t)
        )

    def format_type_args(self, t: Named) -> str:
        """Format the type arguments of `t`, after those of its enclosing function and a semicolon."""
        groups = [",".join(map(self.format_type, args)) for args in (t.outer_args, t.type_args) if args]
        return f"[{';'.join(groups)}]" if groups else ""

    def format_braced_list(self, keyword: str, items: Sequence[str]) -> str:
        return f"{keyword} {{ {'; '.join(items)} }}" if items else keyword + " {}"

    def format_field(self, field: Field) -> str:
        return (
            self.format_type(field.type) if field.embedded else f"{field.name} {self.format_type(field.type)}"
        )

    def format_method_name(self, method: Func) -> str:
        return (
            method.name
            if is_exported(method.name) or not method.package
            else f"{method.package.name}.{method.name}"
        )

    def format_interface(self, t: Interface) -> str:
        return self.format_braced_list("interface", self.format_methods(get_type_set(t).methods))

    def format_methods(self, methods: Iterable[Func]) -> list[str]:
        return [
            self.format_method_name(method) + self.format_type(method.type).removeprefix("func")
            for method in methods
        ]

    def format_signature(self, t: Signature) -> str:
        params = [self.format_parameter(param, self.format_type(param.type)) for param in t.params]
        if t.variadic and type(last := t.params[-1].type) is Slice:
            params[-1] = self.format_parameter(t.params[-1], "..." + self.format_type(last.elem))
        text = f"({', '.join(params)})"
        results = [self.format_parameter(result, self.format_type(result.type)) for result in t.results]
        if len(results) == 1 and not self.format_parameter(t.results[0], ""):
            return f"{text} {results[0]}"
        return f"{text} ({', '.join(results)})" if results else text

    def format_parameter(self, var: Var, type_text: str) -> str:
        return type_text


class _TypeArgumentFormatter(TypeFormatter):
    """The notation of reflect inside a type argument: full import paths, and the numbers of local types."""

    def format_named(self, t: Named) -> str:
        _, dot, number = t.obj.version.partition("·")  # a cell's tag may come first
        return _format_qualified_name(t.obj) + self.format_type_args(t) + dot + number

    def format_field(self, field: Field) -> str:
        name = field.name if is_exported(field.name) else _format_qualified_name(field)
        if not field.embedded:
            return f"{name} {self.format_type(field.type)}"
        # An embedded field's name is left out only where its type's name implies it.
        base = field.type.elem if type(field.type) is Pointer else field.type
        is_implied = (
            type(base) is Named and not base.type_args and get_member_key(base.obj) == get_member_key(field)
        )
        return self.format_type(field.type) if is_implied else f"{name} = {self.format_type(field.type)}"

    def format_method_name(self, method: Func) -> str:
        return method.name if is_exported(method.name) else _format_qualified_name(method)


class _KeyFormatter(_TypeArgumentFormatter):
    """The notation of type keys, which includes each name's version and is cached in the type."""

    def format_type(self, t: Type) -> str:
        if t.cached_key is None:
            t.cached_key = super().format_type(t)
        return t.cached_key

    def format_named(self, t: Named) -> str:
        return _format_qualified_name(t.obj) + t.obj.version + self.format_type_args(t)


class MessageFormatter(TypeFormatter):
    """The notation of error messages, which is close to source code."""

    def __init__(
        self, relative_to: Package | None, get_qualifier: Callable[[Package], str] = _get_package_name
    ) -> None:
        self.home_path = get_package_path(relative_to)
        self.get_qualifier = get_qualifier

    def format_type(self, t: Type) -> str:
        return super().format_type(t.alias or t)

    def format_basic(self, t: Basic) -> str:
        return t.name

    def format_named(self, t: Named) -> str:
        package = t.obj.package
        text = (
            f"{self.get_qualifier(package)}." if package and package.path != self.home_path else ""
        ) + t.obj.name
        if t.type_args:
            text += f"[{', '.join(map(self.format_type, t.type_args))}]"
        return text + format_type_params(t.type_params, self.format_type) + t.obj.message_suffix

    def format_type_param(self, t: TypeParam) -> str:
        name, position = t.obj.name, format_declaration_position(t.obj)
        return (
            f"{name} /* with {name} declared at {position} */"
            if position and UNIVERSE.get_object(name)
            else name
        )

    def format_braced_list(self, keyword: str, items: Sequence[str]) -> str:
        return f"{keyword}{{{'; '.join(items)}}}"

    def format_method_name(self, method: Func) -> str:
        return method.name

    def format_interface(self, t: Interface) -> str:
        if t is ANY:
            return "any"
        elements = [*self.format_methods(t.methods), *map(self.format_type, t.embedded)]
        return elements[0] if t.implicit else self.format_braced_list("interface", elements)

    def format_signature(self, t: Signature) -> str:
        return format_type_params(t.type_params, self.format_type) + super().format_signature(t)

    def format_parameter(self, var: Var, type_text: str) -> str:
        return f"{var.name} {type_text}" if var.name else type_text


def _format_qualified_name(obj: Object) -> str:
    return f"{obj.package.path}.{obj.name}" if obj.package else obj.name


_REFLECT_FORMATTER = TypeFormatter()
_TYPE_ARGUMENT_FORMATTER = _TypeArgumentFormatter()
_KEY_FORMATTER = _KeyFormatter()
