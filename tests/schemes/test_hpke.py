"""HPKE's bytes, on every back end."""

import itertools
import json
from functools import partial

import numpy as np
import pytest

import ringmill
from models import hpke as plain
from models.kem import model
from models.x25519 import LOW_ORDER
from ringmill import selftest
from support import EMULATED, VECTORS, as_list, fixed_bytes, fixed_rows

KEM = "ML-KEM-512"  # the quickest
EVERY_AEAD = pytest.mark.parametrize("aead", plain.AEADS)


@pytest.fixture
def open_hpke(backend):
    return partial(ringmill.Hpke, device=backend.device, simd=backend.simd)


@pytest.fixture
def pyca():
    return pytest.importorskip("cryptography.hazmat.primitives.hpke")


def texts(label, sizes):
    return [fixed_bytes((label, i), size) for i, size in enumerate(sizes)]


def fixed_pair(hpke):
    return hpke.keygen(seed=fixed_bytes("seed", hpke.algorithm.seed_size))


@pytest.mark.skipif(not (VECTORS / "hpke").exists(), reason="needs the reference vectors")
def test_the_working_groups_vectors(open_kem, open_hpke):
    kems, kdfs, aeads = (
        {i: name for name, i in ids.items()} for ids in (plain.KEMS, plain.KDFS, plain.AEADS)
    )
    counts = [0, 0]
    for vector in json.loads((VECTORS / "hpke/test-vectors.json").read_text()):
        if vector["kem_id"] not in kems:
            continue
        v = {
            k: bytes.fromhex(x)
            for k, x in (vector | vector["encryptions"][0]).items()
            if type(x) is str
        }
        kem = open_kem(kems[vector["kem_id"]])
        public, secret = kem.keygen(seed=v["skRm"])
        assert public.to_bytes() == v["pkRm"]
        assert kem.encapsulate(public, coins=v["ikmE"]) == (v["shared_secret"], v["enc"])
        assert kem.decapsulate(secret, v["enc"]) == v["shared_secret"]
        counts[0] += 1
        if vector["kdf_id"] not in kdfs:
            continue
        hpke = open_hpke(kem.name, kdfs[vector["kdf_id"]], aeads[vector["aead_id"]])
        labels, sealed = {"info": v["info"], "aad": v["aad"]}, v["enc"] + v["ct"]
        assert plain.key_and_nonce(hpke, v["shared_secret"], v["info"]) == (
            v["key"],
            v["base_nonce"],
        )
        assert hpke.seal(public, v["pt"], coins=v["ikmE"], **labels) == sealed
        assert (
            hpke.seal_batch(public, [v["pt"]] * 3, coins=[v["ikmE"]] * 3, **labels) == [sealed] * 3
        )
        assert hpke.open(secret, sealed, **labels) == v["pt"]
        assert hpke.open_batch(v["skRm"], [sealed] * 3, **labels) == [v["pt"]] * 3
        counts[1] += 1
    assert counts == [6, 4]


@pytest.mark.parametrize("kem", plain.KEMS)
def test_every_suite_equals_the_model(open_hpke, kem):
    pytest.importorskip("cryptography")
    suites = list(itertools.product(plain.KDFS, plain.AEADS))
    records, infos, aads = (
        texts("record", [0, 77, 1100]),
        texts("info", [9, 0, 200]),
        texts("aad", [40, 3, 0]),
    )
    for kdf, aead in suites[:: 4 if EMULATED else 1]:
        hpke = open_hpke(kem, kdf, aead)
        public, secret = fixed_pair(hpke)
        coins = texts("coins", [hpke.algorithm.coins_size] * 3)
        sealed = hpke.seal_batch(public, records, info=infos, aad=aads, coins=coins)
        assert sealed == list(
            map(partial(plain.seal, hpke, public.to_bytes()), coins, records, infos, aads)
        )
        assert hpke.open_batch(secret, sealed, info=infos, aad=aads) == records


def test_the_known_answers_are_the_models():
    pytest.importorskip("cryptography")
    for kem in plain.KEMS:
        algorithm = ringmill.Kem(kem, "cpu").algorithm
        case = selftest.Case.of(algorithm)
        publics = [model(kem).keygen(seed)[0] for seed in case.seeds]
        sealed = [
            plain.seal(
                ringmill.Hpke(kem, kdf, aead, "cpu"), public, coins, record, b"info", record[:9]
            )
            for kdf, aead in selftest.HPKE_SUITES
            for public, coins, record in zip(publics, case.coins, case.messages, strict=True)
        ]
        assert selftest.digest_of(*sealed) == selftest.known_answers()[f"{kem} HPKE"]


