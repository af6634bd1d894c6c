"""The back end: translates optimized SSA to LLVM IR, and has LLVM compile that to machine code.

There are two entry points. `emit.emit_module` returns the IR of a list of SSA functions, as text.
`server.LlvmServer` sends a `Request` with that text to a child process, and returns an ELF object, optimized
IR or assembly. Static data does not pass through LLVM: see `datagen`.

Each SSA value is flattened to scalar *leaves* (see `abi.convention`), and each leaf is one LLVM operand. Each
SSA operation has an *emitter*, which writes instructions to a `FunctionWriter` and returns the result's
operands.

Reading order:

    emit                            the walk over functions and blocks, and the table of emitters
    writer, module, formatting      the state of a function and of a module, and LLVM's lexical syntax
    arithmetic, memory, checks      the emitters of most operations
    calls                           the calling convention
    intrinsics, threads             the emitters of intrinsics, with `amd64` and `arm64` for each target
    copy_elision                    which memory values need a copy
    keepalive, stack_maps           what the garbage collector needs
    debug                           line tables
    optimization_budget             which functions are too long to optimize
    request, server, child          the protocol, and its two ends
    compile, targets, assembler     running LLVM, and the target machines
    goasm/                          translation of the standard library's assembly files
"""
