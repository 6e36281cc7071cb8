"""The Ray Data operations: alone on Arrow tables, and then on a cluster on loopback."""

import os
import pickle
import re
import runpy
import signal
import time
import uuid
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import patch

import pytest

import ringmill
from support import ROOT, command, refused, run_python

pa = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")
mldsa = pytest.importorskip("cryptography.hazmat.primitives.asymmetric.mldsa")
mlkem = pytest.importorskip("cryptography.hazmat.primitives.asymmetric.mlkem")
ops = pytest.importorskip("ringmill.ray")
example = SimpleNamespace(**runpy.run_path(str(ROOT / "examples/verify_parquet.py")))
with patch.dict(os.environ, example.LOOPBACK):
    ray = pytest.importorskip("ray")
    pytest.importorskip("ray.data")

pytestmark = pytest.mark.heavy
DSA, KEM = ringmill.Signer("ML-DSA-44", "cpu"), ringmill.Kem("ML-KEM-512", "cpu")
NTRU, HPKE = ringmill.Cipher("ees401ep1", "cpu"), ringmill.Hpke(device="cpu")


@pytest.fixture
def key_files(tmp_path):
    def make(scheme):
        pair = scheme.keygen()
        paths = tmp_path / f"{scheme.name}.pub", tmp_path / scheme.name
        for key, path in zip(pair, paths, strict=True):
            path.write_bytes(key.to_pem())
        return *pair, *paths

    return make


@pytest.fixture(scope="module")
def cluster():
    # Ray's CPUs are only tokens: two for actors, and one to read and write.
    with example.local_cluster(num_cpus=3, num_gpus=0, object_store_memory=200 << 20):
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        yield


def test_importing_ringmill_does_not_import_ray():
    assert run_python("import sys, ringmill; print('ray' in sys.modules)").strip() == "False"


@pytest.mark.parametrize(
    "kind", [pa.binary(), pa.large_binary(), pa.string(), pa.dictionary(pa.int32(), pa.binary())]
)
def test_sign_and_verify_take_chunked_and_sliced_columns(key_files, kind):
    public, _, public_path, secret_path = key_files(DSA)
    texts = pa.chunked_array([[b"cut", b"one"], [b"", b"three"]], kind)
    table = pa.table({"id": range(4), "text": texts, "topic": texts}).slice(1)
    names = {"message": "text", "signature": "seal"}
    signed = ops.Sign(key_path=secret_path, context_column="topic", **names)(table)
    assert signed.drop_columns("seal") == table
    rows = [b"one", b"", b"three"]
    assert DSA.verify_batch(public, signed["seal"], rows, context=rows).all()
    verdicts = ops.Verify(key_path=public_path, context=b"three", **names)(signed)
    assert verdicts["valid"].to_pylist() == [False, False, True]


@pytest.mark.parametrize("as_dictionary", [False, True])
def test_verify_fails_only_the_bad_rows_and_replaces_a_claimed_verdict(as_dictionary):
    public, secret = DSA.keygen()
    good = {
        "valid": True,
        "key": public.to_bytes(),
        "message": b"",
        "signature": DSA.sign(secret, b""),
        "context": b"",
    }
    faults = [{name: bad} for name in list(good)[1:] for bad in (None, b"wrong")]
    table = pa.Table.from_pylist([good, *(good | fault for fault in faults), good])
    if as_dictionary:
        table = table.set_column(1, "key", table["key"].dictionary_encode())
    result = ops.Verify(algorithm=DSA.name, key_column="key", context_column="context")(table)
    assert result.column_names == table.column_names
    assert result["valid"].to_pylist() == [True, *[False] * 8, True]


def test_decrypt_gives_nulls_for_rejected_rows(key_files):
    _, secret, public_path, secret_path = key_files(NTRU)
    messages = [b"one\0", b"", bytes(range(NTRU.algorithm.max_message_size))]
    sealed = ops.Encrypt(key_path=public_path, ciphertext="message")(
        pa.table({"message": messages})
    )
    assert sealed.column_names == ["message"]
    assert NTRU.decrypt_batch(secret, sealed["message"]) == messages
    rows = sealed["message"].to_pylist()
    decrypt = ops.Decrypt(key_path=secret_path)
    opened = decrypt(pa.table({"ciphertext": [None, rows[0][::-1], *rows, b"short"]}))
    opened.validate(full=True)
    assert opened["message"].to_pylist() == [None, None, *messages, None]
    assert decrypt(pa.table({"ciphertext": [None]}))["message"].to_pylist() == [None]


