"""The KEMs from their definitions, with transforms as plain matrix products."""

import re
from decimal import Decimal, localcontext
from functools import cache
from hashlib import sha3_256, sha3_512, shake_128, shake_256

import numpy as np

from models.x25519 import BASE_POINT, x25519
from support import ROOT, pack_fields, powers, reversed_bits, unpack_fields


def shake(data, size=32):
    return shake_256(data).digest(size)


def binomial(data, eta):
    return unpack_fields(data, 1).reshape(-1, 2, eta).sum(2) @ [1, -1]


def compress(x, d, q):
    return ((x % q << d) + q // 2) // q % (1 << d)


def decompress(y, d, q):
    return (y * q + (1 << d - 1)) >> d


class MlKem:
    q = 3329

    def __init__(self, k, eta, du, dv):
        self.k, self.eta, self.du, self.dv = k, eta, du, dv
        self.exponents, self.zetas = 2 * reversed_bits(7) + 1, powers(17, 256, self.q)

    def ntt(self, x, sign=1):
        matrix = self.zetas[sign * np.outer(self.exponents, range(128)) % 256]
        matrix = matrix if sign == 1 else matrix.T * pow(128, -1, self.q)
        return (matrix @ x.reshape(-1, 128, 2) % self.q).reshape(x.shape)

    def dot(self, a, b):
        (a0, a1), (b0, b1) = ((x[..., ::2], x[..., 1::2]) for x in (a, b))
        pairs = np.stack([a0 * b0 + a1 * b1 * self.zetas[self.exponents], a0 * b1 + a1 * b0], -1)
        return pairs.reshape(a.shape).sum(-2) % self.q

    def matrix(self, rho):
        def entry(i, j):
            values = unpack_fields(shake_128(rho + bytes([j, i])).digest(840), 12)
            return values[values < self.q][:256]

        return np.array([[entry(i, j) for j in range(self.k)] for i in range(self.k)])

    def noise(self, seed, first, count, eta):
        numbers = range(first, first + count)
        return np.array([binomial(shake(seed + bytes([n]), 64 * eta), eta) for n in numbers])

    def vector(self, data, width=12):
        return unpack_fields(data[: 32 * width * self.k], width).reshape(-1, 256)

    def keygen(self, seed):
        both = sha3_512(seed[:32] + bytes([self.k])).digest()
        s, e = self.ntt(self.noise(both[32:], 0, 2 * self.k, self.eta)).reshape(2, -1, 256)
        ek = pack_fields((self.dot(self.matrix(both[:32]), s) + e) % self.q, 12) + both[:32]
        return ek, pack_fields(s, 12) + ek + sha3_256(ek).digest() + seed[32:]

    def encapsulate(self, ek, m):
        both, k = sha3_512(m + sha3_256(ek).digest()).digest(), self.k
        y, e = self.ntt(self.noise(both[32:], 0, k, self.eta)), self.noise(both[32:], k, k + 1, 2)
        u = self.ntt(self.dot(self.matrix(ek[-32:]).swapaxes(0, 1), y), -1) + e[:k]
        v = self.ntt(self.dot(self.vector(ek), y), -1) + e[k] + 1665 * unpack_fields(m, 1)
        parts = [pack_fields(compress(x, d, self.q), d) for x, d in ((u, self.du), (v, self.dv))]
        return both[:32], b"".join(parts)

    def decapsulate(self, dk, c):
        u = decompress(self.vector(c, self.du), self.du, self.q)
        v = decompress(unpack_fields(c[-32 * self.dv :], self.dv), self.dv, self.q)
        w = v - self.ntt(self.dot(self.vector(dk), self.ntt(u)), -1)
        m = pack_fields(compress(w, 1, self.q), 1)
        shared, again = self.encapsulate(dk[384 * self.k : -64], m)
        return shared if again == c else shake(dk[-32:] + c)


class XWing:
    def expand(self, sk):
        return shake(sk, 96)

    def keygen(self, sk):
        seeds = self.expand(sk)
        return model("ML-KEM-768").keygen(seeds[:64])[0] + x25519(seeds[64:], BASE_POINT), sk

    def combine(self, *parts):
        return sha3_256(b"".join(parts) + rb"\./" + b"/^\\").digest()

    def encapsulate(self, pk, coins):
        ss_m, ct_m = model("ML-KEM-768").encapsulate(pk[:-32], coins[:32])
        ss_x, ct_x = (x25519(coins[32:], point) for point in (pk[-32:], BASE_POINT))
        return self.combine(ss_m, ss_x, ct_x, pk[-32:]), ct_m + ct_x

    def decapsulate(self, sk, ct):
        seeds, ml_kem = self.expand(sk), model("ML-KEM-768")
        ss_m = ml_kem.decapsulate(ml_kem.keygen(seeds[:64])[1], ct[:-32])
        ss_x, pk_x = (x25519(seeds[64:], point) for point in (ct[-32:], BASE_POINT))
        return self.combine(ss_m, ss_x, ct[-32:], pk_x)


class NewHope:
    q = 12289

    def __init__(self, n, cca):
        self.n, self.cca, self.packed = n, cca, 7 * n // 4
        gammas = powers(10968 if n == 512 else 7, 2 * n, self.q)
        odd = 2 * np.arange(n) + 1
        self.forward = gammas[np.outer(odd, reversed_bits(n.bit_length() - 1)) % (2 * n)]
        self.inverse = gammas[-np.outer(range(n), odd) % (2 * n)] * pow(n, -1, self.q) % self.q

    def noise(self, seed, nonce):
        blocks = [shake(seed + bytes([nonce, i]), 128) for i in range(self.n // 64)]
        return binomial(b"".join(blocks), 8)

    def sample(self, rho, seed):
        blocks = [shake_128(rho + bytes([i])).digest(336) for i in range(self.n // 64)]
        a = np.concatenate([w[w < 5 * self.q][:64] for w in (unpack_fields(b, 16) for b in blocks)])
        s, e = (self.forward @ self.noise(seed, nonce) % self.q for nonce in (0, 1))
        return s, pack_fields((a * s + e) % self.q, 14)

    def masks(self, packed, s):
        return self.inverse @ (unpack_fields(packed[: self.packed], 14) * s % self.q)

    def keygen(self, seed):
        z = shake(b"\1" + seed[:32], 64)
        s, b = self.sample(z[:32], z[32:])
        pk = b + z[:32]
        return pk, pack_fields(s, 14) + (pk + shake(pk) + seed[32:] if self.cca else b"")

    def encrypt(self, pk, message, r):
        t, u = self.sample(pk[-32:], r)
        bits = np.resize(unpack_fields(message, 1), self.n)
        v = self.masks(pk, t) + self.noise(r, 2) + 6144 * bits
        return u + pack_fields(compress(v, 3, self.q), 3)

    def seal(self, pk, digest, message):
        x = shake(b"\x08" + message + digest, 96)
        return x[:32], self.encrypt(pk, message, x[32:64]) + x[64:]

    def encapsulate(self, pk, m):
        if not self.cca:
            x = shake(b"\2" + m, 64)
            return shake(x[:32]), self.encrypt(pk, x[:32], x[32:])
        key, ct = self.seal(pk, shake(pk), shake(b"\4" + m))
        return shake(key + shake(ct)), ct

    def decapsulate(self, sk, ct):
        h = unpack_fields(ct[self.packed :][: 3 * self.n // 8], 3)
        w = self.masks(ct, unpack_fields(sk[: self.packed], 14)) - decompress(h, 3, self.q)
        distances = abs(w % self.q - 6144).reshape(-1, 256).sum(0)
        message = pack_fields(distances < (6144 if self.n == 512 else self.q), 1)
        if not self.cca:
            return shake(message)
        key, again = self.seal(sk[self.packed : -64], sk[-64:-32], message)
        return shake((key if again == ct else sk[-32:]) + shake(ct))


class Bcns:
    q = 2**32 - 1

    def __init__(self):
        source = (ROOT / "src/schemes/bcns/constants.hpp").read_text().partition("kA[")[2]
        self.a = np.array([int(word, 16) for word in re.findall("0x[0-9a-f]+", source)])
        with localcontext(prec=90):
            pi = 4 * sum(  # Machin's formula
                Decimal(c * (-1) ** k) / ((2 * k + 1) * x ** (2 * k + 1))
                for c, x in ((4, 5), (-1, 239))
                for k in range(70)
            )
            weights = [(1 + (x != 0)) * (-pi * x * x / 64).exp() for x in range(80)]
            self.cdf = [int(sum(weights[: k + 1]) / sum(weights) * 2**192) for k in range(52)]

    def magnitude(self, r):
        return sum(entry < r for entry in self.cdf)

    def noise(self, seed, nonce):
        blocks = [shake(seed + bytes([nonce, i]), 1544) for i in range(16)]
        numbers = [b[at : at + 24] for b in blocks for at in range(8, 1544, 24)]
        signs = 1 - 2 * unpack_fields(b"".join(b[:8] for b in blocks), 1)
        return signs * [self.magnitude(int.from_bytes(r, "little")) for r in numbers]

    def multiply(self, x, small, error=0):
        whole = np.append(np.convolve(x, small), 0)
        return (whole[:1024] - whole[1024:] + error) % self.q

    def round(self, v, e):
        doubled = (2 * v - e) % (2 * self.q)
        return (2 * doubled + self.q) // (2 * self.q) % 2, 2 * doubled // self.q % 2

    def reconcile(self, w, hint):
        least = np.where(hint, 0x20000000, 0x60000000)
        return (least <= w) & (w < least + 2**31)

    def keygen(self, seed):
        s = self.noise(seed, 0)
        return pack_fields(self.multiply(self.a, s, self.noise(seed, 1)), 32), pack_fields(s, 8)

    def encapsulate(self, pk, m):
        t = self.noise(m, 2)
        u = self.multiply(self.a, t, self.noise(m, 3))
        v = self.multiply(unpack_fields(pk, 32), t, self.noise(m, 4))
        key, hint = self.round(v, -binomial(shake(m + b"\5\0", 256), 1))
        return shake(pack_fields(key, 1)), pack_fields(u, 32) + pack_fields(hint, 1)

    def decapsulate(self, sk, ct):
        w = self.multiply(unpack_fields(ct[:4096], 32), np.frombuffer(sk, np.int8).astype(np.int64))
        return shake(pack_fields(self.reconcile(w, unpack_fields(ct[4096:], 1)), 1))


@cache
def model(name):
    if name == "X-Wing":
        return XWing()
    if name.startswith("newhope"):
        return NewHope(int(name[7:-3]), name.endswith("cca"))
    sets = {"512": (2, 3, 10, 4), "768": (3, 2, 10, 4), "1024": (4, 2, 11, 5)}
    return Bcns() if name == "bcns" else MlKem(*sets[name[7:]])
