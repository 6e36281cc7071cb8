// The targets, which are the instruction sets that CPU kernels are built for, and the choice among
// them at run time.
#pragma once

namespace ringmill {

// In order of width, so a cap has a meaning on every processor.
enum class Target { portable, neon, avx2, avx512 };
constexpr int kTargets = 4;

const char* name_of(Target target);

// The widest target that the processor runs, capped by the environment's RINGMILL_SIMD and by the
// target named in `cap`, if any.
Target choose_target(const char* cap = nullptr);

}  // namespace ringmill

// RINGMILL_FOR_TARGETS repeats a declaration in every target's namespace. RINGMILL_DISPATCH(target,
// name) is the one of those declarations that belongs to a run-time target.
#define RINGMILL_FOR_TARGETS(declaration) \
  namespace portable {                    \
  declaration;                            \
  }                                       \
  namespace neon {                        \
  declaration;                            \
  }                                       \
  namespace avx2 {                        \
  declaration;                            \
  }                                       \
  namespace avx512 {                      \
  declaration;                            \
  }
#if defined(RINGMILL_X86_TARGETS)
#define RINGMILL_DISPATCH(target, name)      \
  ((target) == Target::avx512 ? avx512::name \
   : (target) == Target::avx2 ? avx2::name   \
                              : portable::name)
#elif defined(RINGMILL_ARM_TARGETS)
#define RINGMILL_DISPATCH(target, name) ((target) == Target::neon ? neon::name : portable::name)
#else
#define RINGMILL_DISPATCH(target, name) (static_cast<void>(target), portable::name)
#endif
