"""Finds what a name on the command line stands for, and measures it beside other libraries."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ringmill._schemes.base import AlgorithmBase
from ringmill.bench import hash, hpke, pyca, ring
from ringmill.bench.cipher import CipherBench
from ringmill.bench.harness import Plan, SchemeBench
from ringmill.bench.kem import KemBench
from ringmill.bench.libntru import Libntru
from ringmill.bench.signer import SignerBench
from ringmill.bench.timing import Measurement, Memory

_BENCHES: dict[str, Callable[[str, Plan], SchemeBench]] = {
    "cipher": CipherBench,
    "kem": KemBench,
    "signer": SignerBench,
}


class Subject(NamedTuple):
    """An algorithm to measure."""

    name: str
    kind: str


def named(name: str, suites: Sequence[hpke.Case]) -> Sequence[ring.Case | hpke.Case | Subject]:
    """The rings or the algorithm that a name stands for. "hpke" stands for `suites`."""
    if name.lower() == hpke.HPKE:
        return suites
    if name.lower() == hash.SWIFFT:
        return [Subject(hash.SWIFFT, "hash")]
    if cases := ring.Case.named(name):
        return cases
    algorithm = AlgorithmBase(name, "cpu").algorithm
    return [Subject(algorithm.name, algorithm.kind)]


def measure(
    subject: ring.Case | hpke.Case | Subject,
    plans: list[list[Plan]],
    methods: list[str],
    libntru: Libntru | None,
) -> Iterator[Measurement]:
    """Measures other libraries, and then ringmill under each plan.

    `plans` has a list for each device.
    """
    seconds = plans[0][0].seconds
    if isinstance(subject, ring.Case):
        yield from ring.measure_flint(subject, seconds)
        yield from ring.measure_ntl(subject, seconds)
        yield from ring.measure(subject, [plan for each in plans for plan in each], methods)
        return
    if isinstance(subject, hpke.Case):
        yield from pyca.measure_hpke(subject, seconds)
    else:
        if libntru and subject.kind == "cipher":
            yield from libntru.measure(subject.name, seconds)
        yield from pyca.measure(subject.name, seconds)
    for each in plans:
        first_on_host = next((plan for plan in each if plan.memory == Memory.HOST), None)
        for plan in each:
            singles = plan is first_on_host  # once for each device
            if isinstance(subject, hpke.Case):
                yield from hpke.HpkeBench(subject, plan).measure(singles)
            elif subject.kind == "hash":
                yield from hash.measure(subject.name, plan, singles)
            else:
                yield from _BENCHES[subject.kind](subject.name, plan).measure(singles)
