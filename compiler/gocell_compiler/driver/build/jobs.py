"""The front-end and back-end jobs of an imported package. Each writes its result to the cache.

The result key hashes the package's source and the export entries that its compilation read. So an edit to a
package recompiles only the importers that read an entry which the edit changed.
"""

import marshal
import pickle
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from ...cache import Store, compute_digest
from ...llvm.assembler import assemble_object
from ...llvm.request import Request
from ...llvm.targets import HOST, Target
from ...load import PackageSource
from ...ssagen.interfaces import collect_interface_keys
from ..cache_entries import (
    CODE,
    EXPORTS,
    OBJECTS,
    READS,
    BuiltPackage,
    compute_object_key,
    read_entry,
)
from ..compile.package import Compilation
from ..compile.stages import configure_for_compilation
from ..exportdata.reader import ExportDataCache, ExportReader
from ..exportdata.writer import encode_exports
from ..options import CompileOptions
from ..timings import Timings
from ..versions import get_imports_version
lazy from ...llvm.compile import compile_request  # loads LLVM, which only a build process may do
lazy from ..compile.backend import compile_object

# These packages and their subpackages spend their time in system calls, handshakes or other packages.
_COLD_PACKAGES = (
    "os", "syscall", "internal/syscall", "internal/poll", "io/fs", "testing", "flag", "debug", "database",
    "net", "mime", "encoding/asn1", "encoding/pem", "vendor/golang.org/x/net", "vendor/golang.org/x/text",
    "vendor/golang.org/x/crypto/cryptobyte", "crypto/tls", "crypto/x509", "crypto/ecdsa", "crypto/ecdh",
    "crypto/elliptic", "crypto/hpke", "crypto/rsa", "crypto/internal/fips140/ecdsa",
)  # fmt: skip


def get_optimization_levels(path: str) -> tuple[int, int]:
    """Return the levels of the SSA passes and of LLVM for the package `path`.

    The lower pair of levels compiles in under half the time.
    """
    is_cold = path.startswith("runtime/") or any(f"{path}/".startswith(f"{top}/") for top in _COLD_PACKAGES)
    return (2, 1) if is_cold else (3, 2)


@dataclass(frozen=True, slots=True)
class FrontEndJob:
    """Compiles a package's source to export data and, unless `declarations_only`, to LLVM IR."""

    store: Store
    source: PackageSource
    resolved: dict[str, str]  # the resolved path of each import
    dependencies: list[BuiltPackage]  # the transitive imports
    declarations_only: bool
    target: Target

    @property
    def source_key(self) -> str:
        """The digest of the compiler and the source. Unlike the result key, it excludes the imports."""
        return compute_digest(
            get_imports_version(self.target.name), self.source.fingerprint, str(self.declarations_only)
        )

    def find_cached_key(self, imports: ExportReader) -> str | None:
        """Return the result key if the cache has a result that is valid with `imports`, or else None."""
        reads = self.store.read_entry(READS, self.source_key)
        if reads is None:
            return None
        key = compute_digest(self.source_key, imports.hash_entries(marshal.loads(reads)))
        is_complete = self.store.has_entry(EXPORTS, key) and (
            self.declarations_only or self.store.has_entry(CODE, key)
        )
        return key if is_complete else None

    def run_job(self, export_cache: ExportDataCache, timings: Timings) -> str:
        """Compile the package unless another process has done so, and return the result key."""
        imports = ExportReader(self.dependencies, export_cache)
        with self.store.lock_entry(READS, self.source_key), configure_for_compilation():
            return self.find_cached_key(imports) or self._compile_package(imports, timings)

    def _compile_package(self, imports: ExportReader, timings: Timings) -> str:
        """Run the front end, write its results to the cache, and return the result key."""
        level, _ = get_optimization_levels(self.source.path)
        options = CompileOptions(level, polls=True)  # a notebook that imports it must be able to interrupt it
        compilation = Compilation(self.source, imports, options, timings, target=self.target)
        checked = compilation.check_files(
            compilation.parse_files(), lambda path: imports.get_package(self.resolved.get(path, path))
        )
        lowered, ir = (None, "") if self.declarations_only else compilation.emit_llvm_ir(checked)
        with timings.measure_stage("export"):
            summaries, symbols = (lowered.summaries, lowered.list_symbols()) if lowered else ({}, [])
            asserted = collect_interface_keys(lowered.asserted_interfaces if lowered else ())
            exports = encode_exports(checked.package, imports.decoded, summaries, symbols, asserted)
            key = compute_digest(self.source_key, imports.hash_entries(imports.requested_keys))
            if lowered:
                self.store.write_entry(CODE, key, zlib.compress(pickle.dumps((ir, lowered.data)), 1))
            self.store.write_entry(EXPORTS, key, exports)
            self.store.write_entry(READS, self.source_key, marshal.dumps(list(imports.requested_keys)))
        return key


@dataclass(frozen=True, slots=True)
class BackEndJob:
    """Compiles a package's cached LLVM IR and data to the object that the linker loads."""

    package: BuiltPackage
    target: Target
    assembly: str  # assembled separately for a foreign target; the host's IR already includes it

    def run_job(self, export_cache: ExportDataCache, timings: Timings) -> str:
        """Build the object unless it is cached, and return the result key."""
        store, key, path = self.package.store, self.package.key, self.package.path

        def build_object() -> bytes:
            ir, data = pickle.loads(zlib.decompress(read_entry(store, CODE, key)))
            request = Request(ir, get_optimization_levels(path)[1], target=self.target.name)
            is_assembled_separately = self.assembly and self.target != HOST
            elfs = [assemble_object(self.assembly, self.target)] if is_assembled_separately else []
            obj = compile_object(path, [request], data, timings, _compile_in_process, store, extra_elfs=elfs)
            return obj.to_bytes()

        with configure_for_compilation():
            store.get_or_build(OBJECTS, compute_object_key(key), build_object)
        return key


type BuildJob = FrontEndJob | BackEndJob


def _compile_in_process(requests: Iterable[Request]) -> list[bytes]:
    """Run LLVM on `requests` in this process, which must be a build process because LLVM may abort."""
    return [compile_request(request) for request in requests]
