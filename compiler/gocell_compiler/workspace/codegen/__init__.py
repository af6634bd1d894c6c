"""Incremental code generation: compile a cell's own code, and the earlier code that it invalidates.

The input is a `ChangeSet` and the `FunctionRegistry`. The output is a `CellCode`: an object to link, and the
`RegistryUpdate` to apply if the cell is committed. Until then the registry's tables are only read. Only its
interpreter, if the cell selects that engine, gets function bodies at once: unlinked, they are unreachable.

The entry point is `incremental.generate_cell_code`. Data flows one way:

    ChangeSet --invalidation--> Invalidation    generic instances and adapters to generate again
              --cell_module---> CellModule      the unoptimized SSA of all that is new
              --recompilation-> WorkList        that, and the earlier functions to optimize again
              --object_builder> LLVM IR, data   the lowered functions, for the driver to make an object of

Reading order:
1. `registry`: what is remembered of each compiled function.
2. `incremental`, then the stages above, with `module_generator` and `work_list`.
3. `optimization_levels`, `code_cache`: how much to optimize, and when to compile nothing.
4. `method_tables`, `method_dispatch`: methods that change after values of the type exist.
5. `nested_symbols`, `global_aliasing`, `references`: analyses of the SSA.
"""
