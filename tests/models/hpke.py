"""HPKE's single-shot base mode (RFC 9180), over the models' KEMs and pyca/cryptography's AEADs."""

import hmac

from models.kem import model

KEMS = {"X-Wing": 0x647A, "ML-KEM-512": 0x40, "ML-KEM-768": 0x41, "ML-KEM-1024": 0x42}
KDFS = {"HKDF-SHA256": 1, "HKDF-SHA384": 2, "HKDF-SHA512": 3}
AEADS = {"AES-128-GCM": 1, "AES-256-GCM": 2, "ChaCha20-Poly1305": 3}


def key_and_nonce(hpke, shared, info):
    ids = KEMS[hpke.name], KDFS[hpke.kdf], AEADS[hpke.aead]
    prefix, name = b"HPKE-v1HPKE" + b"".join(i.to_bytes(2) for i in ids), hpke.kdf[5:].lower()

    def extract(salt, label, material=b""):
        return hmac.digest(salt, prefix + label + material, name)

    def expand(label, size):
        context = b"\0" + extract(b"", b"psk_id_hash") + extract(b"", b"info_hash", info)
        message = size.to_bytes(2) + prefix + label + context + b"\1"
        return hmac.digest(extract(shared, b"secret"), message, name)[:size]

    return expand(b"key", 16 if hpke.aead == "AES-128-GCM" else 32), expand(b"base_nonce", 12)


def encrypt(hpke, shared, record, info=b"", aad=b""):
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

    key, nonce = key_and_nonce(hpke, shared, info)
    return (AESGCM if "AES" in hpke.aead else ChaCha20Poly1305)(key).encrypt(nonce, record, aad)


def seal(hpke, public, coins, record, info=b"", aad=b""):
    shared, enc = model(hpke.name).encapsulate(public, coins)
    return enc + encrypt(hpke, shared, record, info, aad)