@pytest.mark.parametrize("kem", ["X-Wing", "ML-KEM-768", "ML-KEM-1024"])
def test_messages_go_both_ways_with_pyca(pyca, open_hpke, kem):
    from cryptography.hazmat.primitives.asymmetric import mlkem, x25519

    seed = fixed_bytes("seed", 32 if kem == "X-Wing" else 64)
    if kem == "X-Wing":
        seeds = model(kem).expand(seed)
        halves = (
            mlkem.MLKEM768PrivateKey.from_seed_bytes(seeds[:64]),
            x25519.X25519PrivateKey.from_private_bytes(seeds[64:]),
        )
        theirs, their_kem = pyca.MLKEM768X25519PrivateKey(*halves), pyca.KEM.MLKEM768_X25519
    else:
        name = kem.replace("-", "")
        theirs, their_kem = (
            getattr(mlkem, f"{name}PrivateKey").from_seed_bytes(seed),
            getattr(pyca.KEM, name),
        )
    records = texts("record", [0, 1, 300])
    for kdf, aead in list(itertools.product(plain.KDFS, plain.AEADS))[:: 4 if EMULATED else 1]:
        hpke = open_hpke(kem, kdf, aead)
        public, secret = hpke.keygen(seed=seed)
        kdf_name, aead_name = (name.upper().replace("-", "_") for name in (kdf, aead))
        suite = pyca.Suite(their_kem, getattr(pyca.KDF, kdf_name), getattr(pyca.AEAD, aead_name))
        sealed = hpke.seal_batch(public, records, info=b"table")
        assert [suite.decrypt(each, theirs, b"table") for each in sealed] == records
        sealed = [suite.encrypt(each, theirs.public_key(), b"table") for each in records]
        assert hpke.open_batch(secret, sealed, info=b"table") == records


# Round the blocks of the ciphers, the runs of the vectors, a GPU's segments and the CPU's pieces.
EDGES = [256, 512, 1024, 2048, 3072, 32768, 65536]
SIZES = [
    *range(0, 140, 13 if EMULATED else 1),
    *(e + d for e in EDGES for d in (-17, -16, -1, 0, 1, 16)),
]


@pytest.mark.parametrize(("kdf", "aead"), selftest.HPKE_SUITES)
def test_every_size_of_record_info_and_aad_equals_the_model(open_hpke, kdf, aead):
    """Where pyca/cryptography is absent, the portable code stands in for the model."""
    hpke, portable = (
        open_hpke(KEM, kdf, aead),
        ringmill.Hpke(KEM, kdf, aead, "cpu", simd="portable"),
    )
    public, secret = fixed_pair(hpke)
    count = len(SIZES)
    records, coins = texts("record", SIZES), fixed_rows("coins", count, 32)
    labels = {
        "info": texts("info", range(60, 60 + count)),
        "aad": texts("aad", [s % 1100 for s in SIZES[::-1]]),
    }
    labels["info"][::9] = texts("short", range(len(labels["info"][::9])))
    sealed = hpke.seal_batch(public, records, coins=coins, **labels)
    assert hpke.open_batch(secret, sealed, **labels) == records
    assert sealed == portable.seal_batch(public, records, coins=coins, **labels)
    if hpke.device == "cpu":
        pytest.importorskip("cryptography")
        shareds, encs = map(
            as_list, ringmill.Kem(KEM, "cpu").encapsulate_batch(public, coins=coins)
        )
        rests = map(partial(plain.encrypt, hpke), shareds, records, *labels.values())
        assert sealed == [enc + rest for enc, rest in zip(encs, rests, strict=True)]


@pytest.mark.parametrize("kdf", plain.KDFS)
def test_a_shared_info_and_aad_give_what_one_for_each_does(open_hpke, kdf):
    hpke = open_hpke(KEM, kdf, chunk=19)
    public, _ = fixed_pair(hpke)
    records, coins = texts("record", range(5 if EMULATED else 41)), fixed_rows("coins", 41, 32)
    seal = partial(hpke.seal_batch, public, records, coins=coins[: len(records)])
    for label in texts("label", [0, 1, 29, 30, 85, 86, 1000][:: 3 if EMULATED else 1]):
        each = [label] * len(records)
        assert seal(info=label, aad=label) == seal(info=each, aad=each)


@EVERY_AEAD
@pytest.mark.parametrize("kem", ["X-Wing", KEM])
def test_a_change_to_any_byte_is_rejected_and_leaves_zeros(open_hpke, kem, aead):
    hpke = open_hpke(kem, aead=aead)
    public, secret = fixed_pair(hpke)
    record = fixed_bytes("record", 2100)
    sealed = hpke.seal(public, record, info=b"info", aad=b"aad")
    places = np.arange(len(sealed))[:: -331 if EMULATED else 1]
    altered = np.tile(np.frombuffer(sealed, np.uint8), (len(places) + 1, 1))
    altered[range(len(places)), places] ^= (1 << places % 8).astype(np.uint8)
    out = np.full(len(altered) * len(record), 0xEE, np.uint8)
    opened = hpke.open_batch(secret, altered, info=b"info", aad=b"aad", out=out)
    assert opened == [None] * len(places) + [record]
    assert not out[: -len(record)].any()