@pytest.mark.parametrize(
    "suite",
    [
        ("X-Wing", "HKDF-SHA256", "ChaCha20-Poly1305"),
        ("ML-KEM-512", "HKDF-SHA512", "AES-128-GCM"),
        ("ML-KEM-1024", "HKDF-SHA384", "AES-256-GCM"),
    ],
)
@pytest.mark.parametrize("each", ["info", "aad"])
def test_seal_and_open_agree_with_single_calls(key_files, suite, each):
    hpke = ringmill.Hpke(*suite, "cpu")
    public, secret, public_path, secret_path = key_files(hpke)
    texts = pa.chunked_array([["cut", "né"], ["", "long" * 999]])
    table = pa.table({"id": ["a", "b", "", "d"], "message": texts}).slice(1)
    shared = {"aad" if each == "info" else "info": b"all"}
    options = {"kdf": suite[1], "aead": suite[2], f"{each}_column": "id", **shared}
    rows = [(row["message"].encode(), {each: row["id"].encode()}) for row in table.to_pylist()]

    sealed = ops.Seal(key_path=public_path, **options)(table)
    assert sealed.drop_columns("ciphertext") == table
    for ciphertext, (message, own) in zip(sealed["ciphertext"].to_pylist(), rows, strict=True):
        assert hpke.open(secret, ciphertext, **shared, **own) == message
    singles = [hpke.seal(public, message, **shared, **own) for message, own in rows]
    opened = ops.Open(key_path=secret_path, **options)(
        pa.table({"id": table["id"], "ciphertext": singles})
    )
    assert opened["message"].cast(pa.string()) == table["message"]


def test_open_gives_nulls_for_only_the_rows_that_do_not_open():
    public, secret = HPKE.keygen()
    sealed = HPKE.seal(public, b"text", aad=b"7")
    good = {"id": 7, "ciphertext": sealed}
    others = sealed[:-1] + bytes([sealed[-1] ^ 1]), sealed[:-1], b"", None
    faults = [{"id": 8}, {"id": None}, *({"ciphertext": each} for each in others)]
    table = pa.Table.from_pylist([good, *(good | fault for fault in faults), good])
    opened = ops.Open(key=secret, aad_column="id")(table)
    opened.validate(full=True)
    assert opened["message"].to_pylist() == [b"text", *[None] * 6, b"text"]
    no_ids = pa.table({"id": pa.nulls(1, pa.float64()), "ciphertext": [sealed]})
    assert ops.Open(key=secret, aad_column="id")(no_ids)["message"].to_pylist() == [None]


def test_seal_takes_a_key_for_each_row():
    pairs = [HPKE.keygen() for _ in range(2)]
    table = pa.table({"key": [pair.public.to_bytes() for pair in pairs] * 4, "message": ["m"] * 8})
    seal = ops.Seal(algorithm="X-Wing", key_column="key")
    for keys in table["key"], table["key"].dictionary_encode():
        opened = ops.Open(key=pairs[1].secret)(seal(table.set_column(0, "key", keys)))
        assert opened["message"].to_pylist() == [None, b"m"] * 4
    with refused("public_keys[1]"):
        seal(pa.table({"key": [pairs[0].public.to_bytes(), b"short"], "message": ["m"] * 2}))


