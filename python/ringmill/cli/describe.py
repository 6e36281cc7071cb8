"""`ringmill list` and `ringmill info`."""

from itertools import groupby

import ringmill
from ringmill.cli.common import AsJson, Names, chosen_algorithms, print_json, print_table

_SIZES = {
    "cipher": {
        "public": "public_key_size",
        "secret": "secret_key_size",
        "ciphertext": "ciphertext_size",
        "message": "max_message_size",
    },
    "kem": {
        "public": "public_key_size",
        "secret": "secret_key_size",
        "expanded": "expanded_key_size",
        "ciphertext": "ciphertext_size",
    },
    "signer": {
        "public": "public_key_size",
        "secret": "secret_key_size",
        "expanded": "expanded_key_size",
        "signature": "signature_size",
    },
    "hash": {"digest": "digest_size", "block": "block_size", "salt": "salt_size"},
}
_TITLES = {
    "cipher": "encryption",
    "kem": "key encapsulation",
    "signer": "signatures",
    "hash": "hashes",
}


def _group(algorithm: "ringmill.Algorithm") -> tuple[bool, str]:
    """The key that sorts algorithms into tables, with the standards first."""
    return algorithm.status != "standard", algorithm.kind


def list_algorithms(names: Names = None, as_json: AsJson = False) -> None:
    """List the algorithms, their sizes in bytes and their standing.

    Example: ringmill list ML-KEM-768
    """
    from rich import box
    from rich.table import Table

    algorithms = chosen_algorithms(names)
    if as_json:
        return print_json([algorithm._asdict() for algorithm in algorithms])
    algorithms = sorted(algorithms, key=_group)
    cautions = list(dict.fromkeys(algorithm.caution for algorithm in algorithms))
    for (is_other, kind), group in groupby(algorithms, _group):
        sizes = _SIZES[kind]
        table = Table("name", "status", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in ("bits", *sizes, "note"):
            table.add_column(heading, justify="right")
        for a in group:
            numbers = a.security_bits, *(getattr(a, size) for size in sizes.values())
            cells = [str(n or "-") for n in (*numbers, cautions.index(a.caution) + 1)]
            table.add_row(a.name, a.status, *cells)
        print(f"{'Legacy and research' if is_other else 'Standard'} {_TITLES[kind]}")
        print_table(table, fit_terminal=False)  # to fit it, Rich would cut names
    print("bits: the security that is claimed for it; message: the longest one")
    for number, caution in enumerate(cautions, 1):
        print(f"{number}: {caution}")
    return None


def _why_no_gpu() -> str | None:
    try:
        ringmill.device_empty(0)
    except ringmill.DeviceError as error:
        return str(error)
    return None


def _openssl_provider() -> str | None:
    """The path of the provider module, if this build has one."""
    from pathlib import Path

    module = Path(ringmill.get_library_dir(), "ossl-modules", "ringmill.so")
    return str(module) if module.is_file() else None


def info(as_json: AsJson = False) -> None:
    """Show the version, the CPU's vector target, the GPUs and the OpenSSL provider.

    Example: ringmill info --json
    """
    cpu, *gpus = devices = ringmill.devices()
    absence = None if gpus else _why_no_gpu()
    provider = _openssl_provider()
    if as_json:
        described = [{"name": device.name, **vars(device)} for device in devices]
        print_json(
            {
                "version": ringmill.__version__,
                "simd": cpu.description,
                "devices": described,
                "no_gpu": absence,
                "openssl_provider": provider,
            }
        )
        return
    print(f"ringmill {ringmill.__version__}")
    print(f"cpu: {cpu.description}, {cpu.threads} threads")
    for gpu in gpus:
        print(
            f"{gpu}: {gpu.description}, {gpu.memory / 2**30:.0f} GiB, "
            f"compute capability {gpu.capability / 10}"
        )
    if absence:
        print(absence)
    print(f"OpenSSL provider: {provider or 'not built'}")
