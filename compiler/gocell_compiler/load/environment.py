"""Reads Go's settings, such as GOFLAGS, without running the go command."""

import os
import re
from pathlib import Path

from ..source.files import decode_source
from ..support.errors import GocellError

_FLAG = re.compile(r"""'([^']*)'|"([^"]*)"|(\S+)""")  # quotes count only around a whole flag


class GoEnvironment:
    """A snapshot of Go's settings. Environment variables override `go env -w`, which overrides go.env."""

    def __init__(self, goroot: Path) -> None:
        self.goroot = goroot
        self.settings = {
            **_read_settings_file(f"{goroot}/go.env"),
            **_read_settings_file(_get_user_settings_path()),
            **{name: value for name in os.environ if _is_go_setting(name) and (value := os.environ[name])},
        }
        if self.get_flag("overlay") or "-X" in (self.get_flag("ldflags") or ""):
            raise GocellError("gocell does not support -overlay or -ldflags=-X: remove it from GOFLAGS")

    def get_setting(self, name: str) -> str:
        return self.settings.get(name, "")

    def get_flag(self, name: str) -> str | None:
        """Return the value of the last -`name`=VALUE in GOFLAGS."""
        value = None
        for flag in map("".join, _FLAG.findall(self.get_setting("GOFLAGS"))):
            flag_name, equals_sign, flag_value = flag.partition("=")
            if not flag.startswith("-"):
                raise GocellError(f'parsing $GOFLAGS: non-flag "{flag}"')
            if flag_name.lstrip("-") == name:
                if not equals_sign:
                    raise GocellError(f"flag needs an argument: {flag} (from $GOFLAGS)")
                value = flag_value
        return value

    def get_user_tags(self) -> list[str]:
        """Return the build tags that -tags in GOFLAGS lists."""
        return (self.get_flag("tags") or "").replace(",", " ").split()


def _is_go_setting(name: str) -> bool:
    return name.startswith("GO") and not name.startswith("GOCELL_")


def _get_user_settings_path() -> str:
    """Return the path of the file that `go env -w` writes, or "" if GOENV is off."""
    if path := os.environ.get("GOENV"):
        return "" if path == "off" else path
    return f"{os.environ.get('XDG_CONFIG_HOME') or os.path.expanduser('~/.config')}/go/env"


def _read_settings_file(path: str) -> dict[str, str]:
    """Return the Go settings among the NAME=VALUE lines of the file `path`."""
    try:
        with open(path, "rb", buffering=0) as file:
            text = decode_source(file.readall())
    except OSError:  # the go program also treats an unreadable file as empty
        return {}
    assignments = (line.partition("=") for line in text.split("\n"))
    return {name: value for name, _, value in assignments if _is_go_setting(name)}
