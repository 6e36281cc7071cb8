// Runs a program's stages on the CPU, each as soon as it is queued. The comments here hold for
// cuda/executor.cuh too.
#pragma once

#include "base/memory.hpp"
#include "ring/wide/butterflies.hpp"
#include "ring/wide/workspace.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

template <class T>
void transform_limb(const Transform<T>& transform, Place place);
template <class T>
void multiply_limb(const Product<T>& product, Place place);

class Executor : public Workspace {
 public:
  // The residues that one lane inverts together, at most (stages/inverse.hpp).
  static constexpr int kMaxSharedInversions = kMaxLength;

  // `threads` share each stage.
  explicit Executor(uint8_t* memory = nullptr, unsigned threads = 1)
      : Workspace(memory), threads_(threads) {}

  // Runs a stage (polys.hpp) whose vectors have lanes of the type T.
  template <class T, class Stage>
  void run(Extent extent, const Stage& stage) const {
    constexpr int kSharedPart = 2048;
    const int length = extent.length, part = threads_ == 1 ? length : kSharedPart;
    for_each(extent, ceil_div(length, part), [&](Place place, int k) {
      const int end = (k + 1) * part < length ? (k + 1) * part : length;
      run_span(stage, place, {k * part, end, kLaneCount<Vector<T>>});
    });
  }

  // Calls stage(place) on a whole team for each limb.
  template <class Stage>
  void run_on_teams(Extent extent, const Stage& stage) const {
    for_each(extent, 1, [&](Place place, int /*k*/) { stage(place); });
  }

  template <class T>
  void transform(Extent extent, const Transform<T>& transform) const {
    for_each(extent, 1, [&](Place place, int /*k*/) { transform_limb(transform, place); });
  }

  template <class T>
  void multiply(Extent extent, const Product<T>& product) const {
    for_each(extent, 1, [&](Place place, int /*k*/) { multiply_limb(product, place); });
  }

 private:
  template <class Stage>
  RINGMILL_KERNEL_NOINLINE void run_span(const Stage& stage, Place place, Span span) {
    stage(place, span);
  }

  // Calls f(place, k) for each of `parts` parts of each limb.
  template <class F>
  void for_each(Extent extent, int parts, F f) const {
    if (only_measures()) return;
    if (threads_ != 1) {
      return parallel_for(threads_, size_t{extent.polys()} * parts, [&](size_t task) {
        const StackWiper wiper;
        const auto poly = static_cast<uint32_t>(task / parts), row = poly / extent.limbs;
        f({row / extent.entries, row % extent.entries, poly % extent.limbs},
          static_cast<int>(task % parts));
      });
    }
    for (Place place = {}; place.item < extent.items; ++place.item) {
      for (place.entry = 0; place.entry < extent.entries; ++place.entry) {
        for (place.limb = 0; place.limb < extent.limbs; ++place.limb) f(place, 0);
      }
    }
  }

  unsigned threads_;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