@pytest.mark.parametrize(
    ("ids", "aads"),
    [
        (pa.array([0, -128], pa.int8()), [b"0", b"-128"]),
        (pa.array([2**32 - 1], pa.uint32()), [b"4294967295"]),
        (pa.array([-(2**63), 42]), [b"-9223372036854775808", b"42"]),
        (pa.array([2**64 - 1], pa.uint64()), [b"18446744073709551615"]),
        (pa.array([42, 7, 42]).dictionary_encode(), [b"42", b"7", b"42"]),
        (pa.array(["042", "né"]).dictionary_encode(), [b"042", "né".encode()]),
        (pa.array([uuid.UUID(int=5).bytes], pa.uuid()), [bytes(15) + b"\5"]),
    ],
)
def test_an_id_is_the_same_aad_after_a_round_trip_through_parquet(tmp_path, ids, aads):
    public, secret = HPKE.keygen()
    table = pa.table({"id": ids, "message": [b"text"] * len(ids)})
    sealed = ops.Seal(key=public, aad_column="id")(table)
    assert HPKE.open_batch(secret, sealed["ciphertext"], aad=aads).all()
    # Format 1.0 stores uint32 as int64, and without its own schema pyarrow forgets dictionaries.
    for options in {}, {"version": "1.0", "store_schema": False}:
        parquet.write_table(sealed, tmp_path / "file", **options)
        opened = ops.Open(key=secret, aad_column="id")(parquet.read_table(tmp_path / "file"))
        assert opened["message"].to_pylist() == [b"text"] * len(ids)


@pytest.mark.parametrize(
    "kind", [pa.float64(), pa.timestamp("s"), pa.decimal128(22, 2), pa.bool_()]
)
def test_an_id_whose_bytes_would_be_a_guess_is_refused(kind):
    public, secret = HPKE.keygen()
    table = pa.table({"id": pa.array([1]).cast(kind), "message": [b""], "ciphertext": [b""]})
    for operation in ops.Seal(key=public, aad_column="id"), ops.Open(key=secret, info_column="id"):
        with refused(f"got {kind} in the column 'id', expected integers, text"):
            operation(table)


def test_the_columns_of_seal_and_open_are_the_batch_calls_own_memory():
    public, secret = HPKE.keygen()
    table = pa.table({"message": [b"one", b"three"]})
    for operation, name in (ops.Seal(key=public), "ciphertext"), (ops.Open(key=secret), "message"):
        with patch.object(ops, "to_arrow", wraps=ringmill.to_arrow) as spy:
            table = operation(table)
        assert table[name].chunk(0).buffers()[2].address == spy.call_args[0][0].data.ctypes.data


def test_ages_hybrid_keys_are_x_wing_keys(tmp_path):
    command("keygen", "-o", tmp_path / "key")
    identity = ringmill.load_key((tmp_path / "key").read_bytes())
    table = pa.table({"message": [b"one"]})
    for seal, opener in [
        (ops.Seal(key_path=tmp_path / "key.pub"), ops.Open(key=identity)),
        (ops.Seal(key=identity.public_key()), ops.Open(key_path=tmp_path / "key")),
    ]:
        sealed = pickle.loads(pickle.dumps(seal))(table).select(["ciphertext"])
        assert HPKE.open(identity.to_bytes(), sealed["ciphertext"][0].as_py()) == b"one"
        assert pickle.loads(pickle.dumps(opener))(sealed)["message"].to_pylist() == [b"one"]


def test_pandas_reads_a_text_column_that_was_sealed_in_place():
    pandas = pytest.importorskip("pandas")
    public, secret = HPKE.keygen()
    frame = pandas.DataFrame({"message": ["né"], "note": ["x"]}, dtype="string", index=["row"])
    sealed = ops.Seal(key=public, ciphertext="message")(frame).to_pandas()
    assert HPKE.open(secret, sealed["message"]["row"]) == "né".encode()
    assert sealed[["note"]].equals(frame[["note"]])


