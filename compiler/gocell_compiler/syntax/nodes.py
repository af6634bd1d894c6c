"""The nodes of the abstract syntax tree. Later stages never mutate them, and key their results by node."""

from collections.abc import Iterator
from dataclasses import field
from typing import Literal

from ..source.diagnostics import Diagnostic
from ..source.files import NO_POS, SourceFile
from ..support.records import record


@record
class Node:
    pos: int  # the first character
    end: int  # one past the last


def iter_children(node: Node) -> Iterator[Node]:
    """Yield the direct children of `node`, in field order."""
    fields: tuple[str, ...] = node.__match_args__
    for name in fields[2:]:
        child = getattr(node, name)
        if isinstance(child, Node):
            yield child
        elif isinstance(child, list):
            yield from [item for item in child if isinstance(item, Node)]


def walk_tree(node: Node) -> Iterator[Node]:
    """Yield `node` and all its descendants, in preorder."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(list(iter_children(node))))


def strip_parentheses(expr: Expr) -> Expr:
    while isinstance(expr, Paren):
        expr = expr.x
    return expr


def is_blank(expr: Expr) -> bool:
    """Return whether `expr` is the blank identifier, possibly in parentheses."""
    expr = strip_parentheses(expr)
    return type(expr) is Name and expr.name == "_"


# Expressions


@record
class Expr(Node):
    pass


@record
class BadExpr(Expr):
    """A placeholder for an expression or type at which the parser has reported an error."""


@record
class DialectExpr(Expr):
    """The base class of the expressions that a dialect adds. Messages quote their text from `source`."""

    source: SourceFile


@record
class Name(Expr):
    name: str


@record
class BasicLit(Expr):
    kind: Literal["int", "float", "imaginary", "rune", "string"]
    text: str  # as written


@record
class KeyValue(Expr):
    key: Expr
    value: Expr


@record
class CompositeLit(Expr):
    type: Expr | None  # None where it is elided
    elements: list[Expr]


@record
class FuncLit(Expr):
    type: FuncType
    body: Block


@record
class Paren(Expr):
    x: Expr


@record
class Selector(Expr):
    x: Expr
    name: Name


@record
class Index(Expr):
    """An index expression x[i], or the instantiation x[A, B]."""

    x: Expr
    indices: list[Expr]
    bracket: int = NO_POS  # of the "[", where a bounds check fails


@record
class SliceExpr(Expr):
    x: Expr
    low: Expr | None
    high: Expr | None
    max: Expr | None
    bracket: int = NO_POS


@record
class TypeAssert(Expr):
    x: Expr
    type: Expr | None  # None in x.(type)


@record
class Call(Expr):
    """A call or a conversion."""

    func: Expr
    args: list[Expr]
    spread: bool  # f(xs...)


@record
class Unary(Expr):
    """An operation with + - ! ^ & <- ~, or with *, which is either an indirection or a pointer type."""

    op: str
    x: Expr


@record
class Binary(Expr):
    """A binary operation, or the union A | B in a constraint."""

    op: str
    op_pos: int
    x: Expr
    y: Expr


# Types


@record
class Field(Node):
    """A group of fields, parameters or type parameters, or one element of an interface."""

    names: list[Name]  # empty when embedded or unnamed
    type: Expr
    tag: BasicLit | None = None


@record
class Dots(Expr):
    """The type ...T of a final parameter, or the length in [...]T."""

    elem: Expr | None


@record
class ArrayType(Expr):
    length: Expr
    elem: Expr


@record
class SliceType(Expr):
    elem: Expr


@record
class StructType(Expr):
    fields: list[Field]


@record
class FuncType(Expr):
    params: list[Field]
    results: list[Field]


@record
class InterfaceType(Expr):
    elements: list[Field]  # a method has one name and a FuncType


@record
class MapType(Expr):
    key: Expr
    elem: Expr


type ChanDir = Literal["both", "send", "recv"]


@record
class ChanType(Expr):
    direction: ChanDir
    elem: Expr


# Statements


@record
class Stmt(Node):
    pass


@record
class Empty(Stmt):
    pass


@record
class Block(Stmt):
    stmts: list[Stmt]


@record
class DeclStmt(Stmt):
    decls: list[Decl]


@record
class Labeled(Stmt):
    label: Name
    stmt: Stmt


@record
class ExprStmt(Stmt):
    x: Expr


@record
class Results(Stmt):
    """An expression list such as `x, y` on the last line of a cell."""

    values: list[Expr]


@record
class Send(Stmt):
    channel: Expr
    value: Expr


@record
class IncDec(Stmt):
    op: Literal["++", "--"]
    x: Expr


@record
class Assign(Stmt):
    op: str  # "=", ":=", "+=" and so on
    op_pos: int
    targets: list[Expr]
    values: list[Expr]


@record
class Go(Stmt):
    call: Expr  # the checker reports anything but a Call


@record
class Defer(Stmt):
    call: Expr


@record
class Return(Stmt):
    values: list[Expr]


@record
class Branch(Stmt):
    keyword: Literal["break", "continue", "goto", "fallthrough"]
    label: Name | None


@record
class If(Stmt):
    init: Stmt | None
    cond: Expr
    then: Block
    otherwise: Stmt | None


@record
class Case(Node):
    values: list[Expr]  # empty for default
    body: list[Stmt]


@record
class Switch(Stmt):
    init: Stmt | None
    tag: Expr | None
    cases: list[Case]


@record
class TypeSwitch(Stmt):
    """switch init; name := x.(type)"""

    init: Stmt | None
    name: Name | None
    x: Expr
    cases: list[Case]


@record
class CommCase(Node):
    comm: Stmt | None  # None for default
    body: list[Stmt]


@record
class Select(Stmt):
    cases: list[CommCase]


@record
class For(Stmt):
    init: Stmt | None
    cond: Expr | None
    post: Stmt | None
    body: Block


@record
class Range(Stmt):
    targets: list[Expr]
    define: bool
    x: Expr
    body: Block


BREAKABLE = (For, Range, Switch, TypeSwitch, Select)


def get_nested_blocks(stmt: Stmt) -> list[list[Stmt]]:
    """Return the statement lists that are nested directly in `stmt`."""
    match stmt:
        case Block():
            return [stmt.stmts]
        case Labeled():
            return [[stmt.stmt]]
        case If():
            return [[stmt.then], [stmt.otherwise]] if stmt.otherwise else [[stmt.then]]
        case For() | Range():
            return [[stmt.body]]
        case Switch() | TypeSwitch() | Select():
            return [case.body for case in stmt.cases]
    return []


# Declarations. A parenthesized group becomes one node for each of its specs.


@record
class Directive(Node):
    """A comment such as //go:linkname a b, which has the name "go:linkname" and two arguments."""

    name: str
    args: list[str]


