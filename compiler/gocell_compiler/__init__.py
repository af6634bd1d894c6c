"""A Go compiler. Each subpackage is one layer, and imports only the layers before it.

    support, cache, source                  utilities, the build cache, source files and diagnostics
    syntax, types, abi, check, plus, load   the front end: text to a type-checked syntax tree
    ssa, ssagen, datagen, passes            the middle end: syntax tree to optimized SSA and static data
    llvm, link                              the back end: SSA to machine code, and linking
    driver                                  takes packages through all of these, in parallel and cached
    interp, worker                          run code: in an SSA interpreter, or natively
    workspace                               compiles and runs a notebook's cells incrementally

`goroot/` holds Go source: the runtime, and overlays for the standard library.
docs/internals/architecture.md follows one cell through the layers.
"""
