"""Build constraints: the tags that hold for a package, and the tests of file names and //go:build lines."""

import os
import re
from collections.abc import Container

from ..support.errors import GocellError
from ..syntax.build_constraints import evaluate_constraint, parse_constraint
from .environment import GoEnvironment
from .goroot import GO_MINOR_VERSION

_ARCHITECTURES_BY_MACHINE = {"x86_64": "amd64", "aarch64": "arm64"}

_SYSTEMS = frozenset({
    "aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "js", "linux", "nacl",
    "netbsd", "openbsd", "plan9", "solaris", "wasip1", "windows", "zos",
})  # fmt: skip
_ARCHITECTURES = frozenset({
    "386", "amd64", "amd64p32", "arm", "armbe", "arm64", "arm64be", "loong64", "mips", "mipsle", "mips64",
    "mips64le", "mips64p32", "mips64p32le", "ppc", "ppc64", "ppc64le", "riscv", "riscv64", "s390", "s390x",
    "sparc", "sparc64", "wasm",
})  # fmt: skip

_DEFAULT_EXPERIMENTS = frozenset({"dwarf5", "greenteagc", "randomizedheapbase64"})
# These select gc's register calling convention. gocell has its own, so the library must not see them.
_REGISTER_ABI_EXPERIMENTS = frozenset({"regabiargs", "regabiwrappers"})

_COMMON_TAGS = frozenset({"gc", "gocell", *(f"go1.{minor}" for minor in range(1, GO_MINOR_VERSION + 1))})

PURE_GO_TAGS = frozenset({"purego", "noasm", "math_big_pure_go"})

# For each architecture, the library packages whose Go assembly files are compiled.
_WITH_GO_ASSEMBLY = {
    "amd64": frozenset({
        "crypto/md5", "crypto/sha1", "hash/crc32", "internal/cpu", "math", "math/big",
        *(f"crypto/internal/fips140/{name}" for name in (
            "aes", "aes/gcm", "bigmod", "edwards25519/field", "nistec", "sha256", "sha3", "sha512", "subtle",
        )),
    })
}  # fmt: skip

# Unless their Go assembly is compiled, these packages select their files as for another architecture.
_SUBSTITUTE_ARCHITECTURES = {
    "crypto/internal/boring/sig": "generic",
    "hash/crc32": "generic",
    "internal/abi": "generic",  # makes reflect pass arguments in a plain memory frame
    "internal/bytealg": "generic",
    "internal/cpu": "wasm",
    "math": "generic",
    "vendor/golang.org/x/sys/cpu": "wasm",
}


def get_host_architecture() -> str:
    """Return the GOARCH of this machine."""
    machine = os.uname().machine
    return _ARCHITECTURES_BY_MACHINE.get(machine, machine)


def has_go_assembly(architecture: str, library_path: str | None) -> bool:
    """Return whether the Go assembly of the library package `library_path` is compiled for `architecture`."""
    return library_path in _WITH_GO_ASSEMBLY.get(architecture, ())


def compute_build_tags(
    architecture: str, library_path: str | None = None, environment: GoEnvironment | None = None
) -> frozenset[str]:
    """Return the build tags of the library package `library_path`, or of a user's package if it is None.

    `environment` supplies GOFLAGS=-tags, GOEXPERIMENT, GOAMD64 and GOARM64. Without it, Go's defaults apply.
    """
    experiments = _get_experiments(environment)
    tags = _COMMON_TAGS.union(environment.get_user_tags() if environment else ())
    if library_path is None:
        experiments |= _REGISTER_ABI_EXPERIMENTS
        tags |= _get_feature_tags(architecture, environment)
    tags |= {f"goexperiment.{name}" for name in experiments}
    if has_go_assembly(architecture, library_path):
        return (tags - PURE_GO_TAGS) | {"linux", "unix", architecture}
    chosen = _SUBSTITUTE_ARCHITECTURES.get(library_path or "", architecture)
    return tags | PURE_GO_TAGS | ({"js", chosen} if chosen == "wasm" else {"linux", "unix", chosen})


def _get_experiments(environment: GoEnvironment | None) -> frozenset[str]:
    """Return the default experiments as modified by GOEXPERIMENT, without those of the register ABI."""
    experiments = _DEFAULT_EXPERIMENTS
    if environment:
        for word in filter(None, environment.get_setting("GOEXPERIMENT").split(",")):
            name = word.removeprefix("no")
            if word == "none":
                experiments = frozenset()
            elif not (environment.goroot / f"src/internal/goexperiment/exp_{name}_on.go").is_file():
                raise GocellError(f"unknown GOEXPERIMENT {name}")
            else:
                experiments = experiments | {name} if name == word else experiments - {name}
    return experiments - _REGISTER_ABI_EXPERIMENTS


def _get_feature_tags(architecture: str, environment: GoEnvironment | None) -> set[str]:
    """Return a tag such as amd64.v1 for the configured feature level, and for each level that it includes."""
    variable = f"GO{architecture.upper()}"
    setting = environment.get_setting(variable) if environment else ""
    if architecture == "amd64" and (level := re.fullmatch(r"v([1-4])", setting or "v1")):
        return {f"amd64.v{number}" for number in range(1, int(level[1]) + 1)}
    if architecture == "arm64" and (level := re.fullmatch(r"v(8\.\d|9\.[0-5])(,\w+)*", setting or "v8.0")):
        major, minor = map(int, level[1].split("."))
        highest_minors = {8: minor} if major == 8 else {8: min(minor + 5, 9), 9: minor}  # v9.0 includes v8.5
        return {
            f"arm64.v{each}.{number}" for each, last in highest_minors.items() for number in range(last + 1)
        }
    raise GocellError(f"invalid {variable}: {setting}")


def matches_file_name(filename: str, tags: Container[str]) -> bool:
    """Return whether `tags` satisfy the implicit constraint of a `filename` such as file_linux_amd64.go."""
    if filename.startswith(("_", ".")):
        return False
    suffixes = filename.partition(".")[0].removesuffix("_test").split("_")[1:]
    if suffixes and suffixes[-1] in _ARCHITECTURES and suffixes.pop() not in tags:
        return False
    return not suffixes or suffixes[-1] not in _SYSTEMS or suffixes[-1] in tags


def is_constraint_satisfied(constraint: str, tags: Container[str]) -> bool:
    """Evaluate `constraint`, the text after //go:build, under `tags`. Raise ValueError if it is malformed."""
    return evaluate_constraint(parse_constraint(constraint), tags)