@record
class Decl(Node):
    pass


@record
class ImportDecl(Decl):
    name: Name | None  # also "." and "_"
    path: BasicLit


@record
class ConstDecl(Decl):
    names: list[Name]
    type: Expr | None
    values: list[Expr]  # empty where the previous spec's are repeated
    iota: int  # 0 starts a group


EMBED_MARKER = "·embed"  # replaces a variable's //go:embed directives once its files are read


@record
class VarDecl(Decl):
    names: list[Name]
    type: Expr | None
    values: list[Expr]
    directives: list[Directive] = field(default_factory=list)


@record
class TypeDecl(Decl):
    name: Name
    type_params: list[Field]
    is_alias: bool
    type: Expr


@record
class FuncDecl(Decl):
    receiver: Field | None
    name: Name
    type_params: list[Field]
    type: FuncType
    body: Block | None
    directives: list[Directive] = field(default_factory=list)


@record
class File(Node):
    """The root of the tree of a source file or a cell.

    If a cell has statements, its variable declarations are in `stmts` too, in source order.
    """

    source: SourceFile
    package: Name | None  # a cell needs none
    imports: list[ImportDecl]
    decls: list[Decl]
    stmts: list[Stmt]
    linknames: list[Directive]
    # Errors that do not invalidate the tree, such as an unused label. The checker reports them with its own.
    soft_errors: list[Diagnostic] = field(default_factory=list)
