"""Hermans, Vercauteren and Preneel: NTRU at N = 1171 on a GPU, and against RSA and ECC."""

from importlib.util import find_spec

from ringmill.bench.papers.ciphers import time_cipher
from ringmill.bench.papers.machine import (
    ALL_CORES,
    GPU_RESIDENT,
    GPU_WITH_COPIES,
    ONE_CORE,
    Machine,
    Setup,
)
from ringmill.bench.papers.model import ABSENT, Check, Conclusion, Findings, Table
from ringmill.bench.papers.products import DISTINCT, INDEX_LISTS, Products, ring_at, ternary
from ringmill.textbook import Ntru

PAPER = "Hermans, Vercauteren and Preneel, Speed Records for NTRU (2010)"
TIME_SCALE = 1 / 6

N, Q, SET = 1171, 2048, "ees1171ep1"
ORDINARY, PRODUCT_FORM, PADDED = "ordinary", "product form", f"padded {SET}"
WEIGHTS = {ORDINARY: [2 * 106], PRODUCT_FORM: [2 * 5] * 3}
BATCHES = {ORDINARY: 20_000, PRODUCT_FORM: 1 << 16, PADDED: 1 << 16}
METHODS = INDEX_LISTS, "sparse", "auto"
# The paper's own: Algorithm 3 reads ordinary coefficients, and Algorithms 1 and 2 take positions.
PAPERS_METHOD = {ORDINARY: "sparse", PRODUCT_FORM: INDEX_LISTS}
OPERATIONS = OWN_KEYS, ENCRYPT, DECRYPT = "encrypt, own keys", "encrypt", "decrypt"
GPU_ALONE = f"{GPU_WITH_COPIES}, 1 op"

TABLE_1 = {
    "ordinary, Core2": (ABSENT, 10.5e3, 10.5e3),
    "ordinary, GTX 280, 1 op": (ABSENT, 1.75e3, 1.87e3),
    "ordinary, GTX 280, 20,000 ops": (41.3, 40.0, 41.1),
    "product form, Core2": (ABSENT, 0.31e3, ABSENT),
    "product form, GTX 280, 1 op": (ABSENT, 0.16e3, ABSENT),
    "product form, GTX 280, 2^16 ops": (4.58, 4.51, ABSENT),
}
# Without its rows for small devices, whose N is 251 or 167. The rates in bulk, which it rounds, are
# those of Table 1.
TABLE_2 = {
    "NTRU ordinary, Core2": (95, 95),
    "NTRU ordinary, GTX 280, 1 op": (571, 546),
    "NTRU ordinary, GTX 280, 20,000 ops": (24_213, 24_331),
    "NTRU product form, Core2": (3.22e3, ABSENT),
    "NTRU product form, GTX 280, 1 op": (6.25e3, ABSENT),
    "NTRU product form, GTX 280, 2^16 ops": (218_204, ABSENT),
    "RSA-1024, 8800 GTS": (ABSENT, 813),
    "RSA-1024, Core2": (14e3, 657),
    "RSA-2048, 8800 GTS": (ABSENT, 104),
    "RSA-2048, Core2": (6.66e3, 168),
    "P-224 point product, 8800 GTS": (ABSENT, 1.41e3),
    "P-224 ECDSA, Core2": (ABSENT, 1.86e3),
}


class _Experiment:
    """The products r * h of encryption and F * e of decryption, on real keys and ciphertexts."""

    def __init__(self, form: str) -> None:
        ntru = Ntru("hermans-1171" + "-product" * (form == PRODUCT_FORM), device="cpu")
        keys, secrets = ntru.keygen(DISTINCT)
        ciphertexts = ntru.encrypt(keys, ntru.random_messages(DISTINCT))
        self.h, self.e = keys.astype("uint16"), ciphertexts.astype("uint16")
        self.r = [ternary(N, weight) for weight in WEIGHTS[form]]
        self.f = [f[0] for f in (secrets.f if isinstance(secrets.f, tuple) else [secrets.f])]

    def products(self, setup: Setup, operation: str, batch: int) -> Products:
        operands = {
            OWN_KEYS: (self.r, self.h),
            ENCRYPT: (self.r, self.h[0]),
            DECRYPT: (self.f, self.e),
        }
        return Products(setup, ring_at(setup, N, Q, "cyclic"), *operands[operation], batch)


