"""ringmill beside other users of CUDA in one process. Each test has a process of its own."""

import pytest

from support import EMULATED, run_python

pytestmark = pytest.mark.gpu
real_gpu = pytest.mark.skipif(EMULATED, reason="needs a real GPU")

SETUP = """
import ctypes, faulthandler, gc, mmap, os, threading, time
import numpy as np, ringmill
faulthandler.dump_traceback_later(240, exit=True)
pointer, size_t = ctypes.c_void_p, ctypes.c_size_t
cpu = ringmill.Kem("ML-KEM-512", "cpu")
public, secret = cpu.keygen()
shareds, sent = cpu.encapsulate_batch(public, 128)

def address_of(array):
    from ringmill._batch.arrays import View
    return View.of("array", array).address

def work_on(device):
    kem = ringmill.Kem("ML-KEM-512", device)
    key, out = kem.secret_key(secret.to_bytes()), ringmill.pinned_empty((2, 32))
    assert (kem.decapsulate_batch(key, sent[:2], out=out) == shareds[:2]).all()
    there = ringmill.to_device(sent[:2], device)
    got = ringmill.Kem("ML-KEM-512").decapsulate_batch(key, there)
    assert got.device == there.device and (got.to_numpy() == shareds[:2]).all()
    try:
        kem.decapsulate_batch(key, [b"", b""], out=got)
    except ringmill.InputError:
        assert not got.to_numpy().any()
    a = ringmill.to_device(np.eye(8, dtype=np.uint16), device)
    for method in "auto", "tensor":
        assert ringmill.Ring(8, 17, "cyclic").multiply(a, a, method).to_numpy().sum() == 8
"""

# The same few actions of a neighbour, over the emulator and over the driver. `queue` puts a
# callback on a stream. With `read`, an address and a list, the stream then copies 64 bytes to it.
SETUP += (
    """
emulator = ctypes.CDLL(None)
def own_context():
    emulator.ringmill_emulator_swap_context(size_t(99))
    return 99
def current_context():
    context = emulator.ringmill_emulator_swap_context(size_t(0))
    emulator.ringmill_emulator_swap_context(size_t(context))
    return context
def pin(address, size):
    emulator.ringmill_emulator_pin(pointer(address), size_t(size))
def queue(callback, on_default_stream=False, read=None):
    def work():
        callback()
        if read:
            read[1].append(ctypes.string_at(read[0], 64))
    global kept
    kept = ctypes.CFUNCTYPE(None)(work)
    emulator.ringmill_emulator_queue(kept, on_default_stream)
finish_queued = emulator.ringmill_emulator_finish
"""
    if EMULATED
    else """
driver = ctypes.CDLL("libcuda.so.1")
assert driver.cuInit(0) == 0
def own_context():
    assert driver.cuCtxCreate_v2(ctypes.byref(context := pointer()), 0, 0) == 0
    return context.value
def current_context():
    assert driver.cuCtxGetCurrent(ctypes.byref(context := pointer())) == 0
    return context.value or 0
def use_primary_context():
    assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context := pointer()), 0) == 0
    assert driver.cuCtxSetCurrent(context) == 0
def pin(address, size):
    use_primary_context()
    assert driver.cuMemHostRegister_v2(pointer(address), size_t(size), 0) == 0
def queue(callback, on_default_stream=False, read=None):
    global kept
    use_primary_context()
    stream = pointer()
    assert on_default_stream or driver.cuStreamCreate(ctypes.byref(stream), 1) == 0
    if read:
        assert driver.cuMemAllocHost_v2(ctypes.byref(copy := pointer()), size_t(64)) == 0
        read[1].append((ctypes.c_char * 64).from_address(copy.value))
    kept = ctypes.CFUNCTYPE(None, pointer)(lambda _: callback())
    assert driver.cuLaunchHostFunc(stream, kept, None) == 0
    if read:
        assert driver.cuMemcpyDtoHAsync_v2(copy, pointer(read[0]), size_t(64), stream) == 0
finish_queued = driver.cuCtxSynchronize
"""
)


def test_the_callers_context_or_its_absence_is_restored():
    code = """
work_on("cuda")
print(current_context())
mine = own_context()
work_on("cuda")
print(current_context() == mine)
"""
    assert run_python(SETUP + code).split() == ["0", "True"]


