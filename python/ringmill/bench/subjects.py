"""What a name on the command line stands for, and its measurements beside its peers'."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ringmill._named import Named
from ringmill.bench import cipher, hash, kem, pyca, ring, signer
from ringmill.bench.harness import Plan
from ringmill.bench.libntru import Libntru
from ringmill.bench.timing import Measurement

_MEASURES = {
    "cipher": cipher.measure,
    "kem": kem.measure,
    "signer": signer.measure,
    "hash": hash.measure,
}


class Subject(NamedTuple):
    name: str
    kind: str


def named(name: str) -> Sequence[ring.Case | Subject]:
    if name.lower() == hash.SWIFFT:
        return [Subject(hash.SWIFFT, "hash")]
    if cases := ring.Case.named(name):
        return cases
    algorithm = Named(name, "cpu").algorithm
    return [Subject(algorithm.name, algorithm.kind)]


def measure(
    subject: ring.Case | Subject,
    plans: list[list[Plan]],
    methods: list[str],
    libntru: Libntru | None,
) -> Iterator[Measurement]:
    """`plans` has a list for each device."""
    seconds = plans[0][0].seconds
    if isinstance(subject, ring.Case):
        yield from ring.measure_flint(subject, seconds)
        yield from ring.measure(subject, [plan for each in plans for plan in each], methods)
        return
    if libntru and subject.kind == "cipher":
        yield from libntru.measure(subject.name, seconds)
    yield from pyca.measure(subject.name, seconds)
    for each in plans:
        yield from _MEASURES[subject.kind](subject.name, each)
