"""The build metadata in an executable: its GODEBUG defaults, and the text that debug.ReadBuildInfo parses."""

import re
from collections.abc import Iterable, Iterator

from .constraints import PURE_GO_TAGS
from .modules import Module
from .selection import GoFile

NO_MODULE = "command-line-arguments"  # Go's path for a package that has none

_GODEBUG_LINE = re.compile(r"^\ufeff?[ \t]*//go:debug[ \t]+(\S+=\S*)", re.MULTILINE)
_PACKAGE_CLAUSE = re.compile(r"^\ufeff?package\b", re.MULTILINE)


def find_godebug_settings(files: Iterable[GoFile]) -> list[str]:
    """Return the NAME=VALUE of each //go:debug line."""
    headers = (_PACKAGE_CLAUSE.split(file.text, 1)[0] for file in files if "//go:debug" in file.text)
    return [setting for header in headers for setting in _GODEBUG_LINE.findall(header)]


def format_build_info(
    path: str, main_module: Module | None, used: Iterable[Module], architecture: str, user_tags: Iterable[str]
) -> str:
    """Return the build information of the main package `path`, which depends on the modules `used`."""

    def format_module(module: Module) -> tuple[str, ...]:
        return module.path, module.version or "(devel)", module.checksum

    def list_lines() -> Iterator[tuple[str, ...]]:
        yield "path", path
        if main_module:
            yield "mod", *format_module(main_module)
        for module in sorted(used, key=lambda module: module.path):
            if module.replacement:
                yield "dep", module.path, module.version
                yield "=>", *format_module(module.replacement)
            else:
                yield "dep", *format_module(module)
        yield "build", "-compiler=gocell"
        yield "build", f"-tags={','.join(sorted(PURE_GO_TAGS.union(user_tags)))}"
        yield from (("build", each) for each in ("CGO_ENABLED=0", f"GOARCH={architecture}", "GOOS=linux"))

    return "".join("\t".join(line) + "\n" for line in list_lines())