def test_mistakes_in_sealing_are_named(key_files, tmp_path):
    public = HPKE.keygen().public
    classic = ringmill.age.Identity("X25519", bytes(range(32))).public_key()
    (tmp_path / "classic").write_text(str(classic))
    (tmp_path / "empty").touch()
    table = pa.table({"id": [1, None], "message": [b"one", b"two"], "holes": [b"", None]})
    for options, message in [
        ({"key": public, "aad_column": "id"}, "aad[1]: got a null"),
        ({"key": public, "message": "holes"}, "records[1]: got a null"),
        ({"key": public, "aad_column": "ID"}, "expected 'ID'"),
        ({"key": public, "aad": "id"}, "aad_column names a column"),
        ({"key": public, "info": [b"a", b"b"]}, "info: got list, expected bytes"),
        ({"key": public, "info": b"a", "info_column": "id"}, "info: expected either"),
        ({"key": public, "aad_column": "id", "ciphertext": "id"}, "which Open needs"),
        ({"key": public, "aead": "AES-CBC"}, "aead: got 'AES-CBC'"),
        ({"key": public, "algorithm": "ML-KEM-768"}, "X-Wing"),
        ({"key": classic}, "key: got an age key for X25519 alone"),
        ({"key_path": tmp_path / "classic"}, "key_path: got an age key for X25519 alone"),
        ({"key_path": tmp_path / "empty"}, f"key_path: {tmp_path / 'empty'}: it is empty"),
        ({"key_path": key_files(DSA)[2]}, "is a signer"),
        ({"key_path": key_files(ringmill.Kem("newhope512cpa", "cpu"))[2]}, "HPKE"),
    ]:
        with refused(message):
            ops.Seal(**options)(table)
    with refused("never from a column"):
        ops.Open(algorithm="X-Wing", key_column="key")


def test_a_kem_gives_nulls_and_not_zero_secrets_for_bad_rows(key_files):
    public, secret, _, secret_path = key_files(KEM)
    raw = public.to_bytes()
    keys = pa.table({"key": [raw, None, b"\xff" * len(raw), raw]})
    sent = ops.Encapsulate(algorithm=KEM.name, key_column="key")(keys)
    first, *failed, last = sent["shared"].to_pylist()
    assert failed == sent["ciphertext"].to_pylist()[1:3] == [None, None]
    assert last != first == KEM.decapsulate(secret, sent["ciphertext"][0].as_py())
    assert ops.Decapsulate(key_path=secret_path, shared="got")(sent)["got"] == sent["shared"]


@pytest.mark.parametrize("library", ["pandas", "polars", "reader", "record batch"])
@pytest.mark.parametrize("kind", [pa.string(), pa.dictionary(pa.int32(), pa.string())])
def test_a_batch_may_be_any_librarys_table(library, kind):
    table = pa.table({"id": [7, 8], "message": pa.array(["né", ""], kind)})
    convert = {
        "pandas": pa.Table.to_pandas,
        "polars": lambda table: pytest.importorskip("polars").DataFrame(table),
        "reader": pa.Table.to_reader,
        "record batch": lambda table: table.to_batches()[0],
    }[library]
    public, secret = DSA.keygen()
    signed = ops.Sign(key=secret)(convert(table))
    assert signed.drop_columns("signature").to_pydict() == table.to_pydict()
    assert DSA.verify_batch(public, signed["signature"], ["né".encode(), b""]).all()
    assert ops.Verify(key=public)(convert(signed))["valid"].to_pylist() == [True, True]


def test_a_table_that_arrow_cannot_hold_is_refused_without_showing_a_value():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    digest = ops.Hash(algorithm="swifftx-256")
    with pytest.raises(ringmill.InputError, match="column message") as caught:
        digest(pandas.DataFrame({"message": [1, b"plaintext"]}))
    assert "plaintext" not in str(caught.value)
    with pytest.raises(ringmill.InputError, match="Python objects"):
        digest(polars.DataFrame(polars.Series("message", [b"one"], polars.Object)))


def test_pycas_keys_survive_pickling_and_are_never_shown():
    pytest.importorskip("cryptography", minversion="48")
    private = mlkem.MLKEM768PrivateKey.generate()
    operations = (
        ops.Encapsulate(key=private.public_key()),
        ops.Decapsulate(key=private, shared="got"),
    )
    table = pa.table({"id": [7]})
    for operation in operations:
        operation(table := pickle.loads(pickle.dumps(operation))(table))
        assert pickle.loads(pickle.dumps(operation)) == operation
    assert table["got"] == table["shared"]
    assert private.decapsulate(table["ciphertext"][0].as_py()) == table["shared"][0].as_py()
    assert "key=<SecretKey ML-KEM-768>" in repr(operations[1])


def test_hash_matches_single_digests():
    salt = bytes(range(ringmill.Hash("swifftx-256").algorithm.salt_size))
    messages = [b"", b"one", bytes(1000)]
    table = ops.Hash(algorithm="swifftx-256", salt=salt)(pa.table({"message": messages}))
    digest = ringmill.Hash("swifftx-256", salt=salt).digest
    assert table["digest"].to_pylist() == list(map(digest, messages))


