"""Decides whether code may change data that it reaches through a variable.

The analysis is conservative: whatever it cannot show to be a read counts as a write.
"""

from collections.abc import Iterable

from ....driver.exportdata.reader import ExportReader
from ....support.graphs import find_reachable
from ....syntax import nodes
from ....types.identity import is_exported
from ....types.model import Chan, Func, Interface, Map, Named, Object, Pointer, Signature, Slice, Struct, Type
from ....types.predicates import get_child_types
from ...execution.callees import Callees
from ...semantic.declarations import is_notebook_object
from ...semantic.environment import RESULT_PACKAGE

_WRITING_BUILTINS = frozenset({"clear", "copy", "delete"})
# No function of these packages writes through an argument, unless its name has one of the prefixes below.
_READ_ONLY_PACKAGES = frozenset(
    {
        "cmp",
        "errors",
        "fmt",
        "math",
        "math/bits",
        "strconv",
        "strings",
        "unicode",
        "gocell/kernel",
        RESULT_PACKAGE,
    }
)
_WRITING_PREFIXES = ("Append", "As", "Fprint", "Fscan", "Scan", "Sscan")
_BENCHMARK_PACKAGE = "gocell/lab"  # its functions and methods only read their arguments
# The methods of their arguments that the read-only packages may call.
_FORMATTING_METHODS = ("Error", "Format", "GoString", "String")
_CALLBACK_METHODS = {
    "errors": ("As", "Is", "Unwrap"),
    "fmt": _FORMATTING_METHODS,
    RESULT_PACKAGE: _FORMATTING_METHODS,
}


def collect_dynamic_method_names(callees: Callees) -> set[str]:
    """Return the names of the methods that `callees` may call through interfaces, or through the library."""
    paths = {callee.package.path for callee in callees.static if callee.package}
    return callees.dynamic.union(*(_CALLBACK_METHODS.get(path, ()) for path in paths))


def find_written_operands(node: nodes.Node) -> list[nodes.Expr]:
    """Return the operands that `node` assigns to, or takes the address of."""
    match node:
        case nodes.Assign(op=op, targets=targets) if op != ":=":
            return targets
        case nodes.Range(define=False, targets=targets):
            return targets
        case nodes.IncDec(x=x) | nodes.Unary(op="&", x=x):
            return [x]
        case nodes.Call(func=nodes.Name(name=name), args=args) if name in _WRITING_BUILTINS:
            return args[:1]
    return []


def get_root_name(expr: nodes.Expr) -> str:
    """Return the `x` of `(*x).f[i]`, or "" if `expr` does not start with a name."""
    while isinstance(expr, nodes.Paren | nodes.Unary | nodes.Selector | nodes.Index | nodes.SliceExpr):
        expr = expr.x
    return expr.name if isinstance(expr, nodes.Name) else ""


def may_write_indirectly(
    code: Iterable[nodes.Node],
    callees: Iterable[Callees],
    variable_types: Iterable[Type],
    imports: ExportReader,
) -> bool:
    """Return whether `code` may write through a reference in a variable of one of `variable_types`.

    `code` and `callees` must cover every notebook function that the code may call. Calls of other functions,
    which `imports` declares, are judged by the callee.
    """
    types = find_reachable(variable_types, _list_stored_types)
    if any(map(_has_hidden_state, types)):
        return True
    if not any(isinstance(t, Pointer | Slice | Map | Interface) for t in types):
        return False
    return any(map(_is_indirect_assignment, code)) or any(_may_call_writer(each, imports) for each in callees)


def _list_stored_types(t: Type) -> Iterable[Type]:
    """Return the types that a value of `t` directly contains or refers to."""
    if isinstance(t, Named):
        return [t.underlying]
    return () if isinstance(t, Interface) else get_child_types(t)


def _has_hidden_state(t: Type) -> bool:
    """Return whether `t` is a channel, a func or an imported struct, which any use may mutate."""
    is_imported = isinstance(t, Named) and t.obj.package is not None and not is_notebook_object(t.obj)
    return isinstance(t, Chan | Signature) or (is_imported and isinstance(t.underlying, Struct))


def _is_indirect_assignment(node: nodes.Node) -> bool:
    """Return whether `node` assigns to a field, an element or a pointer's target."""
    is_assignment = not isinstance(node, nodes.Unary | nodes.Call)
    return is_assignment and any(not isinstance(x, nodes.Name) for x in find_written_operands(node))


def _may_call_writer(callees: Callees, imports: ExportReader) -> bool:
    """Return whether one of `callees` may write. A dynamic call may reach any imported method of its name."""
    has_imported_target = any(
        is_exported(name) and imports.has_method_named(name) for name in callees.dynamic
    )
    return has_imported_target or any(map(_is_writer, callees.static))


def _is_writer(callee: Object) -> bool:
    """Return whether `callee` is a built-in or an imported function that may write through a reference."""
    if callee.package is None:
        return callee.name == "append" or callee.name in _WRITING_BUILTINS
    if is_notebook_object(callee) or callee.package.path == _BENCHMARK_PACKAGE:
        return False
    is_function = isinstance(callee, Func) and not callee.receiver
    is_read_only = is_function and callee.package.path in _READ_ONLY_PACKAGES
    return not is_read_only or callee.name.startswith(_WRITING_PREFIXES)
