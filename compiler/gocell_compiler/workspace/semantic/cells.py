"""A cell's syntax tree, normalized so that each declaration can be checked and compared alone."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from ...source.files import SourceFile
from ...syntax import nodes
from ...syntax.scanner import scan_tokens


@dataclass(eq=False)
class Cell:
    """A parsed cell, in which each constant has a declaration of its own."""

    file: nodes.File

    def __post_init__(self) -> None:
        stmts = self.file.stmts
        self.hides_result = bool(stmts) and isinstance(stmts[-1], nodes.Empty)  # a final ";"
        decls = list(_split_const_decls(self.file.decls))
        self.file = replace(self.file, decls=decls, stmts=stmts[:-1] if self.hides_result else stmts)

    @property
    def source(self) -> SourceFile:
        return self.file.source

    @cached_property
    def decls(self) -> dict[str, nodes.Decl]:
        """Its functions, methods, types and constants, by key."""
        return {key: decl for decl in self.file.decls if (key := get_decl_key(decl))}

    @cached_property
    def keys(self) -> set[str]:
        """The keys of `decls`, and the names of its top-level variables."""
        return {
            *self.decls,
            *(name.name for node in self.top_level_nodes for name in list_declared_variables(node)),
        } - {"_"}

    @property
    def top_level_nodes(self) -> list[nodes.Node]:
        return [*self.file.decls, *self.file.stmts]

    @property
    def has_main(self) -> bool:
        return isinstance(self.decls.get("main"), nodes.FuncDecl)

    @property
    def is_whole_program(self) -> bool:
        """Whether it has a package clause and a main function."""
        return self.file.package is not None and self.has_main

    @cached_property
    def qualifiers(self) -> set[str]:
        """The names that stand before a dot, and so may name a package."""
        selectors = (node for node in nodes.walk_tree(self.file) if type(node) is nodes.Selector)
        return {selector.x.name for selector in selectors if type(selector.x) is nodes.Name}


def get_decl_key(decl: nodes.Decl) -> str | None:
    """Return the key of `decl`, or None for a variable, an init function or a blank name."""
    match decl:
        case nodes.FuncDecl(receiver=nodes.Field(type=receiver), name=name) if name.name != "_":
            base = next((node.name for node in nodes.walk_tree(receiver) if type(node) is nodes.Name), "")
            return f"{base}.{name.name}"
        case nodes.FuncDecl(name=nodes.Name(name="init")):
            return None
        case nodes.FuncDecl(name=name) | nodes.TypeDecl(name=name) | nodes.ConstDecl(names=[name]):
            return None if name.name == "_" else name.name
    return None


def list_declared_variables(node: nodes.Node) -> list[nodes.Name]:
    """Return the names on the left of `node`, if it is a `var` declaration or a `:=` statement."""
    match node:
        case nodes.VarDecl(names=names):
            return names
        case nodes.DeclStmt(decls=decls):
            return [name for decl in decls for name in list_declared_variables(decl)]
        case nodes.Assign(op=":=", targets=targets):
            return [target for target in targets if isinstance(target, nodes.Name)]
        case nodes.Labeled(stmt=stmt):
            return list_declared_variables(stmt)
    return []


def format_source_text(node: nodes.Node, source: SourceFile) -> str:
    """Return the text of `node`, adding the keyword of its group and a constant's implicit value."""
    if isinstance(node, nodes.ConstDecl):
        typed = f" {format_source_text(node.type, source)}" if node.type else ""
        values = ", ".join(format_source_text(value, source) for value in node.values)
        return f"const {', '.join(name.name for name in node.names)}{typed} = {values}"
    if isinstance(node, nodes.TypeDecl):
        return "type " + source.text[node.name.pos : node.end]
    return source.text[node.pos : node.end]


def scan_token_texts(node: nodes.Node, source: SourceFile) -> tuple[str, ...]:
    """Return the tokens of `node`, which are equal for nodes that differ only in layout and comments."""
    texts = [
        kind if kind == ";" else text
        for kind, text, _ in scan_tokens(SourceFile("", format_source_text(node, source)))
    ]
    # A semicolon before a closing brace is optional.
    return tuple(text for text, following in pairwise([*texts, ""]) if (text, following) != (";", "}"))


def compute_text_fingerprint(decl: nodes.Decl, source: SourceFile) -> Hashable:
    """Return a value that is equal for declarations with the same text, `iota` and directives."""
    directives = [directive.name for directive in decl.directives] if isinstance(decl, nodes.FuncDecl) else []
    return (
        format_source_text(decl, source),
        decl.iota if isinstance(decl, nodes.ConstDecl) else 0,
        *directives,
    )


def _split_const_decls(decls: list[nodes.Decl]) -> Iterator[nodes.Decl]:
    """Yield `decls` with one declaration for each constant, which has its implicit value written out."""
    explicit = None
    for decl in decls:
        if not isinstance(decl, nodes.ConstDecl):
            yield decl
            continue
        if decl.values or decl.type or decl.iota == 0 or explicit is None:
            explicit = decl
        if len(explicit.values) != len(decl.names):
            yield decl  # for the checker to report
            continue
        for name, value in zip(decl.names, explicit.values, strict=True):
            yield replace(decl, pos=explicit.pos, names=[name], type=explicit.type, values=[value])