def test_whatever_is_wrong_gives_one_error(open_hpke):
    hpke = open_hpke()
    public, secret = fixed_pair(hpke)
    sealed, labels = (
        hpke.seal(public, b"record", info=b"info", aad=b"aad"),
        {"info": b"info", "aad": b"aad"},
    )
    attempts = [
        *(
            partial(hpke.open, secret, each, **labels)
            for each in (b"", sealed[:1135], sealed[:-1], sealed + b"\0")
        ),
        partial(hpke.open, hpke.keygen().secret, sealed, **labels),
        partial(hpke.open, secret, sealed, info=b"info"),
        partial(hpke.open, secret, sealed, aad=b"aad"),
        partial(open_hpke(kdf="HKDF-SHA384").open, secret, sealed, **labels),
        partial(open_hpke(aead="AES-256-GCM").open, secret, sealed, **labels),
    ]
    for attempt in attempts:
        with pytest.raises(ringmill.DecryptionError) as raised:
            attempt()
        assert str(raised.value) == "sealed: it does not open with this key, info and aad"


def test_a_share_of_low_order_is_rejected_although_its_tag_is_right(open_hpke):
    pytest.importorskip("cryptography")
    hpke, kem = open_hpke(), model("X-Wing")
    public, secret = kem.keygen(fixed_bytes("seed", 32))
    _, enc = kem.encapsulate(public, fixed_bytes("coins", 64))
    encs = [enc[:-32] + point for point in [*LOW_ORDER, fixed_bytes("point", 32)]]
    sealed = [enc + plain.encrypt(hpke, kem.decapsulate(secret, enc), b"record") for enc in encs]
    assert hpke.open_batch(secret, sealed) == [None] * len(LOW_ORDER) + [b"record"]


@pytest.mark.parametrize("kem", ["X-Wing", KEM])
def test_every_form_of_key_gives_the_same_bytes(open_hpke, kem):
    hpke, cpu = open_hpke(kem, threads=2, chunk=7), ringmill.Hpke(kem, device="cpu")
    index = np.arange(5 if EMULATED else 37) // 2 % 3
    publics, secrets = hpke.keygen_batch(seeds=fixed_rows("seeds", 3, hpke.algorithm.seed_size))
    records, coins = (
        texts("record", 7 * np.arange(len(index))),
        fixed_rows("coins", len(index), hpke.algorithm.coins_size),
    )
    expected = [
        cpu.seal(publics[k], r, coins=c) for k, r, c in zip(index, records, coins, strict=True)
    ]
    objects = [
        (hpke.public_key(p), hpke.secret_key(s)) for p, s in zip(publics, secrets, strict=True)
    ]
    for public, secret, chosen in [
        (publics[index], secrets[index], None),
        (hpke.public_keys(publics), hpke.secret_keys(secrets), index),
        ([objects[k][0] for k in index], [objects[k][1] for k in index], None),
    ]:
        assert hpke.seal_batch(public, records, coins=coins, key_index=chosen) == expected
        assert hpke.open_batch(secret, expected, key_index=chosen) == records
    assert hpke.open_batch(objects[0][1], expected).ok.tolist() == (index == 0).tolist()


def test_each_record_gets_a_fresh_encapsulation(open_hpke):
    hpke = open_hpke(chunk=5)
    public, _ = fixed_pair(hpke)
    sealed = [*hpke.seal_batch(public, [b""] * 12), hpke.seal(public, b""), hpke.seal(public, b"")]
    assert len({each[:1088] for each in sealed}) == len({each[1088:1120] for each in sealed}) == 14


@pytest.mark.gpu
@pytest.mark.heavy
@EVERY_AEAD
@pytest.mark.parametrize("kem", ["X-Wing", "ML-KEM-768"])
def test_a_batch_of_many_chunks_equals_the_cpus(kem, aead):
    gpu, cpu = (ringmill.Hpke(kem, aead=aead, device=device) for device in ("cuda", "cpu"))
    public, secret = fixed_pair(cpu)
    sizes = np.random.default_rng(0).integers(0, 3000, 140_001)
    sizes[[5, 70_000]] = 40_000_001, 300_000
    data = fixed_rows("data", 1, sizes.sum())[0]
    coins, aad = (
        fixed_rows("coins", len(sizes), cpu.algorithm.coins_size),
        fixed_rows("aad", len(sizes), 9),
    )
    expected = cpu.seal_batch(public, (data, sizes), aad=aad, coins=coins)
    for move, read in (np.asarray, np.asarray), (ringmill.to_device, ringmill.DeviceArray.to_numpy):
        sealed = gpu.seal_batch(public, (move(data), sizes), aad=move(aad), coins=move(coins))
        assert np.array_equal(read(sealed.data), expected.data)
        opened = gpu.open_batch(secret, sealed, aad=move(aad))
        assert opened.all()
        assert np.array_equal(read(opened.data), data)
