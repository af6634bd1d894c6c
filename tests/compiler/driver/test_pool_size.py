"""The build pool's size under the limits of a container."""

import os

import pytest

from gocell_compiler.driver.build.pool import choose_pool_size
from gocell_compiler.support.resources import get_available_memory, get_processor_count

MB = 1 << 20
VERSION_1 = {
    "proc/self/cgroup": "4:memory:/pod/container\n1:cpu,cpuacct:/pod/container\n0::/\n",
    "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "250000\n",
    "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/cpu/pod/cpu.cfs_quota_us": "-1\n",
    "sys/fs/cgroup/cpu/pod/cpu.cfs_period_us": "100000\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{1024 * MB}\n",
    "sys/fs/cgroup/memory/memory.stat": f"rss 5\ntotal_cache {600 * MB}\ntotal_rss {300 * MB}\n",
}
VERSION_2 = {
    "proc/self/cgroup": "0::/pod/container\n",
    "sys/fs/cgroup/pod/cpu.max": "250000 100000\n",
    "sys/fs/cgroup/pod/memory.max": f"{1024 * MB}\n",
    "sys/fs/cgroup/pod/memory.stat": f"anon {300 * MB}\nfile {600 * MB}\n",
    "sys/fs/cgroup/pod/container/cpu.max": "max 100000\n",
    "sys/fs/cgroup/pod/container/memory.max": "max\n",
}


@pytest.mark.parametrize(
    ("files", "processor_count", "available_mb", "pool_size"),
    [(VERSION_1, 3, 724, 1), (VERSION_2, 3, 724, 1), ({"proc/self/cgroup": "0::/\n"}, 64, 65536, 8)],
)
def test_limits_of_the_cgroup(
    go_file, tmp_path, monkeypatch, files, processor_count, available_mb, pool_size
):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    for name, text in (files | {"proc/meminfo": "MemFree: 1 kB\nMemAvailable: 67108864 kB\n"}).items():
        go_file(text, name)
    limits = get_processor_count(tmp_path), get_available_memory(tmp_path)
    assert limits == (processor_count, available_mb * MB)
    assert choose_pool_size(*limits) == pool_size


@pytest.mark.parametrize(
    ("available_memory", "expected"), [(None, 3), (4000 * MB, 3), (900 * MB, 2), (-1, 1)]
)
def test_pool_has_at_least_one_process(available_memory, expected):
    assert choose_pool_size(3, available_memory) == expected


def test_without_proc_only_affinity_limits(tmp_path):
    assert (get_processor_count(tmp_path), get_available_memory(tmp_path)) == (os.process_cpu_count(), None)
