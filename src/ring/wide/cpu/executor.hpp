// Runs a program's stages on the CPU, each as soon as it is queued. The comments here hold for
// cuda/executor.cuh too.
#pragma once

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
    for_each(extent, /*may_split=*/true, &stage, run_stage<T, Stage>);
  }

  // Calls stage(place) on a whole team for each limb.
  template <class Stage>
  void run_on_teams(Extent extent, const Stage& stage) const {
    for_each(extent, /*may_split=*/false, &stage, run_team<Stage>);
  }

  template <class T>
  void transform(Extent extent, const Transform<T>& transform) const {
    run_on_teams(extent, [&](Place place) { transform_limb(transform, place); });
  }

  template <class T>
  void multiply(Extent extent, const Product<T>& product) const {
    run_on_teams(extent, [&](Place place) { multiply_limb(product, place); });
  }

 private:
  using Work = void(const void* stage, Place place, int begin, int end);

  template <class T, class Stage>
  RINGMILL_KERNEL_NOINLINE void run_stage(const void* stage, Place place, int begin, int end) {
    (*static_cast<const Stage*>(stage))(place, {begin, end, kLaneCount<Vector<T>>});
  }

  template <class Stage>
  RINGMILL_KERNEL_NOINLINE void run_team(const void* stage, Place place, int /*begin*/,
                                         int /*end*/) {
    (*static_cast<const Stage*>(stage))(place);
  }

  // Calls `work` for each limb. With `may_split`, several threads may each take a part of one.
  void for_each(Extent extent, bool may_split, const void* stage, Work* work) const;

  unsigned threads_;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
