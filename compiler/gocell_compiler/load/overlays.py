"""Overlays: gocell's files that replace individual declarations of a library package."""

from collections.abc import Iterator, Sequence

from ..syntax.nodes import ConstDecl, Decl, File, FuncDecl, Name, TypeDecl, VarDecl, walk_tree


def apply_overlays(originals: Sequence[File], overlays: Sequence[File]) -> None:
    """Remove from `originals` each declaration that `overlays` redeclare, and its //go:linkname.

    If an overlay function has `//gocell:original NAME`, the original is renamed to NAME and stays callable.
    """
    new_names = {
        key: directive.args[0]
        for file in overlays
        for decl in file.decls
        if isinstance(decl, FuncDecl)
        for directive in decl.directives
        if directive.name == "gocell:original"
        for key in _list_declared_names(decl)
    }
    for decl in (decl for file in originals for decl in file.decls if isinstance(decl, FuncDecl)):
        decl.name.name = new_names.get(next(_list_declared_names(decl)), decl.name.name)
    replaced = {key for file in overlays for decl in file.decls for key in _list_declared_names(decl)} - {
        "_",
        "init",
    }
    for file in originals:
        file.linknames = [link for link in file.linknames if replaced.isdisjoint(link.args[:1])]
        file.decls = [decl for decl in file.decls if _remove_replaced_names(decl, replaced)]
        if not file.decls:
            file.imports = []  # or they would be reported as unused


def _list_declared_names(decl: Decl) -> Iterator[str]:
    """Yield the names that `decl` declares. A method's name has the form T.M."""
    if isinstance(decl, FuncDecl) and decl.receiver:
        base = next(node for node in walk_tree(decl.receiver.type) if isinstance(node, Name))
        yield f"{base.name}.{decl.name.name}"
    elif isinstance(decl, FuncDecl | TypeDecl):
        yield decl.name.name
    elif isinstance(decl, ConstDecl | VarDecl):
        yield from (name.name for name in decl.names)


def _remove_replaced_names(decl: Decl, replaced: set[str]) -> bool:
    """Blank the `replaced` names in a constant or variable spec. Return whether to keep `decl`.

    A constant spec always stays, for iota, and a variable spec stays if it has other names.
    """
    if isinstance(decl, ConstDecl) or (
        isinstance(decl, VarDecl) and not replaced.issuperset(_list_declared_names(decl))
    ):
        decl.names = [Name(name.pos, name.end, "_") if name.name in replaced else name for name in decl.names]
        return True
    return replaced.isdisjoint(_list_declared_names(decl))
