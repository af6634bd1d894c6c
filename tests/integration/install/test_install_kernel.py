"""`gocell install-kernel` registers a kernelspec that needs no particular PATH."""

import json
import os
import stat
import sys

import pytest


@pytest.mark.parametrize(
    ("options", "data_directory"),
    [([], "user"), (["--user"], "user"), (["--prefix", "hub env"], "hub env/share/jupyter")],
)
def test_kernelspec_names_this_interpreter(gocell, tmp_path, options, data_directory):
    env = os.environ | {"JUPYTER_DATA_DIR": str(tmp_path / "user")}
    process = gocell("install-kernel", *options, env=env, cwd=tmp_path)
    directory = tmp_path / data_directory / "kernels/gocell"
    assert (process.returncode, process.stderr, str(directory) in process.stdout) == (0, "", True)
    spec = json.loads((directory / "kernel.json").read_text())
    assert (spec["argv"][0], spec["language"]) == (sys.executable, "go")
    assert stat.S_IMODE(directory.stat().st_mode) == 0o755


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [(["--user", "--prefix", "env"], 2, "exclude each other"), (["--prefix", "file"], 1, "Not a directory")],
)
def test_failure_names_its_cause(gocell, tmp_path, options, status, cause):
    (tmp_path / "file").touch()
    process = gocell("install-kernel", *options, cwd=tmp_path)
    assert (process.returncode, cause in process.stderr, "Traceback" in process.stderr) == (
        status,
        True,
        False,
    )
