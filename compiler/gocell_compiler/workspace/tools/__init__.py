"""The operations on a notebook other than running a cell. The kernel's commands call them.

Each entry point takes a `Workspace`. This is the top layer of the package: nothing else in it imports a tool.

    inspection         compiles or checks code again for views, completion and the stepper
    listing            summarizes the declarations, for `%go ls`
    benchmark_builds   compiles and runs statements with the lab's options
    notebook_tests     runs the notebook's test functions
    notebook_export    exports the notebook as one Go program
    export/            writes that program, and rejects a notebook that it would not reproduce

The modules are independent, apart from the last two and `inspection`'s use of `listing`.
"""
