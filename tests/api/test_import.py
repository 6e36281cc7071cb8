"""The public names load on first use."""

import pytest

from support import ROOT, run_python


def test_single_calls_and_key_files_need_no_numpy():
    code = """
import io, pickle, sys, ringmill
kem, signer = ringmill.Kem("ML-KEM-768"), ringmill.Signer("ML-DSA-44")
public, secret = kem.keygen()
shared, ciphertext = kem.encapsulate(pickle.loads(pickle.dumps(public)))
assert kem.decapsulate(ringmill.load_key(secret.to_pem()), ciphertext) == shared
ringmill.age.encrypt(io.BytesIO(b"text"), io.BytesIO(), public)
public, secret = signer.keygen()
signer.verify(public, signer.sign(secret, b"text"), b"text")
print("numpy" in sys.modules)
"""
    assert run_python(code) == "False\n"


def test_results_have_their_public_names_before_those_are_used():
    code = """
import ringmill
signer, cipher = ringmill.Signer("ML-DSA-44", "cpu"), ringmill.Cipher("ees401ep1", "cpu")
pair = signer.keygen()
verdicts = signer.verify_batch(pair.public, [b""], [b""])
public, secret = cipher.keygen()
texts = cipher.decrypt_batch(secret, cipher.encrypt_batch(public, [b""]))
print(*{type(each).__module__ for each in (pair, public, signer.algorithm, verdicts, texts)})
"""
    assert run_python(code) == "ringmill\n"


def test_dir_and_a_star_import_give_every_name():
    code = """
import ringmill
listed, names = dir(ringmill), {}
exec("from ringmill import *", names)
assert {"Kem", "Ring", "age", "textbook"} <= set(names) - {"__builtins__"} <= set(listed)
print(hasattr(ringmill, "absent"))
"""
    assert run_python(code) == "False\n"


def test_threads_may_be_the_first_to_use_names_at_the_same_time():
    code = """
import sys, threading, ringmill
from concurrent.futures import ThreadPoolExecutor
uses = 2 * [
    lambda: ringmill.age.encrypt,
    lambda: ringmill.textbook.Ntru,
    lambda: ringmill.load_key,
    lambda: ringmill.Ring(8, 17, "cyclic", "cpu"),
    lambda: ringmill.Kem("ML-KEM-512", "cpu").keygen_batch(2),
    lambda: dir(ringmill),
]
barrier = threading.Barrier(len(uses))
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(len(uses)) as pool:
    print(len(list(pool.map(lambda use: (barrier.wait(), use()), uses))))
"""
    assert run_python(code) == "12\n"


@pytest.mark.parametrize(
    "call",
    [
        "ringmill.Ring",
        "ringmill.Kem('ML-KEM-512', 'cpu').keygen_batch(1)",
        "ringmill.Hash('swifftx-256', 'cpu').digest_batch((b'ab', [1, 1]))",
        "ringmill.Hash('swifftx-256', 'cpu').digest_batch([b'a'], unused_bits=1)",
    ],
)
def test_ctrl_c_while_a_call_imports_numpy_does_not_spoil_the_next_call(call):
    code = f"""
import signal, sys, threading, ringmill
class CtrlC:
    def find_spec(self, name, *_):
        if name == "numpy.linalg":
            sys.meta_path.remove(self)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, CtrlC())
try:
    {call}
except KeyboardInterrupt:
    print("stopped")
{call}
import numpy
print(numpy.dtype("u1"), numpy.lib.__name__)
"""
    assert run_python(code).split() == ["stopped", "uint8", "numpy.lib"]


def test_the_first_batch_may_run_at_exit():
    code = """
import atexit, ringmill
atexit.register(lambda: print(len(ringmill.Kem("ML-KEM-512", "cpu").keygen_batch(2).publics)))
"""
    assert run_python(code) == "2\n"


def test_numpy_is_imported_before_its_submodules():
    """Importing a submodule first does not wait for a thread that is importing NumPy, and fails."""
    texts = {path: path.read_text() for path in (ROOT / "python").rglob("*.py")}
    before = {path: text.partition("\nfrom numpy.") for path, text in texts.items()}
    assert [
        p for p, (text, found, _) in before.items() if found and "\nimport numpy" not in text
    ] == []
