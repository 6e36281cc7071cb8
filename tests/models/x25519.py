"""X25519 in Python's integers (RFC 7748, section 5), and points that test its edges."""

P = 2**255 - 19


def encoded(number):
    return number.to_bytes(32, "little")


BASE_POINT = encoded(9)


def x25519(scalar, point):
    k = int.from_bytes(scalar, "little") % 2**255 & ~7 | 2**254
    u = int.from_bytes(point, "little") % 2**255
    low, high = (1, 0), (u, 1)
    for bit in map(int, f"{k:b}"):
        (x, z), (x_other, z_other) = (high, low) if bit else (low, high)
        doubled = (x * x - z * z) ** 2 % P, 4 * x * z * (x * x + 486662 * x * z + z * z) % P
        added = (x * x_other - z * z_other) ** 2 % P, u * (x * z_other - z * x_other) ** 2 % P
        low, high = (added, doubled) if bit else (doubled, added)
    return encoded(low[0] * pow(low[1], P - 2, P) % P)


def is_on_twist(u):
    return pow(u**3 + 486662 * u**2 + u, (P - 1) // 2, P) == P - 1


def _square_roots(x):
    root = pow(x, (P + 3) // 8, P)
    root = root * pow(2, (P - 1) // 4, P) if (root * root - x) % P else root
    return [r % P for r in (root, -root) if (r * r - x) % P == 0]


# Doubling u gives 1 if w = u + 1 / u solves w^2 - 4 = 4 (w + 486662).
_ORDER_8 = [
    (2 + r + s) * (P + 1) // 2 % P
    for r in _square_roots(8 + 4 * 486662)
    for s in _square_roots((2 + r) ** 2 - 4)
]
LOW_ORDER = [encoded(u + top) for u in (0, 1, P - 1, P, P + 1, *_ORDER_8) for top in (0, 2**255)]

# Small and large ones, on the curve and on its twist, some not reduced or with the top bit set.
_EDGES = [
    2,
    3,
    4,
    9,
    P - 2,
    P - 3,
    P + 2,
    P + 9,
    2**255 - 1,
    2**256 - 1,
    2**255 + 9,
    2**254,
    2**26 - 1,
]
EDGE_POINTS = [encoded(u) for u in _EDGES]
assert len(_ORDER_8) == 2
assert {is_on_twist(u % 2**255) for u in _EDGES} == {False, True}