@pytest.mark.skipif(not EMULATED, reason="needs the emulator's second GPU")
def test_work_on_the_second_gpu_starts_no_context_on_the_first():
    code = """
print(*ringmill.devices())
work_on("cuda:1")
gc.collect()
print(bin(emulator.ringmill_emulator_started_contexts()))
work_on("cuda:0")
"""
    said = run_python(SETUP + code, env={"RINGMILL_EMULATE": "two-gpus"})
    assert said.splitlines() == ["cpu cuda:0 cuda:1", "0b10"]


@pytest.mark.parametrize(
    "owner",
    [
        "ringmill.device_empty(8)",
        "ringmill.pinned_empty(8)",
        "cpu.secret_key(bytes(64)); ringmill.Kem(cpu.name, 'cuda').decapsulate(it, sent[0])",
        "ringmill.Ring(8, 17, 'cyclic', 'cuda'); it.multiply([1] * 8, [1] * 8, 'ntt')",
    ],
    ids=["device array", "pinned array", "key", "ring"],
)
def test_freeing_waits_for_no_other_stream(owner):
    """The callback holds its stream up until the free has returned, and then needs the GIL."""
    code = f"""
it = {owner}
freed, calls = threading.Event(), []
queue(lambda: calls.append(freed.wait(200)))
del it
freed.set()
ringmill.release_memory()
finish_queued()
print(calls)
"""
    assert run_python(SETUP + code) == "[True]\n"


@pytest.mark.parametrize("count", [1, 128])
def test_a_batch_of_host_data_waits_for_no_other_stream(count):
    code = f"""
kem = ringmill.Kem("ML-KEM-512", "cuda")
kem.decapsulate_batch(secret, sent[:{count}])  # loading a kernel may wait
finished, calls = threading.Event(), []
queue(lambda: calls.append(finished.wait(200)), on_default_stream=True)
new_key = kem.secret_key(secret.to_bytes())
assert (kem.decapsulate_batch(new_key, sent[:{count}]) == shareds[:{count}]).all()
del new_key
finished.set()
finish_queued()
print(calls)
"""
    assert run_python(SETUP + code) == "[True]\n"


@pytest.mark.parametrize("size", [100, 4 << 20], ids=["short message", "long message"])
def test_a_c_call_on_host_data_waits_for_the_stream_that_it_is_given(size):
    code = f"""
import struct
library = ctypes.CDLL(None if hasattr(ctypes.CDLL(None), "ringmill_hash") else next(
    line.split()[-1] for line in open("/proc/self/maps") if "libringmill.so" in line))
device, message, digest = b"cuda", np.zeros({size}, np.uint8), np.zeros(32, np.uint8)
config = struct.pack("NPPIQ", 40, ctypes.cast(device, pointer).value, 0, 0, 0)
assert library.ringmill_scheme_open(ctypes.byref(scheme := pointer()), b"swifftx-256", config) == 0
def rows(array):
    return struct.pack("NPQQQPPII", 64, array.ctypes.data, 1, array.size, 0, 0, 0, 0, 0)
options = struct.pack("NPPPQ", 40, 1, 0, 0, 0)  # cudaStreamLegacy
queue(lambda: (time.sleep(0.3), message.fill(7)), on_default_stream=True)
arguments = scheme, rows(digest), None, None, rows(message), None, options
assert library.ringmill_hash_batch(*arguments) == 0
print(bytes(digest) == ringmill.Hash("swifftx-256", "cpu").digest(bytes([7]) * {size}))
"""
    assert run_python(SETUP + code) == "True\n"


def test_an_exported_array_is_wiped_only_after_the_work_that_was_queued():
    code = """
array = ringmill.to_device(sent)
array.__dlpack__()
address, seen = address_of(array), []
queue(lambda: time.sleep(0.5), read=(address, seen))
del array
others = [ringmill.to_device(np.ones_like(sent)) for _ in range(3)]
assert address not in map(address_of, others)
ringmill.release_memory()
print(bytes(seen[0]) == sent[0, :64].tobytes())
"""
    assert run_python(SETUP + code) == "True\n"


