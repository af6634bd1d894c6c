"""The Go+ dialect, implemented as a source-to-source translation into Go.

    Go+ source --parse--> tree --check--> types and a `RewriteTable` --write--> Go source

The output is compiled like any other Go, so no later stage knows of the dialect. Plain Go never imports
this package. The entry points are `translate_cell`, `translate_package` and `translate_fragment` in
`translation`, and docs/extending.md adds one feature step by step.

Go's parser and type checker dispatch through tables, and `dialect` extends those tables. A feature is a node
class, a parse function, and a check function that registers how the node is written in Go. The rewrite runs
after checking, when all types are final.

Read the modules in this order:

    translation     the three phases, for a cell, a package or a single declaration
    dialect         the grammar and checker tables
    ternary         the smallest feature
    rewrites        `RewriteTable`: what checking records for the writer
    writer          `Writer`: emits Go text, and hoists statements out of expressions
    naming          `Namer`: type names, imports and temporaries that do not collide with the source's names
    source_map      `Translation`: maps positions in the Go text back to the Go+ text
    scanner, inference, imports     the extra tokens, expected and common types, implied imports

The other features are `calls`, `lambdas`, `literals`, `comprehensions`, `loops`, `error_handling`,
`interpolation`, `operators` and `big_numbers`.
"""
