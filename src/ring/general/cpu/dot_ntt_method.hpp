// The method `ntt` over the transforms of dot_ntt.hpp, for the rings that those suit.
// CT: leaks nothing.
#pragma once

#include "ring/general/cpu/dot_ntt.hpp"
#include "ring/general/methods/method.hpp"
#include "ring/general/methods/ntt_rows.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// The transforms' bounds need a layer within the rows of a tile.
constexpr bool kHasDotNtt = dot::kIsQuick && kLanes > kBaseDegree;

inline const dot::Modulus& dot_modulus(const Ring& ring) {
  return ring.cached({}, [&] { return dot::Modulus(static_cast<int32_t>(ring.q)); });
}

// The bound is small enough for most primes below 2^26, and for a few up to 2^27.
inline bool suits_dot_ntt(const Ring& ring) {
  return ring.shape.n > kLanes * kLanes && ring.q < kMaxDotBound / 2 &&
         has_radix2_ntt(ring, NttKind::incomplete) && dot_modulus(ring).bound < kMaxDotBound;
}

template <bool UsesVnni>
class DotNttMethod : public MethodBase {
  using Ntt = DotNtt<dot::Multiplier<UsesVnni>>;

 public:
  explicit DotNttMethod(const Request& request)
      : MethodBase(request),
        prime_(plan_ntt(request.ring, request.bound(), kLanes, kCpu).primes[0]),
        ntt_(request.ring.cached({}, [&] { return Ntt(prime_, dot_modulus(request.ring)); })) {
    operand_words[0] = operand_words[1] = work_words = shape.n;
    works_in_place = true;
  }

  void prepare(int /*side*/, uint32_t* to, const Source& source, uint32_t* /*work*/) const {
    const IntegerFormat& format = source.format;
    if (format.sign_bit == 0 && format.bound == 0 && format.width == 4)
      return ntt_.forward(to, source.row<uint32_t>(0));
    read_residues<FastLayout>(to, shape, source, prime_.ntt.log_length);
    ntt_.forward(to, to);
  }

  void multiply(const Sink& sink, uint32_t* a, uint32_t* b, uint32_t* work) const {
    if (sink.width == 4)
      return ntt_.multiply_and_invert(reinterpret_cast<uint32_t*>(sink.data), work, a, b);
    ntt_.multiply_and_invert(work, work, a, b);
    write_reduced<FastLayout>(sink, work, shape.n, prime_.ntt, 0);
  }

 private:
  const NttPlan::Prime& prime_;
  const Ntt& ntt_;
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
