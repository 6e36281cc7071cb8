#include "base/target.hpp"

#include <strings.h>
#if defined(RINGMILL_ARM_TARGETS) && defined(__linux__)
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"

namespace ringmill {
namespace {

// Whether the build has the target and the processor runs it. The features tested here are the
// ones that CMakeLists.txt turns on for each target.
bool is_supported(Target target) {
#if defined(RINGMILL_X86_TARGETS)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt") &&
                    __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("aes");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (target == Target::avx2) return avx2;
  if (target == Target::avx512) return avx2 && avx512;
#elif defined(RINGMILL_ARM_TARGETS) && defined(__linux__)
  constexpr unsigned long kNeeded = HWCAP_ASIMD | HWCAP_AES | HWCAP_PMULL;
  if (target == Target::neon) return (getauxval(AT_HWCAP) & kNeeded) == kNeeded;
#elif defined(RINGMILL_ARM_TARGETS) && defined(__APPLE__)
  if (target == Target::neon) return true;  // every one of Apple's has AES and PMULL
#endif
  return target == Target::portable;
}

constexpr Target kWidestFirst[kTargets] = {Target::avx512, Target::avx2, Target::neon,
                                           Target::portable};

}  // namespace

const char* name_of(Target target) {
  constexpr const char* kNames[kTargets] = {"portable", "neon", "avx2", "avx512"};
  return kNames[static_cast<int>(target)];
}

Target choose_target(const char* cap) {
  const auto parse = [](const char* argument, const char* name) {
    if (name == nullptr || *name == '\0') return Target::avx512;
    for (const Target target : kWidestFirst) {
      if (strcasecmp(name, name_of(target)) == 0) return target;
    }
    fail(Fault::input, argument, ": got '", name, "', expected portable, neon, avx2 or avx512");
  };
  const Target widest =
      std::min(parse("simd", cap), parse("RINGMILL_SIMD", std::getenv("RINGMILL_SIMD")));
  return *std::ranges::find_if(
      kWidestFirst, [=](Target target) { return target <= widest && is_supported(target); });
}

}  // namespace ringmill
