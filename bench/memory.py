"""The memory that a host-to-host round trip takes beyond its inputs and outputs. Linux only.

python bench/memory.py DEVICE COUNT [CIPHER, KEM, SIGNER OR hpke]

"hpke" seals and opens with ML-KEM-512, whose messages take the least room.
"""

import resource
import subprocess
import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import ringmill


def peak_host_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def device_mib() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query))


def cipher_trip(name: str, device: str, messages: NDArray[np.uint8]) -> Callable[[], bool]:
    sizes, count = ringmill.Cipher(name, "cpu").algorithm, len(messages)
    ciphertexts = np.ones((count, sizes.ciphertext_size), np.uint8)
    data = np.ones((count, sizes.max_message_size), np.uint8)
    plaintexts = ringmill.Plaintexts(data, np.ones(count, np.uint32), np.ones(count, np.bool_))

    def trip() -> bool:
        cipher = ringmill.Cipher(name, device)
        public, secret = cipher.keygen()
        cipher.encrypt_batch(public, messages, out=ciphertexts)
        return cipher.decrypt_batch(secret, ciphertexts, out=plaintexts).all()

    return trip


def kem_trip(name: str, device: str, coins: NDArray[np.uint8]) -> Callable[[], bool]:
    sizes, count = ringmill.Kem(name, "cpu").algorithm, len(coins)
    publics, secrets, ciphertexts, sent, received = (
        np.ones((count, size), np.uint8)
        for size in (sizes.public_key_size, sizes.secret_key_size, sizes.ciphertext_size, 32, 32)
    )

    def trip() -> bool:
        kem = ringmill.Kem(name, device)
        kem.keygen_batch(count, out=(publics, secrets))
        kem.encapsulate_batch(publics, coins=coins, out=(sent, ciphertexts))
        kem.decapsulate_batch(secrets, ciphertexts, allow_reuse=True, out=received)
        return sent.data.cast("Q") == received.data.cast("Q")

    return trip


def signer_trip(name: str, device: str, messages: NDArray[np.uint8]) -> Callable[[], bool]:
    size, count = ringmill.Signer(name, "cpu").algorithm.signature_size, len(messages)
    signatures, ok = np.ones((count, size), np.uint8), np.ones(count, np.bool_)

    def trip() -> bool:
        signer = ringmill.Signer(name, device)
        public, secret = signer.keygen()
        signer.sign_batch(secret, messages, deterministic=False, out=signatures)
        return bool(signer.verify_batch(public, signatures, messages, out=ok).all())

    return trip


def hpke_trip(name: str, device: str, records: NDArray[np.uint8]) -> Callable[[], bool]:
    count, size = records.shape
    sealed_data = np.ones(count * (size + ringmill.Hpke(name, device="cpu").overhead), np.uint8)
    opened_data = np.full(records.size, 2, np.uint8)

    def trip() -> bool:
        hpke = ringmill.Hpke(name, device=device)
        public, secret = hpke.keygen()
        sealed = hpke.seal_batch(public, records, out=sealed_data)
        opened = hpke.open_batch(secret, sealed, out=opened_data)
        return opened.all() and opened_data.data.cast("Q") == records.data.cast("B").cast("Q")

    return trip


def main(device: str, count: int, name: str = "ees1171ep1") -> None:
    kind = next((a.kind for a in ringmill.algorithms() if a.name == name), "cipher")
    make = {"kem": kem_trip, "signer": signer_trip}.get(kind, cipher_trip)
    new_outputs = 0  # the bytes of outputs that the calls themselves allocate
    if name == "hpke":
        make, name = hpke_trip, "ML-KEM-512"
        new_outputs = 2 * 8 * (count + 1) + count  # two results' offsets, and the verdicts
    trip = make(name, device, np.ones((count, 32), np.uint8))
    on_gpu = device != "cpu"
    host_before, device_before = peak_host_mib(), device_mib() if on_gpu else 0

    # CUDA starts here, so its own context counts. The library keeps its buffers after a call.
    if not trip():
        sys.exit("the round trip failed")

    on_host = round(peak_host_mib() - host_before - new_outputs / 2**20)
    print(f"{count} items on {device}: {on_host} MiB on the host", end="")
    print(f", {device_mib() - device_before} MiB on the device" if on_gpu else "")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]), *sys.argv[3:])
