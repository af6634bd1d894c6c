"""Go's rule for each kind of expression and statement."""

from __future__ import annotations

from ..syntax import nodes
from ..types.universe import UNIVERSE
from . import (
    assignments,
    builtins,
    calls,
    composites,
    declarations,
    expressions,
    indexing,
    loops,
    operators,
    selectors,
    statements,
    switches,
    typeexprs,
)
from .context import Dialect

GO = Dialect(
    expressions={
        nodes.BadExpr: expressions.bad_expression,
        nodes.Name: expressions.name,
        nodes.BasicLit: expressions.basic_literal,
        nodes.FuncLit: expressions.function_literal,
        nodes.Paren: expressions.parenthesized,
        nodes.KeyValue: expressions.key_value,
        nodes.CompositeLit: composites.composite_literal,
        nodes.Selector: selectors.selector,
        nodes.TypeAssert: selectors.type_assertion,
        nodes.Index: indexing.index,
        nodes.SliceExpr: indexing.slice_expression,
        nodes.Call: calls.call,
        nodes.Unary: operators.unary,
        nodes.Binary: operators.binary,
        nodes.Dots: typeexprs.type_operand,
        nodes.ArrayType: typeexprs.type_operand,
        nodes.SliceType: typeexprs.type_operand,
        nodes.StructType: typeexprs.type_operand,
        nodes.FuncType: typeexprs.type_operand,
        nodes.InterfaceType: typeexprs.type_operand,
        nodes.MapType: typeexprs.type_operand,
        nodes.ChanType: typeexprs.type_operand,
    },
    statements={
        nodes.Empty: statements.empty,
        nodes.Block: statements.block,
        nodes.Labeled: statements.labeled,
        nodes.ExprStmt: statements.expression_statement,
        nodes.Results: statements.results,
        nodes.Send: statements.send,
        nodes.IncDec: statements.increment,
        nodes.Go: statements.go_or_defer,
        nodes.Defer: statements.go_or_defer,
        nodes.Return: statements.return_statement,
        nodes.Branch: statements.branch,
        nodes.If: statements.if_statement,
        nodes.DeclStmt: declarations.declaration_statement,
        nodes.Assign: assignments.assignment,
        nodes.Switch: switches.switch,
        nodes.TypeSwitch: switches.type_switch,
        nodes.Select: switches.select,
        nodes.For: loops.for_statement,
        nodes.Range: loops.range_statement,
    },
    builtins=builtins.RULES,
    universe=UNIVERSE,
)
