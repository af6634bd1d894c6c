"""Generates static data: type descriptors, itabs, func values and global variables.

The input is the `Global`s of an SSA module, and the `TypeRef`, `ItabRef` and `FuncRef` operands of its
optimized functions. The output is a list of `abi.data.Datum`, which goes to the linker without passing
through LLVM. The layouts are those of Go's internal/abi (see `abi.runtime_layout`), so that the standard
reflect package works unchanged.

The entry point is `DataBuilder`, a worklist. Requesting a symbol queues its data. Building a descriptor
requests the descriptors that it refers to, and asks `ssagen` for equality functions, hash functions and
method wrappers. The driver therefore alternates between the two stages until neither has work left.

Reading order:

    builder                        the worklist, itabs and func values
    datum_writer                   writes the bytes and relocations of one datum
    descriptors                    type descriptors and their method arrays
    name_encoding, pointer_masks   the names and garbage collection bitmaps in a descriptor
    map_layout                     the slot layout and flags in a map's descriptor
    globals                        global variables with constant contents
"""
