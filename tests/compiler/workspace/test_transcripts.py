"""The notebooks in transcripts/.

    # name          begins a notebook
    >>> code        a cell, or %rm NAME, %kill (the worker) or %export; indented lines continue it
    => text         its result
    ! text          part of its error
    2> text         part of its standard error
    text            a line of its standard output

%export expects the exported program to print, under the real Go, what the notebook has printed.
"""

import re
from pathlib import Path

import pytest

from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.tools.notebook_export import export_notebook
from tests.compiler.workspace.notebook import Reply

NOTEBOOKS = {
    f"{path.stem}: {name}": text
    for path in sorted(Path(__file__).with_name("transcripts").glob("*.txt"))
    for name, text in re.findall(r"^# (.*)\n((?:(?!# ).*\n)*)", path.read_text(), re.MULTILINE)
}


def parse_cells(text):
    for cell in re.split(r"^>>> ", text, flags=re.MULTILINE)[1:]:
        first, *rest = cell.strip("\n").split("\n")
        code = "\n".join([first, *(line[4:] for line in rest if line.startswith("    "))])
        yield code, [line for line in rest if not line.startswith("    ")]


def run_transcript_cell(notebook, code, level, run_real_go):
    error = ""
    try:
        if code == "%kill":
            notebook.kill_worker()
        elif code.startswith("%rm "):
            notebook.workspace.remove_declarations(code.split()[1:], notebook.streams)
        elif code == "%export":
            assert run_real_go(export_notebook(notebook.workspace)).stdout == notebook.printed
        else:
            return notebook.run_cell(code, level=level)
    except GocellError as exception:
        error = str(exception)
    return Reply(*notebook.take_output(), None, error, None)


RUNS = [
    (name, level)
    for name in NOTEBOOKS
    for level in ((None, 0, 3) if name.startswith(("functions", "types")) else (None,))
]


@pytest.mark.parametrize(("name", "level"), RUNS)
def test_transcript(name, level, notebook, request):
    run_real_go = request.getfixturevalue("run_real_go") if "%export" in NOTEBOOKS[name] else None
    for code, expected in parse_cells(NOTEBOOKS[name]):
        reply = run_transcript_cell(notebook, code, level, run_real_go)
        results, errors, notes = (
            [line.removeprefix(mark) for line in expected if line.startswith(mark)]
            for mark in ("=> ", "! ", "2> ")
        )
        printed = [line for line in expected if not line.startswith(("=> ", "! ", "2> "))]
        context = f"\n{code}\nerror: {reply.error}\nstderr: {reply.stderr}"
        assert bool(reply.error) == bool(errors) and all(part in reply.error for part in errors), context
        assert bool(reply.stderr) == bool(notes) and all(part in reply.stderr for part in notes), context
        assert reply.stdout.splitlines() == printed, context
        assert reply.value == (results[0] if results else None), context
