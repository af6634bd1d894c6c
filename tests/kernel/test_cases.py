"""The notebooks of cells.toml, goplus.toml and state.toml, through a real kernel.

Each cell has its `code`, and may have its exact `stdout` and `result`, parts of its `error`, and the
seconds after which to `interrupt` it. A case that `writes_files` has a directory of its own.
"""

import tomllib
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.support.jupyter import Kernel

FILES = [Path(__file__).with_name(name) for name in ("cells.toml", "goplus.toml", "state.toml")]
CASES = [case for path in FILES for case in tomllib.loads(path.read_text())["case"]]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case, kernel, bare_env, tmp_path):
    names_a_cell = any("cell" in str(cell.get("error")) for cell in case["cell"])
    needs_new_kernel = names_a_cell or case.get("writes_files")  # a new one counts its cells from 1
    with Kernel(cwd=tmp_path, env=bare_env) if needs_new_kernel else nullcontext(kernel) as chosen:
        run_cells(chosen, case["cell"])


def run_cells(kernel, cells):
    for cell in cells:
        reply = kernel.run_cell(cell["code"], interrupt=cell.get("interrupt"))
        expected = cell.get("error", [])
        parts = [expected] if isinstance(expected, str) else expected
        assert bool(reply.error) == bool(parts), (cell["code"], reply)
        assert all(part in reply.error for part in parts), (cell["code"], reply)
        assert (reply.stdout, reply.result) == (cell.get("stdout", ""), cell.get("result")), cell["code"]
