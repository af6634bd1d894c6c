"""Lists and runs the test programs of Go's distribution, which are read from the download."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gocell_compiler.load.constraints import (
    compute_build_tags,
    get_host_architecture,
    is_constraint_satisfied,
)
from gocell_compiler.load.headers import read_header
from gocell_compiler.support.errors import GocellError

from . import errors, programs

# The first comment of a test says how to run it. Each suite gathers some of these recipes.
SUITES = {
    "run": ("run",),
    "rundir": ("rundir", "runoutput"),
    "compile": ("compile", "compiledir"),
}


@dataclass(frozen=True)
class Case:
    suite: str
    name: str  # relative to Go's root
    path: Path
    recipe: tuple[str, ...] = ()

    @property
    def header(self):
        path = min(self.path.glob("*.go")) if self.path.is_dir() else self.path
        return read_header(path.read_text(errors="replace"))

    @property
    def is_for_this_platform(self):
        constraint = self.header.constraint
        return not constraint or is_constraint_satisfied(
            constraint, compute_build_tags(get_host_architecture())
        )


def list_program_cases(goroot):
    for path in sorted((goroot / "test").rglob("*.go")):
        if path.is_file() and not any(part.endswith(".dir") for part in path.parts):
            recipe = tuple(errors.read_recipe(path))
            for suite, recipes in SUITES.items():
                if recipe and recipe[0] in recipes:
                    yield Case(suite, path.relative_to(goroot).as_posix(), path, recipe)


def list_cases(goroot):
    yield from list_program_cases(goroot)
    for suite, files in (
        ("errorcheck", errors.list_errorcheck_files),
        ("typecheck", errors.list_typecheck_files),
    ):
        yield from (Case(suite, path.relative_to(goroot).as_posix(), path) for path in files(goroot))


@cache
def _get_importer(loader):
    return errors.LibraryImporter(loader)


def run_case(case, session, level, scratch):
    """Return the failure message of `case` at `level`, or None if it passes."""
    if not case.recipe:
        return "\n".join(errors.find_mismatches(case.path, _get_importer(session.loader))) or None
    try:
        programs.run_recipe(case, session, level, scratch)
    except (programs.Failure, GocellError) as failure:
        return str(failure)
    return None
