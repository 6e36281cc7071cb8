"""`Ring` against other libraries: kyber-py, dilithium-py, SEAL (through TenSEAL) and FLINT."""

from typing import Any, NamedTuple

import numpy as np
import pytest

import ringmill
from models import any_ring as model
from models.any_ring import GOLDILOCKS, MIXED_PRIMES, name_of, prime, same


def samples(ring, label=""):
    """Five polynomials: two random ones, all q - 1, all q // 2, and 0 and q - 1 in turn."""
    rows = model.exact(model.random(ring, 5, label=label))
    q = model.moduli(ring)
    rows[2], rows[3], rows[4] = q - 1, q // 2, (q - 1) * model.exact(np.arange(ring.n) % 2)
    return rows.astype(np.uint64)


class Standard(NamedTuple):
    ring: ringmill.Ring
    form: dict[str, Any]  # the arguments that give the standard's NTT
    module: Any  # the peer's matrices

    def polynomials(self, rows, is_ntt=False):
        return [self.module.ring(row, is_ntt) for row in rows.tolist()]

    def residues(self, polynomials):
        return np.array([each.coeffs for each in polynomials], object) % self.ring.q


@pytest.fixture(params=["fips203", "fips204"])
def standard(request, open_ring):
    package, q, form = {
        "fips203": ("kyber_py", 3329, {"root": 17, "order": "bit-reversed", "layers": 7}),
        "fips204": ("dilithium_py", 8380417, {"root": 1753, "order": "bit-reversed"}),
    }[request.param]
    peer = pytest.importorskip(f"{package}.modules.modules")
    return Standard(open_ring(256, q, "negacyclic"), form, peer.Module())


def test_a_standards_transform_and_its_inverse_match(standard):
    ring, form, a = standard.ring, standard.form, samples(standard.ring)
    forward = [f.to_ntt() for f in standard.polynomials(a)]
    back = [f.from_ntt() for f in standard.polynomials(a, is_ntt=True)]
    assert same(ring.ntt(a, **form), standard.residues(forward))
    assert same(ring.intt(a, **form), standard.residues(back))


def test_a_standards_products_match_in_both_domains(standard):
    ring, a, b = standard.ring, samples(standard.ring), samples(standard.ring, "b")
    pairs = zip(standard.polynomials(a, True), standard.polynomials(b, True), strict=True)
    assert same(ring.pointwise(a, b, **standard.form), standard.residues(f * g for f, g in pairs))
    pairs = zip(standard.polynomials(a), standard.polynomials(b), strict=True)
    products = [(f.to_ntt() * g.to_ntt()).from_ntt() for f, g in pairs]
    assert same(ring.multiply(a, b), standard.residues(products))


def test_a_standards_matrix_product_matches(standard):
    ring, module = standard.ring, standard.module
    a = np.stack([samples(ring, row) for row in range(3)])
    s, e = samples(ring, "s"), samples(ring, "e")[:3]
    matrix = module([standard.polynomials(row) for row in a])
    secret, error = (module.vector(standard.polynomials(each)) for each in (s, e))
    t = (matrix.to_ntt() @ secret.to_ntt()).from_ntt() + error
    expected = standard.residues(t[row, 0] for row in range(3))
    assert same(ring.matmul(a, s, add=e), expected)
    assert same(ring.matmul(ring.prepare(a), s, add=e), expected)


@pytest.fixture
def seal():
    pytest.importorskip("tenseal.sealapi.util")
    return pytest.importorskip("tenseal.sealapi")


def seal_tables(seal, n, q):
    return seal.util.NTTTables(n.bit_length() - 1, seal.Modulus(q))


