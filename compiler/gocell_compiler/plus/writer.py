"""Emission of a checked Go+ tree as Go source. Plain Go is copied verbatim, with its comments.

Go has no expression that contains statements, so a feature that needs them has two options.
`write_closure_call` wraps them in an immediately called function literal. `hoist_error_check` puts them
before the current statement, because a literal could not return from the enclosing function.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from ..source.diagnostics import CompileError, Diagnostic
from ..source.files import SourceFile
from ..syntax import nodes
from ..types.identity import are_identical
from ..types.info import Info
from ..types.model import Signature, Tuple, Type, TypeName
from ..types.predicates import get_default_type
from ..types.universe import BOOL, ERROR
from .naming import Namer, UnexportedNameError
from .rewrites import BodyWriter, RewriteTable
from .source_map import mark_copied, mark_generated

type Part = nodes.Node | str


@dataclass(slots=True)
class _StatementContext:
    """The statement that is being written, and the statements that are hoisted before it."""

    last_return_pos: int  # of its last f()?. Side effects before it must be hoisted too
    hoisted: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _FunctionContext:
    """The function that is being written, whose `results` a hoisted error check must return."""

    results: Sequence[Type]
    adds_error: bool = False  # a closure with an extra result, for the error of an f()? inside it


class Writer:
    """Returns Go text with source map markers for the nodes of one file."""

    def __init__(self, source: SourceFile, table: RewriteTable, info: Info, speller: Namer) -> None:
        self.source, self.table, self.info, self.namer = source, table, info, speller
        self.comma_ok_expressions: set[nodes.Node] = set()  # expressions that are assigned to two variables
        self._statement = _StatementContext(-1)
        self._function = _FunctionContext([])

    def get_type(self, expr: nodes.Expr) -> Type:
        """Return the type of `expr`, or its default type if it is untyped."""
        return get_default_type(self.info.types[expr])

    def make_error(self, node: nodes.Node, message: str) -> CompileError:
        return CompileError([Diagnostic(self.source, node.pos, message)])

    # The interface for features

    def write_node(self, node: Part) -> str:
        """Return the Go text of `node`, or `node` itself if it is a string.

        A side effect that precedes an f()? in its statement is hoisted too, to preserve the evaluation order.
        """
        if isinstance(node, str):
            return node
        if node.end <= self._statement.last_return_pos and self._has_side_effects(node):
            return self._hoist_expression(node)
        return self._write_in_context(node)

    def write_list(self, parts: Iterable[Part]) -> str:
        """Return the Go text of `parts`, separated by commas."""
        return ", ".join(map(self.write_node, parts))

    def write_primary(self, expr: nodes.Expr) -> str:
        """Return the Go text of `expr`, parenthesized if that is necessary before a selector."""
        needs_parentheses = isinstance(expr, nodes.Binary | nodes.Unary) and expr not in self.table.rewrites
        return f"({self.write_node(expr)})" if needs_parentheses else self.write_node(expr)

    def write_statement(self, template: str, *parts: Part) -> str:
        """Substitute `parts` for each %s in `template`, and prepend the statements that they hoist."""
        exits = (
            exit
            for part in parts
            if not isinstance(part, str)
            for exit in self.table.find_early_returns(part)
        )
        outer, self._statement = (
            self._statement,
            _StatementContext(max((exit.pos for exit in exits), default=-1)),
        )
        text = template % tuple([self.write_node(part) for part in parts])
        text = "\n".join([*self._statement.hoisted, text])
        self._statement = outer
        return text

    def write_return(self, *parts: Part) -> str:
        """Return the Go text of a return statement with the values `parts`."""
        if len(parts) == 1 and isinstance(node := parts[0], nodes.Expr) and self._can_inline(node):
            return mark_generated(node.pos, "\n".join(self.table.bodies[node](self)))
        values = ["%s"] * len(parts) + ["nil"] * self._function.adds_error
        return self.write_statement(f"return {', '.join(values)}".rstrip(), *parts)

    def write_function(
        self, results: Sequence[Type], body: Callable[[], str], adds_error: bool = False
    ) -> str:
        """Call `body` in the context of a function with the result types `results`, and return its text."""
        outer = self._function, self._statement
        self._function, self._statement = _FunctionContext(results, adds_error), _StatementContext(-1)
        text = body()
        self._function, self._statement = outer
        return text

    def write_closure_call(self, node: nodes.Expr, body: BodyWriter) -> str:
        """Return an immediately called function literal that computes `node` with `body`."""
        results = self._get_result_types(node)
        may_exit = self.table.has_early_return(node)
        all_results = [*results, ERROR] if may_exit else results
        lines = self.write_function(all_results, lambda: "\n".join(body(self)), may_exit)
        call = f"func(){self.namer.format_results(all_results)} {{\n{lines}\n}}()"
        return self.hoist_error_check(call, len(results)) if may_exit else call

    def hoist_error_check(self, call: str, count: int) -> str:
        """Hoist `call` and a return on error. Return the variables that hold its other `count` results."""
        error = self.namer.generate_variable_name("err")
        values = [self.namer.generate_variable_name("value", unique=True) for _ in range(count)]
        returned = ", ".join([*map(self.namer.format_zero_value, self._function.results[:-1]), error])
        start = f"{', '.join(values)}, {error} := {call}\nif" if values else f"if {error} := {call};"
        self._statement.hoisted.append(f"{start} {error} != nil {{\nreturn {returned}\n}}")
        return ", ".join(values)

    def write_range(self, node: nodes.Node, start: int, end: int) -> str:
        """Return the source text of `node` from `start` to `end`, with its children translated."""
        pieces = []
        for child in sorted(nodes.iter_children(node), key=lambda child: child.pos):
            if start <= child.pos and child.end <= end and not isinstance(child, nodes.Directive):
                pieces += [mark_copied(self.source, start, child.pos), self._write_child(node, child)]
                start = child.end
        return "".join([*pieces, mark_copied(self.source, start, end)])

    def _get_result_types(self, node: nodes.Expr) -> list[Type]:
        """Return the types of the values of `node`, including the ok of a comma-ok assignment."""
        t = self.get_type(node)
        return t.types if isinstance(t, Tuple) else [t, BOOL] if node in self.comma_ok_expressions else [t]

    def _can_inline(self, returned: nodes.Expr) -> bool:
        """Return whether the statements that compute `returned` can return from the current function."""
        expected = list(self._function.results[: -1 if self._function.adds_error else None])
        return returned in self.table.bodies and are_identical(
            Tuple(self._get_result_types(returned)), Tuple(expected)
        )

    # Plain Go nodes

    def _write_in_context(self, node: nodes.Node) -> str:
        """Translate `node`, in a new context if it is a function. An unexported name is an error at it."""
        try:
            if isinstance(node, nodes.FuncDecl | nodes.FuncLit):
                signature = self.info.types.get(node.type)
                results = [r.type for r in signature.results] if isinstance(signature, Signature) else []
                return self.write_function(results, lambda: self._translate_node(node))
            return self._translate_node(node)
        except UnexportedNameError as private:
            raise self.make_error(node, f"cannot write this in Go: {private} is not exported") from None

    def _translate_node(self, node: nodes.Node) -> str:
        """Return the registered rewrite of `node`, or else its source text with the children translated."""
        if rewrite := self.table.rewrites.get(node):
            return mark_generated(node.pos, rewrite(self))
        match node:
            case nodes.Name() if (obj := self.info.uses.get(node)) and obj in self.table.predeclared:
                target = self.table.predeclared[obj]
                text = (
                    self.namer.format_type(obj.type)
                    if isinstance(obj, TypeName)
                    else self.namer.format_object(target)
                )
                return mark_generated(node.pos, text)
            case nodes.Assign(targets=[_, _], values=[value]) | nodes.VarDecl(names=[_, _], values=[value]):
                self.comma_ok_expressions.add(nodes.strip_parentheses(value))
            case nodes.Return(values=[value]) if self._can_inline(value):
                return self.write_return(value)
            case nodes.Block() if "\n" not in self.source.text[node.pos : node.end]:
                text = self.write_block_contents(node)
                return mark_generated(node.pos, f"{{\n{text}\n}}" if "\n" in text else f"{{{text}}}")
            case nodes.If(init=nodes.Stmt() as init) if self.table.has_early_return(node.cond):
                opening = f"{self.write_statement('%s', init)}\n{self.write_statement('if %s', node.cond)}"
                return mark_generated(
                    node.pos, f"{{\n{opening}{self.write_range(node, node.cond.end, node.end)}\n}}"
                )
            case nodes.For(cond=nodes.Expr() as cond) if self.table.has_early_return(cond):
                clauses = self.write_range(node, node.pos, cond.pos) + self.write_range(
                    node, cond.end, node.body.pos
                )
                test = self.write_statement("if !(%s) {\nbreak\n}", cond)
                return mark_generated(
                    node.pos, f"{clauses}{{\n{test}\n{self.write_block_contents(node.body)}}}"
                )
        return self.write_range(node, node.pos, node.end)

    def write_block_contents(self, block: nodes.Block) -> str:
        """Return the Go text of `block` without its braces."""
        start = block.pos + 1
        return self.write_range(block, start + self.source.text.startswith("\n", start), block.end - 1)

    def _write_child(self, parent: nodes.Node, child: nodes.Node) -> str:
        """Return the Go text of `child`. Raise CompileError if `parent` cannot hoist an f()? in it."""
        if isinstance(parent, nodes.File):
            self.namer.reset_unique_names()
        if not self.table.has_early_return(child):
            return self.write_node(child)
        match parent:
            case nodes.If() if child is parent.otherwise:
                return self.write_statement("{\n%s\n}", self.write_statement("%s", child))
            case nodes.Block() | nodes.Case() | nodes.CommCase() if _is_in_body(parent, child):
                return self.write_statement("%s", child)
            case nodes.Case() | nodes.CommCase():
                location = "a case"
            case nodes.For() if child is parent.post:
                location = "the post statement of a loop"
            case nodes.Switch() | nodes.TypeSwitch() if parent.init not in (None, child):
                location = "a switch after its first statement"
            case _:
                return self.write_node(child)
        raise self.make_error(child, f"cannot use ? in {location}: assign the value to a variable first")

    def _has_side_effects(self, node: nodes.Node) -> bool:
        """Return whether `node` is a single value whose evaluation must stay before a later f()?."""
        if not isinstance(node, nodes.Expr) or node in self.info.values or node in self.table.early_returns:
            return False
        if isinstance(self.info.types.get(node), Tuple | None):
            return False
        if isinstance(node, nodes.Call):
            return node not in self.info.conversions
        if node in self.table.rewrites:
            return node not in self.table.lambdas and node not in self.table.callees
        return isinstance(node, nodes.Unary | nodes.Binary) and node.op in ("<-", "&&", "||")

    def _hoist_expression(self, node: nodes.Node) -> str:
        """Assign `node` to a new variable before the current statement, and return the variable's name."""
        statement = self._statement
        last_exit = statement.last_return_pos
        statement.last_return_pos = max(
            (exit.pos for exit in self.table.find_early_returns(node)), default=-1
        )
        text = self._write_in_context(node)
        statement.last_return_pos = last_exit
        name = self.namer.generate_variable_name("value", unique=True)
        statement.hoisted.append(mark_generated(node.pos, f"{name} := {text}"))
        return name


def _is_in_body(parent: nodes.Block | nodes.Case | nodes.CommCase, child: nodes.Node) -> bool:
    """Return whether `child` is in the statement list of `parent`, and not in its case header."""
    return isinstance(child, nodes.Stmt) and not (isinstance(parent, nodes.CommCase) and child is parent.comm)
