"""The checker's output: what later stages need to know about a syntax tree."""

from dataclasses import dataclass, field
from typing import Literal

from ..source.files import SourceFile
from ..support.records import record
from ..syntax import nodes
from .model import Constant, Field, Func, Object, Package, Type, TypeName, Var


@dataclass(slots=True)
class Selection:
    """The field or method that `x.f` selects, where `x` is not a package name."""

    kind: Literal["field", "method", "method_expr"]
    obj: Field | Func
    path: tuple[int, ...]  # field indices from x: the embedded ones, then for a field its own
    indirect: bool  # a pointer is followed on the way


@record
class Info:
    """The types, values and objects of the nodes in one top-level declaration."""

    # Every expression, types included. An untyped one has the type that its context gave it, or its
    # default type in an interface. Only nil, and the operands inside a constant expression, stay untyped.
    # A comma-ok expression has the type of its first value, and a generic function its instance's.
    types: dict[nodes.Expr, Type] = field(default_factory=dict)
    values: dict[nodes.Expr, Constant] = field(default_factory=dict)
    defs: dict[nodes.Name, Object] = field(default_factory=dict)
    uses: dict[nodes.Name, Object] = field(default_factory=dict)  # also Name in pkg.Name and T{Name: x}
    selections: dict[nodes.Selector, Selection] = field(default_factory=dict)
    type_args: dict[nodes.Name, tuple[Type, ...]] = field(default_factory=dict)  # of a generic function
    conversions: set[nodes.Call] = field(default_factory=set)
    case_vars: dict[nodes.Case, Var] = field(default_factory=dict)  # of a type switch
    recovering_literals: set[nodes.FuncLit] = field(default_factory=set)  # those that call recover directly
    shared_loop_variables: set[Var] = field(default_factory=set)  # before go1.22: one for all iterations


@record
class Body:
    """A checked function. The variables of its signature and receiver are those that `info` refers to."""

    func: Func
    decl: nodes.FuncDecl
    info: Info
    file: SourceFile


@record
class Initializer:
    """The initialization `var a = x`, or `var a, b = f()`. A blank target is a `Var` named "_"."""

    targets: list[Var]
    value: nodes.Expr
    info: Info
    file: SourceFile


@record
class Script:
    """A cell's statements. The variables that they declare at the top level are global."""

    stmts: list[nodes.Stmt]
    info: Info
    file: SourceFile


@record
class CheckedPackage:
    """A package or cell after type checking: the input to SSA generation."""

    package: Package
    imports: list[Package]
    type_names: list[TypeName]  # the top-level ones
    variables: list[Var]
    initializers: list[Initializer]  # in the order of initialization
    bodies: list[Body]  # every function and method in source order, generic, bodiless and init ones too
    script: Script | None = None
