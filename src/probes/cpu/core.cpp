// The probes of one CPU core, built for each target.
#include "probes/loops.hpp"
#include "ring/dot_multiply.hpp"
#include "symmetric/keccak_sliced.hpp"

namespace ringmill::RINGMILL_TARGET {
namespace {

// The fastest butterfly of x86 modulo a prime of up to 26 bits.
template <bool UsesVnni>
struct DotButterfly {
  using T = I32;
  RINGMILL_INLINE static void apply(T& x, T& y) {
    static constexpr dot::Modulus kModulus(49201153);
    constexpr dot::Factor<int32_t> kFactor = kModulus.factor(12345678);
    const T product = dot::Multiplier<UsesVnni>(kModulus).times(
        y, {splat<T>(kFactor.quotients), splat<T>(kFactor.remainders)});
    y = x - product, x += product;
  }
};

template <class Loop>
double loop_rate(Loop /*type*/) {
  using T = typename Loop::T;
  return probes::rate_of([](uint32_t steps) {
    [[maybe_unused]] const volatile T result =
        loops::run_loop<Loop>(value_barrier(iota<T>()), steps);
    return static_cast<double>(steps) * Loop::kOpsPerStep * kLanesOf<T>;
  });
}

}  // namespace

double core_rate(probes::Primitive primitive) {
#ifdef RINGMILL_X86_AVX2
  if (primitive == probes::Primitive::keccak) {
    return probes::rate_of([](uint32_t steps) {
      sponge::SlicedState state = {};
      for (uint32_t i = 0; i < steps; ++i) sponge::permute(state);
      return static_cast<double>(steps) * sponge::SlicedWord::kStates;
    });
  }
#endif
  if (dot::kIsQuick && primitive == probes::Primitive::long_butterfly) {
#ifdef RINGMILL_X86_AVX512
    if (has_vnni()) return loop_rate(loops::Layers<DotButterfly<true>>());
#endif
    return loop_rate(loops::Layers<DotButterfly<false>>());
  }
  return loops::with_loop(primitive, [](auto loop) { return loop_rate(loop); });
}

}  // namespace ringmill::RINGMILL_TARGET
