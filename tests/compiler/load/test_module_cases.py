"""Runs module_cases.toml with `gocell run .` and with `go run .`.

Each [[module]] is published in a proxy. A [[case]] has its `files`, `setup` commands for go, `env` variables,
and either the exact `stdout` or a part of the `error`.
"""

import tomllib
from pathlib import Path

import pytest

CASES = tomllib.loads(Path(__file__).with_name("module_cases.toml").read_text())


@pytest.mark.parametrize("case", CASES["case"], ids=lambda case: case["name"])
def test_module_case(case, module_proxy, write_files, gocell, go, tmp_path, monkeypatch):
    for module in CASES["module"]:
        module_proxy.publish_module(module["path"], module["version"], module["files"])
    write_files(case["files"])
    for command in case.get("setup", ()):
        result = go(*command.split(), cwd=tmp_path, **module_proxy.settings)
        assert result.returncode == 0, result.stderr
    settings = module_proxy.settings | case.get("env", {})
    for name, value in settings.items():
        monkeypatch.setenv(name, value)

    for result in (gocell("run", ".", cwd=tmp_path), go("run", ".", cwd=tmp_path, **settings)):
        if "error" in case:
            assert result.returncode == 1
            assert case["error"] in result.stderr
        else:
            assert (result.returncode, result.stdout) == (0, case["stdout"]), result.stderr