@real_gpu
@pytest.mark.heavy
def test_a_consumer_may_read_a_freed_result_on_a_stream_that_it_never_named():
    pytest.importorskip("torch")
    code = """
import torch
kem, there = ringmill.Kem("ML-KEM-512"), ringmill.to_device(sent)
other = ringmill.to_device(sent[::-1].copy())
torch.cuda._sleep(1), torch.ones(8, dtype=torch.uint8, device="cuda").clone()
result = torch.from_dlpack(kem.decapsulate_batch(secret, there))
with torch.cuda.stream(torch.cuda.Stream()):
    torch.cuda._sleep(1_000_000_000)
    late = result.clone()
del result
for _ in range(10):
    kem.decapsulate_batch(secret, other)
    time.sleep(0.02)
torch.cuda.synchronize()
print((late.cpu().numpy() == shareds).all())
"""
    assert run_python(SETUP + code) == "True\n"


@real_gpu
@pytest.mark.heavy
def test_freeing_and_host_batches_spoil_no_graph_capture():
    pytest.importorskip("torch")
    code = """
import torch
kem, there = ringmill.Kem("ML-KEM-512", "cuda"), ringmill.to_device(sent)
for mode in "global", "thread_local", "relaxed":
    held = [kem.decapsulate_batch(secret, there), ringmill.pinned_empty(8), kem.keygen()]
    held.append(torch.from_dlpack(kem.decapsulate_batch(secret, there)))
    kem.encapsulate(held[2].public)
    y, graph = torch.zeros(8, device="cuda"), torch.cuda.CUDAGraph()
    y += 1
    with torch.cuda.graph(graph, capture_error_mode=mode):
        y += 1
        held.clear()
        time.sleep(0.2)  # the deferred frees happen meanwhile
        assert (kem.decapsulate_batch(secret, sent) == shareds).all()
        y += 1
    graph.replay()
    print(int(y[0]))
"""
    assert run_python(SETUP + code).split() == ["3"] * 3


def test_a_forked_child_gets_its_own_copy_of_a_pinned_array():
    code = """
kem = ringmill.Kem("ML-KEM-512", "cuda")
texts, out = ringmill.pinned_empty(sent.shape), ringmill.pinned_empty((128, 32))
texts[...], out[...] = sent, 0
wait, go = os.pipe()
if (child := os.fork()) == 0:
    os.read(wait, 1)
    cpu.decapsulate_batch(secret, texts, out=out)
    is_right = (out == shareds).all()
    del texts, out
    os._exit(0 if is_right else 1)
texts[...] = sent[::-1]
os.write(go, b"x")
print(os.waitpid(child, 0)[1], out.any())
print((kem.decapsulate_batch(secret, texts, out=out) == shareds[::-1]).all())
"""
    assert run_python(SETUP + code).split() == ["0", "False", "True"]


@pytest.mark.parametrize("gap", [0, 8192])
def test_memory_that_is_pinned_in_two_parts_works(gap):
    code = f"""
rows = np.frombuffer(mmap.mmap(-1, sent.nbytes), np.uint8).reshape(sent.shape)
rows[...], half = sent, sent.nbytes // 2
pin(rows.ctypes.data, half - {gap})
pin(rows.ctypes.data + half + {gap}, half - {gap})
print((ringmill.Kem("ML-KEM-512", "cuda").decapsulate_batch(secret, rows) == shareds).all())
print((ringmill.to_device(rows).to_numpy() == sent).all())
"""
    assert run_python(SETUP + code).split() == ["True", "True"]


@real_gpu
@pytest.mark.heavy
def test_cupys_reversed_views_work():
    pytest.importorskip("cupy")
    code = """
import cupy
kem, ring = ringmill.Kem("ML-KEM-512"), ringmill.Ring(8, 17, "cyclic")
index = cupy.arange(128)[::-1]
table = kem.secret_keys([secret] * 128)
got = kem.decapsulate_batch(table, cupy.asarray(sent)[::-1], key_index=index)
assert (got.to_numpy() == shareds[::-1]).all()
for dtype in np.uint8, np.uint16, np.uint32, np.int64:
    a = np.arange(32, dtype=dtype).reshape(4, 8)
    for view in np.s_[::-1], np.s_[:, ::-1], np.s_[::-2, ::-1]:
        got = ring.multiply(cupy.asarray(a)[view], a[1])
        assert (got.to_numpy() == ring.multiply(a[view], a[1])).all()
print("right")
"""
    assert run_python(SETUP + code) == "right\n"


@real_gpu
def test_a_fork_after_another_library_started_cuda_is_named():
    code = """
use_primary_context()
if os.fork() == 0:
    try:
        ringmill.Kem("ML-KEM-512", "cuda")
    except ringmill.DeviceError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert 'use the "spawn" start method' in run_python(SETUP + code)