@pytest.mark.parametrize(
    ("n", "bits"),
    [
        *((1024, bits) for bits in (20, 30, 31, 40, 50, 51, 60, 61)),
        (4, 60),
        (4096, 36),
        *(pytest.param(32768, bits, marks=pytest.mark.heavy) for bits in (30, 50, 60)),
    ],
)
def test_seals_transform_is_bit_reversed_with_the_default_root(seal, open_ring, n, bits):
    ring = open_ring(n, q := prime(bits, n), "negacyclic")
    tables, a = seal_tables(seal, n, q), samples(ring)
    assert ring.root == tables.get_root()
    forward = [seal.util.ntt_negacyclic_harvey(row, tables) for row in a.tolist()]
    assert ring.ntt(a, order="bit-reversed").tolist() == forward
    # TenSEAL offers only the lazy inverse, whose values lie below 2q.
    back = [seal.util.inverse_ntt_negacyclic_harvey_lazy(row, tables) for row in a.tolist()]
    assert same(ring.intt(a, order="bit-reversed"), np.array(back, object) % q)


@pytest.mark.parametrize("bits", [30, 50, 60])
def test_ntt_primes_are_those_that_seal_chooses(seal, bits):
    chosen = seal.CoeffModulus.Create(8192, [bits] * 4)
    assert ringmill.ntt_primes(8192, bits, 4) == [each.value() for each in reversed(chosen)]


@pytest.mark.parametrize("sizes", [[60, 40, 40, 60], [30, 50, 27], [27, 27]], ids=str)
def test_an_rns_transforms_and_rescales_as_seal_does(seal, open_ring, sizes):
    n, moduli = 1024, seal.CoeffModulus.Create(1024, sizes)
    ring = open_ring(n, [each.value() for each in moduli], "negacyclic")
    a = model.residues(ring, model.integers(ring)).astype(np.uint64)
    assert ring.ntt(a, order="bit-reversed").tolist() == [
        seal.util.ntt_negacyclic_harvey(row, seal_tables(seal, n, q))
        for row, q in zip(a.tolist(), ring.primes, strict=True)
    ]
    tool = seal.util.RNSTool(n, seal.util.RNSBase(moduli), seal.Modulus(0))
    rescaled = tool.divide_and_round_q_last_inplace(a.ravel().tolist(), n)
    assert ring.rescale(a).ravel().tolist() == rescaled[:-n]


@pytest.fixture
def flint():
    return pytest.importorskip("flint")


class FlintRing:
    """The same ring in FLINT. An RNS is one large modulus there."""

    def __init__(self, flint, ring):
        self.ring, self.polynomial = ring, flint.fmpz_mod_poly_ctx(ring.q)
        self.modulus = self.polynomial.gen() ** ring.n + (-1 if ring.kind == "cyclic" else 1)

    def read(self, integers):
        return [self.polynomial(row) for row in integers.tolist()]

    def residues(self, polynomials):
        reduced = [each % self.modulus for each in polynomials]
        rows = [[int(each[k]) for k in range(self.ring.n)] for each in reduced]
        return model.residues(self.ring, np.array(rows, object))


def integers(ring, variant=0):
    """Like `samples`, as integers below q in an RNS too."""
    if not ring.primes:
        return model.exact(samples(ring, variant))
    rows = model.integers(ring, variant + 1, 5)[variant]
    rows[2], rows[3] = ring.q - 1, ring.q // 2
    return rows


WIDE_MODULI = [*(prime(bits) for bits in (31, 50, 60, 62, 64)), GOLDILOCKS, 2**32 + 1, 2**61 - 1]
WIDE_MODULI += [3**40, 2**63, 2**64 - 1, 2**64]
WIDE_RINGS = [
    pytest.param(n, q, kind, id=f"{kind}-{n}-{name_of(q)}")
    for n, kind in [(512, "negacyclic"), (64, "cyclic"), (107, "cyclic")]
    for q in WIDE_MODULI + [MIXED_PRIMES] * (n != 107)
]


