"""The type checker: resolves names, computes types and constant values, and enforces the rules of the spec.

Input: the syntax trees of a package (`package.check_package`) or of a notebook cell (`cell.check_cell`).
Output: a `CheckedPackage`, with an `Info` for each top-level declaration, or else diagnostics.

A rule is a function that takes a `Checker` and a node, and `rules.py` maps each class of node to its rule.
An expression's rule returns an `Operand`. Each top-level declaration has its own `Checker`, and is resolved
on demand, when another one first needs it. A rule's docstring names the section of the spec that it enforces.

Read the modules in this order:

    context, operands, rules, messages        the state, the dispatch tables and error messages
    package, cell, toplevel, imports          the phases
    declarations, scopes, signatures          objects, resolved on demand
    type_expressions, interfaces              types as they are written
    expressions, selectors, indexing, composites, calls, conversions, channels
    operators, comparisons, untyped, constant_folding
    builtins, complex_builtins, unsafe        built-in functions
    assignability, assignments, lvalues, arity
    statements, loops, switches, duplicates, termination
    generics, inference, unification, satisfaction
    cycles, init_order, limits, embeds, aliases
"""
