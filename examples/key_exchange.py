"""Two processes agree on a secret over a loopback socket.

python examples/key_exchange.py [KEM]

The client makes a key pair for this exchange alone and sends the public key. The server answers
with a ciphertext. Neither side is authenticated: a real protocol signs the exchange.
"""

import hashlib
import multiprocessing
import socket
import sys

import ringmill

TIMEOUT = 30


def receive(peer: socket.socket, size: int) -> bytes:
    with peer.makefile("rb") as stream:
        return stream.read(size)  # the KEM refuses a short one


def report(side: str, shared: bytes) -> None:
    """Shows that the two agree, and not on what."""
    print(f"{side}: {hashlib.sha256(b'fingerprint' + shared).hexdigest()[:16]}", flush=True)


def client(name: str, address: tuple[str, int]) -> None:
    kem = ringmill.Kem(name, "cpu")
    public, secret = kem.keygen()
    with socket.create_connection(address, TIMEOUT) as server, secret:
        server.sendall(public.to_bytes())
        report("client", kem.decapsulate(secret, receive(server, kem.algorithm.ciphertext_size)))


def main(name: str = "ML-KEM-768") -> int | None:
    kem = ringmill.Kem(name, "cpu")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(TIMEOUT)
        other = multiprocessing.get_context("spawn").Process(
            target=client, args=(name, listener.getsockname())
        )
        other.start()
        with listener.accept()[0] as peer:
            peer.settimeout(TIMEOUT)
            shared, ciphertext = kem.encapsulate(receive(peer, kem.algorithm.public_key_size))
            report("server", shared)
            peer.sendall(ciphertext)
    other.join()
    return other.exitcode


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:2]))
    except ringmill.Error as error:
        sys.exit(str(error))
