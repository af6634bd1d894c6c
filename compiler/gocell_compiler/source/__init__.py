"""Source files, positions in them, and the diagnostics that point at them.

Every later stage stores a position as a plain `int`: the character offset into one `SourceFile`, or
`NO_POS`. A line and column are computed only when a message or a line table needs them.

A stage that finds an error in the user's program creates a `Diagnostic` (file, offset, message), and ends by
raising one `CompileError` that holds all of them.

Read the modules in this order:

    files        `SourceFile`: text, line table, and the conversion of an offset to a `Position`
    diagnostics  `Diagnostic` and `CompileError`
    render       a diagnostic with its source line and a caret, as a notebook shows it
    suffixes     the file name suffixes of Go and Go+ sources
"""
