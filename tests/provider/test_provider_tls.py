"""TLS 1.3 on loopback, with our provider on one side and the default provider on the other."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from socket import MSG_WAITALL, create_connection

import pytest

from programs import PATIENCE, STOCK, fetch, listener, s_server, server, stop

GROUP = "X25519MLKEM768"


@pytest.mark.parametrize("side", ["server", "client"])
@pytest.mark.parametrize(
    ("signer_name", "group"),
    [
        ("ML-DSA-65", GROUP),
        ("ML-DSA-44", "MLKEM512"),
        ("ML-DSA-65", "MLKEM768"),
        ("ML-DSA-87", "MLKEM1024"),
        ("ML-DSA-65", "SecP256r1MLKEM768"),  # the default provider's, which fetches our ML-KEM
    ],
)
def test_s_server_and_s_client_agree(openssl, switched, signer_name, group, side):
    certificate, key = openssl.identity(signer_name)
    serving, asking = (switched, STOCK) if side == "server" else (STOCK, switched)
    with s_server(
        openssl, "-cert", certificate, "-key", key, "-groups", group, env=serving
    ) as port:
        assert "TLSv1.3" in fetch(openssl, port, certificate, group, env=asking)
    calls = switched.take_calls()
    work = ["encapsulate", "sign_framed"] if side == "server" else ["decapsulate", "verify_framed"]
    assert [calls[name] for name in work] == [1, 1]


def test_both_sides_prove_their_keys_in_asynchronous_jobs_with_their_small_stacks(
    openssl, switched
):
    certificate, key = openssl.identity("ML-DSA-87")
    options = "-cert", certificate, "-key", key, "-async"
    checks = "-Verify", 1, "-verify_return_error", "-CAfile", certificate
    env = switched | {"RINGMILL_GUARD_STACKS": "1"}
    with s_server(openssl, *options, *checks, env=env) as port:
        reply = fetch(openssl, port, certificate, GROUP, *options, env=env)
    assert "Client certificate" in reply
    calls = switched.take_calls()
    assert (calls["sign_framed"], calls["verify_framed"]) == (2, 2)
    assert calls["guarded_stack"] >= 2


def read_record(connection):
    header = connection.recv(5, MSG_WAITALL)
    return header + connection.recv(int.from_bytes(header[3:]), MSG_WAITALL)


def client_hello(openssl):
    with listener() as socket:
        address = f"127.0.0.1:{socket.getsockname()[1]}"
        with server(openssl.program, "s_client", "-connect", address, "-groups", GROUP, env=STOCK):
            socket.settimeout(PATIENCE)
            with socket.accept()[0] as connection:
                return read_record(connection)


def test_a_malformed_share_gets_the_default_providers_alert(openssl, switched):
    certificate, key = openssl.identity("ML-DSA-65")
    hello = client_hello(openssl)
    share = hello.index(bytes.fromhex("04c411ec04c0")) + 6  # after its sizes and its group
    unreduced = hello[:share] + b"\xff\xff" + hello[share + 2 :]
    low_order = hello[: share + 1184] + bytes(32) + hello[share + 1216 :]
    answers = []
    for env in (STOCK, switched):
        with s_server(openssl, "-cert", certificate, "-key", key, env=env) as port:
            for wrong in (unreduced, low_order):
                with create_connection(("127.0.0.1", port)) as connection:
                    connection.sendall(wrong)
                    answers.append(read_record(connection))
            assert "TLSv1.3" in fetch(openssl, port, certificate, GROUP)
    assert answers[:2] == answers[2:]
    assert [answer[0] for answer in answers] == [21] * 4  # the record type of an alert
    assert switched.take_calls()["sign_framed"] == 1


NGINX = """
daemon off;
user {user} {group};
worker_processes 2;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    {paths}
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate {certificate};
        ssl_certificate_key {key};
        return 200 "worker $pid";
    }}
}}
"""


def test_each_of_nginxs_forked_workers_signs_and_encapsulates(servers, switched, tmp_path):
    certificate, key = servers.identity("ML-DSA-65")
    kinds = "client_body", "proxy", "fastcgi", "scgi", "uwsgi"
    paths = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    owner = {"user": tmp_path.owner(), "group": tmp_path.group()}
    with listener() as socket:
        port = socket.getsockname()[1]
        text = NGINX.format(paths=paths, port=port, certificate=certificate, key=key, **owner)
        (tmp_path / "nginx.conf").write_text(text)
        command = servers.prefix / "sbin/nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"
        env = switched | {"NGINX": f"{socket.fileno()};"}  # the socket that it inherits
        with server(*command, env=env, pass_fds=[socket.fileno()]) as master:
            socket.close()
            workers = []
            for _ in range(2):
                reply = fetch(servers, port, certificate, GROUP)
                workers.append(int(re.search(r"worker (\d+)", reply)[1]))
                stop(workers[-1])  # so that the other one takes the next client
    assert len({master.pid, *workers}) == 3
    for function in ("sign_framed", "encapsulate"):
        assert [process for process, _ in switched.callers(function)] == workers


def test_pythons_ssl_shares_one_key_among_threads_of_forked_workers(servers, switched):
    certificate, key = servers.identity("ML-DSA-65")
    workers, threads, rounds = 2, 3, 2
    script = Path(__file__).with_name("tls_server.py")
    with listener() as socket:
        port = socket.getsockname()[1]
        arguments = certificate, key, socket.fileno(), workers, threads, rounds
        command = servers.prefix / "bin/python", "-I", script, *arguments
        with server(*command, env=switched, pass_fds=[socket.fileno()]) as parent:
            socket.close()
            count = 1 + workers * threads * rounds
            replies = [fetch(servers, port, certificate, GROUP)]  # from the parent, before it forks
            with ThreadPoolExecutor(workers * threads) as pool:
                replies += pool.map(
                    lambda _: fetch(servers, port, certificate, GROUP), range(1, count)
                )
            assert parent.wait(PATIENCE) == 0
    assert replies == ["TLSv1.3"] * count
    for function in ("sign_framed", "encapsulate"):
        callers = switched.callers(function)
        assert (len(callers), len(set(callers))) == (count, 1 + workers * threads)
        assert len({process for process, _ in callers}) == 1 + workers
    assert switched.take_calls()["keygen"] == 1  # which expands the certificate's key from its seed
