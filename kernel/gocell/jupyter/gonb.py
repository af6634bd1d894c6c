"""Translates the special commands of the GoNB kernel in a cell, preserving line numbers."""

import re
from typing import NamedTuple

from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.scanner import scan_tokens

from ..commands.words import split_words
from ..editor.escaped_lines import find_code_matches, find_escaped_lines
from ..errors import UsageError

# These have no effect, since gocell fetches modules only on request and detects changed files by itself.
_IGNORED_COMMANDS = ("%autoget", "%noautoget", "%goworkfix", "%track", "%untrack")
_UNSUPPORTED_COMMANDS = {
    "!*": "use `%go get MODULE` for a module, or ! for the shell",
    "%capture": "use IPython's %%capture",
    "%goflags": "the options of %%go steer its compiler",
    "%wasm": "`%%go --show asm --target wasm` shows such code, but nothing runs it",
    "%with_inputs": "Go code that reads os.Stdin prompts by itself",
    "%with_password": "use getpass in a %%python cell",
}
_COMMAND_NAMES = ("%%", "%main", "%exec", "%args", "%test", *_IGNORED_COMMANDS, *_UNSUPPORTED_COMMANDS)

SPECIAL_COMMAND = re.compile(rf"(?:{'|'.join(map(re.escape, _COMMAND_NAMES))})(?=\s|$)|!\*")

_COMMENTED_OUT = re.compile(r"^//gonb:(?=[%!])", re.MULTILINE)
_FUNCTION = re.compile(r"^func (\w+)\(", re.MULTILINE)
_INIT_FUNCTION = re.compile(r"^func (init_\w+)\(\) *\{", re.MULTILINE)


class TranslatedCell(NamedTuple):
    code: str
    args: list[str] | None  # the program's new arguments, or None to keep them
    test_args: list[str] | None  # the arguments for `%go test`, if it is to run after the cell


def uncomment_commands(code: str) -> str:
    """Remove the `//gonb:` prefix, with which GoNB hides a special command from gofmt."""
    for found in reversed(list(_COMMENTED_OUT.finditer(code))):
        uncommented_code = code[: found.start()] + code[found.end() :]
        if found.start() in scan_tokens(SourceFile("", uncommented_code)).starts:
            code = uncommented_code
    return code


def translate_cell(code: str, uses_flags: bool) -> TranslatedCell:
    """Replace the special commands in `code` with Go. If `uses_flags`, a generated main calls flag.Parse."""
    args = test_args = None
    parts, pos, main_epilogue = [], 0, ""
    for line in find_escaped_lines(code):
        if not (special := SPECIAL_COMMAND.match(line[0].lstrip())):
            continue
        name = special[0]
        if name in _UNSUPPORTED_COMMANDS:
            raise UsageError(f"gocell does not have GoNB's {name}: {_UNSUPPORTED_COMMANDS[name]}")
        words = split_words(line[0].lstrip().removeprefix(name))
        parts.append(code[pos : line.start()])
        pos = line.end()
        main_prologue = "func main() { flag.Parse();" if uses_flags else "func main() {"
        if name == "%test":
            test_args = [re.sub(r"^--?test\.", "-", word) for word in words] or _get_default_test_args(code)
        elif name == "%exec":
            if not words:
                raise UsageError("%exec needs the name of a function")
            parts.append(f"{main_prologue} {words[0]}() }}")
            args = words[1:]
        elif name not in _IGNORED_COMMANDS:
            args = words or args or []
            if name != "%args" and not main_epilogue:
                parts.append(main_prologue)
                main_epilogue = "\n}"
    # GoNB runs each init_* function before every cell, since it keeps no variables. Here each runs once.
    calls = "".join(f"\nfunc init() {{ {found[1]}() }}" for found in find_code_matches(_INIT_FUNCTION, code))
    return TranslatedCell("".join([*parts, code[pos:], main_epilogue, calls]), args, test_args)


def _get_default_test_args(code: str) -> list[str]:
    """Return the arguments for a bare %test: the cell's own tests and benchmarks, else all tests."""
    names = [found[1] for found in find_code_matches(_FUNCTION, code)]
    test_names = "|".join(name for name in names if name.startswith(("Test", "Example", "Benchmark")))
    return ["-v", f"-run=^({test_names})$", f"-bench=^({test_names})$"] if test_names else ["-v"]
