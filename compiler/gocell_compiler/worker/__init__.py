"""The worker process, which links and runs a notebook's Go code, and the kernel's client for it.

Input: linkable objects, and jobs, which are lists of symbols to call. Output: each job's standard streams
and its `JobResult`. The worker holds all Go state, so a crash there does not take down the kernel.

    kernel --requests--> worker --fork--> template --fork--> one process for each whole program

In the kernel
    client              `Worker`: sends requests, forwards output, delivers interrupts
    launch              starts the process
    streams             the pipes and the pseudo-terminal of the standard streams
In both
    protocol            the messages, and their framing
In the worker, which imports little so that it starts quickly
    main                `RequestHandler`, and the request loop
    process             `GoProcess`: the linked image, and the calls into the Go runtime
    retired_variables   the table of unreachable globals that the garbage collector may release
    template            the processes of whole programs

Read `protocol` first, then `client` and `main`.
"""
