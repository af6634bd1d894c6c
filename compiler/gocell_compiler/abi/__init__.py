"""The application binary interface: what generated code, the runtime, the linker and Go's library agree on.

This package holds definitions, and transforms nothing. It depends only on `types`, so that every later stage
can take these facts from one place: `ssagen` and `passes` when they name a symbol or access a runtime struct,
`datagen` when it lays out a descriptor, `llvm` when it makes a call, and `link` when it resolves a symbol.

Sizes and alignments of Go types, and the word size, are in `types.sizes`, because the checker needs them too.

Reading order:

    representation    which types are scalars, aggregates or memory values
    convention        the calling convention, over values flattened to scalar leaves
    runtime_layout    the offsets of the fields of runtime structs, itabs and type descriptors
    mangling          how linker symbols are built and recognized
    display_names     how symbols are shown to users
    data              `Datum`, the form in which static data reaches the linker
"""
