"""The type system: types, constant values and named objects, and the operations on them.

Nothing here reports an error or walks a syntax tree. `check` builds these values, and every later stage
queries them. Types form a graph that is not interned, so compare them with `identity.are_identical`.

Read the modules in this order:

    model           the classes of types and objects, scopes and packages
    universe        the predeclared names, and package unsafe
    info            the checker's output, keyed by syntax node
    identity        type identity and type sets, which are mutually recursive
    typesets        the specific types and the core type of a type parameter
    predicates      properties of one type
    members         lookup of fields and methods, and method sets
    relations       assignability, convertibility, implementation and satisfaction
    substitution    instantiation of generic types and functions
    constants       exact constant arithmetic, on top of reals
    sizes           sizes, alignments and field offsets
    formatting      types as text, for messages, reflect and the linker
"""
