"""The linker and loader. It needs no system linker, and links incrementally into a running process.

It has two halves, so that loading takes little work. At compile time, `objects.build_object` joins LLVM's ELF
files and a module's data into a `LinkObject`, which is cached. At run time, `image.Image.load_objects` copies
objects into the arena, binds their symbols and applies the remaining relocations. For `gocell build`,
`executable.write_executable` writes such an image as an ELF executable.

Read in this order:

    format.py                 `LinkObject`, the object format
    elf.py                    reads relocatable ELF files
    objects.py                builds a `LinkObject`
    machines.py               the `Machine` protocol, which amd64.py and arm64.py implement
    arena.py, mapping.py      the address range that holds all code and static data
    image.py                  `Image`: the loader, its symbol table, and the replacement of functions
    executable.py             `FileImage`: an image that is linked for a fixed address
    elf_writer.py             writes an ELF executable
"""
