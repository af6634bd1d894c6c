"""The import graph of gocell's source, lazy imports included."""

import ast
from importlib.util import resolve_name

from tests.support.paths import REPOSITORY


def list_modules():
    """Yield the name, the containing package and the path of each source module."""
    for root in (REPOSITORY / "compiler", REPOSITORY / "kernel"):
        for path in sorted(root.rglob("*.py")):
            package = ".".join(path.relative_to(root).parent.parts)
            yield f"{package}.{path.stem}", package, path


def build_import_graph():
    """Map each source module to those that it imports. A package's own module is PACKAGE.__init__."""
    modules = list(list_modules())
    names = {name for name, _, _ in modules}
    graph = {name: set() for name in names}
    for name, package, path in modules:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                graph[name].update(resolve_import(node, package, names))
    return graph


def resolve_import(node, package, module_names):
    """Yield the members of `module_names` that the import statement `node` in `package` reads."""
    for alias in node.names:
        targets = [alias.name]
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            targets = [f"{base}.{alias.name}", base]
        candidates = [name for target in targets for name in (target, f"{target}.__init__")]
        yield from [name for name in candidates if name in module_names][:1]
