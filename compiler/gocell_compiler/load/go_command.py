"""Runs the go program. It resolves and downloads modules, and never compiles or switches toolchains."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
lazy import json  # a warm cache never needs it

from ..support.errors import GocellError
from .environment import GoEnvironment

type JsonObject = dict[str, Any]

_QUERY_SETTINGS = {
    "GOPROXY": "off",
    "GONOPROXY": "none",  # or go would still contact a private module's server
    "GOSUMDB": "off",
    "GOCACHE": "off",  # or go would fail where the home directory is read-only
    "GOFLAGS": "-buildvcs=false",  # the user's flags could change the output: see _FORWARDED_FLAGS
}
_OFFLINE_ERROR = "module lookup disabled by GOPROXY=off"
_FORWARDED_FLAGS = ("mod", "modfile", "tags")


class GoCommand:
    """Runs the go command in `directory`, configured for Linux on `architecture` without cgo."""

    def __init__(
        self, environment: GoEnvironment, directory: Path, architecture: str, is_default_module: bool
    ) -> None:
        self.program = environment.goroot / "bin" / "go"
        self.directory = directory
        self._environment, self._is_default_module = environment, is_default_module
        self._settings = {
            "GOROOT": str(environment.goroot),
            "GOTOOLCHAIN": "local",
            "GO111MODULE": "on",
            "GOOS": "linux",
            "GOARCH": architecture,
            "CGO_ENABLED": "0",
            "PWD": str(directory),
            "HOME": os.path.expanduser("~"),
        }
        if is_default_module:
            self._settings["GOWORK"] = "off"

    def list_json(self, *arguments: str) -> list[JsonObject]:
        """Run `go list` with `arguments` and the user's module flags, and return its JSON objects."""
        if not self._is_default_module:
            values = {name: self._environment.get_flag(name) for name in _FORWARDED_FLAGS}
            flags = [f"-{name}={value}" for name, value in values.items() if value is not None]
            return self.query_json("list", *flags, *arguments)
        # Any module in its graph may be imported, for which go adds a requirement to a copy of its go.mod.
        with tempfile.TemporaryDirectory(prefix="gocell-") as copy_directory:
            for file in self.directory.glob("go.*"):
                file.copy_into(copy_directory)
            return self.query_json("list", "-mod=mod", f"-modfile={copy_directory}/go.mod", *arguments)

    def query_json(self, *arguments: str) -> list[JsonObject]:
        """Run go without network access, and return the JSON objects that it prints."""
        with self._start_process(arguments, _QUERY_SETTINGS) as process:
            output, errors = process.communicate()
        if process.returncode:
            message = re.sub(r"^go: (downloading .*\n)?", "", errors, flags=re.MULTILINE).strip()
            raise convert_go_error(message or f"`go {arguments[0]}` exited with status {process.returncode}")
        return list(json.loads("[" + output.replace("}\n{", "},{") + "]"))

    def run_online(self, arguments: Sequence[str], report: Callable[[str], None]) -> None:
        """Run go with the user's network settings. `report` receives each line of its standard error."""
        with self._start_process(arguments, {}, stdout=subprocess.DEVNULL) as process:
            assert process.stderr
            try:
                for line in process.stderr:
                    report(line.rstrip("\n"))
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            raise GocellError(f"`go {shlex.join(arguments)}` exited with status {process.returncode}")

    def _start_process(
        self, arguments: Sequence[str], settings: Mapping[str, str], stdout: int = subprocess.PIPE
    ) -> subprocess.Popen[str]:
        """Start go with `arguments`. `settings` override this command's environment variables."""
        if not self.program.exists():
            raise GocellError(f"modules need the go program, and {self.program} does not exist")
        if re.search("[\udc80-\udcff]", str(self.directory)):  # go's JSON output would lose those bytes
            raise GocellError(f"a module's directory needs a UTF-8 name, and {str(self.directory)!r} is not")
        return subprocess.Popen(
            [self.program, *arguments],
            cwd=self.directory,
            env={**os.environ, **self._settings, **settings},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )


def convert_go_error(message: str) -> GocellError:
    """Keep Go's `message`, and name gocell's command where that fixes the error."""
    if _OFFLINE_ERROR in message:
        return GocellError(
            message.replace(_OFFLINE_ERROR, "the module has not been downloaded: run the command `get`")
        )
    if re.search(r"^\tgo (get|mod download)\b", message, re.MULTILINE):
        return GocellError(f"{message}\nor use gocell's command `get`")
    return GocellError(message)
