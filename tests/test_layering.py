"""The import graph: packages form layers, and only recursive descent forms cycles.

Lazy imports count like any other.
"""

import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from tests.support.import_graph import build_import_graph, list_modules

# The subpackages of each package. One may import only those before it.
LAYERS = {
    "": "gocell_compiler gocell",
    "gocell_compiler": "support cache source syntax types abi check plus load ssa ssagen datagen passes llvm "
    "link driver interp worker workspace",
    "gocell_compiler.passes": "analysis scalar loops calls escape lowering",
    "gocell_compiler.llvm": "goasm",
    "gocell_compiler.driver": "exportdata compile build",
    "gocell_compiler.workspace": "jit semantic codegen execution tools",
    "gocell_compiler.workspace.tools": "export",
    "gocell": "views output lab interop commands editor jupyter",
}
# Their modules follow the grammar, in which expressions, statements and types contain each other.
RECURSIVE_DESCENT = {f"gocell_compiler.{name}" for name in ("syntax", "check", "ssagen", "plus")}


@pytest.fixture(scope="module")
def imports():
    return build_import_graph()


def collapse_graph(imports, package):
    """Return the import graph between the children of `package`, with each subpackage as one node."""
    prefix = package and f"{package}."
    graph = defaultdict(set)
    for importer, imported_modules in imports.items():
        for imported in imported_modules:
            if importer.startswith(prefix) and imported.startswith(prefix):
                tail, head = (name.removeprefix(prefix).partition(".")[0] for name in (importer, imported))
                graph[tail] |= {head} - {tail}
    return graph


PACKAGES = sorted({package for _, package, _ in list_modules()})


def test_every_package_is_a_layer():
    listed = [f"{parent}.{name}".lstrip(".") for parent, names in LAYERS.items() for name in names.split()]
    assert sorted(listed) == PACKAGES


@pytest.mark.parametrize("package", LAYERS)
def test_subpackages_import_only_earlier_layers(imports, package):
    layers, graph = LAYERS[package].split(), collapse_graph(imports, package)
    violations = [
        f"{layer} imports {later}"
        for index, layer in enumerate(layers)
        for later in layers[index + 1 :]
        if later in graph[layer]
    ]
    assert violations == []


@pytest.mark.parametrize("package", [name for name in PACKAGES if name not in RECURSIVE_DESCENT])
def test_package_has_no_import_cycle(imports, package):
    graph = collapse_graph(imports, package)
    assert set(TopologicalSorter(graph).static_order()) >= set(graph)  # raises CycleError, with the cycle


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("gocell.jupyter.kernel", {"llvmlite", "pygraphviz", "rattler"}),
        ("gocell.commands.terminal", {"llvmlite", "IPython", "rattler", "gocell_compiler.driver"}),
    ],
)
def test_heavy_libraries_are_not_imported_at_start(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert heavy & set(loaded.split()) == set()
