"""Export data: what an importer needs of a compiled package.

A package's export data is a table from string keys to byte strings. It has an entry for each declaration,
function summary, line table and defined symbol.

An importer decodes entries on demand and records their keys. The hash of those entries is part of the
importer's cache key, so an edit to a package recompiles only the importers that read a changed entry.

Modules, in reading order
    writer   the format, and `encode_exports`
    reader   `ExportReader`, which serves the type checker and the optimization passes
"""