@pytest.mark.parametrize(
    ("scheme", "first", "second"),
    [
        (DSA, ops.Sign, ops.Verify),
        (NTRU, ops.Encrypt, ops.Decrypt),
        (KEM, ops.Encapsulate, ops.Decapsulate),
        (HPKE, ops.Seal, ops.Open),
    ],
)
def test_an_empty_batch_has_the_schema_of_any_other(key_files, scheme, first, second):
    paths = key_files(scheme)[2:][:: -1 if scheme is DSA else 1]
    first, second = first(key_path=paths[0]), second(key_path=paths[1])
    table = pa.table({"message": [b"one"]})
    assert second(first(table.slice(0, 0))) == second(first(table)).slice(0, 0)


def test_a_password_comes_from_a_file_and_a_loaded_key_does_not_pickle(tmp_path):
    public, secret = DSA.keygen()
    (tmp_path / "key").write_bytes(secret.to_pem(password=b"sesame"))
    (tmp_path / "password").write_bytes(b"sesame\n")
    sign = ops.Sign(key_path=tmp_path / "key", password_path=tmp_path / "password")
    signed = pickle.loads(pickle.dumps(sign))(pa.table({"message": [b"one"]}))
    assert DSA.verify_batch(public, signed["signature"], [b"one"]).all()
    sign(signed)
    with pytest.raises(ringmill.InputError, match="not pickled"):
        pickle.dumps(sign)


@pytest.mark.parametrize(
    ("text", "passphrase"),
    [
        (b"sesame", "sesame"),
        (b"\xef\xbb\xbfsesame\r\n", "sesame"),
        (b"sesame\na note\n", "sesame"),
        ("sesame\r\n".encode("utf-16"), "sesame"),
        ("sesame\r\n".encode("utf-16"), "sesame".encode("utf-16")),  # as release 0.1 read it
    ],
)
def test_a_password_file_means_what_it_does_to_the_command_line(tmp_path, text, passphrase):
    key, password = tmp_path / "key", tmp_path / "password"
    password.write_bytes(text)
    public, secret = DSA.keygen()
    key.write_bytes(secret.to_pem(passphrase))
    signed = ops.Sign(key_path=key, password_path=password)(pa.table({"message": [b"one"]}))
    assert DSA.verify_batch(public, signed["signature"], [b"one"]).all()


def test_an_endless_file_is_read_no_further_than_its_limit(tmp_path):
    table, (public, secret) = pa.table({"message": [b"one"]}), DSA.keygen()
    with pytest.raises(ringmill.InputError, match=f"key_path: .* at most {32 << 20} bytes"):
        ops.Sign(key_path="/dev/zero")(table)
    (tmp_path / "key").write_bytes(secret.to_pem(bytes(1 << 16)))
    signed = ops.Sign(key_path=tmp_path / "key", password_path="/dev/zero")(table)
    assert DSA.verify_batch(public, signed["signature"], [b"one"]).all()


def test_secrets_and_coins_are_refused_before_ray_sees_them():
    secret = DSA.keygen().secret
    for key in secret, secret.to_bytes(), secret.to_pem().decode():
        with pytest.raises(ringmill.InputError, match=r"key_path: got .* expected the path"):
            ops.Sign(key_path=key)
    with pytest.raises(ringmill.InputError, match="password_path: got bytes"):
        ops.Sign(key_path="key", password_path=b"sesame")
    with pytest.raises(ringmill.InputError, match="never from a column"):
        ops.Sign(algorithm=DSA.name, key_column="key")
    with pytest.raises(TypeError, match="coins"):
        ops.Sign(key_path="key", coins=[bytes(32)])


