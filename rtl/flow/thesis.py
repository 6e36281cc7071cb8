"""The figures of O'Rourke, Efficient NTRU Implementations (2002), for TSMC 0.35 um."""

from typing import NamedTuple


class Scalable(NamedTuple):
    """A column of Table 9.1, for N = 503."""

    units: int
    row_gates: int
    register_gates: int
    gates: int
    megahertz: float
    milliseconds: float

    @property
    def cycles(self) -> int:
        """The table has none. These are the fewer of its time times its clock, and the schedule of
        Tables 7.1 to 7.3, where each pass spends U - 1 cycles on loading."""
        passes = -(-SCALABLE_N // self.units)
        scheduled = passes * (SCALABLE_N + self.units - 1) + self.units + 1
        return min(round(self.milliseconds * self.megahertz * 1000), scheduled)


class Unified(NamedTuple):
    """A column of Table 14.1, for words of 8 bits."""

    n: int
    control_gates: int
    gates: int
    megahertz: float

    @property
    def cycles(self) -> int:
        return unified_cycles(self.n)


class Application(NamedTuple):
    """An entry of Table 14.2."""

    name: str
    n: int
    products: int
    milliseconds: float


def unified_cycles(n: int) -> int:
    return (2 * n + 4) * n + 1


SCALABLE_N = 503
NTRU_SUPPORT_GATES = 10

TABLE_9_1 = [
    Scalable(1, 154, 173, 1483, 290.9, 0.878),
    Scalable(2, 300, 302, 1750, 304.4, 0.421),
    Scalable(5, 684, 690, 2932, 201.2, 0.255),
    Scalable(10, 1379, 1337, 4695, 200.2, 0.129),
    Scalable(15, 2065, 1983, 6551, 196.1, 0.088),
    Scalable(20, 2754, 2629, 8386, 197.4, 0.067),
    Scalable(50, 6907, 6508, 19270, 194.4, 0.029),
]

TABLE_14_1 = [
    Unified(1, 440, 2504, 132.2),
    Unified(20, 636, 2700, 131.6),
    Unified(100, 761, 2825, 115.0),
    Unified(128, 817, 2881, 130.6),
    Unified(200, 809, 2873, 101.8),
    Unified(300, 868, 2932, 131.2),
    Unified(400, 864, 2928, 88.0),
    Unified(500, 878, 2942, 82.5),
    Unified(600, 911, 2975, 80.2),
]

TABLE_14_2 = [
    Application("1024-bit RSA, short exponent", 128, 17, 4.33),
    Application("1024-bit RSA, long exponent", 128, 1500, 382.25),
    Application("160-bit elliptic curve", 20, 2279, 15.26),
    Application("NTRU-503", 503, 1, 6.08),
]
