from tests.compiler.workspace.conftest import notebook, shared_notebook  # noqa: F401
