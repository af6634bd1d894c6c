"""gocell as a user gets it: installed by pip, in a fresh environment outside the checkout."""

import os
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat
import pytest

from tests.conftest import run_command
from tests.support.paths import REPOSITORY


def run_checked(*command, **options):
    process = run_command(command, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@dataclass
class Installation:
    """A virtual environment in `directory`, and the environment variables for its programs."""

    directory: Path
    env: dict[str, str]

    def get_program_path(self, name):
        return self.directory / "venv" / "bin" / name

    def run_program(self, name, *args, wrapper=(), **variables):
        return run_checked(
            *wrapper, self.get_program_path(name), *args, cwd=self.directory, env=self.env | variables
        )

    def execute_cells(self, *cells, kernel="gocell", **options):
        """Run `cells` with `jupyter execute`, and return what the last one printed."""
        path = self.directory / "cell.ipynb"
        nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells))), path)
        self.run_program("jupyter", "execute", f"--kernel_name={kernel}", "--inplace", path, **options)
        return "".join(output.get("text", "") for output in nbformat.read(path, 4).cells[-1].outputs)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of the checkout's files as they are now."""
    directory = tmp_path_factory.mktemp("repository")
    for name in run_checked(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY
    ).splitlines():
        if (REPOSITORY / name).exists():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, directory / name)
    git = ["git", "-C", directory, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--message=All"]):
        run_checked(*git, *words)
    return directory


@pytest.fixture(scope="session")
def make_environment(tmp_path_factory):
    """`make_environment("nbclient")` makes a virtual environment with those requirements and our cache."""

    def create_environment(*requirements):
        directory = tmp_path_factory.mktemp("installation")
        env = {
            name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "JUPYTER"))
        }
        env |= {f"JUPYTER_{name}_DIR": str(directory / name.lower()) for name in ("DATA", "CONFIG")}
        installation = Installation(directory, env | {"IPYTHONDIR": str(directory / "ipython")})
        run_checked(sys.executable, "-m", "venv", directory / "venv")
        installation.run_program("pip", "install", *requirements)
        installation.env["PATH"] = str(directory / "venv" / "bin")  # so no go, cc or dot
        return installation

    return create_environment


@pytest.fixture(scope="session")
def install(repository, make_environment, tmp_path_factory):
    """`install("git", "jupyterlab")` makes each installation of gocell once."""

    @cache
    def build_requirement(install_method):
        if install_method == "git":
            return f"git+{repository.as_uri()}"
        wheels = tmp_path_factory.mktemp("wheels")
        run_checked(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", wheels, repository)
        return next(wheels.glob("*.whl"))

    return cache(lambda install_method, *others: make_environment(build_requirement(install_method), *others))
