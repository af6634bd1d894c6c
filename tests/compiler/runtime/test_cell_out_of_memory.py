"""A cell that exhausts the heap or its stack fails without ending the worker. The limits are small."""

import os
import re
from pathlib import Path
from resource import RLIMIT_AS, RLIMIT_DATA, setrlimit

import pytest

from gocell_compiler.worker import client
from gocell_compiler.workspace.workspace import Workspace
from tests.support.jupyter import Kernel

from .cells import evaluate_cell

LIMIT_MEGABYTES = 240
LIMIT_NAMES = {
    "ulimit -v": "the limit on address space (ulimit -v)",
    "ulimit -d": "the limit on data size (ulimit -d)",
    "cgroup": "the cgroup's memory limit",
}
DECLARATIONS = """
type node struct { next *node; payload *string }
var list *node
var table map[int]int
var indirectTable map[int][200]int
var mutex sync.Mutex
kept := 4
func recurse(n int) int { table[n%64] = n; return recurse(n+1) + recurse(n+2) }
func leakLocally() { var own *node; for { own = &node{next: own}; runtime.KeepAlive(own) } }
func countEntries[V any](m map[int]V) (count int) { for key := range m { _ = m[key]; count++ }; return }
"""
RESET = "list, table, indirectTable = nil, map[int]int{}, map[int][200]int{}"
# By name: a cell that exhausts memory, and a condition that must hold afterwards.
CASES = {
    "small objects": ("for { list = &node{list, new(string)} }", "list.next.payload != nil"),
    "map growth": (
        "for i := 0; ; i++ { table[i] = i }",
        "table[0] = 1; countEntries(table) == len(table) && table[1000] == 1000",
    ),
    "large map elements": (
        "for i := 0; ; i++ { indirectTable[i] = [200]int{i} }",
        "countEntries(indirectTable) == len(indirectTable) && indirectTable[len(indirectTable)-1][0] > 0",
    ),
    "under a lock": (
        "func() { mutex.Lock(); defer mutex.Unlock(); for { list = &node{next: list} } }()",
        "defer mutex.Unlock(); mutex.TryLock()",
    ),
    "several goroutines": (
        "for range 4 { go leakLocally() }\ntime.Sleep(time.Hour)",
        "len(make([]byte, kept<<23)) > 0",
    ),
    "one large object": ("block := make([]byte, kept<<27)", "block == nil"),
    "stack": ("recurse(0)", "table[0] = 1; countEntries(table) == 64"),
    "goroutines": ("for { go time.Sleep(time.Hour) }", "len(make([]byte, kept<<10)) > 0"),
}


@pytest.fixture(scope="module")
def start_workspace(tmp_path_factory):
    """A function that returns the workspace for a kind of limit, and starts it on first use."""
    workspaces = {}

    def get_or_start(limit):
        if limit in workspaces:
            return workspaces[limit]
        with pytest.MonkeyPatch.context() as patch:
            if limit == "cgroup":  # a simulated one, with no other process in it
                stat_path = tmp_path_factory.mktemp("cgroup") / "memory.stat"
                stat_path.write_text("anon 0\nfile 999999999\n")
                patch.setattr(client, "find_cgroup_memory_limit", lambda: (LIMIT_MEGABYTES << 20, stat_path))
            option = limit if limit != "cgroup" else "ulimit -d"  # for "cgroup", only a safety net
            size = LIMIT_MEGABYTES << (10 if limit != "cgroup" else 13)
            patch.setenv("GOCELL_WORKER_PREFIX", f"""bash -c '{option} {size} && exec "$@"' bash""")
            workspaces[limit] = Workspace()
            evaluate_cell(workspaces[limit], DECLARATIONS)
        return workspaces[limit]

    yield get_or_start
    for workspace in workspaces.values():
        workspace.close()


def assert_out_of_memory(workspace, code, limit):
    headline = workspace.run_cell(code).error.message.splitlines()[0]
    assert headline.startswith("fatal error: out of memory")
    assert headline.endswith(f"{LIMIT_NAMES[limit]} of {LIMIT_MEGABYTES} MB")


@pytest.mark.parametrize(
    ("limit", "case"),
    [("ulimit -d", "small objects"), *((limit, case) for limit in ("ulimit -v", "cgroup") for case in CASES)],
)
def test_exhaustion_keeps_variables(start_workspace, limit, case):
    workspace, (code, condition) = start_workspace(limit), CASES[case]
    evaluate_cell(workspace, RESET)
    assert_out_of_memory(workspace, code, limit)
    assert evaluate_cell(workspace, condition) == "true"
    assert evaluate_cell(workspace, "kept") == "4"
    status = Path(f"/proc/{workspace.worker_pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) < LIMIT_MEGABYTES << 10


def test_repeating_a_leak_keeps_variables(start_workspace):
    workspace = start_workspace("ulimit -d")
    for _ in range(5):
        assert_out_of_memory(workspace, CASES["small objects"][0], "ulimit -d")
    evaluate_cell(workspace, RESET)
    assert evaluate_cell(workspace, "len(make([]byte, kept<<23))") == str(32 << 20)


def test_background_goroutine_survives_a_cell_that_exhausts_memory(start_workspace):
    workspace = start_workspace("ulimit -d")
    evaluate_cell(workspace, RESET)
    evaluate_cell(
        workspace,
        """quit := make(chan bool)
        var latest []byte
        go func() {
            for {
                select {
                case <-quit: return
                case <-time.After(time.Millisecond): latest = make([]byte, kept<<13)
                }
            }
        }()""",
    )
    assert_out_of_memory(workspace, CASES["small objects"][0], "ulimit -d")
    assert evaluate_cell(workspace, "quit <- true; kept") == "4"


def test_whole_program_that_exhausts_memory_keeps_variables(start_workspace):
    workspace = start_workspace("ulimit -v")
    evaluate_cell(workspace, RESET)
    program = "package main\nvar all [][]byte\nfunc main() { for { all = append(all, make([]byte, 999)) } }"
    assert_out_of_memory(workspace, program, "ulimit -v")
    assert evaluate_cell(workspace, "kept") == "4"


@pytest.mark.parametrize(("resource_kind", "kilobytes"), [(RLIMIT_AS, 2_000_000), (RLIMIT_DATA, 4_500_000)])
def test_kernel_runs_under_the_limit(goroot, resource_kind, kilobytes):
    environment = {**os.environ, "GOCELL_DEBUG": "overcommit"}  # the block is never touched
    with Kernel(
        env=environment, preexec_fn=lambda: setrlimit(resource_kind, (kilobytes << 10,) * 2)
    ) as kernel:
        kernel.run_checked("func descend(n int) int { if n == 0 { return 0 }; return descend(n-1)*3 ^ n }")
        assert kernel.run_checked("descend(3_000_000) != 0").result == "true"
        size = kilobytes * 1024 * 8 // 10
        assert kernel.run_checked(f"block := make([]byte, {size})\nlen(block)").result == str(size)
        assert kernel.run_checked('package main\nfunc main() { println("program") }').stderr == "program\n"
