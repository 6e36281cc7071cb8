"""OpenSSL's default provider against ringmill's: single operations, and TLS 1.3 handshakes.

Usage: python bench/provider.py PREFIX [--all]

PREFIX holds bin/, include/ and lib/ of OpenSSL 3.5 or later. --all adds the other parameter sets.
Needs a C compiler.
"""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_double, c_int, c_void_p
from functools import partial
from pathlib import Path

TURNS, TURN_US, TARGET = 31, 16000, 3.5
USUAL = ["ML-DSA-65", "ML-KEM-768", "X25519MLKEM768"]
OTHERS = ["ML-DSA-44", "ML-DSA-87", "ML-KEM-512", "ML-KEM-1024"]

CONFIGURATION = """
openssl_conf = main
[main]
providers = providers
alg_section = algorithms
[providers]
default = default_provider
ringmill = ringmill_provider
[default_provider]
activate = 1
[ringmill_provider]
module = {module}
activate = 1
[algorithms]
default_properties = ?provider=ringmill
"""

# For each row: where the key comes from, and its use. To send is to sign or encapsulate.
KEYS = {
    "generate a key": ("keygen", ""),
    "import a public key": ("public", ""),
    "import a private key": ("private", ""),
    "import a seed": ("seed", ""),
}
SIGNING = {
    "sign": ("held", "send"),
    "verify": ("held", "receive"),
    "sign 1 MiB": ("held", "send long"),
    "import a public key, verify": ("public", "receive"),
    "import a private key, sign": ("private", "send"),
    "decode a public key, verify": ("spki", "receive"),
    "decode a private key, sign": ("pkcs8", "send"),
}
ENCAPSULATION = {
    "encapsulate": ("held", "send"),
    "decapsulate": ("held", "receive"),
    "import a public key, encapsulate": ("public", "send"),
    "import a private key, decapsulate": ("private", "receive"),
    "decode a public key, encapsulate": ("spki", "send"),
    "decode a private key, decapsulate": ("pkcs8", "receive"),
}


