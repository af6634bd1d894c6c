"""The patterns of //go:embed, and the files that they match, as package embed documents them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..syntax.literals import decode_string, find_quoted_literal_error

_ARGUMENT = re.compile(r'\s*(?:("(?:[^"\\]|\\.)*"|`[^`]*`)(?!\S)|([^\s"`]\S*))')
# The grammar of path.Match.
_CLASS_CHARACTER = r"(?:[^\\\-\]]|\\.)"
_CLASS_RANGE = re.compile(rf"({_CLASS_CHARACTER})(?:-({_CLASS_CHARACTER}))?", re.DOTALL)
_GLOB_TERM = re.compile(
    rf"(?P<stars>\*+)|(?P<any>\?)|(?P<literal>\\.|[^\\\[])"
    rf"|\[(?P<negation>\^?+)(?P<ranges>(?:{_CLASS_CHARACTER}(?:-{_CLASS_CHARACTER})?)+)\]",
    re.DOTALL,
)

_VERSION_CONTROL_DIRECTORIES = frozenset({".bzr", ".git", ".hg", ".svn"})
_FILE_NAME_SYMBOLS = frozenset("0123456789 !#$%&()+,-.=@[]^_{}~")
_WINDOWS_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9])(\.|$)", re.IGNORECASE)


class EmbedError(Exception):
    """An invalid //go:embed pattern. The message matches Go's."""


def split_patterns(arguments: str) -> list[str]:
    """Split and unquote the text that follows //go:embed."""
    patterns, position, arguments = [], 0, arguments.rstrip()
    while position < len(arguments):
        argument = _ARGUMENT.match(arguments, position)
        literal = argument[1] if argument else None
        if not argument or (
            literal and literal[0] == '"' and find_quoted_literal_error(literal, at_end_of_file=False)
        ):
            raise EmbedError(f"invalid quoted string in //go:embed: {arguments[position:].strip()}")
        patterns.append(os.fsdecode(decode_string(literal)) if literal else argument[2])
        position = argument.end()
    return patterns


def match_embedded_files(package_directory: Path, pattern: str) -> list[str]:
    """Return the files that `pattern` embeds, relative to `package_directory`."""
    glob = pattern.removeprefix("all:")
    names = []
    for name in _expand_glob(package_directory, glob):
        path = package_directory / name
        is_directory = path.is_dir() and not path.is_symlink()
        _check_inside_module(package_directory, name, "directory" if is_directory else "file")
        if is_directory:
            files = list(_walk_files(package_directory, name, includes_hidden=glob != pattern))
            if not files:
                raise EmbedError(f"cannot embed directory {name}: contains no embeddable files")
            names += files
        elif _is_regular_file(path):
            names.append(name)
        else:
            raise EmbedError(f"cannot embed irregular file {name}")
    if not names:
        raise EmbedError("no matching files found")
    return names


def _expand_glob(package_directory: Path, glob: str) -> list[str]:
    """Return the relative paths of the files and directories in `package_directory` that match `glob`."""
    matchers = [_compile_glob_element(element) for element in glob.split("/")]
    prefixes = [""]
    for matcher in matchers:
        prefixes = [
            f"{prefix}{name}/"
            for prefix in prefixes
            if (package_directory / prefix).is_dir()
            for name in sorted(os.listdir(package_directory / prefix))
            if matcher.fullmatch(name)
        ]
    return [prefix.removesuffix("/") for prefix in prefixes]


def _compile_glob_element(element: str) -> re.Pattern[str]:
    """Compile `element`, one slash-free element of a glob, to a regular expression."""
    terms = list(_GLOB_TERM.finditer(element))
    if element in ("", ".", "..") or "".join(term[0] for term in terms) != element:
        raise EmbedError("invalid pattern syntax")
    return re.compile("".join(map(_translate_glob_term, terms)), re.DOTALL)


def _translate_glob_term(term: re.Match[str]) -> str:
    if term["stars"] or term["any"]:
        return ".*" if term["stars"] else "."
    if term["literal"]:
        return re.escape(term["literal"][-1])
    bounds = [(low[-1], (high or low)[-1]) for low, high in _CLASS_RANGE.findall(term["ranges"])]
    ranges = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in bounds if low <= high)
    return f"[{term['negation']}{ranges or '/'}]"  # no name has a slash, so it stands for the empty class


def _check_inside_module(package_directory: Path, name: str, kind: str) -> None:
    """Raise EmbedError if the path `name` crosses a nested module, a symbolic link or an invalid name."""
    for relative_path in (Path(name), *Path(name).parents[:-1]):
        path, is_match = package_directory / relative_path, relative_path == Path(name)
        if (path / "go.mod").exists():
            raise EmbedError(f"cannot embed {kind} {name}: in different module")
        if not is_match and path.is_symlink():
            raise EmbedError(f"cannot embed {kind} {name}: in non-directory {relative_path}")
        if not _is_valid_name(path.name):
            reason = "invalid name" if is_match else "in invalid directory"
            raise EmbedError(f"cannot embed {kind} {name}: {reason} {path.name}")


def _walk_files(package_directory: Path, directory_name: str, includes_hidden: bool) -> Iterator[str]:
    """Yield the embeddable files below `directory_name`, skipping nested modules."""
    for path in sorted((package_directory / directory_name).iterdir()):
        name, is_hidden = f"{directory_name}/{path.name}", path.name.startswith((".", "_"))
        if is_hidden and not (includes_hidden and _is_valid_name(path.name)):
            continue
        if path.is_dir() and not path.is_symlink():
            if _is_valid_name(path.name) and not (path / "go.mod").exists():
                yield from _walk_files(package_directory, name, includes_hidden)
        elif not _is_valid_name(path.name):
            raise EmbedError(f"cannot embed file {name}: invalid name {path.name}")
        elif _is_regular_file(path):
            yield name


def _is_regular_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_valid_name(name: str) -> bool:
    """Return whether a module's zip file may hold `name`, by the rules in Go's modules reference."""
    return (
        name not in _VERSION_CONTROL_DIRECTORIES
        and all(character.isalpha() or character in _FILE_NAME_SYMBOLS for character in name)
        and not name.endswith(".")
        and not _WINDOWS_DEVICE_NAME.match(name)
    )
