"""A machine that has never run gocell, and a full disk or damaged cache entries afterwards."""

import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from tests.conftest import run_command
from tests.support.jupyter import Kernel

pytestmark = pytest.mark.long

KERNEL_COUNT = 8
RENAME_AUDIT_HOOK = """import sys

def log_rename(event, args):
    if event == "os.rename":
        with open({log!r}, "a") as log:
            log.write(f"{{args[1]}}\\n")

sys.addaudithook(log_rename)
"""
PROGRAM = """package main

import ("container/list"; "fmt")

func main() { fmt.Println(list.New().PushBack(NUMBER).Value) }
"""


@pytest.fixture(scope="module")
def fresh_installation(install, tmp_path_factory):
    installed = install("wheel", "nbclient")
    env = {name: value for name, value in installed.env.items() if not name.startswith("GO")}
    kept = {name: installed.env[name] for name in ["GOCELL_CHANNEL"] if name in installed.env}
    return replace(installed, env=env | kept | {"GOCELL_CACHE": str(tmp_path_factory.mktemp("cache"))})


@pytest.fixture(scope="module")
def first_cell_results(fresh_installation, tmp_path_factory):
    """The replies of kernels that all start on the empty cache, and how often each entry was written."""
    directory = tmp_path_factory.mktemp("audit")
    (directory / "sitecustomize.py").write_text(RENAME_AUDIT_HOOK.format(log=str(directory / "log")))
    options = {
        "python": fresh_installation.get_program_path("python"),
        "env": fresh_installation.env | {"PYTHONPATH": str(directory)},
    }
    with ExitStack() as stack, ThreadPoolExecutor(KERNEL_COUNT) as threads:
        kernels = [stack.enter_context(Kernel(**options)) for _ in range(KERNEL_COUNT)]
        replies = list(
            threads.map(lambda n: kernels[n].run_checked(f"fmt.Println({n})"), range(KERNEL_COUNT))
        )
    return replies, Counter(map(Path, (directory / "log").read_text().splitlines()))


def test_kernels_on_an_empty_cache_share_the_work(first_cell_results):
    replies, writes = first_cell_results
    assert [reply.stdout for reply in replies] == [f"{n}\n" for n in range(KERNEL_COUNT)]
    compiled = [count for path, count in writes.items() if path.parent.name in ("code", "objects", "library")]
    assert len(compiled) > 50
    assert set(compiled) == {1}


def test_the_first_cell_shows_its_progress(first_cell_results):
    replies, _ = first_cell_results
    assert any("Downloading" in line for reply in replies for line in reply.progress)
    for reply in replies:
        assert "Go's library" in " ".join(reply.progress)
        assert "Compiling package" in " ".join(reply.progress)
        assert reply.progress[-1] == ""


def test_after_setup_no_network_is_needed(fresh_installation, first_cell_results):
    fresh_installation.run_program("gocell", "setup", "fmt")
    script = f'{shutil.which("ip")} link set lo up && exec "$@"'
    offline = [shutil.which("unshare"), "--map-root-user", "--net", "/bin/sh", "-c", script, "sh"]
    assert fresh_installation.execute_cells("fmt.Println(ring.New(3).Len())", wrapper=offline) == "3\n"


@pytest.fixture
def small_disk(tmp_path):
    """A file system that lasts only as long as the process in whose namespace it is mounted."""
    script = 'mount -t tmpfs -o size=100m,mode=700 tmpfs "$0" && echo mounted && cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path / "disk"]
    (tmp_path / "disk").mkdir()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "mounted\n"
        yield Path(f"/proc/{holder.pid}/root{tmp_path}/disk")


@pytest.fixture
def run_on_small_disk(fresh_installation, first_cell_results, small_disk, go_file):
    cache = Path(fresh_installation.env["GOCELL_CACHE"])
    shutil.copytree(cache / "entries", small_disk / "entries")
    goroot = fresh_installation.run_program("gocell", "env", "GOCELL_GOROOT").strip()
    env = fresh_installation.env | {"GOCELL_CACHE": str(small_disk), "GOCELL_GOROOT": goroot}

    def run_program(number):
        path = go_file(PROGRAM.replace("NUMBER", str(number)))
        return run_command([fresh_installation.get_program_path("gocell"), "run", path], env=env)

    return run_program


def test_a_full_disk_gives_no_wrong_result(run_on_small_disk, small_disk):
    filler, failures = small_disk / "filler", 0
    for free_bytes in (0, 8_000, 20_000, 50_000, 200_000):
        filler.unlink(missing_ok=True)
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - free_bytes))
        process = run_on_small_disk(free_bytes)
        if process.returncode:
            failures += 1
            assert (process.stdout, "No space left" in process.stderr, "Traceback" in process.stderr) == (
                "",
                True,
                False,
            )
        else:
            assert process.stdout == f"{free_bytes}\n"
    assert failures > 0
    filler.unlink()
    assert run_on_small_disk(1).stdout == "1\n"


def test_truncated_entries_give_no_wrong_result(run_on_small_disk, small_disk):
    """Those that one small package and the program add, so that few have to be made again."""
    before = set(small_disk.glob("entries/*/*"))
    assert run_on_small_disk(1).stdout == "1\n"
    added = sorted(set(small_disk.glob("entries/*/*")) - before)
    assert len(added) > 5
    for path in added:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        process = run_on_small_disk(1)
        assert (process.stdout, process.stderr) == ("1\n", ""), path
