"""NTRU without padding, on arrays of coefficients."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ringmill._batch.types import PolynomialsLike
from ringmill._checks import checked_int, checked_name
from ringmill._errors import InputError, wrong_type
from ringmill._ring.broadcast import batch_shape
from ringmill._ring.operands import read_polynomials
from ringmill._ring.ring import Ring

Polynomials: TypeAlias = NDArray[np.int64]
# A ternary polynomial, or the factors (f1, f2, f3) of one in product form.
Ternary: TypeAlias = NDArray[np.int8] | tuple[NDArray[np.int8], ...]
# d; (ones, minus ones); or (d1, d2, d3) for product form.
Weight: TypeAlias = int | tuple[int, ...]
Seed: TypeAlias = int | np.random.Generator | None

X_PLUS_2 = "X+2"
_MAX_ATTEMPTS = 100


def _generator(rng: Seed) -> np.random.Generator:
    if rng is None or isinstance(rng, np.random.Generator):
        return np.random.default_rng(rng)
    return np.random.default_rng(checked_int("rng", rng, 0, 2**256))


@dataclass(frozen=True)
class NtruSecret:
    """A secret key of `Ntru`, or an array of them.

    Attributes:
        f: F, where the key is 1 + p F; or with `plain_f` the key itself. In product form it is a
            tuple of three factors.
        f_p: With `plain_f`, the key's inverse modulo p.
    """

    f: Ternary
    f_p: Polynomials | None = None


class Ntru:
    """Unpadded NTRU, FOR STUDY ONLY. `ringmill.Cipher` is the real scheme.

    This one falls to chosen ciphertexts, is not constant time, draws from NumPy's generator, and
    may decrypt wrongly with no sign of it. The public key is h = p g / f and a ciphertext is e = r
    h + m, modulo q and x^n - 1. Arrays broadcast, so there may be one key or many.

    Args:
        preset: A name in `PRESETS`. The other arguments override its parameters.
        n, q: The ring's length and its modulus, a prime power.
        p: An integer that is coprime to q, or "X+2".
        df, dg, dr: The weights of F, g and r. A weight d means d ones and d minus ones, or only the
            ones if p is 2 or "X+2". A pair gives both counts. For df and dr, a triple asks for
            product form.
        dm: The weight of `random_messages`. By default their coefficients are uniform.
        plain_f: Gives f itself the weight df. By default f = 1 + p F.
        method: One of `Ring.methods`, which does every product.
        inverse_method: The method of `Ring.inverse` for key generation.
        device, threads: As for `Ring`.
    """

    PRESETS: ClassVar[dict[str, dict[str, Any]]] = {
        "ntru-107": {
            "n": 107,
            "q": 64,
            "df": (15, 14),
            "dg": 12,
            "dr": 5,
            "dm": 25,
            "plain_f": True,
        },
        "ntru-503": {
            "n": 503,
            "q": 256,
            "df": (216, 215),
            "dg": 72,
            "dr": 55,
            "dm": 165,
            "plain_f": True,
        },
        "hermans-1171": {"n": 1171, "q": 2048, "df": 106, "dg": (391, 390), "dr": 106},
        "hermans-1171-product": {
            "n": 1171,
            "q": 2048,
            "df": (5, 5, 5),
            "dg": (391, 390),
            "dr": (5, 5, 5),
        },
    }

    def __init__(
        self,
        preset: str | None = None,
        *,
        n: int | None = None,
        p: int | str = 3,
        q: int | None = None,
        df: Weight | None = None,
        dg: Weight | None = None,
        dr: Weight | None = None,
        dm: Weight | None = None,
        plain_f: bool | None = None,
        method: str = "auto",
        inverse_method: str = "auto",
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        given: dict[str, Any] = {
            "n": n,
            "q": q,
            "df": df,
            "dg": dg,
            "dr": dr,
            "dm": dm,
            "plain_f": plain_f,
        }
        chosen = self._preset(preset) | {
            name: value for name, value in given.items() if value is not None
        }
        if missing := [name for name in ("n", "q", "df", "dg", "dr") if name not in chosen]:
            raise InputError(f"{', '.join(missing)}: needed when there is no preset")
        self.ring = Ring(chosen["n"], chosen["q"], "cyclic", device, threads=threads)
        self.method, self.inverse_method = method, inverse_method
        self.n, self.q, self.plain_f = self.ring.n, self.ring.q, bool(chosen.get("plain_f"))
        is_polynomial = isinstance(p, str) and p.upper().replace(" ", "") in (X_PLUS_2, "2+X")
        if isinstance(p, str) and not is_polynomial:
            raise InputError(f"p: got {p!r}, expected an integer or {X_PLUS_2!r}")
        self.p: int | str = (
            X_PLUS_2 if is_polynomial else checked_int("p", p, 2, min(self.q, 2**16))
        )
        self._binary = self.p in (2, X_PLUS_2)
        self._weights: dict[str, list[tuple[int, int]]] = {
            name: self._read_weight(name, chosen[name])
            for name in ("df", "dg", "dr", "dm")
            if name in chosen
        }

        if math.gcd(self.p if isinstance(self.p, int) else (-2) ** self.n - 1, self.q) != 1:
            raise InputError(f"p: got {self.p}, which is not coprime to q = {self.q}")
        self._ring_p = (
            Ring(self.n, self.p, "cyclic", device, threads=threads)
            if self.plain_f and isinstance(self.p, int)
            else None
        )
        if self.plain_f and self._ring_p is None:
            raise InputError(f"plain_f: p = {X_PLUS_2} needs the form f = 1 + p F")
        nothing = np.zeros((0, self.n), np.int8)
        for name, ring in ("q", self.ring), ("p", self._ring_p or self.ring):
            ring.multiply(nothing, nothing, method)  # raises if it does not apply
            try:
                ring.inverse(nothing)
            except InputError as error:
                raise InputError(
                    f"{name}: got {ring.q}, but inverting f needs a prime power"
                ) from error
        self.ring.inverse(nothing, method=inverse_method)  # raises if there is no such method

    @classmethod
    def _preset(cls, name: str | None) -> dict[str, Any]:
        if name is None:
            return {}
        if (
            normalised := checked_name("preset", name).lower().replace("_", "-")
        ) not in cls.PRESETS:
            raise InputError(f"preset: got {name!r}, expected one of {', '.join(cls.PRESETS)}")
        return cls.PRESETS[normalised]

    def _read_weight(self, name: str, weight: Weight) -> list[tuple[int, int]]:
        """The ones and minus ones of each factor."""
        counts = [
            checked_int(name, d) for d in (weight if isinstance(weight, tuple | list) else [weight])
        ]
        if len(counts) not in ((1, 2, 3) if name in ("df", "dr") else (1, 2)):
            raise InputError(
                f"{name}: got {len(counts)} numbers, expected one or two, or three for df and dr"
            )
        pairs = (
            [(counts[0], counts[1])]
            if len(counts) == 2
            else [(d, 0 if self._binary else d) for d in counts]
        )
        if max(map(sum, pairs)) > self.n:
            raise InputError(
                f"{name}: got {weight}, which needs more than n = {self.n} coefficients"
            )
        return pairs

    def __repr__(self) -> str:
        return f"<textbook Ntru, for study only: n={self.n}, p={self.p}, q={self.q}>"

    def keygen(
        self, shape: int | tuple[int, ...] = (), *, rng: Seed = None
    ) -> tuple[Polynomials, NtruSecret]:
        """Returns a public key h and its secret, or arrays of them with the given `shape`.

        `rng` is a NumPy generator, or a seed for one.
        """
        random, batch = _generator(rng), self._shape(shape)
        count = math.prod(batch)
        factors = np.zeros((len(self._weights["df"]), count, self.n), np.int8)
        f_q, f_p = np.zeros((2, count, self.n), np.int64)
        pending = np.arange(count)
        for _ in range(_MAX_ATTEMPTS):
            drawn = self._sample("df", (len(pending),), random)
            f = self._times(drawn, np.eye(1, self.n, dtype=np.int8))
            if not self.plain_f:
                f = self._times_p(f) + np.eye(1, self.n, dtype=np.int8)
            f_q[pending], ok = self.ring.try_inverse(f, method=self.inverse_method)
            if self._ring_p is not None:
                f_p[pending], also = self._ring_p.try_inverse(
                    self._centre(f, self.q), method=self.inverse_method
                )
                ok &= also
            factors[:, pending] = drawn
            if len(pending := pending[~ok]) == 0:
                break
        else:
            raise InputError(
                f"df: none of {_MAX_ATTEMPTS} keys had an inverse; f(1) must be coprime to p and q"
            )
        h = self._times_p(self._times(self._sample("dg", (count,), random), f_q)) % self.q
        parts = tuple(factors.reshape(len(factors), *batch, self.n))
        secret = NtruSecret(
            parts if len(parts) == 3 else parts[0],
            f_p.reshape(*batch, self.n) if self.plain_f else None,
        )
        return h.reshape(*batch, self.n), secret

    def random_messages(
        self, shape: int | tuple[int, ...] = (), *, rng: Seed = None
    ) -> Polynomials:
        """Returns a message, or an array of them with the given `shape`.

        `rng` is as for `keygen`.
        """
        random, batch = _generator(rng), self._shape(shape)
        if "dm" in self._weights:
            return np.asarray(self._sample("dm", batch, random), np.int64)
        return random.integers(*self._message_range(), (*batch, self.n), endpoint=True)

    def encrypt(
        self,
        public: PolynomialsLike,
        message: PolynomialsLike,
        *,
        r: PolynomialsLike | tuple[PolynomialsLike, ...] | None = None,
        rng: Seed = None,
    ) -> Polynomials:
        """Returns the ciphertext r h + m.

        Args:
            public: The public key h.
            message: Bits if p is 2 or "X+2", and otherwise coefficients that are centred modulo p.
            r: The blinding polynomial, or a tuple of its three factors. By default a new one is
                drawn for each ciphertext.
            rng: A NumPy generator to draw it from, or a seed for one.
        """
        views = {
            name: read_polynomials(name, value, (self.n,), [self.q])
            for name, value in (("public", public), ("message", message))
        }
        m, (minimum, maximum) = views["message"].to_numpy(), self._message_range()
        if len(outside := np.argwhere((m < minimum) | (m > maximum))):
            raise InputError(
                f"message{outside[0].tolist()}: expected a coefficient from {minimum} to {maximum}"
            )
        if r is None:
            r = self._sample("dr", batch_shape(views), _generator(rng))
        try:
            blinded = self._times(r, views["public"].to_numpy())
        except InputError as error:
            raise InputError(
                f"r: expected ternary polynomials, or three factors ({error})"
            ) from error
        return (blinded + m.astype(np.int64)) % self.q

    def decrypt(self, secret: NtruSecret, ciphertext: PolynomialsLike) -> Polynomials:
        """Returns the message of a `ciphertext` under `secret`, or a wrong one if decryption fails.

        It fails if p r g + f m strays more than q / 2 from its mean. In a binary scheme that mean
        follows from m(1), which is known only modulo q. So if q < n, the number of ones in a
        message must also be within q / 2 of n / 2.
        """
        if not isinstance(secret, NtruSecret):
            raise wrong_type("secret", secret, "an NtruSecret")
        if (secret.f_p is not None) != self.plain_f:
            raise InputError("secret: it is of another form than this scheme's keys; see plain_f")
        e = read_polynomials("ciphertext", ciphertext, (self.n,), [self.q]).to_numpy()
        a = self._times(secret.f, e)
        if not self.plain_f:
            signed = e.astype(np.uint64) % self.q if e.dtype.kind == "u" else e
            a = self._times_p(a) + signed.astype(np.int64)
        mean = self._mean(a)
        a = self._centre(a - mean, self.q) + mean
        if isinstance(self.p, str):
            return _reduce_modulo_x_plus_2(a)
        if self._ring_p is not None and secret.f_p is not None:
            a = np.asarray(
                self._ring_p.multiply(secret.f_p, a, self.method, bound=self.p // 2), np.int64
            )
        return self._centre(a, self.p)

    def _mean(self, a: Polynomials) -> Polynomials:
        """The mean coefficient of a = p r g + f m over the integers, from the values at x = 1."""
        r, g, f = (self._value_at_one(name) for name in ("dr", "dg", "df"))
        p = self.p if isinstance(self.p, int) else 3
        f, total = f if self.plain_f else 1 + p * f, np.array(p * r * g)
        if self._binary and math.gcd(f, self.q) == 1:
            # m(1) shows modulo q, and is taken to be near n / 2.
            known = (a.sum(-1, keepdims=True) - total) % self.q
            m = (
                known.astype(np.uint64) * np.uint64(pow(f, -1, self.q)) % np.uint64(self.q)
            ).astype(np.int64)
            total = total + f * (self._centre(m - self.n // 2, self.q) + self.n // 2)
        return np.asarray(np.rint(total / self.n), np.int64)

    def _value_at_one(self, name: str) -> int:
        sums = [ones - minus_ones for ones, minus_ones in self._weights[name]]
        return sums[0] if len(sums) == 1 else sums[0] * sums[1] + sums[2]

    def _message_range(self) -> tuple[int, int]:
        return (-((self.p - 1) // 2), self.p // 2) if isinstance(self.p, int) else (0, 1)

    @staticmethod
    def _shape(shape: int | tuple[int, ...]) -> tuple[int, ...]:
        return tuple(
            checked_int("shape", size) for size in (shape if isinstance(shape, tuple) else [shape])
        )

    @staticmethod
    def _centre(a: Polynomials, modulus: int) -> Polynomials:
        """Into (-modulus / 2, modulus / 2]."""
        return modulus // 2 - (modulus // 2 - a) % modulus

    def _sample(self, name: str, batch: tuple[int, ...], random: np.random.Generator) -> Ternary:
        """Random polynomials of the named weight.

        They are shuffled by sorting random numbers whose low two bits hold a coefficient plus one.
        """
        factors = []
        for ones, minus_ones in self._weights[name]:
            keys = random.integers(0, 2**32, (*batch, self.n), np.uint32) << 2
            keys |= np.repeat(
                np.array([2, 0, 1], np.uint32), [ones, minus_ones, self.n - ones - minus_ones]
            )
            keys.sort()
            factors.append((keys.astype(np.int8) & 3) - 1)
        return tuple(factors) if len(factors) == 3 else factors[0]

    def _times(self, sparse: Any, other: NDArray[Any]) -> Polynomials:
        if isinstance(sparse, tuple) and len(sparse) == 3 and np.ndim(sparse[0]) > 0:
            product = self.ring.multiply_product_form(other, sparse, self.method, bound=1)
        else:
            product = self.ring.multiply(sparse, other, self.method, bound=1)
        return np.asarray(product, np.int64)

    def _times_p(self, a: Polynomials) -> Polynomials:
        return self.p * a if isinstance(self.p, int) else 2 * a + np.roll(a, 1, -1)


def _reduce_modulo_x_plus_2(a: Polynomials) -> Polynomials:
    """The binary polynomial that is congruent to a modulo x + 2.

    Since 2 = -x there, each carry changes sign, and the last wraps round. One residue class in 2^n
    + 1 has no such polynomial, and its carry is dropped after a few passes.
    """
    digits, carry = np.moveaxis(a, -1, 0).copy(), np.zeros(a.shape[:-1], np.int64)
    n = len(digits)
    for i in range(3 * n + 64):
        if i >= n and not carry.any():
            break
        total = digits[i % n] + carry
        digits[i % n], carry = total & 1, -(total >> 1)
    return np.ascontiguousarray(np.moveaxis(digits, 0, -1))
