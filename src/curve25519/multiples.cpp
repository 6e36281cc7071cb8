// Makes a table of multiples, with a window in each lane. CT: leaks the point, which is public.
#include "curve25519/fixed_base.hpp"
#include "curve25519/powers.hpp"

namespace ringmill::RINGMILL_TARGET {
namespace {

using namespace curve25519;
using Point = EdwardsPoint<Reduced>;

Reduced negative(const Reduced& f) { return reduced(constant(0) - f); }
bool are_equal(const Reduced& f, const Reduced& g) {
  return are_zero(encode(reduced(f - g)))[0] != 0;
}
[[gnu::noinline]] Reduced reciprocal(const Reduced& f) { return inverse(f); }
[[gnu::noinline]] Reduced ones(const Reduced& f) { return power_of_250_ones(f); }

// A square root of f, if it has one. Since p = 5 modulo 8, the square of f^((p + 3) / 8) is then f
// or -f, and 2^((p - 1) / 4) is a root of -1. Those exponents are 2^252 - 2 and 2^253 - 5.
Reduced square_root(const Reduced& f) {
  const Reduced root = square_and_multiply(ones(f), 2, square(f));
  if (are_equal(square(root), f)) return root;
  return root * square_and_multiply(ones(constant(2)), 3, constant(8));
}

struct Curve {
  [[gnu::noinline]] Point sum(const Point& p, const Point& q) const {
    return add(p, q.Y + q.X, q.Y - q.X, q.T * (d + d), p.Z * q.Z);
  }

  // By the curve's equation.
  Reduced x_squared(const Reduced& y) const {
    return (square(y) - constant(1)) * reciprocal(reduced(d * square(y) + constant(1)));
  }

  Reduced d;
};

// Writes window first + l from lane l of `base`, which is 16^(first + l) P.
void write_windows(Multiples& table, int first, const Curve& curve, const Point& base) {
  // The entries share one inversion. Each is first scaled by the Z of those before it.
  struct {
    Reduced X, Y, Z;
  } entries[Multiples::kEntries];
  const Point twice = curve.sum(base, base);
  Point entry = base;
  Reduced product = constant(1);
  for (auto& [X, Y, Z] : entries) {
    X = entry.X * product, Y = entry.Y * product, Z = entry.Z;
    product = product * Z, entry = curve.sum(entry, twice);
  }
  Reduced scale = reciprocal(product);
  for (int j = Multiples::kEntries - 1; j >= 0; --j) {
    const Reduced x = entries[j].X * scale, y = entries[j].Y * scale;
    scale = scale * entries[j].Z;
    const Reduced coordinates[3] = {reduced(y + x), reduced(y - x), x * y * (curve.d + curve.d)};
    for (int l = 0; l < kLanes64; ++l) {
      for (int c = 0; c < 3; ++c) {
        for (int i = 0; i < kLimbs; ++i)
          table.windows[first + l][c][i].entries[j] = coordinates[c].limbs.of[i][l];
      }
    }
  }
}

}  // namespace

void write_multiples_vartime(Multiples& table, const uint8_t* encoded_u) {
  Words words;
  for (int i = 0; i < 8; ++i) words.of[i] = splat<U64>(load<uint32_t>(encoded_u + 4 * i));
  const Reduced u = decode(words), one = constant(1);
  Curve curve = {negative(constant(121665)) * reciprocal(constant(121666))};
  Reduced y = (u - one) * reciprocal(reduced(u + one));
  const Reduced x_squared = curve.x_squared(y);
  Reduced x = square_root(x_squared);
  table.is_on_twist = !are_equal(square(x), x_squared);
  if (table.is_on_twist != 0) {
    curve.d = reciprocal(curve.d), y = reciprocal(y);
    x = square_root(curve.x_squared(y));
  }

  Point power = {x, y, one, x * y}, bases = power;  // every lane of `power` is the next 16^i P
  for (int i = 0; i < Multiples::kWindows; ++i) {
    const U64 lane = U64(iota<U64>() == splat<U64>(i % kLanes64));
    bases = {select(lane, power.X, bases.X), select(lane, power.Y, bases.Y),
             select(lane, power.Z, bases.Z), select(lane, power.T, bases.T)};
    if (i % kLanes64 == kLanes64 - 1) write_windows(table, i + 1 - kLanes64, curve, bases);
    for (int doubling = 0; doubling < 4; ++doubling) power = curve.sum(power, power);
  }
}

}  // namespace ringmill::RINGMILL_TARGET
