// The probes of one CPU core, built for each target.
#include "probes/loops.hpp"
#include "symmetric/keccak_sliced.hpp"

namespace ringmill::RINGMILL_TARGET {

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
  return loops::with_loop(primitive, []<class Loop>(Loop) {
    using T = typename Loop::T;
    return probes::rate_of([](uint32_t steps) {
      [[maybe_unused]] const volatile T result =
          loops::run_loop<Loop>(value_barrier(iota<T>()), steps);
      return static_cast<double>(steps) * Loop::kOpsPerStep * kLanesOf<T>;
    });
  });
}

}  // namespace ringmill::RINGMILL_TARGET