def test_mistakes_are_named(key_files):
    public, _, public_path, secret_path = key_files(DSA)
    one_use = key_files(ringmill.Kem("newhope512cpa", "cpu"))[3]
    table = pa.table({"message": [b"one", None], "ciphertext": [b"", b""]})
    for kind, options, message in [
        (ops.Verify, {}, "exactly one of key_path, key and key_column"),
        (ops.Verify, {"key_path": public_path, "key": public}, "exactly one of"),
        (ops.Sign, {"key": public}, "key: got PublicKey, expected a secret key"),
        (ops.Verify, {"key": public.to_bytes()}, "key: got bytes, expected a public key"),
        (ops.Verify, {"key_column": "key"}, "algorithm: key_column needs it"),
        (ops.Sign, {"key_path": "k", "context": b"a", "context_column": "c"}, "context: expected"),
        (ops.Verify, {"key_path": public_path}, "expected 'signature'"),
        (ops.Sign, {"key_path": public_path}, "got PublicKey, expected the file of a SecretKey"),
        (ops.Sign, {"key_path": secret_path}, r"messages\[1\]: got a null"),
        (ops.Encrypt, {"key_path": public_path}, "is a signer, not a cipher"),
        (ops.Decapsulate, {"key_path": one_use}, "for one use"),
    ]:
        with pytest.raises(ringmill.InputError, match=message):
            kind(**options)(table)
    with pytest.raises(ringmill.InputError, match="batch_format"):
        ops.Sign(key_path=secret_path)(table.to_pydict())


def planned(nodes, workers=None, **options):
    """What `apply` asks of Ray on nodes of (CPUs, GPUs): actors, device, and CPUs and GPUs each."""
    alive = [{"Alive": True, "Resources": {"CPU": c, "GPU": g}} for c, g in nodes]
    dataset = SimpleNamespace(map_batches=lambda _, **asked: SimpleNamespace(**asked))
    with patch("ray.nodes", lambda: [*alive, {"Alive": False, "Resources": {"CPU": 99}}]):
        asked = ops.apply(dataset, ops.Hash(algorithm="swifftx-256", **options), workers=workers)
    given = asked.fn_constructor_kwargs
    assert given["threads"] == asked.num_cpus
    return asked.compute.max_size, given["device"], asked.num_cpus, asked.num_gpus


def test_apply_gives_each_gpu_an_actor_and_leaves_cores_to_read_and_write():
    assert planned([(2, 0)]) == (1, "cpu", 1, 0)
    assert planned([(16, 0)] * 2) == (24, "cpu", 1, 0)
    assert planned([(7, 0)] * 4, threads=4) == (4, "cpu", 4, 0)
    assert planned([(8, 0), (64, 8)]) == (8, "cuda", 4, 1)
    assert planned([(64, 2), (2, 1)]) == (3, "cuda", 1, 1)
    assert planned([(16, 1)], device="cpu") == (12, "cpu", 1, 0)
    assert planned([(4, 0)], workers=5, device="cuda") == (5, "cuda", 1, 1)
    for nodes, device, message in [
        ([(1, 0)], "auto", "no room"),
        ([(8, 0)], "cuda", "no room"),
        ([(8, 2)], "cuda:1", "Ray picks the GPU"),
    ]:
        with pytest.raises(ringmill.InputError, match=message):
            planned(nodes, device=device)


def test_the_example_loses_no_row_when_a_worker_is_killed_midway(cluster, key_files, tmp_path):
    _, secret, public_path, _ = key_files(DSA)
    count, records, killed = 2400, tmp_path / "records", tmp_path / "killed"
    messages = [b"record %d" % i for i in range(count)]
    signatures = [row.tobytes() for row in DSA.sign_batch(secret, messages)]
    for i in range(0, count, 7):
        signatures[i] = [None, b"short", signatures[i + 1]][i % 3]
    table = pa.table({"id": range(count), "message": messages, "signature": signatures})
    records.mkdir()
    for start in range(0, count, 100):
        parquet.write_table(table.slice(start, 100), records / f"{start}.parquet")

    class Doomed(ops.Verify):
        """Logs its rows. The first worker past 650 of them dies before it returns that batch."""

        def __call__(self, batch):
            result, log = super().__call__(batch), tmp_path / f"{os.getpid()}.log"
            with log.open("a") as file:
                print(*batch["id"].to_pylist(), file=file)
            if len(log.read_text().split()) > 650:
                with suppress(FileExistsError):
                    killed.symlink_to(log)
                    os.kill(os.getpid(), signal.SIGKILL)
            return result

    operation, verdicts = Doomed(key_path=public_path), tmp_path / "verdicts"
    with patch.object(ray.data.DataContext.get_current(), "target_max_block_size", 256 << 10):
        counts = example.verify(records, verdicts, operation, workers=2, batch_size=20)

    expected = [i % 7 != 0 for i in range(count)]
    written = parquet.read_table(verdicts).sort_by("id")
    assert written.to_pydict() == {"id": list(range(count)), "message": messages, "valid": expected}
    assert counts == (sum(expected), count)

    work = {int(log.stem): log.read_text().split() for log in tmp_path.glob("*.log")}
    victim = int(killed.readlink().stem)
    with pytest.raises(ProcessLookupError):
        os.kill(victim, 0)
    its_rows, other_rows = work.pop(victim), set().union(*work.values())
    assert its_rows[0] not in other_rows  # what it had finished was kept
    assert its_rows[-1] in other_rows  # and what died with it was done again


