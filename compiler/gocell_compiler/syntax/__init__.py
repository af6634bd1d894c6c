"""The scanner and the parser: from the text of a `SourceFile` to an abstract syntax tree.

The entry points are `parser.parse_file` and `parser.parse_cell`. Each returns a `nodes.File` and a list of
syntax errors. A tree with errors is partial, and is not type-checked.

The parser is recursive descent, with precedence climbing for binary operators. Each parse function's
docstring starts with its production, in the spec's EBNF. The functions share one `Parser`, and choose an
alternative through the tables of a `Grammar`, which a dialect such as Go+ can extend. On a syntax error they
raise `ParseError`, and the enclosing list of declarations or statements recovers in panic mode.

Read the modules in this order:

    tokens, scanner, literals   token kinds, the scanner, and the validation and decoding of literals
    nodes                       the tree
    parser_state                `Parser` and `Grammar`: lookahead, backtracking, error reporting
    lists                       repetitions, and all error recovery
    parser                      the entry points, and the productions for a file and a cell
    declarations, statements, control_flow, expressions, type_expressions     the other productions
    labels, directives          checks of the finished tree that need no types

The rest are tools: `printer` quotes expressions in messages, `formatter` (with `layout_hints` and
`operator_spacing`) formats source like gofmt, and `build_constraints` evaluates //go:build lines.
"""
