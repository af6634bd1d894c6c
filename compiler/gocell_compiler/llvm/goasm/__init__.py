"""Translates the standard library's assembly files from Go's syntax to that of LLVM's assembler.

These files hold the optimized hashes, ciphers and multiple-precision arithmetic. They also define math.Exp,
Log and Hypot, whose portable versions round differently. Only amd64 is supported, and only the instructions
and directives that those files use.

The entry point is `program.translate_go_assembly`. It takes the text of a package's .s files, and returns
module-level assembly for `llvm.emit`, with the SSA functions through which Go code calls it.

Reading order:

    reader      preprocesses a file, and splits it into statements
    program     translates directives, symbols and labels, and lays out functions and data
    amd64       translates instructions and registers, and writes prologues and epilogues
    adapters    converts between gocell's calling convention and the stack-based one of Go's assembly
"""
