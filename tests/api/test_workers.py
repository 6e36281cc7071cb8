"""When the pool's threads are used. A worker that is never wanted is never started."""

import sys

import pytest

from support import run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")

SETUP = """
import os, time, numpy, ringmill
kem = ringmill.Kem("ML-KEM-768", "cpu", threads=4)
public = kem.keygen().public
before = len(os.listdir("/proc/self/task"))
def workers():
    return len(os.listdir("/proc/self/task")) - before
"""


def test_a_trickle_of_small_batches_wakes_no_worker_but_a_large_batch_does():
    body = """
for _ in range(30):
    kem.encapsulate_batch(public, count=64)
    time.sleep(0.002)
print(workers())
kem.encapsulate_batch(public, count=2000)
print(workers())
"""
    assert run_python(SETUP + body).split() == ["0", "3"]


def test_small_batches_get_workers_when_they_follow_each_other_closely():
    body = """
end = time.monotonic() + 60
while workers() == 0 and time.monotonic() < end:
    for _ in range(100):
        kem.encapsulate_batch(public, count=64)
print(workers())
"""
    assert run_python(SETUP + body).split() == ["3"]
