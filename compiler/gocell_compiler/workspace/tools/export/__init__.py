"""Exports a notebook as an ordinary Go program that prints the same output.

Input: the notebook's history and current declarations. Output: formatted Go source, or a GocellError that
says why no program would behave like the notebook.

The program declares the latest version of each name at the top level, variables included. Each cell's
statements become a function that main calls.

Writing the program
    program             `export_program`, the entry point: assembles the file and type-checks it
    statements          translates a cell's statements into a function body
    namespace           the program's top-level names and imports
    result_helpers      the Go functions that print a cell's final expression

Rejecting a notebook that the program would not reproduce
    history_checks      redefinitions after use, and changes made outside cells
    method_visibility   the methods that code can reach without naming them
    side_effects        whether a command may have written to a variable
    library_checks      state of imported packages that a program would share between cells
    errors              the error for a rejected notebook
"""

from .program import export_program

__all__ = ["export_program"]
