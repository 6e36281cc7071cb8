"""A TLS server that knows nothing of ringmill. It serves one client, and then forks its workers.

Usage: python tls_server.py CERTIFICATE KEY SOCKET WORKERS THREADS CLIENTS_FOR_EACH_THREAD
"""

import os
import socket
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(*sys.argv[1:3])
descriptor, workers, threads, clients = map(int, sys.argv[3:])
listener = socket.socket(fileno=descriptor)


def serve_one() -> None:
    with context.wrap_socket(listener.accept()[0], server_side=True) as connection:
        connection.recv(1024)
        connection.sendall(str(connection.version()).encode())
        connection.unwrap()


def serve(all_started: Barrier) -> None:
    all_started.wait()
    for _ in range(clients):
        serve_one()


serve_one()
for _ in range(workers):
    if os.fork() == 0:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(serve, [Barrier(threads)] * threads))
        sys.exit()
sys.exit(any(os.wait()[1] for _ in range(workers)))
