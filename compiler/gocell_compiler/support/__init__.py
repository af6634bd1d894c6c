"""Utilities that know nothing about Go. This is the first layer: it imports no other part of gocell.

Algorithms and data structures
    graphs            reachability, strongly connected components, shortest cycles
    records           the `record` decorator for syntax nodes, types and objects
    limits            the limits on nesting depth, and the Python recursion limit that they require

Errors
    errors            `GocellError`, the base class of every error that is shown to the user
    system_errors     messages for exhausted resources and refused system calls

The operating system
    child_processes   starts Python child processes
    process_memory    reads and writes another process's memory
    resources         the processors and memory that the process's cgroup allows

The modules can be read in any order.
"""
