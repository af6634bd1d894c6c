"""Views: listings and graphs of what each stage of the compiler produced.

A view is a function `render_NAME(artifacts, options)` that returns a `View`, which has a text form and an
HTML or SVG form. It reads the `Artifacts` that the real stages recorded, so no second parser or SSA builder
exists for display. `table.show` looks a view up by name, and imports its module on first use.

Read the modules in this order:

- `table`, `view`, `selection`: the registry, the result type, and the code that `--func` selects.
- `text`, `markup`, `listing`, `annotations`, `graphs`, `trees`, `images`: rendering as text, HTML and SVG.
- `lexical`, `syntax`, `type_annotations`, `formatted`, `scopes`, `layout`: views of the front end.
- `lowered`, `control_flow`, `unfolded`, `remarks`: views of SSA and its passes.
- `machine`, `link`, `memory`, `memory_reader`: views of LLVM's output, the linker and live memory.
- `pipeline`, `stepper`, `snapshots`: the interactive explorer, the replay of a trace, and
  the static form of a widget.
"""