def compile_loops(prefix: Path, folder: Path) -> ctypes.CDLL:
    command = ["cc", "-O2", "-shared", "-fPIC", str(Path(__file__).with_suffix(".c"))]
    command += [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    subprocess.run([*command, "-lssl", "-lcrypto", "-o", folder / "loops.so"], check=True)
    loops = ctypes.CDLL(str(folder / "loops.so"))
    prototypes: dict[str, list[type]] = {  # the result, and then the arguments
        "openssl_version": [c_char_p],
        "open_library": [c_void_p, c_char_p],
        "chosen_provider": [c_char_p, c_void_p, c_char_p],
        "open_subject": [c_void_p, c_void_p, c_char_p],
        "open_endpoint": [c_void_p, c_void_p, c_char_p, c_char_p, c_char_p],
        "time_operation": [c_double, c_void_p, c_char_p, c_char_p, c_int],
        "time_handshake": [c_double, c_void_p, c_void_p, c_int, c_int],
    }
    for name, (result, *arguments) in prototypes.items():
        getattr(loops, name).restype, getattr(loops, name).argtypes = result, arguments
    return loops


def compare(label: str, sides: Sequence[Callable[[int], float]]) -> float:
    """Prints each side's median time, and gives the median of the ratios. The sides take turns."""
    counts = [max(2, round(TURN_US / min(side(3), side(3)))) for side in sides]
    turns = [[side(n) for side, n in zip(sides, counts, strict=True)] for _ in range(TURNS)]
    stock, ours = map(statistics.median, zip(*turns, strict=True))
    ratio = statistics.median(a / b for a, b in turns)
    print(f"{label:52} {stock:8.1f} {ours:8.1f} {ratio:6.2f}", flush=True)
    return ratio


def compare_operations(loops: ctypes.CDLL, libraries: list[int], name: str) -> dict[str, float]:
    encoded = name.encode()
    subjects = [loops.open_subject(library, encoded) for library in libraries]
    ratios = {}
    for row, (source, use) in (KEYS | (SIGNING if "DSA" in name else ENCAPSULATION)).items():
        if "X25519" not in name or source not in ("seed", "spki", "pkcs8"):
            how = source.encode(), use.encode()
            sides = [partial(loops.time_operation, subject, *how) for subject in subjects]
            ratios[f"{name} {row}"] = compare(f"{name} {row}", sides)
    return ratios


def make_certificate(prefix: Path, folder: Path, algorithm: str) -> tuple[bytes, bytes]:
    certificate, key = folder / f"{algorithm}.crt", folder / f"{algorithm}.key"
    kind = ["EC", "-pkeyopt", "group:P-256"] if algorithm == "ECDSA" else [algorithm]
    command = [f"{prefix}/bin/openssl", "req", "-x509", "-noenc", "-subj", "/CN=localhost"]
    command += ["-newkey", *kind, "-keyout", str(key), "-out", str(certificate)]
    subprocess.run(command, check=True, capture_output=True)
    return os.fsencode(certificate), os.fsencode(key)


def compare_handshakes(
    loops: ctypes.CDLL, libraries: list[int], prefix: Path, folder: Path
) -> dict[str, float]:
    """Both ends use one provider. They share a core, so a peer with the same code keeps that code
    in the caches, and a fixed peer would favour its own provider by about 30 us."""
    ratios = {}
    for algorithm, group, side in [
        ("ML-DSA-65", "X25519MLKEM768", "server"),
        ("ML-DSA-65", "MLKEM768", "server"),
        ("ML-DSA-65", "X25519", "server"),
        ("ECDSA", "X25519MLKEM768", "server"),
        ("ML-DSA-65", "X25519MLKEM768", "client"),
    ]:
        certificate, key = make_certificate(prefix, folder, algorithm)
        clients, servers = (
            [loops.open_endpoint(each, group.encode(), certificate, secret) for each in libraries]
            for secret in (None, key)
        )
        pairs = zip(clients, servers, strict=True)
        sides = [partial(loops.time_handshake, *pair, side == "server") for pair in pairs]
        label = f"TLS {side}, {algorithm}, {group}"
        ratios[label] = compare(label, sides)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=lambda text: Path(text).resolve())
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    if not (arguments.prefix / "include/openssl/evp.h").is_file():
        parser.error(f"{arguments.prefix} has no include/openssl/evp.h")
    info = json.loads(subprocess.check_output([sys.executable, "-m", "ringmill", "info", "--json"]))
    if info["openssl_provider"] is None:
        parser.error("this build of ringmill has no OpenSSL provider")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        loops = compile_loops(arguments.prefix, folder)
        libraries = []
        for text in ("", CONFIGURATION.format(module=info["openssl_provider"])):
            (folder / "openssl.cnf").write_text(text)
            libraries.append(loops.open_library(os.fsencode(folder / "openssl.cnf")))
        for algorithm in USUAL:
            chosen = [loops.chosen_provider(each, algorithm.encode()) for each in libraries]
            if chosen != [b"default", b"ringmill"]:
                raise SystemExit(f"{algorithm} is served by {chosen}, not by one provider a side")
        title = f"OpenSSL {loops.openssl_version().decode()}, {info['simd']}; us of CPU time"
        print(f"{title:52} {'default':>8} {'ringmill':>8} {'ratio':>6}")
        ratios = compare_handshakes(loops, libraries, arguments.prefix, folder)
        for algorithm in USUAL + (OTHERS if arguments.all else []):
            ratios |= compare_operations(loops, libraries, algorithm)

    handshake = ratios["TLS server, ML-DSA-65, X25519MLKEM768"]
    behind = [label for label, ratio in ratios.items() if ratio <= 1]
    print(f"Target: {TARGET} times the server's handshakes. Measured: {handshake:.2f}")
    print(f"Target: ahead in every row. Not ahead in: {'; '.join(behind) or 'none'}")


if __name__ == "__main__":
    main()