def test_workers_never_share_a_random_stream(cluster, key_files, tmp_path):
    _, secret, public_path, _ = key_files(KEM)
    signing_path, cipher_path = key_files(DSA)[3], key_files(NTRU)[2]

    class Paired(ops.Encapsulate):
        """Also signs and encrypts. It waits for a second worker, so that both get rows."""

        def __call__(self, batch):
            (tmp_path / f"{os.getpid()}.worker").touch()
            deadline = time.monotonic() + 120
            while len(list(tmp_path.glob("*.worker"))) < 2 and time.monotonic() < deadline:
                time.sleep(0.05)
            batch = ops.Sign(key_path=signing_path)(batch)
            batch = ops.Encrypt(key_path=cipher_path, ciphertext="sealed")(batch)
            return super().__call__(batch).append_column("pid", [[os.getpid()] * len(batch)])

    # Every batch is the same, so workers with one stream would repeat each other's rows.
    dataset = ray.data.from_arrow([pa.table({"message": [b"same"] * 25})] * 16)
    rows = ops.apply(dataset, Paired(key_path=public_path), batch_size=25).take_all()
    table = pa.Table.from_pylist(rows)
    assert len(table["pid"].unique()) == 2
    for name in "shared", "ciphertext", "signature", "sealed":
        assert len(table[name].unique()) == 400
    shareds = KEM.decapsulate_batch(secret, table["ciphertext"])
    assert shareds.tobytes() == b"".join(table["shared"].to_pylist())


def test_pycas_keys_reach_the_workers(cluster):
    pytest.importorskip("cryptography", minversion="48")
    private, texts = mldsa.MLDSA44PrivateKey.generate(), ["né", "", "three"]
    dataset = ray.data.from_arrow(pa.table({"message": texts}))
    signed = ops.apply(dataset, ops.Sign(key=private), workers=1)
    rows = ops.apply(signed, ops.Verify(key=private.public_key()), workers=1).take_all()
    assert {row["message"]: row["valid"] for row in rows} == dict.fromkeys(texts, True)
    private.public_key().verify(rows[0]["signature"], rows[0]["message"].encode())


def test_the_manuals_examples_run(cluster, key_files, tmp_path):
    public, _, _, secret_path = key_files(DSA)
    rows = [b"one", b"", b"three"]
    records = pa.table({"id": [5, 6, 7], "body": rows, "message": rows})
    parquet.write_to_dataset(records, tmp_path / "records")
    command("keygen", "-o", tmp_path / "alice")
    page = (ROOT / "docs/ray.md").read_text()
    page = page.replace("/data/", f"{tmp_path}/").replace("/keys/signer", str(secret_path))
    page = page.replace("/keys/", f"{tmp_path}/")
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    results = {
        b"ledger": parquet.read_table(tmp_path / "signed"),
        b"": pa.Table.from_pylist(names["signed"].take_all()),
    }
    for context, table in results.items():
        verdicts = DSA.verify_batch(public, table["signature"], table["body"], context=context)
        assert verdicts.tolist() == [True] * len(rows)
    identity = ringmill.load_key((tmp_path / "alice").read_bytes())
    sealed = parquet.read_table(tmp_path / "sealed").sort_by("id")["body"]
    assert list(HPKE.open_batch(identity, sealed, info=b"body", aad=[b"5", b"6", b"7"])) == rows
    assert parquet.read_table(tmp_path / "opened").sort_by("id")["body"].to_pylist() == rows
