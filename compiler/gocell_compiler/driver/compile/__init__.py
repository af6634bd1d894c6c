"""One package through the stages, in the current process.

Input: a `PackageSource`, and an `ExportReader` for its imports. Output: a `LinkObject`.

    source -> syntax trees -> CheckedPackage -> SSA -> LoweredModule -> LLVM IR -> ELF -> LinkObject

Nothing here locates imports or schedules work: see `driver.build` and `driver.in_process`.

Modules, in reading order
    package   `Compilation`, with one method for each stage from source to LLVM IR
    stages    optimization and data generation, which notebook cells also use
    backend   from LLVM IR to a linkable object, for packages, programs and cells
"""
