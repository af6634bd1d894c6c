"""Digests of the compiler's own source. They are part of cache keys, so no result outlives its compiler.

Each stage lists the files and directories that can change its output. A test compares the lists with the
import graph. The key of an object or an image also includes the keys of its inputs.
"""

import os
from functools import cache
from pathlib import Path

from ..cache import compute_digest
from ..llvm.targets import compute_host_fingerprint
from ..load.fingerprints import hash_files

_ROOT = Path(__file__).parent.parent

FRONT_END_SOURCES = (
    "support", "source", "syntax", "types", "abi", "check", "plus", "load", "ssa", "ssagen", "datagen",
    "passes", "llvm", "driver/exportdata", "driver/compile", "driver/options.py", "driver/build/jobs.py",
    "driver/in_process.py",
)  # fmt: skip
MACHINE_CODE_SOURCES = ("llvm/compile.py", "llvm/request.py", "llvm/targets.py", "llvm/child.py")
OBJECT_SOURCES = (
    "link/objects.py", "link/elf.py", "link/format.py", "link/machines.py", "link/amd64.py", "link/arm64.py",
)  # fmt: skip
IMAGE_SOURCES = ("link", "driver/executables.py")


def get_front_end_version() -> str:
    """Return the digest of the stages from source files to LLVM IR and data."""
    return _hash_sources(FRONT_END_SOURCES)


def get_imports_version(target: str) -> str:
    """Return the front end's version for imports. GOCELL_PIN overrides it, to keep them across edits."""
    return compute_digest("imports", target, os.environ.get("GOCELL_PIN") or get_front_end_version())


@cache
def get_machine_code_version() -> str:
    """Return the digest of LLVM's version and configuration, and of the host processor."""
    return compute_digest(compute_host_fingerprint(), _hash_sources(MACHINE_CODE_SOURCES))


@cache
def get_object_version() -> str:
    """Return the digest of the stages from LLVM IR and data to a linkable object."""
    return compute_digest(get_machine_code_version(), _hash_sources(OBJECT_SOURCES))


def get_image_version() -> str:
    """Return the digest of the linker."""
    return _hash_sources(IMAGE_SOURCES)


def get_loader_version() -> str:
    """Return the digest of the loader, which selects a library package's files even under GOCELL_PIN."""
    return _hash_source("load")


@cache
def _hash_sources(names: tuple[str, ...]) -> str:
    return compute_digest(*map(_hash_source, names))


@cache
def _hash_source(name: str) -> str:
    return hash_files(_ROOT, [name], (".py",))
