"""Annotates each expression of the view `types` with its type, its constant value and an explanation."""

from gocell_compiler.syntax import nodes
from gocell_compiler.types.constants import format_constant
from gocell_compiler.types.formatting import format_type
from gocell_compiler.types.info import Info
from gocell_compiler.types.model import Array, Basic, Const, Object, Package, Signature, Type
from gocell_compiler.types.predicates import is_untyped
from gocell_compiler.types.universe import (
    INVALID,
    UNTYPED_BOOL,
    UNTYPED_COMPLEX,
    UNTYPED_FLOAT,
    UNTYPED_INT,
    UNTYPED_RUNE,
    UNTYPED_STRING,
)

from .listing import Line, Span, make_line
from .text import truncate_text

_MAX_CONSTANT_LENGTH = 32
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LITERAL_TYPES = {
    "int": UNTYPED_INT,
    "float": UNTYPED_FLOAT,
    "imaginary": UNTYPED_COMPLEX,
    "rune": UNTYPED_RUNE,
    "string": UNTYPED_STRING,
}


class TypeAnnotator:
    """Must visit nodes in preorder, since a parent records the context of its children."""

    def __init__(self, info: Info, package: Package) -> None:
        self.info, self.package = info, package
        self.explicit_argument_counts: dict[
            nodes.Name, int
        ] = {}  # how many type arguments follow a function's name
        self.default_typed: set[nodes.Expr] = set()  # values that give a new variable its type
        self.explained: set[nodes.Expr] = set()  # subexpressions of a constant that is already explained

    def annotate_node(self, node: nodes.Node) -> list[Line]:
        """Return the lines to show with `node`: its type and constant value, and any explanation."""
        match node:
            case nodes.Assign(op=":=", values=values) | nodes.VarDecl(type=None, values=values):
                self.default_typed.update(values)
        if not isinstance(node, nodes.Expr):
            return []
        if isinstance(node, nodes.Index) and (name := _get_name(node.x)):
            self.explicit_argument_counts[name] = len(node.indices)
        obj = (self.info.defs.get(node) or self.info.uses.get(node)) if isinstance(node, nodes.Name) else None
        t = self.info.types.get(node) or (obj.type if obj else INVALID)
        if t is INVALID:
            return []
        spans = [Span(self.format_type(t), "type")]
        if node in self.info.values:
            spans.append(
                Span(
                    f" = {truncate_text(format_constant(self.info.values[node]), _MAX_CONSTANT_LENGTH)}",
                    "literal",
                )
            )
        reason = self.explain_type(node, obj, t)
        return [Line(spans), make_line(reason, "good")] if reason else [Line(spans)]

    def format_type(self, t: Type) -> str:
        return format_type(t, self.package)

    def explain_type(self, x: nodes.Expr, obj: Object | None, t: Type) -> str | None:
        """Return why `x` has type `t`, if that follows from inference, a conversion or its context."""
        if isinstance(x, nodes.Name) and x in self.info.type_args and obj and isinstance(obj.type, Signature):
            pairs = zip(obj.type.type_params, self.info.type_args[x], strict=True)
            written = self.explicit_argument_counts.get(x, 0)
            return ", ".join(
                f"{param.obj.name} = {self.format_type(arg)} {'given' if index < written else 'inferred'}"
                for index, (param, arg) in enumerate(pairs)
            )
        if isinstance(x, nodes.CompositeLit) and isinstance(array := t.underlying, Array):
            has_dots = isinstance(x.type, nodes.ArrayType) and isinstance(x.type.length, nodes.Dots)
            return f"length {array.length} from its elements" if has_dots else None
        if x in self.info.conversions:
            return "a conversion"
        if x in self.info.values and x not in self.explained and (untyped := self.get_untyped_type(x)):
            self.explained.update(part for part in nodes.walk_tree(x) if isinstance(part, nodes.Expr))
            if not is_untyped(t):
                how = "takes its default type" if x in self.default_typed else "typed by its context"
                return f"{untyped.name}, {how}"
        return None

    def get_untyped_type(self, x: nodes.Expr) -> Basic | None:
        """Return the untyped type of the constant `x`, if any. The checker records only its final type."""
        match x:
            case nodes.BasicLit(kind=kind):
                return _LITERAL_TYPES[kind]
            case nodes.Binary(op=op) if op in _COMPARISONS:
                return UNTYPED_BOOL
            case nodes.Binary(op="<<" | ">>", x=inner) | nodes.Paren(x=inner) | nodes.Unary(x=inner):
                return self.get_untyped_type(inner)
            case nodes.Binary():
                left, right = self.get_untyped_type(x.x), self.get_untyped_type(x.y)
                return max(left, right, key=lambda t: t.kind) if left and right else None
        name = _get_name(x)
        obj = self.info.uses.get(name) if name else None
        return (
            obj.type
            if isinstance(obj, Const) and isinstance(obj.type, Basic) and is_untyped(obj.type)
            else None
        )


def _get_name(x: nodes.Expr) -> nodes.Name | None:
    """Return the identifier of `x` if it is a name or a selector."""
    return x if isinstance(x, nodes.Name) else x.name if isinstance(x, nodes.Selector) else None
