"""The passes that a notebook's Python cells have defined."""

import sys

lazy from gocell_compiler.passes.context import Pass


def get_user_passes() -> dict[str, Pass]:
    """Return the mutable registry of passes by name. It belongs to the IPython shell, if there is one."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    passes: dict[str, Pass] = shell.meta.setdefault("gocell_passes", {}) if shell else {}
    return passes
