"""Encrypts and decrypts the lines of a file as one batch, on the best device.

python examples/encrypt_lines.py FILE
"""

import sys
import time
from pathlib import Path

import numpy as np

import ringmill


def main(path: Path) -> None:
    device = (ringmill.devices()[1:] or ringmill.devices())[0]
    ntru = ringmill.Cipher("ees1171ep1", device)
    public, secret = ntru.keygen()

    # A line longer than one message goes in pieces.
    text, most = path.read_bytes(), ntru.algorithm.max_message_size
    lines = text.splitlines(keepends=True)
    pieces = [line[at : at + most] for line in lines for at in range(0, len(line), most)]
    if not pieces:
        sys.exit(f"{path} is empty")

    # A short file is repeated, so that the batch is large enough to time.
    copies = max((200_000 if device.is_gpu else 20_000) // len(pieces), 1)
    messages = (np.frombuffer(text * copies, np.uint8), np.tile(list(map(len, pieces)), copies))
    ciphertexts = ntru.encrypt_batch(public, messages)  # the first calls allocate
    plaintexts = ntru.decrypt_batch(secret, ciphertexts)

    start = time.perf_counter()
    ntru.encrypt_batch(public, messages, out=ciphertexts)
    middle = time.perf_counter()
    ntru.decrypt_batch(secret, ciphertexts, out=plaintexts)
    end = time.perf_counter()

    if plaintexts != pieces * copies:
        sys.exit("the decrypted lines differ from the file")
    count = len(plaintexts)
    print(f"{path}: {len(lines)} lines, {copies} times over, as a batch of {count:,} messages")
    print(f"{ntru.name} on {device} ({device.description}), from host memory to host memory")
    print(f"encrypted {count / (middle - start):,.0f} messages/s")
    print(f"decrypted {count / (end - middle):,.0f} messages/s, all equal to the file")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(Path(sys.argv[1]))
    except OSError as error:
        sys.exit(str(error))
