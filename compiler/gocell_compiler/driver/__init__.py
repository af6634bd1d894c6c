"""The compiler driver: runs the stages on each package, in parallel and through the cache.

Input: Go files, a directory or import paths. Output: linkable objects, export data, executables, and the
intermediate results that the views display.

Entry points
    session.Session              owns the loader, the cache, the import graph and the LLVM process
    programs.compile_program     compiles a main package, or loads it from the cache
    programs.inspect_program     returns the `Artifacts` of each stage
    executables.link_program     links a compiled program into an executable

A main package is compiled in the calling process. Each imported package is compiled once, by a pool of build
processes, and is then a `BuiltPackage`: a key under which the cache holds its export data and its object.

Modules, in reading order. Each imports only those above it.
    versions          hashes of the compiler's source, which are part of every cache key
    internal_errors   reports a crash of the compiler
    timings           measures each stage
    cache_entries     the kinds of cache entries, and `BuiltPackage`
    artifacts         the intermediate results of one compilation
    options           code generation options
    exportdata/       writes and reads what importers need of a package
    compile/          one package through the stages
    build/            the import graph, and the scheduling of its jobs on a process pool
    session           the state that compilations share
    in_process        compiles a package in the calling process
    programs          the entry points for a user's files
    executables       standalone executables
"""
