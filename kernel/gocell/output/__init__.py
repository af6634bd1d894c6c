"""Carries a Go program's standard streams and rich output to Jupyter, and its standard input back.

The input is the text that the worker or a child process writes to its pipes. The output is a sequence of
items, each a `StreamText` or a `Display`, which are published to a request's output area or to a widget:

    pipe -> FrameParser -> Truncator (one per request) -> Publisher (one thread) -> Destination

The entry point is `router.OutputRouter`, which gives each job the `Streams` that feed this pipeline.

Read the modules in this order:

- `destinations`: the item types, and the `Destination` protocol.
- `router`: selects the request that receives each job's and each background goroutine's output.
- `frames`: the display protocol, which embeds rich output in standard output.
- `truncation`, `log`: reduce excessive output to its head and tail, and save all of it to a file.
- `publisher`: batching and rate limiting.
- `stdin`, `status_line`: input prompts, and the display that shows a build's progress.
"""
