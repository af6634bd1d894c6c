"""The options of the lab's commands, and the codegen options that the lab can vary."""

import math
from argparse import ArgumentTypeError
from typing import Any


def parse_name_list(text: str) -> list[str]:
    """Split the comma-separated `text`, dropping empty items."""
    return [name for name in map(str.strip, text.split(",")) if name]


def _parse_seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise ArgumentTypeError(f"expected a positive number of seconds, found {text!r}")
    return seconds


def _parse_count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"expected a whole number, found {text!r}")
    return int(text)


# Options that affect code generation, like -O.
CODEGEN_OPTION_SPECS: dict[str, dict[str, Any]] = {
    "--add-pass": {
        "type": parse_name_list,
        "action": "extend",
        "metavar": "A",
        "help": "add an SSA pass, such as your own",
    },
    "--inline-budget": {
        "type": _parse_count,
        "metavar": "N",
        "help": "inline functions of about N instructions",
    },
    "--no-llvm": {
        "dest": "llvm_passes",
        "action": "store_const",
        "const": (),
        "help": "run none of LLVM's optimization passes",
    },
    "--llvm-passes": {"type": parse_name_list, "metavar": "A,B", "help": "run only these passes of LLVM's"},
    "--no-vectorize": {"action": "store_true", "help": "keep LLVM from using vector instructions for loops"},
    "--no-unroll": {"action": "store_true", "help": "keep LLVM from unrolling loops"},
    "--no-feature": {
        "type": parse_name_list,
        "action": "extend",
        "metavar": "A",
        "help": "do without a processor feature",
    },
}

LAB_OPTION_SPECS: dict[str, dict[str, Any]] = {
    "--setup": {"metavar": "STMT", "default": "", "help": "run this, untimed, before each call"},
    "--seconds": {
        "type": _parse_seconds,
        "metavar": "S",
        "default": 1.0,
        "help": "measure each row for so long",
    },
    "--vs": {"action": "append", "metavar": "OPTIONS", "help": "compare with these options added"},
    "--go": {"action": "store_true", "help": "compare with Go's own compiler"},
    "--worth": {"action": "store_true", "help": "print what leaving out each pass costs"},
    "--search": {
        "type": _parse_seconds,
        "metavar": "S",
        "help": "search for S seconds, and print the best options",
    },
}
