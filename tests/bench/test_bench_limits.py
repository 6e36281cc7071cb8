"""The limits that `ringmill bench` prints beside its figures."""

import json

import pytest

import ringmill
from commands import invoke
from ringmill.bench import probes, work
from ringmill.bench.limits import Work, limit_of
from ringmill.bench.probes import Primitive
from support import EMULATED

CPU, GPU = ringmill.Device("cpu"), ringmill.Device("cuda:0")
KNOWN = {algorithm.name: algorithm for algorithm in ringmill.algorithms()}
OPERATIONS = {
    "cipher": ["encrypt", "decrypt"],
    "kem": ["encapsulate", "decapsulate"],
    "signer": ["sign", "verify"],
}


@pytest.fixture
def made_up_rates(monkeypatch):
    rates = {
        Primitive.KECCAK: 100,
        Primitive.LONG_BUTTERFLY: 1000,
        Primitive.TENSOR: 10_000,
        Primitive.MEMORY: 5000,
        Primitive.UPLOAD: 50,
        Primitive.DOWNLOAD: 40,
        Primitive.DUPLEX: 25,
    }
    monkeypatch.setattr(
        probes,
        "rate",
        lambda what, on, *_: 0 if (what, on) == (Primitive.TENSOR, CPU) else rates[what],
    )


@pytest.mark.usefixtures("made_up_rates")
def test_the_limit_is_the_scarcest_resource_on_the_best_way():
    ways = [{Primitive.TENSOR: 500}, {Primitive.LONG_BUTTERFLY: 200}]
    job = Work({Primitive.KECCAK: 10}, ways, 75, 25)
    assert limit_of(job, CPU, "", 1, False) == ("butterflies", pytest.approx(5))
    assert limit_of(job, GPU, "", 1, False) == ("Keccak", pytest.approx(10))
    assert limit_of(job, GPU, "", 1, True) == ("bus", pytest.approx(1 / (25 / 25 + 50 / 50)))
    assert limit_of(Work({}, ways, 900, 100), GPU, "", 1, False) == ("memory", pytest.approx(5))


def test_ml_kem_takes_the_permutations_of_fips_203():
    """G, seven PRFs, nine polynomials of three blocks, H of 1,184 bytes and J of 1,120."""
    counts = [
        work.of_scheme(KNOWN["ML-KEM-768"], operation, keys).hashes[Primitive.KECCAK]
        for operation in OPERATIONS["kem"]
        for keys in ("one", "per item")
    ]
    assert counts == [8, 8 + 27 + 9, 8 + 9, 8 + 9 + 27 + 9]


def test_x_wing_adds_its_combiner_and_its_seed_to_the_permutations_of_ml_kem():
    """From a seed, a secret key takes SHAKE256, G and six PRFs, besides its matrix and H."""
    counts = [
        work.of_scheme(KNOWN["X-Wing"], operation, keys).hashes[Primitive.KECCAK]
        for operation in OPERATIONS["kem"]
        for keys in ("one", "per item")
    ]
    assert counts == [8 + 1, 8 + 1 + 27 + 9, 17 + 1, 17 + 1 + 27 + 9 + 8]
    assert work.of_scheme(KNOWN["X-Wing"], "keygen", "-").hashes == {Primitive.KECCAK: 8 + 27}


@pytest.mark.parametrize("name", ["X-Wing", "ML-KEM-512"])
def test_hpke_moves_its_records_and_messages_and_adds_the_key_schedule_to_the_kem(name):
    kem, sealed = KNOWN[name], 100 + ringmill.Hpke(name, device="cpu").overhead
    seal, opening = (work.of_hpke(kem, operation, "one", 100) for operation in ("seal", "open"))
    assert (seal.bytes_in, seal.bytes_out) == (100, sealed)
    assert (opening.bytes_in, opening.bytes_out) == (sealed, 100 + 1)
    assert work.of_hpke(kem, "seal", "per item", 100).bytes_in == 100 + kem.public_key_size
    for job, inner in (seal, "encapsulate"), (opening, "decapsulate"):
        assert job.hashes == {**work.of_scheme(kem, inner, "one").hashes, Primitive.SHA256: 12}


def test_every_operation_has_its_work_and_own_keys_add_to_it():
    for sizes in (each for each in KNOWN.values() if each.kind != "hash"):
        assert work.of_scheme(sizes, "keygen", "-").bytes_out > sizes.public_key_size
        for operation in OPERATIONS[sizes.kind]:
            one, own = (work.of_scheme(sizes, operation, keys) for keys in ("one", "per item"))
            assert all(count > 0 for way in one.products for count in way.values())
            assert sum(own.hashes.values()) >= sum(one.hashes.values()) > 0
            assert own.bytes_in > one.bytes_in


@pytest.mark.heavy  # A sanitizer slows some primitives far more than others.
def test_a_device_has_a_rate_for_each_of_its_resources(backend):
    if not backend.simd and EMULATED:
        pytest.skip("the probes run on a real GPU only")
    device = next(each for each in ringmill.devices() if each == backend.device)
    rates = {each: probes.rate(each, device, backend.simd or "", 1) for each in Primitive}
    have = list(Primitive)[: 7 if backend.simd else None]
    assert [each for each, rate in rates.items() if rate > 0] == have
    assert rates[Primitive.KECCAK] < rates[Primitive.SHA1] < rates[Primitive.LONG_BUTTERFLY]


def test_batches_show_their_share_and_single_calls_none():
    arguments = "bench ML-KEM-512 --device cpu --threads 1 --batch 16 --seconds 0"
    rows = json.loads(invoke(f"{arguments} --json").stdout)["results"]
    assert {(row["batch"], row["limit"] is None) for row in rows} == {(1, True), (16, False)}
    for row in (row for row in rows if row["limit"]):
        assert row["share_of_limit"] == pytest.approx(row["per_second"] / row["limit_per_second"])
    assert "% Keccak" in invoke(arguments).stdout
