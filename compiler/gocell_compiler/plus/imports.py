"""The packages that a Go+ file uses without importing them, which the loader needs before parsing."""

import re

_USAGE_PATTERNS = {
    "fmt": re.compile(r"\b(print|println|printf|sprintf|errorf)\b|\$\{"),
    "math/big": re.compile(r"\b(\d\w*|\d[\w.]*\.)r\b|\bbig(int|rat)\b"),
}


def find_implied_imports(text: str) -> list[str]:
    """Return the import paths that the translation of `text` may need. The result is an overapproximation."""
    return [path for path, sign in _USAGE_PATTERNS.items() if sign.search(text)]
