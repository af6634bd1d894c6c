"""Incremental type checking: what a cell changes in the notebook's declarations.

The input is a parsed cell and the `DeclarationTable` that earlier cells have left. The output is a list of
errors, or a `ChangeSet`: the checked code to compile, and the declarations to add, break and remove.
`CellTransaction` calls these in order:

    RedeclarationAnalysis.recheck_to_fixpoint   checks the cell with the earlier declarations that it affects
    collect_cell_errors                         adds its uses of broken declarations to the checker's errors
    build_change_set                            derives what code generation and the commit need
    apply_changes                               updates the table, at commit

A declaration's *key* is its name, or "Type.Name" for a method. Checking modifies earlier types in place,
which `DeclarationTable.restore_types` undoes.

Reading order:
1. `cells`, `declarations`: a cell's syntax, and the table.
2. `environment`: the scope that the type checker sees.
3. `redeclaration`, with `fingerprints` and `method_users`: the fixpoint.
4. `cell_errors`, `changes`, with `uses`: its results.
5. `closure_holders`, `retyped_variables`: two cases in which a cell's statements matter after it has run.
6. `plus_sources`, `plus_retranslation`: Go+ declarations.
"""
