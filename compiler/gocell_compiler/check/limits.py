"""Implementation limits on types and frames that the spec allows. The sizes are those of Go's compiler."""

from ..source.diagnostics import Diagnostic
from ..syntax import nodes
from ..types.info import Body, Info
from ..types.model import Basic, Chan, Func, Interface, Signature, Type, Var
from ..types.predicates import get_child_types
from ..types.sizes import UnsizedError, get_type_size
from .context import Checker, PackageState

MAX_TYPE_PARTS = 100_000
MAX_TYPE_SIZE = 1 << 50
MAX_CHANNEL_ELEMENT_SIZE = 1 << 16
MAX_FRAME_SIZE = 1 << 30
MAX_STACK_VARIABLE_SIZE = 1 << 17
_LARGE_TYPE_SIZE = 1 << 16  # without such a type no body is worth measuring


def report_oversized_type(c: Checker, at: nodes.Node, t: Type) -> bool:
    """Report `t` and return True if it has more than `MAX_TYPE_PARTS` parts when written out.

    Aliases and inference can double a type at each step, and all later work on it would double too.
    """
    if _count_parts(t, c.state.part_counts) <= MAX_TYPE_PARTS:
        return False
    c.report_error(at, t"type is too large: spelled out, it has more than {MAX_TYPE_PARTS} parts")
    return True


def _count_parts(t: Type, known: dict[Type, int]) -> int:
    """Return the number of nodes in `t` as a tree. `known` memoizes it for shared subtrees."""
    if type(t) is Basic:
        return 1
    if t not in known:
        # An interface is spelled by its methods, however often they are embedded.
        parts = [method.type for method in t.methods] if type(t) is Interface else get_child_types(t)
        known[t] = 1 + sum(_count_parts(part, known) for part in parts)
    return known[t]


def check_sizes(state: PackageState, bodies: list[Body]) -> None:
    """Check the sizes of the arrays, channel elements and frames in a package that has no other error."""
    has_large_types = False
    for c, expr, t in state.sized_types:
        has_large_types |= _get_size_or_zero(t) >= _LARGE_TYPE_SIZE
        if isinstance(t, Chan) and _get_size_or_zero(t.elem) >= MAX_CHANNEL_ELEMENT_SIZE:
            c.report_error(expr, "channel element type too large (>64kB)")
        elif _get_size_or_zero(t) >= MAX_TYPE_SIZE:
            c.report_error(expr, t"type {t} larger than address space")
    may_overflow = has_large_types and not state.errors
    for body in bodies:
        if (
            _compute_signature_size(body.func) + (_estimate_body_size(body) if may_overflow else 0)
            >= MAX_FRAME_SIZE
        ):
            state.errors.append(Diagnostic(body.file, body.func.pos, "stack frame too large (>1GB)"))


def _get_size_or_zero(t: Type) -> int:
    """Return the size of `t`, or 0 if that depends on a type parameter."""
    try:
        return get_type_size(t)
    except UnsizedError:
        return 0


def _compute_signature_size(func: Func) -> int:
    assert isinstance(func.type, Signature)
    variables = filter(None, (func.receiver, *func.type.params, *func.type.results))
    return sum(_get_size_or_zero(variable.type) for variable in variables)


def _estimate_body_size(body: Body) -> int:
    """Return the size of the locals that are small enough for the stack, plus the largest temporary."""
    sizes = (_get_size_or_zero(obj.type) for obj in body.info.defs.values() if isinstance(obj, Var))
    copies = (_estimate_copy_size(node, body.info) for node in nodes.walk_tree(body.decl))
    return sum(size for size in sizes if size <= MAX_STACK_VARIABLE_SIZE) + max(copies)


def _estimate_copy_size(node: nodes.Node, info: Info) -> int:
    """Return the size of the temporary copy that a range statement or a call makes."""
    match node:
        case nodes.Range(targets=[_, element]) if not nodes.is_blank(element):
            return _get_size_or_zero(info.types[node.x])
        case nodes.Call() if (
            isinstance(info.types.get(node.func), Signature) and node not in info.conversions
        ):
            # The result of an inner call is held once as that, and once as an argument.
            return sum(_get_size_or_zero(info.types[x]) * (1 + isinstance(x, nodes.Call)) for x in node.args)
    return 0
