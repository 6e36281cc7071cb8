// The memory for a program's own arrays, which it takes and gives back as on a stack.
#pragma once

#include "ring/wide/polys.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

class Workspace {
 public:
  // With no memory, it only measures: an executor then runs no stage.
  explicit Workspace(uint8_t* memory) : memory_(memory) {}

  bool only_measures() const { return memory_ == nullptr; }
  size_t peak() const { return peak_; }

  // An array of residues, which holds anything at first.
  template <class T>
  Polys allocate(Extent extent) {
    constexpr size_t kMargin = 128;  // for a vector that starts within the last limb
    const size_t limb = sizeof(T) * padded(extent.length), start = used_;
    used_ += limb * extent.polys() + kMargin;
    peak_ = used_ > peak_ ? used_ : peak_;
    return {.data = only_measures() ? &nowhere_ : memory_ + start,
            .item_stride = limb * extent.limbs * extent.entries,
            .entry_stride = limb * extent.limbs,
            .limb_stride = limb,
            .length = extent.length,
            .format = Format::residues(sizeof(T))};
  }

  // Gives back, at its end, what was allocated during its life.
  class Scope {
   public:
    explicit Scope(Workspace& workspace) : workspace_(workspace), used_(workspace.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { workspace_.used_ = used_; }

   private:
    Workspace& workspace_;
    size_t used_;
  };

 private:
  uint8_t* memory_;
  uint8_t nowhere_ = 0;
  size_t used_ = 0, peak_ = 0;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