@pytest.mark.parametrize(("n", "q", "kind"), WIDE_RINGS)
def test_wide_products_and_matrix_products_match_flint(flint, open_ring, n, q, kind):
    ring = open_ring(n, q, kind)
    peer, x, y = FlintRing(flint, ring), integers(ring), integers(ring, 1)
    a, b = (model.residues(ring, each).astype(np.uint64) for each in (x, y))
    f, g = peer.read(x), peer.read(y)
    products = [u * v for u, v in zip(f, g, strict=True)]
    assert same(ring.multiply(a, b), peer.residues(products))

    matrix = np.stack([a, b])
    expected = peer.residues([sum(products) + f[0], sum(v * v for v in g) + f[1]])
    assert same(ring.matmul(matrix, b, add=a[:2]), expected)
    assert same(ring.matmul(ring.prepare(matrix), b, add=a[:2]), expected)


@pytest.mark.parametrize("kind", ["cyclic", "negacyclic"])
@pytest.mark.parametrize("q", [*(prime(bits) for bits in (31, 50, 60, 62, 64)), GOLDILOCKS])
def test_a_wide_transform_is_flints_evaluation_at_the_roots(flint, open_ring, q, kind):
    ring = open_ring(256, q, kind)
    a, exponents = samples(ring), range(256) if kind == "cyclic" else range(1, 512, 2)
    points = [pow(ring.root, e, q) for e in exponents]
    values = [list(map(int, f.multipoint_evaluate(points))) for f in FlintRing(flint, ring).read(a)]
    assert ring.ntt(a).tolist() == values
    assert same(ring.intt(values), model.exact(a))


@pytest.mark.parametrize(
    ("n", "q", "kind"),
    [
        *((256, q, "negacyclic") for q in (3329, prime(31), prime(50), prime(64), GOLDILOCKS)),
        (64, prime(60), "cyclic"),
        (107, 2**61 - 1, "cyclic"),
        (100, 2**64 - 59, "negacyclic"),
        (64, MIXED_PRIMES, "cyclic"),
    ],
    ids=name_of,
)
def test_inverses_and_their_absence_match_flint(flint, open_ring, n, q, kind):
    ring = open_ring(n, q, kind)
    primes, a = ring.primes or [q], samples(ring)
    a[1] = 0
    values, ok = ring.try_inverse(a)
    for rows, inverse, exists in zip(a.reshape(5, -1, n).tolist(), values, ok, strict=True):
        expected = []
        for row, p in zip(rows, primes, strict=True):
            modulus = flint.nmod_poly([-1 if kind == "cyclic" else 1, *[0] * (n - 1), 1], p)
            gcd, cofactor, _ = flint.nmod_poly(row, p).xgcd(modulus)
            expected.append([int(cofactor[k]) for k in range(n)] if gcd == 1 else None)
        assert exists == all(expected)
        assert not exists or inverse.reshape(-1, n).tolist() == expected
    assert ok[:2].tolist() == [True, False]


def test_a_rescaled_and_extended_rns_product_matches_flints_integers(flint, open_ring):
    ring = open_ring(256, MIXED_PRIMES, "negacyclic")
    x, y, last = integers(ring), integers(ring, 1), MIXED_PRIMES[-1]
    peer = FlintRing(flint, ring)
    exact = [f * g % peer.modulus for f, g in zip(peer.read(x), peer.read(y), strict=True)]
    expected = np.array([[int(each[k]) for k in range(ring.n)] for each in exact], object)

    product = ring.multiply(ring.from_integers(x), ring.from_integers(y))
    assert same(ring.to_integers(product), expected)
    lower = open_ring(256, MIXED_PRIMES[:-1], "negacyclic")
    rounded = (2 * expected + last) // (2 * last) % lower.q
    assert same(lower.to_integers(ring.rescale(product)), rounded)
    for moduli in ringmill.ntt_primes(256, 45, 3), 2**64:
        other = open_ring(256, moduli, "negacyclic")
        assert same(ring.extend(product, other), model.residues(other, expected))
