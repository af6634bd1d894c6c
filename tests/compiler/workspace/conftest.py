import pytest

from gocell_compiler.workspace.jit import compiler_lock, policy
from gocell_compiler.workspace.jit.hotness import HotnessProfiler
from tests.compiler.workspace.notebook import Notebook


@pytest.fixture(scope="session")
def shared_notebook(goroot):
    notebook = Notebook()
    yield notebook
    notebook.workspace.close()


@pytest.fixture
def notebook(shared_notebook):
    shared_notebook.reset()
    shared_notebook.take_output()
    return shared_notebook


@pytest.fixture
def force_baseline_tier(monkeypatch):
    """Start even small cells in the baseline tier, let the JIT work without delay, and verify the SSA."""
    monkeypatch.setattr(policy, "_MAX_EAGER_INSTRUCTIONS", 0)
    monkeypatch.setattr(compiler_lock, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("GOCELL_VERIFY", "1")


@pytest.fixture
def tier_up_requests(monkeypatch):
    """Replace the hotness profiler with a list, from which the JIT's thread takes its requests."""
    requests = []
    monkeypatch.setattr(HotnessProfiler, "select_hot_code", lambda self: requests.pop() if requests else None)
    return requests
