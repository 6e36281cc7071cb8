#include "base/target.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"

namespace ringmill {
namespace {

// The features tested here are the ones that CMakeLists.txt turns on for each target.
Target widest_supported() {
#ifdef RINGMILL_WIDE_TARGETS
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt") &&
                    __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("aes");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (avx2) return avx512 ? Target::avx512 : Target::avx2;
#endif
  return Target::portable;
}

}  // namespace

const char* name_of(Target target) {
  constexpr const char* kNames[kTargets] = {"portable", "avx2", "avx512"};
  return kNames[static_cast<int>(target)];
}

Target choose_target(const char* cap) {
  const auto parse = [](const char* argument, const char* name) {
    if (name == nullptr || *name == '\0') return Target::avx512;
    for (const Target target : {Target::portable, Target::avx2, Target::avx512}) {
      if (strcasecmp(name, name_of(target)) == 0) return target;
    }
    fail(Fault::input, argument, ": got '", name, "', expected portable, avx2 or avx512");
  };
  return std::min({widest_supported(), parse("simd", cap),
                   parse("RINGMILL_SIMD", std::getenv("RINGMILL_SIMD"))});
}

}  // namespace ringmill
