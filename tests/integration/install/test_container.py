"""A JupyterHub pod: 1 GB of memory, on a node with many processors."""

import os
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.support.jupyter import Kernel

pytestmark = pytest.mark.long

MEMORY_LIMIT = 1 << 30
SERVER_MEMORY = 200 << 20  # allowance for the Jupyter server, which shares the pod


def measure_anonymous_memory(root_process):
    total = 0
    for process in (root_process, *root_process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            total += memory.rss - memory.shared
    return total


def test_first_import_stays_within_the_memory_limit(goroot, tmp_path):
    """The kernel sees a simulated cgroup, which reports its real usage."""
    cgroup = tmp_path / "cgroup"
    cgroup.mkdir()
    (cgroup / "memory.max").write_text(str(MEMORY_LIMIT))
    launcher = tmp_path / "python"
    script = 'mount --bind "$0" /sys/fs/cgroup && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(cgroup), sys.executable]
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    launcher.chmod(0o755)
    env = {"GOCELL_CACHE": str(tmp_path / "cache"), "GOCELL_GOROOT": str(goroot), "PYTHON_CPU_COUNT": "64"}

    peak = 0
    with Kernel(python=launcher, env=os.environ | env) as kernel, ThreadPoolExecutor() as threads:
        process = psutil.Process(kernel.manager.provisioner.pid)
        replies = threads.submit(
            lambda: [kernel.run_checked("fmt.Print(1)"), kernel.run_checked("http.StatusText(200)")]
        )
        while not replies.done():
            in_use = SERVER_MEMORY + measure_anonymous_memory(process)
            peak = max(peak, in_use)
            (cgroup / "draft").write_text(f"anon {in_use}\n")
            (cgroup / "draft").replace(cgroup / "memory.stat")
            time.sleep(0.05)
    print(f"peak: {peak >> 20} MB")
    first, second = replies.result()
    assert (first.stdout, second.result) == ("1", '"OK"')
    assert peak < MEMORY_LIMIT
