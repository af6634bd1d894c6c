"""Runs compiled code: cells in the notebook's worker, and programs in processes of their own.

Input: a committed cell's object, and the symbols to call. Output: a `JobResult`. `WorkerSupervisor` is the
central class. It logs every link step, so that it can bring a new worker to the same state after a crash.

Cells
    supervisor          links objects, initializes packages and runs jobs
    interrupts, lock    cancellation on any thread, and the lock that serializes threads
    jit_host            connects the JIT to the registry, the code generator and the worker
    retired_variables   lets the collector free the values of variables that no name denotes
    reference_graph     the references between linked symbols, which keep such values alive
    history, callees    the record of each cell, from which a notebook is exported
Cells that are whole programs
    whole_programs      runs one in a forked process, and copies its variables back
    program_inputs      the earlier variables and packages that it needs
    deferred_imports    delays the worker's initialization of packages that only programs import
Files
    programs            builds an executable, and runs it as a child process
    testing             the same for a package's tests
"""
