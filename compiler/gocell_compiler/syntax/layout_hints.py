"""The formatter's analysis of the tree: where spaces, line breaks and aligned columns belong."""

from bisect import bisect_left
from collections.abc import Sequence

from . import nodes as n
from .operator_spacing import find_spaced_operators
from .tokens import EOF, Token

TYPE_COLUMN, VALUE_COLUMN, COMMENT_COLUMN = 1, 2, 3

_COMPOUND = (n.If, n.For, n.Range, n.Switch, n.TypeSwitch, n.Select, n.Block, n.Labeled)
_SPEC_KEYWORDS = ("import", "const", "var", "type")
_AMBIGUOUS_PAIRS = ("/*", "&&", "&^", "++", "--", "<-")  # without a space, the two would be one token


class LayoutHints:
    """Tables that are keyed by a token's position, and describe the layout before that token."""

    def __init__(self, file: n.File, tokens: list[Token]) -> None:
        self.spaced: set[int] = set()
        self.breaks: dict[int, int] = {}
        self.columns: dict[int, int] = {}
        self.starts: set[int] = set()  # of statements and declarations
        self.outdented: set[int] = set()  # cases and labels
        self.blocks: set[int] = set()  # opening braces around statements
        self.statement_blocks: set[int] = set()  # those of them that are not a function literal's
        self.kept_semicolons: set[int] = set()
        self._source, self._tokens = file.source, [*tokens, Token(EOF, "", len(file.source.text) + 1)]
        self._positions = [token.pos for token in self._tokens]
        self._separate_declarations([*file.imports, *file.decls, *file.stmts])
        self._mark_statement_list(file.stmts, is_multiline=True)
        for item in (*file.imports, *file.decls, *file.stmts):
            for pos in find_spaced_operators(item):
                self._add_spaces_around(self.get_token_after(pos))
            for node in n.walk_tree(item):
                if isinstance(node, n.Stmt | n.Case | n.CommCase):
                    self._mark_statement(node)
                elif isinstance(node, n.Decl):
                    self._mark_declaration(node)
                else:
                    self._mark_expression(node)

    def get_token_after(self, pos: int) -> Token:
        """Return the first token at or after `pos`."""
        return self._tokens[bisect_left(self._positions, pos)]

    def _get_token_before(self, pos: int) -> Token:
        return self._tokens[bisect_left(self._positions, pos) - 1]

    def _is_one_line(self, start: int, end: int) -> bool:
        return self._source.text.find("\n", start, end) < 0

    def _is_alone_on_line(self, element: n.Expr) -> bool:
        following = self.get_token_after(self.get_token_after(element.end).pos + 1)  # after its comma
        return (
            self._is_one_line(element.pos, element.end)
            and not self._is_one_line(self._get_token_before(element.pos).pos, element.pos)
            and not self._is_one_line(element.end, following.pos)
        )

    def _add_spaces_around(self, operator: Token) -> None:
        self.spaced.update((operator.pos, self.get_token_after(operator.pos + 1).pos))

    def _separate_declarations(self, items: list[n.Node]) -> None:
        """Require a blank line between those top-level `items` that are declarations of different kinds."""
        kind: type | None = None
        for item in sorted(items, key=lambda item: item.pos):
            first = self.get_token_after(item.pos)
            if isinstance(item, n.Decl) and not isinstance(item, n.FuncDecl):
                first = self._get_token_before(item.pos)
                first = self._get_token_before(first.pos) if first.kind == "(" else first
            if isinstance(item, n.Decl) and first.kind in (*_SPEC_KEYWORDS, "func"):
                self.breaks[first.pos] = 1 if type(item) is kind else 2
            kind = type(item)

    def _mark_expression(self, x: n.Node) -> None:
        """Record the hints for the tokens of the expression, type or field `x` itself."""
        match x:
            case n.Binary() if x.op + self.get_token_after(x.y.pos).text[0] in _AMBIGUOUS_PAIRS:
                self._add_spaces_around(self.get_token_after(x.op_pos))
            case n.KeyValue():
                self.spaced.add(x.value.pos)
            case n.CompositeLit():
                for element in x.elements:
                    if isinstance(element, n.KeyValue) and self._is_alone_on_line(element):
                        self.columns[element.value.pos] = TYPE_COLUMN
            case n.FuncLit():
                self._mark_block(x.body, may_be_one_line=True)
            case n.FuncType(results=[first, *_]):
                opening = self._get_token_before(first.pos)
                self.spaced.add(opening.pos if opening.kind == "(" else first.pos)
            case n.Field(names=[_, *_]) if self.get_token_after(x.type.pos).kind != "(":
                self.spaced.add(x.type.pos)
            case n.ChanType():
                self.spaced.add(x.elem.pos)
            case n.StructType(fields=members) | n.InterfaceType(elements=members):
                self._mark_members(x, members)

    def _mark_members(self, x: n.Node, members: list[n.Field]) -> None:
        """Record the hints for the braces and `members` of the struct or interface type `x`."""
        opening, closing = self.get_token_after(x.pos + 1).pos, x.end - 1
        if len(members) > 1 or not self._is_one_line(x.pos, x.end):
            self.spaced.add(opening)
            self.breaks.update(dict.fromkeys([*(member.pos for member in members), closing], 1))
        elif members:
            self.spaced.update((members[0].pos, closing))
        for member in members:
            if isinstance(x, n.StructType) and member.pos in self.breaks:
                if member.names:
                    self.columns[member.type.pos] = TYPE_COLUMN
                if member.tag:
                    self.columns[member.tag.pos] = VALUE_COLUMN
            if member.tag:
                self.spaced.add(member.tag.pos)

    def _mark_declaration(self, decl: n.Decl) -> None:
        """Record the hints for the tokens of `decl` itself. Only specs in a group have aligned columns."""
        self.starts.add(decl.pos)
        before = self._get_token_before(decl.pos)
        in_group = before.kind not in _SPEC_KEYWORDS and not isinstance(decl, n.FuncDecl)
        if in_group:
            following = self.get_token_after(decl.end)
            following = self.get_token_after(following.pos + 1) if following.kind == ";" else following
            self.breaks[decl.pos] = self.breaks[following.pos] = 1
        match decl:
            case n.FuncDecl():
                self.spaced.update((self.get_token_after(decl.pos + 1).pos, decl.name.pos))
                if decl.body:
                    self._mark_block(decl.body, may_be_one_line=True)
                    self.statement_blocks.add(decl.body.pos)
                    if self._is_one_line(decl.pos, decl.end):
                        self.columns[decl.body.pos] = TYPE_COLUMN
            case n.ImportDecl(name=n.Name()):
                self.spaced.add(decl.path.pos)
            case n.TypeDecl():
                first = self._get_token_before(decl.type.pos).pos if decl.is_alias else decl.type.pos
                self.spaced.update((first, decl.type.pos))
                self.columns[first] = TYPE_COLUMN * in_group
            case n.ConstDecl() | n.VarDecl():
                if decl.type:
                    self.spaced.add(decl.type.pos)
                    self.columns[decl.type.pos] = TYPE_COLUMN * in_group
                if decl.values:
                    equals = self._get_token_before(decl.values[0].pos)
                    self._add_spaces_around(equals)
                    self.columns[equals.pos] = VALUE_COLUMN * in_group

    def _mark_statement(self, stmt: n.Node) -> None:
        """Record the hints for the tokens of the statement or case clause `stmt` itself."""
        match stmt:
            case n.Assign():
                self._add_spaces_around(self.get_token_after(stmt.op_pos))
            case n.Send():
                self._add_spaces_around(self.get_token_after(stmt.channel.end))
            case n.Range(targets=[*_, last]) | n.TypeSwitch(name=n.Name() as last):
                self._add_spaces_around(self.get_token_after(last.end))
            case n.Labeled():
                self.outdented.add(stmt.pos)
                if not isinstance(stmt.stmt, n.Empty):
                    self._mark_statement_list([stmt.stmt], is_multiline=True)
            case n.Case() | n.CommCase():
                self.outdented.add(stmt.pos)
                self.breaks[stmt.pos] = 1
                self._mark_statement_list(stmt.body, is_multiline=True)
            case n.If(otherwise=n.Stmt() as otherwise):
                self.spaced.add(self._get_token_before(otherwise.pos).pos)
            case n.For(init=init, cond=cond):
                self.kept_semicolons.update(
                    self.get_token_after(part.end).pos for part in (init, cond) if part
                )
            case n.Block() if stmt.pos not in self.blocks:
                self._mark_block(stmt, may_be_one_line=False)
                self.statement_blocks.add(stmt.pos)
        if isinstance(stmt, n.Switch | n.TypeSwitch | n.Select):
            opening = self._get_token_before(stmt.cases[0].pos if stmt.cases else stmt.end - 1).pos
            for table in (self.spaced, self.blocks, self.statement_blocks):
                table.add(opening)
            self.breaks[stmt.end - 1] = int(bool(stmt.cases))

    def _mark_block(self, block: n.Block, may_be_one_line: bool) -> None:
        """Record the hints for `block`. If `may_be_one_line`, simple statements may stay on one line."""
        self.spaced.add(block.pos)
        self.blocks.add(block.pos)
        has_blocks = any(isinstance(stmt, _COMPOUND) for stmt in block.stmts)
        is_multiline = has_blocks or not (may_be_one_line and self._is_one_line(block.pos, block.end))
        self._mark_statement_list(block.stmts, is_multiline)
        if is_multiline:
            self.breaks[block.end - 1] = 1
        elif block.stmts:
            self.spaced.update((block.stmts[0].pos, block.end - 1))

    def _mark_statement_list(self, stmts: Sequence[n.Stmt], is_multiline: bool) -> None:
        """Record where each of `stmts` starts, and if `is_multiline`, require a line break before it."""
        for stmt in stmts:
            self.starts.add(stmt.pos)
            if is_multiline and not isinstance(stmt, n.Empty):
                self.breaks[stmt.pos] = 1
