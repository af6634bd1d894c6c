"""Variables with //go:embed. The loader gives each an initializer, and a marker for its directives."""

from ..syntax import nodes
from ..types.model import Basic, Kind, Named, Slice, Type
from ..types.predicates import is_string
from ..types.universe import INVALID
from .context import Checker


def find_embed_marker(decl: nodes.Decl) -> nodes.Directive | None:
    """Return the marker of `decl`, whose arguments are the names of the embedded files."""
    directives = decl.directives if isinstance(decl, nodes.VarDecl) else []
    return next((directive for directive in directives if directive.name == nodes.EMBED_MARKER), None)


def check_embedded_variable(c: Checker, decl: nodes.VarDecl, marker: nodes.Directive, t: Type) -> None:
    """Require that `t` is embed.FS, or a string or byte slice for a single file."""
    c.require_version(16, marker.pos + 2, "go:embed")
    if t is INVALID or _is_file_system(t):
        return
    if not is_string(t) and not _is_byte_slice(t):
        c.report_error(decl.names[0], t"go:embed cannot apply to var of type {t}")
    elif len(marker.args) > 1:
        c.report_error(decl.names[0], t"invalid go:embed: multiple files for type {t}")


def _is_file_system(t: Type) -> bool:
    return (
        isinstance(t, Named) and t.obj.name == "FS" and bool(t.obj.package and t.obj.package.path == "embed")
    )


def _is_byte_slice(t: Type) -> bool:
    element = t.underlying.elem.underlying if isinstance(t.underlying, Slice) else None
    return isinstance(element, Basic) and element.kind is Kind.UINT8
