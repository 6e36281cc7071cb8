"""The pairwise consistency test that a secret key gets when it comes from a file."""

from ringmill._errors import InputError
from ringmill._keys import SecretKey
from ringmill._schemes.kem import Kem
from ringmill._schemes.scheme import Scheme


def _is_consistent(scheme: Scheme, key: SecretKey) -> bool:
    """Whether a KEM's key opens a ciphertext that was made with its own public key."""
    kem = Kem(scheme.name, "cpu")
    shared, ciphertext = kem.encapsulate(key.public_key())
    return kem.decapsulate(key, ciphertext) == shared


def import_and_test(scheme: Scheme, raw: bytes) -> SecretKey:
    """Imports a secret key, and raises InputError unless it matches the public key within it.

    A signer's import compares the two halves itself, and so does a cipher's `public_key`. A seed
    and a single-use key contain no public key.
    """
    key, algorithm = scheme.secret_key(raw), scheme.algorithm
    is_seed = len(raw) == algorithm.seed_size
    if algorithm.kind == "cipher":
        key.public_key()
    needs_test = algorithm.kind == "kem" and not (algorithm.single_use or is_seed)
    if needs_test and not _is_consistent(scheme, key):
        raise InputError("the key is damaged: its secret and public halves disagree")
    return key
