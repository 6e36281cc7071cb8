"""The memory that a host-to-host round trip takes beyond its inputs and outputs. Linux only.

python bench/memory.py DEVICE COUNT
"""

import resource
import subprocess
import sys

import numpy as np

import ringmill


def peak_host_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def device_mib() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query))


def main(device: str, count: int) -> None:
    sizes = ringmill.Cipher("ees1171ep1", "cpu").algorithm
    messages = np.ones((count, 32), np.uint8)
    ciphertexts = np.ones((count, sizes.ciphertext_size), np.uint8)
    data = np.ones((count, sizes.max_message_size), np.uint8)
    plaintexts = ringmill.Plaintexts(data, np.ones(count, np.uint32), np.ones(count, np.bool_))
    on_gpu = device != "cpu"
    host_before, device_before = peak_host_mib(), device_mib() if on_gpu else 0

    # CUDA starts here, so its own context counts. The library keeps its buffers after a call.
    ntru = ringmill.Cipher(sizes.name, device)
    public, secret = ntru.keygen()
    ntru.encrypt_batch(public, messages, out=ciphertexts)
    if not ntru.decrypt_batch(secret, ciphertexts, out=plaintexts).all():
        sys.exit("the round trip failed")

    print(f"{count} items on {device}: {peak_host_mib() - host_before:.0f} MiB on the host", end="")
    print(f", {device_mib() - device_before} MiB on the device" if on_gpu else "")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]))