def _runs(machine: Machine, form: str) -> list[tuple[str, Setup, int]]:
    """The label, the setup and the batch size of each row of Table 1."""
    batches = [
        (setup.name, setup, setup.batch(256, BATCHES[form]))
        for setup in machine.setups(ONE_CORE, ALL_CORES, GPU_WITH_COPIES, GPU_RESIDENT)
    ]
    singles = [
        (f"{setup.name}, 1 op", setup, 1) for setup in machine.setups(ONE_CORE, GPU_WITH_COPIES)
    ]
    return singles + batches


def _table_1(machine: Machine, experiments: dict[str, _Experiment]) -> Table:
    table = Table(
        "Table 1: NTRU at N = 1171",
        "operation",
        OPERATIONS,
        "us",
        "The paper times unpadded NTRU, which is one product and a pass over its result; the rows "
        "here time that product. The paper's ordinary product reads all the coefficients, as "
        "`sparse` does, and its product form takes index lists. `auto` is constant time. The "
        "padded rows are the whole scheme, with its randomness, hashes and packing.",
    )
    for form, experiment in experiments.items():
        for label, setup, batch in _runs(machine, form):
            batches = [experiment.products(setup, each, batch) for each in OPERATIONS]
            for method in METHODS:
                table.add(f"{form}, {method}, {label}", [each.time(method) for each in batches])
    for label, setup, batch in _runs(machine, PADDED):
        own, _ = time_cipher(setup, SET, batch, own_keys=True)
        table.add(f"{PADDED}, {label}", [own, *time_cipher(setup, SET, batch)])
    for label, times in TABLE_1.items():
        table.add_published(label, times)
    return table


def _figure_1(machine: Machine, ordinary: _Experiment) -> Table:
    sizes = [1 << k for k in (0, 2, 4, 6, 8, 10, 11, 12, 14, 16)]
    table = Table(
        "Figure 1: ordinary encryptions under one key, by the size of the batch",
        "batch",
        sizes,
        "op/s",
        "The paper gives a curve with no figures. Its row is from Tables 1 and 2, with the rate "
        "for 20,000 under the nearest size.",
    )
    for setup in [
        *machine.setups(ONE_CORE, ALL_CORES)[-1:],
        *machine.setups(GPU_WITH_COPIES, GPU_RESIDENT),
    ]:
        most = setup.batch(1 << 10, 1 << 16)
        batches = {size: ordinary.products(setup, ENCRYPT, size) for size in sizes if size <= most}
        for method in PAPERS_METHOD[ORDINARY], "auto":
            rates = {size: 1e6 / each.time(method) for size, each in batches.items()}
            table.add(f"{method}, {setup.name}", [rates.get(size, ABSENT) for size in sizes])
    table.add_published("GTX 280", [{1: 571, 1 << 14: 25_025}.get(size, ABSENT) for size in sizes])
    return table


def _table_2(machine: Machine, times: Table) -> Table:
    table = Table("Table 2: NTRU, RSA and ECC", "operation", ("public", "private"), "op/s")
    for scheme in *map(", ".join, PAPERS_METHOD.items()), PADDED:
        for label in ONE_CORE, ALL_CORES, GPU_ALONE, GPU_WITH_COPIES:
            rates = (1e6 / times.at(f"{scheme}, {label}", each) for each in (ENCRYPT, DECRYPT))
            table.add(f"NTRU {scheme}, {label}", rates)
    if find_spec("cryptography") is None:
        table.note = "RSA and ECC were skipped. They need: pip install cryptography"
    else:
        from ringmill.bench.papers import openssl

        for name, pair in openssl.measure(machine.core).items():
            table.add(f"{name}, {ONE_CORE}", [1e6 / time for time in pair])
        table.note = (
            f"RSA and ECC are by {openssl.VERSION}; RSA has OAEP and the exponent 65537, where the "
            "paper's has 17. The paper extrapolates to RSA-15360 and P-521, the sizes for 256 bits."
        )
    for label, published in TABLE_2.items():
        table.add_published(label, published)
    return table


