// What the Works (engines/persistent/teams.hpp) of GLP's three operations share: the parameters,
// and multiplication by the NTT. CT: leaks nothing.
#pragma once

#include <algorithm>

#include "engines/persistent/teams.hpp"
#include "kernel/counting.hpp"
#include "ring/general/methods/ntt_multiplier.hpp"
#include "schemes/glp/compress.hpp"
#include "schemes/glp/encoding.hpp"

namespace ringmill::glp::inline RINGMILL_TARGET {

using namespace persistent;
using namespace ring;
using Operand = NttMultiplier::Operand;

// Signed Words of s1 c and s2 c.
struct SecretProducts {
  Word s1, s2;
};

// An NTT buffer holds a *group* of ntt.polys_per_buffer polynomials, which are multiplied together.
// A team's fast memory starts with two buffers, a_ntt and product_buffer. A Work that needs
// key_buffer adds its size to the config.
class WorkBase {
 public:
  static constexpr int kMaxGroup = 32;  // the most polynomials in a buffer

  WorkBase(const Params& params, const Ring& ring, int device, int warps)
      : params(params),
        ntt(ring, device, warps),
        a_(ring.cached_table({}, device, [&] { return constant_a(params); })) {
    config.threads = ntt.threads;
    config.fast_words = 2 * ntt.buffer_words;
    config.items_per_team = kOnGpu ? ntt.threads : 16;
  }

  RINGMILL_KERNEL_FN uint32_t* a_ntt(const TeamContext& context) const { return context.fast; }
  RINGMILL_KERNEL_FN uint32_t* key_buffer(const TeamContext& context) const {
    return context.fast + 2 * ntt.buffer_words;
  }
  RINGMILL_KERNEL_FN uint32_t* product_buffer(const TeamContext& context) const {
    return context.fast + ntt.buffer_words;
  }

  // Collective. Fills a_ntt with the NTT of a, once for each polynomial of a group.
  RINGMILL_KERNEL_FN void compute_a_ntt(const TeamContext& context) const {
    ntt.forward<Operand::reused>(a_ntt(context), ntt.polys_per_buffer,
                                 [&](int /*row*/, int i) { return get_constants(a_ + i); });
  }

  // Collective. Splits `count` polynomials into groups, and calls f(first, rows) for each, with a
  // sync after it.
  template <class F>
  RINGMILL_KERNEL_FN void for_each_group(int count, F f) const {
    RINGMILL_ROLLED
    for (int first = 0; first < count; first += ntt.polys_per_buffer) {
      f(first, count - first < ntt.polys_per_buffer ? count - first : ntt.polys_per_buffer);
      team::sync();
    }
  }

  TeamConfig config;
  Params params;
  NttMultiplier ntt;

 private:
  const uint32_t* a_;
};

}  // namespace ringmill::glp::inline RINGMILL_TARGET
