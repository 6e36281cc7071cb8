"""Lists of bytes that are walked a range at a time, while other code may change them."""

import sys
import threading

import numpy as np
import pytest

import ringmill
from ringmill._batch import rows as batch_rows
from support import as_list, fixed_bytes, fixed_rows, refused, run_python

HASH = ringmill.Hash("swifftx-256", "cpu")
RANGE = 16  # the items that are held at a time


@pytest.fixture(autouse=True)
def _short_ranges(monkeypatch):
    monkeypatch.setattr(batch_rows, "_WINDOW_BYTES", 64 * RANGE)


@pytest.mark.parametrize("count", [0, 1, RANGE, RANGE + 1, 5 * RANGE - 1])
@pytest.mark.parametrize("kind", [list, tuple])
def test_every_range_gives_its_own_results_and_keeps_no_reference(count, kind):
    messages = kind(fixed_bytes(i, 2 + i % 40) for i in range(count))
    references = list(map(sys.getrefcount, messages))
    assert as_list(HASH.digest_batch(messages)) == list(map(HASH.digest, messages))
    assert list(map(sys.getrefcount, messages)) == references


def test_ranges_of_bytes_and_of_other_buffers_mix():
    rows, repeated = fixed_rows("rows", 70, 8), bytearray(b"again")
    messages = as_list(rows)
    messages[20:24] = repeated, rows[21], repeated, rows[:8, 0]
    messages[69] = memoryview(rows[69])
    assert as_list(HASH.digest_batch(messages)) == list(map(HASH.digest, messages))
    repeated.clear()  # which raises if the call still holds its buffer


def test_a_failed_call_holds_no_buffer_of_the_list():
    buffer = bytearray(b"resizable")
    with pytest.raises(ringmill.InputError, match=r"messages\[41\]: got str") as caught:
        HASH.digest_batch([b""] * 40 + [buffer, "text"])
    buffer.clear()
    assert caught.traceback


def test_an_item_of_a_late_range_may_not_overlap_the_output():
    out = np.ones((50, 32), np.uint8)
    with refused("out: this output overlaps messages"):
        HASH.digest_batch([b""] * 49 + [out[0]], out=out)
    assert out.all()


class Emptier:
    """An array whose conversion empties a list."""

    def __init__(self, items):
        self._items, self._array = items, np.zeros(3, np.uint8)

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        self._items.clear()
        return self._array.__dlpack_device__()


def test_held_items_outlive_their_list():
    messages = [fixed_bytes(i, 1000) for i in range(RANGE - 1)]
    expected = [HASH.digest(bytes(3)), *map(HASH.digest, messages)]
    messages.insert(0, Emptier(messages))
    assert as_list(HASH.digest_batch(messages)) == expected


def test_several_threads_walk_a_long_list_and_count_its_references_rightly(monkeypatch):
    monkeypatch.undo()
    hasher, count = ringmill.Hash("swifftx-256", "cpu", threads=4), 40_000
    rows = fixed_rows("long", count // 4, 20)
    digests = hasher.digest_batch(rows)  # which starts the threads
    order, distinct = np.random.default_rng(0).integers(0, len(rows), count), as_list(rows)
    messages = [distinct[i] for i in order]
    references = list(map(sys.getrefcount, distinct))
    assert (hasher.digest_batch(messages) == digests[order]).all()
    assert list(map(sys.getrefcount, distinct)) == references

    blocks = sys.getallocatedblocks()
    del distinct
    messages.append(Emptier(messages))  # the call then holds the last references
    assert (hasher.digest_batch(messages)[:-1] == digests[order]).all()
    assert sys.getallocatedblocks() < blocks - len(rows) // 2


def test_a_list_that_becomes_shorter_is_an_error():
    messages = [b""] * 4 * RANGE
    messages[RANGE] = Emptier(messages)
    with refused("messages: the list became shorter"):
        HASH.digest_batch(messages)


def test_items_that_another_thread_replaces_give_the_digest_of_one_or_the_other():
    count, done = 10 * RANGE, threading.Event()
    messages = [bytes([0]) * 600 for _ in range(count)]
    allowed = {HASH.digest(bytes([k]) * 600) for k in range(2)}

    def replace():
        while not done.wait(0.0002):
            for k in range(2):
                messages[:] = [bytes([k]) * 600 for _ in range(count)]

    (thread := threading.Thread(target=replace)).start()
    try:
        digests = {digest for _ in range(20) for digest in as_list(HASH.digest_batch(messages))}
    finally:
        done.set()
        thread.join()
    assert digests <= allowed


@pytest.mark.parametrize("item", ["b'm'", "bytearray(3)"])
def test_python_exits_cleanly_while_a_daemon_thread_walks_a_list(item):
    code = f"""
import threading, time, ringmill, ringmill._batch.rows
ringmill._batch.rows._WINDOW_BYTES = 1 << 16
hasher, messages = ringmill.Hash("swifftx-256", "cpu"), [{item} for _ in range(5000)]
def work():
    while True: hasher.digest_batch(messages)
for _ in range(3): threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
print("done")
"""
    assert run_python(code) == "done\n"