def _conclusions(times: Table, curve: Table, rates: Table) -> list[Conclusion]:
    def sparse(label: str, operation: str = ENCRYPT) -> float:
        return times.at(f"{ORDINARY}, sparse, {label}", operation)

    def gain_of_product_form(label: str) -> Check:
        gain = sparse(label) / times.at(f"{PRODUCT_FORM}, {INDEX_LISTS}, {label}", ENCRYPT)
        return Check(
            f"{label}: ordinary's time over product form's from index lists", gain, least=3
        )

    def lead(label: str, other: str, least: float) -> Check:
        ratio = rates.at(f"NTRU {PADDED}, {label}", "public")
        ratio /= rates.at(f"{other}, {ONE_CORE}", "private")
        return Check(
            f"padded encryptions ({label}) for each private {other} operation", ratio, least
        )

    def alike(what: str, ratio: float) -> list[Check]:
        return [Check(f"{GPU_WITH_COPIES}, sparse: {what}", ratio, 0.8, 1.25)]

    plateau = curve.at(f"sparse, {GPU_WITH_COPIES}", 1 << 11) / curve.at(
        f"sparse, {GPU_WITH_COPIES}", 1 << 16
    )
    return [
        Conclusion(
            "Product form is much faster on a CPU (34 times)", [gain_of_product_form(ONE_CORE)]
        ),
        Conclusion(
            "Product form is much faster on a GPU (9 times)",
            [gain_of_product_form(GPU_RESIDENT)],
        ),
        Conclusion(
            "Encryption and decryption cost about the same",
            alike(
                "decryption over encryption",
                sparse(GPU_WITH_COPIES, DECRYPT) / sparse(GPU_WITH_COPIES),
            ),
        ),
        Conclusion(
            "A key for each message costs hardly more than one key",
            alike(
                "own keys over one key", sparse(GPU_WITH_COPIES, OWN_KEYS) / sparse(GPU_WITH_COPIES)
            ),
        ),
        Conclusion(
            "The GPU nears its peak at 2^11 encryptions",
            [
                Check(
                    f"{GPU_WITH_COPIES}, sparse: the rate at 2^11 over that at 2^16",
                    plateau,
                    least=0.8,
                )
            ],
        ),
        Conclusion(
            "In bulk a GPU is far faster than a core (260 times)",
            [
                Check(
                    "sparse: a core's time over the GPU's",
                    sparse(ONE_CORE) / sparse(GPU_WITH_COPIES),
                    30,
                )
            ],
        ),
        Conclusion(
            "Even one operation is faster on the GPU (6 times)",
            [
                Check(
                    "sparse, 1 op: a core's time over the GPU's",
                    sparse(f"{ONE_CORE}, 1 op") / sparse(GPU_ALONE),
                    least=1,
                )
            ],
        ),
        Conclusion(
            "In bulk, NTRU on a GPU is far ahead of RSA-2048 and P-224 (1,300 and 117 times)",
            [lead(GPU_WITH_COPIES, "RSA-2048", 1000), lead(GPU_WITH_COPIES, "P-224 ECDSA", 100)],
        ),
        Conclusion(
            "At equal security its lead is about five orders of magnitude, and three",
            [lead(GPU_WITH_COPIES, "RSA-15360", 30_000), lead(GPU_WITH_COPIES, "P-521 ECDH", 300)],
        ),
        Conclusion(
            "One NTRU operation on a GPU beats RSA-2048 and P-224 (35 and 3 times)",
            [lead(GPU_ALONE, "RSA-2048", 1), lead(GPU_ALONE, "P-224 ECDSA", 1)],
        ),
        Conclusion(
            "NTRU outruns RSA and ECC at equal security",
            [lead(ONE_CORE, "RSA-15360", 1), lead(ONE_CORE, "P-521 ECDH", 1)],
        ),
    ]


def run(machine: Machine) -> Findings:
    experiments = {form: _Experiment(form) for form in WEIGHTS}
    times = _table_1(machine, experiments)
    curve, rates = _figure_1(machine, experiments[ORDINARY]), _table_2(machine, times)
    return [times, curve, rates], _conclusions(times, curve, rates)
