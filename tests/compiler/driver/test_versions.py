"""The digest of each stage covers every module that can change the stage's output."""

import pytest

from gocell_compiler.driver import versions
from gocell_compiler.support.graphs import find_reachable
from tests.support.import_graph import build_import_graph

# These store, measure or describe results without computing any, so their imports are not followed.
BOOKKEEPING = (
    "cache", "driver/artifacts.py", "driver/cache_entries.py", "driver/timings.py", "driver/versions.py",
    "support/errors.py",
)  # fmt: skip
# A key also includes the keys of its inputs, and therefore the digests of the earlier stages.
FRONT_END = versions.FRONT_END_SOURCES
OBJECT = (*FRONT_END, *versions.MACHINE_CODE_SOURCES, *versions.OBJECT_SOURCES)
IMAGE = (*OBJECT, *versions.IMAGE_SOURCES)


@pytest.fixture(scope="module")
def import_graph():
    """The compiler's import graph, with each module as a path like those in `versions`."""

    def get_path(module):
        return module.removeprefix("gocell_compiler.").replace(".", "/") + ".py"

    return {get_path(name): set(map(get_path, imported)) for name, imported in build_import_graph().items()}


def is_listed(path, sources):
    return any(path == source or path.startswith(f"{source}/") for source in sources)


@pytest.mark.parametrize(
    ("entry_module", "sources"),
    [
        ("driver/compile/package.py", FRONT_END),
        ("driver/exportdata/writer.py", FRONT_END),
        ("llvm/child.py", versions.MACHINE_CODE_SOURCES),
        ("driver/compile/backend.py", OBJECT),
        ("driver/build/jobs.py", OBJECT),
        ("link/executable.py", IMAGE),
    ],
)
def test_key_covers_transitive_imports(import_graph, entry_module, sources):
    def get_imports(path):
        return [imported for imported in import_graph[path] if not is_listed(imported, BOOKKEEPING)]

    modules = find_reachable([entry_module], get_imports)
    assert len(modules) > 1
    assert [path for path in modules if not is_listed(path, sources)] == []
