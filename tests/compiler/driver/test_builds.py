"""Builds of imported packages: what is recompiled, in which order, and how errors are reported."""

import gc
import os
import re
import subprocess
import sys

import pytest

from gocell_compiler.driver.build.graph import compute_initialization_order
from gocell_compiler.driver.internal_errors import InternalCompilerError
from gocell_compiler.driver.programs import check_program, compile_program, inspect_program
from gocell_compiler.driver.session import Session
from gocell_compiler.passes import manager
from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.support.errors import GocellError

LOW_TEMPLATE = """
const Limit = %d
func Small() int { return %d }
//go:noinline
func Large() int { return %d }
"""


@pytest.fixture
def layered_module(module):
    module.write_package("low", LOW_TEMPLATE % (1, 2, 3))
    module.write_package("limit", 'import "./low"\nfunc F() int { return low.Limit }')
    module.write_package("calls", 'import "./low"\nfunc F() int { return low.Small() + low.Large() }')
    module.write_package(
        "main", 'import ("./limit"; "./calls")\nfunc main() { println(limit.F(), calls.F()) }'
    )
    assert module.compile_program()[1] == ["calls", "limit", "low", "main"]
    return module


def test_edit_recompiles_only_dependent_packages(layered_module, gocell):
    assert layered_module.compile_program()[1] == []
    for numbers, compiled in [
        ((1, 2, 4), ["low", "main"]),
        ((1, 5, 4), ["calls", "low", "main"]),
        ((6, 5, 4), ["limit", "low", "main"]),
        ((1, 2, 3), ["main"]),
    ]:
        layered_module.write_package("low", LOW_TEMPLATE % numbers)
        assert layered_module.compile_program()[1] == compiled
        assert gocell("run", layered_module.directory).stderr == f"{numbers[0]} {numbers[1] + numbers[2]}\n"


@pytest.mark.parametrize("file", ["export_file", "object_file"])
def test_truncated_cache_entry_is_rebuilt(layered_module, file):
    path = getattr(layered_module.compile_program()[0].packages[-1], file)
    whole = path.read_bytes()
    path.write_bytes(whole[:-20])
    assert layered_module.compile_program()[1] == ["limit"]
    assert path.read_bytes() == whole


def test_packages_come_after_their_imports_and_the_runtime(layered_module):
    paths = [package.path.rpartition("/")[2] for package in layered_module.compile_program()[0].packages]
    assert paths[-4:] == ["runtime", "low", "calls", "limit"]


def test_lowest_path_without_pending_imports_is_initialized_first():
    assert compute_initialization_order({"a": ["z", "done"], "b": [], "z": []}) == ["b", "z", "a"]


def test_background_packages_are_compiled_after_the_first_build(module):
    module.write_package("now", "var X int")
    module.write_package("main", 'import "./now"\nfunc main() { now.X++ }')
    package = "container/ring"
    with Session(background_packages=[package]) as session:
        compile_program(session, [module.directory])
        session.background.thread.join()
    with Session() as session:
        assert session.get_graph(declarations_only=False).compute_closure([package])[-1].is_finished


def test_progress_is_reported_only_on_a_cache_miss(module):
    module.write_package("a", "var X int")
    module.write_package("main", 'import "./a"\nfunc main() { a.X++ }')
    with Session() as session:
        session.build_packages([])
    reports = []
    module.compile_program(reports.append)
    assert reports[0] == (0, 1, (f"{module.name}/a",))
    assert reports[-1] == (1, 1, ())
    module.compile_program(pytest.fail)


def test_interrupted_build_can_be_resumed(module):
    def interrupt_build(progress):
        if progress.active:
            session.progress = None
            raise KeyboardInterrupt

    module.write_package("a", "var X int")
    with Session(interrupt_build) as session:
        session.loader.main_directory = module.directory
        with pytest.raises(KeyboardInterrupt):
            session.build_packages([f"{module.name}/a"])
        assert session.build_packages([f"{module.name}/a"])[-1].object_file.is_file()


def test_errors_of_independent_packages_are_all_reported(module):
    module.write_package("a", "var X int = y")
    module.write_package("b", "var X int = z")
    module.write_package("main", 'import (_ "./a"; _ "./b")\nfunc main() {}')
    with pytest.raises(CompileError, match=r"a/x.go:2:13: undefined: y\n.*b/x.go:2:13: undefined: z"):
        module.compile_program()
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'import _ "./a"\nfunc main() {}',
            r"x.go:2:10: .*import cycle not allowed: \S+a imports \S+b imports",
        ),
        ('import _ "./c"\nfunc main() {}', r"x.go:2:10: could not import .*c .package nowhere is not in std"),
        ("func other() {}", "function main is undeclared in the main package"),
    ],
)
def test_programs_that_cannot_be_built(module, text, message):
    module.write_package("a", 'import _ "./b"')
    module.write_package("b", 'import _ "./a"')
    module.write_package("c", 'import _ "nowhere"')
    module.write_package("main", text)
    with pytest.raises(GocellError, match=message):
        module.compile_program()


def test_checking_generates_no_code(go_file, empty_store, goroot, monkeypatch):
    monkeypatch.setenv("GOCELL_GOROOT", str(goroot))
    path = go_file('package p\nimport "unicode/utf8"\nconst C = utf8.UTFMax')
    with Session(store=empty_store) as session:
        assert check_program(session, [path]).package.scope.get_object("C").value == 4
    assert not empty_store.get_entry_path("code", "").exists()


def test_internal_error_names_its_stage_and_function(go_file, monkeypatch):
    def raise_key_error(function):
        return {}[function.symbol]

    monkeypatch.setattr(
        manager,
        "compute_reverse_postorder",
        lambda f: raise_key_error(f) if "victim" in f.symbol else f.blocks,
    )
    with Session() as session:
        artifacts = inspect_program(session, [go_file("package main\nfunc victim() {}")])
    assert isinstance(artifacts.error, InternalCompilerError)
    assert str(artifacts.error).startswith("internal compiler error in stage passes, function main.victim:")
    assert artifacts.checked is not None


def test_warm_build_reads_no_source_and_imports_no_compiler():
    script = """if True:
        import sys
        from gocell_compiler.driver.session import Session
        session = Session()
        if sys.argv[1:]:
            session.loader.load_package = None
        session.build_packages(["errors"])
        print([name for name in ("gocell_compiler.check", "llvmlite.binding") if name in sys.modules])
    """
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    warm = subprocess.run([sys.executable, "-c", script, "warm"], check=True, capture_output=True, text=True)
    assert warm.stdout == "[]\n"


def test_cached_program_imports_no_stage(go_file, gocell):
    path = go_file("package main\nfunc main() {}")
    assert gocell("run", path).returncode == 0
    import_log = gocell("run", path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    packages = set(re.findall(r"gocell_compiler\.(\w+)", import_log))
    assert "driver" in packages
    assert packages.isdisjoint({"types", "check", "plus", "ssa", "ssagen", "datagen", "passes"})
