"""Editor support: completion (Tab), help (Shift+Tab), and suggestions for an undefined name.

The input is a cell's text, usually unfinished, and a cursor offset. The text is repaired until it parses,
and the real type checker resolves its names against the notebook's declarations. Nothing is declared or run.

A request must not block: `service.EditorService` abandons a long build or a lock wait by raising
`WouldBlock`, and continues the build in the background. The entry points are `completion.complete_code`,
`help.describe_code` and `suggestions.add_suggestions`.

Read the modules in this order:

- `escaped_lines`, `analysis`: repairing and type-checking unfinished code.
- `service`: running a request without blocking.
- `candidates`, `completion`: the names that are valid at a position, and completion of code and options.
- `help`, `documentation`: resolving the name at the cursor, and finding its declaration and doc comment.
- `suggestions`: "did you mean" lines for compile errors.
"""
