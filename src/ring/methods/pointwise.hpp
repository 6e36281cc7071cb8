// The product of two transforms, value by value. CT: leaks nothing.
#pragma once

#include "ring/methods/method.hpp"

namespace ringmill::RINGMILL_TARGET::rings {

struct Pointwise : MethodBase {
  explicit Pointwise(const Request& request) : MethodBase(request) {
    operand_words[0] = operand_words[1] = padded(shape.n);
  }

  RINGMILL_TEAM void prepare(int /*side*/, uint32_t* to, const Source& source,
                             uint32_t* /*work*/) const {
    read_row(to, shape, source);
  }

  RINGMILL_TEAM void combine(const Sink& sink, uint32_t* a, uint32_t* b, uint32_t* /*work*/) const {
    const Modulus m = shape.modulus;
    write(sink, 0, shape.n, [&](int i) { return product(get(a + i), get(b + i), m); });
    team::sync();
  }
};

}  // namespace ringmill::RINGMILL_TARGET::rings
