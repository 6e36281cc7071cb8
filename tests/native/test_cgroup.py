"""The limits of Linux's control groups, read from folders of mock files."""

import pytest

from support import run

OTHER_MOUNT = "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"


def v2_mount(top="/", folder="/sys/fs/cgroup"):
    return f"30 22 0:26 {top} {folder} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"


def v1_mounts(top="/"):
    return "".join(
        f"3{i} 22 0:3{i} {top} /sys/fs/cgroup/{names} ro master:1 - cgroup cgroup rw,{names}\n"
        for i, names in enumerate(["cpuset", "cpu,cpuacct", "memory"])
    )


@pytest.fixture
def limits(built, tmp_path):
    """(cores, memory) for these lines of /proc/self, and these files under /sys/fs/cgroup."""

    def read(groups, mounts, files):
        texts = {f"sys/fs/cgroup/{name}": f"{text}\n" for name, text in files.items()}
        texts |= {"proc/self/cgroup": groups, "proc/self/mountinfo": OTHER_MOUNT + mounts}
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        words = run(built("cgroup"), tmp_path).stdout.split()
        return tuple(None if word == "None" else int(word) for word in words)

    return read


@pytest.mark.parametrize(
    ("quota", "cores"),
    [("200000 100000", 2), ("250000 100000", 3), ("1000 100000", 1), ("max 100000", None)],
)
def test_a_quota_is_rounded_up_to_whole_cores(limits, quota, cores):
    files = {"cpu.max": quota, "memory.max": 1 << 30}
    assert limits("0::/\n", v2_mount(), files) == (cores, 1 << 30)


def test_the_lowest_limit_among_a_groups_ancestors_binds_it(limits):
    files = {
        "a/cpu.max": "300000 100000",
        "a/b/cpu.max": "max 100000",
        "a/b/c:d/cpu.max": "400000 50000",
        "a/memory.max": 9000,
        "a/b/c:d/memory.max": 7000,
        "a/other/cpu.max": "100000 100000",
    }
    assert limits("0::/a/b/c:d\n", v2_mount(), files) == (3, 7000)


def test_v1_has_a_group_for_each_controller_beside_an_idle_v2(limits):
    groups = "5:cpuset:/x\n4:memory:/m/n\n3:cpu,cpuacct:/c\n0::/\n"
    files = {
        "cpu,cpuacct/cpu.cfs_quota_us": -1,
        "cpu,cpuacct/cpu.cfs_period_us": 100000,
        "cpu,cpuacct/c/cpu.cfs_quota_us": 400000,
        "cpu,cpuacct/c/cpu.cfs_period_us": 100000,
        "cpu,cpuacct/x/cpu.cfs_quota_us": 100000,
        "cpu,cpuacct/x/cpu.cfs_period_us": 100000,
        "memory/m/memory.limit_in_bytes": 5000,
        "memory/m/n/memory.limit_in_bytes": 9223372036854771712,
    }
    assert limits(groups, v1_mounts() + v2_mount("/", "/sys/fs/cgroup/unified"), files) == (4, 5000)


def test_a_container_may_have_only_its_own_group_mounted(limits):
    groups = "4:memory:/docker/1f/job\n3:cpu,cpuacct:/docker/1f\n"
    files = {
        "cpu,cpuacct/cpu.cfs_quota_us": 150000,
        "cpu,cpuacct/cpu.cfs_period_us": 100000,
        "memory/memory.limit_in_bytes": 5000,
        "memory/job/memory.limit_in_bytes": 4000,
    }
    assert limits(groups, v1_mounts("/docker/1f"), files) == (2, 4000)


@pytest.mark.parametrize(("group", "top"), [("/ab", "/a"), ("/../b", "/"), ("/", "/..")])
def test_a_mount_that_does_not_hold_the_group_sets_no_limit(limits, group, top):
    files = {"cpu.max": "100000 100000", "memory.max": 5000}
    assert limits(f"0::{group}\n", v2_mount(top), files) == (None, None)


def test_a_mounts_paths_may_have_spaces(limits):
    mount = v2_mount(r"/a\040b", r"/sys/fs/cgroup/c\040d")
    assert limits("0::/a b/e\n", mount, {"c d/e/cpu.max": "200000 100000"}) == (2, None)


@pytest.mark.parametrize("text", ["", "0 0", "100000 0", "-5 100000", "2e5 1e5", "9" * 30 + " 1"])
def test_a_malformed_quota_sets_no_limit(limits, text):
    assert limits("0::/\n", v2_mount(), {"cpu.max": text}) == (None, None)


@pytest.mark.parametrize("text", ["", "\n", "0::relative\n", "0::\n", " - cgroup2\n", "\\0\\"])
def test_malformed_lists_of_groups_and_mounts_set_no_limit(limits, text):
    assert limits(text, text + v2_mount(), {}) == (None, None)


def test_a_system_without_cgroups_sets_no_limit(built, tmp_path):
    assert run(built("cgroup"), tmp_path).stdout.split() == ["None", "None"]
