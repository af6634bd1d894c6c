"""Types, and the objects that names denote. The two refer to each other, so they share a module.

An alias is not a type: its name denotes the aliased type itself (but see `check.aliases`). Types are not
interned. Two types without type parameters are identical exactly when `get_type_key` gives both one key.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from typing import Any

from ..source.files import NO_POS, SourceFile
from ..support.records import record
from ..syntax.nodes import ChanDir

# A Decimal is far outside the range of every float type, and so is always untyped. See `reals`.
Real = Fraction | Decimal


@dataclass(frozen=True, slots=True)
class ComplexConstant:
    real: Real
    imag: Real


# A constant of integer type is always an int, of float type a Real, of complex type a ComplexConstant.
type Constant = bool | int | Real | ComplexConstant | bytes


# A snapshot of a list of members, and for each name its members with their indices.
type NameIndex = tuple[list[object], dict[str, list[tuple[int, Field | Func]]]]


class Kind(IntEnum):
    """The kinds of basic types. Up to UNSAFE_POINTER the numbers are those of reflect.Kind."""

    INVALID = 0
    BOOL = 1
    INT = 2
    INT8 = 3
    INT16 = 4
    INT32 = 5
    INT64 = 6
    UINT = 7
    UINT8 = 8
    UINT16 = 9
    UINT32 = 10
    UINT64 = 11
    UINTPTR = 12
    FLOAT32 = 13
    FLOAT64 = 14
    COMPLEX64 = 15
    COMPLEX128 = 16
    STRING = 24
    UNSAFE_POINTER = 26
    UNTYPED_BOOL = 32
    UNTYPED_INT = 33
    UNTYPED_RUNE = 34
    UNTYPED_FLOAT = 35
    UNTYPED_COMPLEX = 36
    UNTYPED_STRING = 37
    UNTYPED_NIL = 38


@record
class Type:
    """The base class of types. Instances compare by object identity, which is not Go's type identity."""

    cached_key: str | None = field(default=None, init=False)
    cached_layout: tuple[int, int, bool] | None = field(default=None, init=False)  # see sizes.py
    alias: Named | None = field(default=None, init=False)  # the name and arguments that messages give it

    @property
    def underlying(self) -> Type:
        return self


@record
class Basic(Type):
    kind: Kind
    name: str


@record
class Pointer(Type):
    elem: Type


@record
class Slice(Type):
    elem: Type


@record
class Array(Type):
    elem: Type
    length: int


@record
class Map(Type):
    key: Type
    elem: Type


@record
class Chan(Type):
    elem: Type
    direction: ChanDir


@record
class Struct(Type):
    fields: list[Field]
    cached_index: NameIndex | None = field(default=None, init=False)


@record
class Tuple(Type):
    """The type of a call with no result or several."""

    types: list[Type]


@record
class Signature(Type):
    """A function type. A method's receiver is not part of it: see `Func.receiver`."""

    params: list[Var]
    results: list[Var]
    variadic: bool = False  # the last parameter then has a slice type
    type_params: list[TypeParam] = field(default_factory=list)


@record
class Term:
    """A term of a union: `type`, or with `tilde` every type that has it as its underlying type."""

    tilde: bool
    type: Type


@record
class Union(Type):
    terms: list[Term]


@record
class TypeSet:
    """The normal form of an interface: the types in `terms` that have all `methods`."""

    methods: list[Func]  # embedded ones too, in method-table order
    terms: list[Term] | None  # None stands for all types
    comparable: bool


@record
class Interface(Type):
    methods: list[Func]  # as declared
    embedded: list[Type]
    implicit: bool = False  # the constraint in [T ~int]
    cached_type_set: TypeSet | None = field(default=None, init=False)


@record
class TypeParam(Type):
    """A type parameter. Its `underlying` is itself: `get_core_type` and `get_type_set` give its structure."""

    obj: TypeName
    index: int
    constraint: Type


@record
class Named(Type):
    """A defined type. Instances and imported types are filled in on first use, by `complete`."""

    obj: TypeName
    definition: Type | None = None  # the underlying type, once all of it is known
    declared_methods: list[Func] = field(default_factory=list)  # read them through `members.get_methods`
    type_params: list[TypeParam] = field(default_factory=list)
    origin: Named | None = None  # of an instance, the generic type
    type_args: tuple[Type, ...] = ()
    # A type declared inside a generic function differs for each of the function's instances. These are
    # the function's type parameters, until substitution replaces them.
    outer_args: tuple[Type, ...] = ()
    complete: Callable[[Named], None] | None = None
    cached_instances: dict[tuple[Type, ...], Named] = field(default_factory=dict, init=False)
    cached_methods: dict[Func, Func] = field(default_factory=dict, init=False)  # by the origin's method
    cached_index: NameIndex | None = field(default=None, init=False)  # of the methods

    @property
    def underlying(self) -> Type:
        if self.definition is None and self.complete:
            self.complete(self)
        return self.definition or self


# Objects


@record
class Object:
    """The base class of all that an identifier can denote."""

    name: str
    type: Type
    package: Package | None = None  # None in the universe
    file: SourceFile | None = None
    pos: int = NO_POS
    # Distinguishes the symbols of objects with one name: local types, init functions, a notebook's versions.
    version: str = ""


@record
class Const(Object):
    value: Constant | None = None  # None after an error


@record
class Var(Object):
    is_global: bool = False
    link_name: str | None = None
    # How a local variable, or a field or array element of it, is used:
    reassigned: bool = False  # assigned after its declaration (a result always is)
    addressed: bool = False  # &v, v[:] or a pointer method
    captured: bool = False  # used in a function literal inside its own function


@record
class Field(Object):
    embedded: bool = False
    tag: bytes = b""


@record
class TypeName(Object):
    is_alias: bool = False
    alias_params: list[TypeParam] = field(default_factory=list)  # of a generic alias
    message_suffix: str = ""  # follows the name in messages, such as " (from cell 1)"


@record
class Func(Object):
    """A function or method. Its type is a Signature."""

    receiver: Var | None = None  # None for an interface's methods too
    receiver_type_params: list[TypeParam] = field(default_factory=list)
    origin: Func | None = None  # of an instantiated type's method, the generic method
    link_name: str | None = None
    directives: frozenset[str] = frozenset()  # such as "go:noinline"
    recovers: bool = False  # its body calls recover, outside any function literal
    # Of generic code, which importers instantiate. It returns an `info.Body`, which depends on this module.
    load_body: Callable[[], Any] | None = None


@record
class PackageName(Object):
    imported: Package | None = None  # None after a failed import


@record
class Builtin(Object):
    """A built-in function such as len. Those of package unsafe have unqualified names too: "Sizeof"."""


@record
class Nil(Object):
    pass


@record
class Scope:
    """The objects declared in one block."""

    parent: Scope | None
    objects: dict[str, Object] = field(default_factory=dict)
    load: Callable[[str], Object | None] | None = None  # decodes an imported package's names on demand

    def get_object(self, name: str) -> Object | None:
        """Return the object declared as `name` in this scope, without searching the outer ones."""
        found = self.objects.get(name)
        return self.load(name) if found is None and self.load else found

    def lookup_name(self, name: str) -> Object | None:
        """Return the object declared as `name` in the innermost scope that has one."""
        scope: Scope | None = self
        while scope:
            if found := scope.get_object(name):
                return found
            scope = scope.parent
        return None


@record
class Package:
    """A package. Compare them by path: each cell is a separate `Package` with the path "main"."""

    path: str
    name: str
    scope: Scope
    names: list[str] = field(default_factory=list)  # all its scope's, or if imported the exported ones
