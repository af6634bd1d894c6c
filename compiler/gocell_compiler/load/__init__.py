"""The loader: finds and reads the source of packages.

Input: an import path, a package pattern, or a program's files. Output: a `PackageSource`, with the files that
the build constraints select, their overlays and their embedded files. The entry point is `Loader`.

Modules, in reading order
    loader, sources                 `Loader` and `PackageSource`
    import_paths                    which import paths are valid, and for which importers
    package_files                   reads one package's directory
    selection, headers, constraints select files by build constraint, without parsing them
    overlays                        replaces individual declarations of library packages
    embedding, embed_patterns       //go:embed
    revisions                       distinct paths for the edited versions of a package
Go's library
    goroot, download                locate or download it
    index                           its packages by name, for automatic imports
Modules in Go's sense
    module_context, modules         the module that encloses the main package
    resolver, go_command, fetch     resolve and download packages with the go command
    environment, build_info         Go's settings, and an executable's build metadata
Tests
    patterns                        expands patterns such as ./...
    testing, registrations          load test files, and generate the main package that runs them
Utilities
    fingerprints                    hashes gocell's own files for cache keys
    plus_hint                       suggests Go+ after an error
"""

from .goroot import find_goroot
from .import_paths import strip_revision
from .loader import Loader
from .sources import PackageSource

__all__ = ["Loader", "PackageSource", "find_goroot", "strip_revision"]
