"""A cache entry that is damaged or removed is rebuilt by whichever reader finds it."""

import pytest

from gocell.views.table import show
from gocell_compiler.driver.cache_entries import CODE, DamagedEntryError
from gocell_compiler.driver.programs import inspect_program
from gocell_compiler.driver.session import Session
from tests.compiler.workspace.notebook import Notebook

LIBRARY_SOURCE = "//go:noinline\nfunc Answer() int { return 42 }"


def flip_byte(path):
    """Keep the length, so that only the checksum reveals the damage. Return the original contents."""
    contents = path.read_bytes()
    middle = len(contents) // 2
    path.write_bytes(contents[:middle] + bytes([contents[middle] ^ 0xFF]) + contents[middle + 1 :])
    return contents


@pytest.fixture
def package(module):
    module.write_package("low", LIBRARY_SOURCE)
    module.write_package("main", 'import "./low"\nfunc main() { println(low.Answer()) }')
    return module.compile_program()[0].packages[-1]


@pytest.fixture
def notebook(module, monkeypatch):
    monkeypatch.chdir(module.directory)
    notebook = Notebook()
    yield notebook
    notebook.workspace.close()


@pytest.mark.parametrize("file", ["export_file", "object_file"])
def test_notebook_rebuilds_damaged_entry(package, notebook, file):
    path = getattr(package, file)
    contents = flip_byte(path)
    assert notebook.evaluate_cell(f'import "{package.path}"\nlow.Answer()') == "42"
    assert path.read_bytes() == contents


def test_new_worker_rebuilds_entries_removed_since_import(package, notebook):
    notebook.evaluate_cell(f'import "{package.path}"\nfunc answer() int {{ return low.Answer() }}')
    package.object_file.unlink()
    package.export_file.unlink()
    notebook.kill_worker()
    assert notebook.evaluate_cell("answer()") == "42"


def test_program_rebuilds_damaged_entries(package, module, gocell):
    for path in (package.export_file, package.object_file, package.store.get_entry_path(CODE, package.key)):
        flip_byte(path)
    module.write_package("main", 'import "./low"\nfunc main() { println(low.Answer() + 1) }')
    assert gocell("run", module.directory).stderr == "43\n"


def test_build_process_reports_damaged_entry(package, module):
    flip_byte(package.store.get_entry_path(CODE, package.key))
    package.object_file.unlink()
    assert module.compile_program()[0].packages[-1].read_object()


def test_link_view_rebuilds_damaged_object(package, module):
    contents = flip_byte(package.object_file)
    with Session() as session:
        show("link", inspect_program(session, [module.directory]))
    assert package.object_file.read_bytes() == contents


def test_entry_that_stays_damaged_is_an_error(empty_store):
    def read_entries():
        raise DamagedEntryError("objects/key")

    with pytest.raises(DamagedEntryError, match="objects/key is missing or damaged"):
        Session(store=empty_store).call_with_repair(read_entries)
