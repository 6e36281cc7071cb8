// A table of the multiples of a public point P, with which X25519 of that point takes 65 additions
// in place of the ladder's 255 steps. fixed_base.hpp reads it.
//
// The additions are on the twisted Edwards curve -x^2 + y^2 = 1 + d x^2 y^2, to which RFC 7748,
// section 4.1, maps Curve25519 by y = (u - 1) / (u + 1). A point on Curve25519's twist maps to the
// curve with 1 / d in place of d, by y = (u + 1) / (u - 1). Neither d nor 1 / d is a square, so on
// both curves one addition formula holds for all points.
#pragma once

#include "base/compiler.hpp"
#include "base/target.hpp"

namespace ringmill {
namespace curve25519 {

constexpr uint32_t kSize = 32;  // of a point or a scalar

struct Multiples {
  static constexpr int kWindows = 64, kEntries = 8;

  // One limb of one coordinate, for each entry of a window.
  struct alignas(32) Column {
    uint32_t entries[kEntries];
  };

  // Entry j of window i is (2j + 1) 16^i P, as the ten limbs of y + x, y - x and 2 d x y.
  Column windows[kWindows][3][10];
  uint32_t is_on_twist;
};

}  // namespace curve25519

// Requires that the point u does not have a low order. CT: leaks u.
RINGMILL_FOR_TARGETS(void write_multiples_vartime(curve25519::Multiples& table, const uint8_t* u))

}  // namespace ringmill
