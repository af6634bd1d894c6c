"""The universe block and package unsafe. Spec: "Predeclared identifiers"."""

from .model import (
    Basic,
    Builtin,
    Const,
    Func,
    Interface,
    Kind,
    Named,
    Nil,
    Object,
    Package,
    Scope,
    Signature,
    TypeName,
    TypeSet,
    Var,
)

BASIC_TYPES = {kind: Basic(kind, kind.name.lower().replace("_", " ")) for kind in Kind}
BASIC_TYPES[Kind.INVALID].name = "invalid type"
BASIC_TYPES[Kind.UNSAFE_POINTER].name = "unsafe.Pointer"

INVALID = BASIC_TYPES[Kind.INVALID]
BOOL = BASIC_TYPES[Kind.BOOL]
INT = BASIC_TYPES[Kind.INT]
INT8 = BASIC_TYPES[Kind.INT8]
INT16 = BASIC_TYPES[Kind.INT16]
INT32 = BASIC_TYPES[Kind.INT32]
INT64 = BASIC_TYPES[Kind.INT64]
UINT = BASIC_TYPES[Kind.UINT]
UINT8 = BASIC_TYPES[Kind.UINT8]
UINT16 = BASIC_TYPES[Kind.UINT16]
UINT32 = BASIC_TYPES[Kind.UINT32]
UINT64 = BASIC_TYPES[Kind.UINT64]
UINTPTR = BASIC_TYPES[Kind.UINTPTR]
FLOAT32 = BASIC_TYPES[Kind.FLOAT32]
FLOAT64 = BASIC_TYPES[Kind.FLOAT64]
COMPLEX64 = BASIC_TYPES[Kind.COMPLEX64]
COMPLEX128 = BASIC_TYPES[Kind.COMPLEX128]
STRING = BASIC_TYPES[Kind.STRING]
UNSAFE_POINTER = BASIC_TYPES[Kind.UNSAFE_POINTER]
UNTYPED_BOOL = BASIC_TYPES[Kind.UNTYPED_BOOL]
UNTYPED_INT = BASIC_TYPES[Kind.UNTYPED_INT]
UNTYPED_RUNE = BASIC_TYPES[Kind.UNTYPED_RUNE]
UNTYPED_FLOAT = BASIC_TYPES[Kind.UNTYPED_FLOAT]
UNTYPED_COMPLEX = BASIC_TYPES[Kind.UNTYPED_COMPLEX]
UNTYPED_STRING = BASIC_TYPES[Kind.UNTYPED_STRING]
UNTYPED_NIL = BASIC_TYPES[Kind.UNTYPED_NIL]

# Identical to UINT8 and INT32, but other objects, so that messages use the name that the source used.
BYTE = Basic(Kind.UINT8, "byte")
RUNE = Basic(Kind.INT32, "rune")

ANY = Interface([], [])


def _create_named_interface(name: str, methods: list[Func], comparable: bool) -> Named:
    interface = Interface(methods, [])
    interface.cached_type_set = TypeSet(methods, None, comparable)
    named = Named(TypeName(name, INVALID), interface)
    named.obj.type = named
    return named


ERROR = _create_named_interface("error", [Func("Error", Signature([], [Var("", STRING)]))], comparable=False)
COMPARABLE = _create_named_interface("comparable", [], comparable=True)

_BUILTINS = (
    "append cap clear close complex copy delete imag len make max min new panic print println real recover"
)
_UNSAFE_BUILTINS = "Add Alignof Offsetof Sizeof Slice SliceData String StringData"


def _create_universe_scope() -> Scope:
    objects: list[Object] = [
        *(TypeName(t.name, t) for kind, t in BASIC_TYPES.items() if Kind.BOOL <= kind <= Kind.STRING),
        TypeName("byte", BYTE, is_alias=True),
        TypeName("rune", RUNE, is_alias=True),
        TypeName("any", ANY, is_alias=True),
        ERROR.obj,
        COMPARABLE.obj,
        Const("true", UNTYPED_BOOL, value=True),
        Const("false", UNTYPED_BOOL, value=False),
        Const("iota", UNTYPED_INT, value=0),
        Nil("nil", UNTYPED_NIL),
        *(Builtin(name, INVALID) for name in _BUILTINS.split()),
    ]
    return Scope(None, {obj.name: obj for obj in objects})


def _create_unsafe_package() -> Package:
    package = Package("unsafe", "unsafe", Scope(UNIVERSE))
    objects = package.scope.objects
    objects["Pointer"] = TypeName("Pointer", UNSAFE_POINTER, package)
    objects.update((name, Builtin(name, INVALID, package)) for name in _UNSAFE_BUILTINS.split())
    package.names = list(objects)
    return package


UNIVERSE = _create_universe_scope()
UNSAFE = _create_unsafe_package()
