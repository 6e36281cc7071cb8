"""One key of our provider serves several threads, and both sides of a fork."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from support import run

THREADS = 4


@pytest.mark.parametrize("name", ["ML-DSA-65", "X25519MLKEM768"])
def test_threads_may_race_to_the_first_use_of_a_key(ours, stock, name):
    all_ready = Barrier(THREADS)

    def use(key, stock_key):
        all_ready.wait()
        if "DSA" in name:
            signature = ours.sign(key, b"message")
            is_valid = stock.verify(stock_key, signature, b"message")
            return is_valid and ours.verify(key, signature, b"message")
        sent, shared = ours.encapsulate(key)
        return ours.decapsulate(key, sent) == shared == stock.decapsulate(stock_key, sent)

    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(10):
            key = ours.generate(name)
            stock_key = stock.load(name, **ours.export(key))
            assert all(pool.map(use, [key] * THREADS, [stock_key] * THREADS))


# Prints pieces of a signature and of both halves of a ciphertext, before a fork and on each side.
FORKER = """
import os, sys
from libcrypto import Library

ours = Library(sys.argv[1], "ringmill", sys.argv[2])
signing_key, hybrid_key = ours.generate("ML-DSA-65"), ours.generate("X25519MLKEM768")

def show():
    signature, (sent, _) = ours.sign(signing_key, b"message"), ours.encapsulate(hybrid_key)
    print(signature[:32].hex(), sent[:32].hex(), sent[-32:].hex(), flush=True)

show()
if os.fork():
    os.wait()
show()
"""


def test_a_forked_child_repeats_none_of_its_parents_randomness(openssl, configuration):
    command = sys.executable, "-c", FORKER, openssl.libcrypto(), configuration
    pieces = run(*command, env={"PYTHONPATH": str(Path(__file__).parent)}).stdout.split()
    assert len(set(pieces)) == len(pieces) == 9
