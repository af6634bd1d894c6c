"""The SSA interpreter: a second execution engine for the same IR, which shares memory with native code.

The input is a `Function` after the optional passes. `engine.Interpreter.replace_with_stub` keeps its body and
gives it a native *stub* under the same symbol, so the library, func values and itabs call it like any other.

The interpreter runs in the kernel's process, and accesses the worker's memory from outside. A stub sends it a
request. It evaluates instructions until one needs the goroutine itself, such as a call, and replies with that
instruction's index for the stub to execute. So no Python runs on a goroutine's stack, and panics, deferred
calls and tracebacks work as they do in native code.

Read in this order:

    values.py               the representation of Go values in Python, and their codecs
    operations.py           the semantics of each instruction
    prepared_functions.py   `PreparedFunction`: which side executes each instruction, and the frame layout
    activations.py          `Activation`: one call in progress, and the evaluation loop
    stubs.py                generates the native stub
    engine.py               `Interpreter`: the server that handles the stubs' requests
    traces.py               `Trace`: the record that `%go step` shows
"""
