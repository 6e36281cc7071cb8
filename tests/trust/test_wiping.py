"""No secret stays in the library's memory. wiping.cpp makes the search."""

import pytest
from checks import FEW, GPU_KIND, HPKE, LONG_RECORDS, TARGETS, WORKLOADS, on_a_gpu

from support import GPUS, run

LARGEST = ["ees1499ep1", "ML-KEM-1024", "newhope1024cca", "ML-DSA-87", "glp-2048-49201153"]
LARGEST += ["hpke-sha512-aes256-X-Wing"]
LONG_MESSAGES = ["long-ML-DSA-44", "long-glp-256-8383489", "long-mls-2014-401", *LONG_RECORDS]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("count", "threads", "workloads"),
    [(2, 1, WORKLOADS + LARGEST), (17, 1, WORKLOADS), (1, 3, WORKLOADS), (4, 3, WORKLOADS)],
    ids=["two items", "full lanes", "helpers", "threads"],
)
def test_the_cpu_keeps_no_secret(built, target, count, threads, workloads):
    run(built("wiping_over_nothing"), target, count, threads, *workloads)


@pytest.mark.parametrize("threads", [1, 3])
def test_an_item_with_a_long_message_leaves_no_secret(built, threads):
    run(built("wiping_over_nothing"), TARGETS[0], 2, threads, *LONG_MESSAGES)


@on_a_gpu
def test_an_item_that_leaves_a_gpus_batch_leaves_no_secret(built):
    run(built(f"wiping_over_{GPU_KIND}"), "cuda", 2, 1, *LONG_MESSAGES)


@on_a_gpu
@pytest.mark.parametrize("count", [1, 2])
def test_a_gpu_keeps_no_secret(built, count):
    run(built(f"wiping_over_{GPU_KIND}"), "cuda", count, 1, *(WORKLOADS if GPUS else FEW))


def test_signing_in_rounds_keeps_no_secret(built):
    """The emulator signs in rounds from 22 items on, and a real GPU only from thousands."""
    run(built("wiping_over_emulator"), "cuda", 25, 1, "ML-DSA-44")


def test_the_item_that_fills_up_a_warp_takes_nothing_from_earlier_work(built):
    run(built("wiping_over_emulator"), "cuda", 3, 1, HPKE[0])


@on_a_gpu
@pytest.mark.parametrize(
    ("fault", "found"),
    [
        ("stack", "leaves a trace in the stack"),
        ("heap", "leaves a trace in freed memory"),
        ("deep-stack", "needs a stack of"),
        ("pinned", "leaves a trace in pinned memory"),
        ("device", "leaves a trace in device memory"),
    ],
)
def test_a_planted_secret_is_found(built, fault, found):
    backend = "cuda" if fault in ("pinned", "device") else "portable"
    done = run(built(f"wiping_over_{GPU_KIND}"), backend, 1, 1, f"planted-{fault}", status=1)
    assert found in done.stdout
