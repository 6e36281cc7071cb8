"""How often unpadded NTRU decrypts wrongly, for O'Rourke's two parameter sets.

python examples/failure_rates.py [TRIALS]

Each trial encrypts and decrypts a fresh message, and each key serves ten. The default is 10^7
trials.
"""

import sys

import numpy as np

from ringmill.textbook import Ntru

TRIALS_PER_KEY, KEYS_AT_A_TIME = 10, 500


def count_failures(ntru: Ntru, keys: int) -> int:
    random, failures = np.random.default_rng(), 0
    for done in range(0, keys, KEYS_AT_A_TIME):
        count = min(KEYS_AT_A_TIME, keys - done)
        public, secret = ntru.keygen(count, rng=random)
        messages = ntru.random_messages((TRIALS_PER_KEY, count), rng=random)
        decrypted = ntru.decrypt(secret, ntru.encrypt(public, messages, rng=random))
        failures += int((decrypted != messages).any(axis=-1).sum())
    return failures


def main(trials: int) -> None:
    keys = -(-trials // TRIALS_PER_KEY)
    trials = keys * TRIALS_PER_KEY
    for preset in ("ntru-107", "ntru-503"):
        failures = count_failures(Ntru(preset), keys)
        rate = failures / trials
        print(f"{preset}: {failures} failures in {trials:,} trials, or {rate:.1e}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 2 or not all(word.isdecimal() and int(word) for word in sys.argv[1:]):
        sys.exit(__doc__)
    main(int(sys.argv[1]) if sys.argv[1:] else 10**7)
