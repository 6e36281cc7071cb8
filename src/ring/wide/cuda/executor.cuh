// Queues a program's stages on a stream, each as a kernel. cpu/executor.hpp describes the
// functions.
#pragma once

#include <algorithm>

#include "ring/wide/butterflies.hpp"
#include "ring/wide/workspace.hpp"

namespace ringmill::ring::wide::inline cuda {

constexpr int kBlockThreads = std::min(256, block::kMaxThreads);

// In a transform, the residues that a thread holds, and those that a block holds.
constexpr int kHeld = 1 << kThreadLayers, kTile = kHeld * kBlockThreads;

// Finds the Place of a limb from its number in an Extent. It multiplies by reciprocals, which is
// exact for 32-bit numbers and far quicker than a GPU's division.
class Places {
 public:
  explicit Places(Extent extent)
      : count(extent.polys()), limbs_(extent.limbs), entries_(extent.entries) {}

  RINGMILL_DEVICE Place operator[](uint32_t number) const {
    const uint32_t row = limbs_.quotient(number), item = entries_.quotient(row);
    return {item, row - item * entries_.value, number - row * limbs_.value};
  }

  uint32_t count;

 private:
  struct Divisor {
    explicit Divisor(uint32_t value) : value(value), reciprocal(UINT64_MAX / value) {}
    RINGMILL_DEVICE uint32_t quotient(uint32_t x) const {
      return static_cast<uint32_t>(mul_high(uint64_t{x} + 1, reciprocal));
    }
    uint32_t value;
    uint64_t reciprocal;
  };
  Divisor limbs_, entries_;
};

// The kernel of a stage. A limb has 2^log_threads adjacent threads, which may fill several blocks.
// They take its indices in turn.
template <class Stage>
struct StageKernel {
  RINGMILL_DEVICE void operator()() const {
    const uint64_t thread = uint64_t{block::index()} * kBlockThreads + block::thread();
    const auto number = static_cast<uint32_t>(thread >> log_threads);
    const int threads = 1 << log_threads;
    if (number < places.count)
      stage(places[number], {static_cast<int>(thread & (threads - 1)), length, threads});
  }

  Stage stage;
  Places places;
  int length, log_threads;
};

// The kernel of a stage that has a block for each limb.
template <class Stage>
struct TeamStageKernel {
  RINGMILL_DEVICE void operator()() const { stage(places[block::index()]); }

  Stage stage;
  Places places;
};

// If a limb is longer than a tile, `counters` must have a word for each limb, and one more.
template <class T>
void queue_transform(Extent extent, const Transform<T>& transform, uint32_t* counters,
                     gpu::Stream stream);

class Executor : public Workspace {
 public:
  static constexpr int kMaxSharedInversions = 32;

  explicit Executor(uint8_t* memory = nullptr, gpu::Stream stream = nullptr)
      : Workspace(memory), stream_(stream) {}

  template <class T, class Stage>
  void run(Extent extent, const Stage& stage) const {
    if (only_measures()) return;
    // A thread takes four indices, if that still leaves enough threads to fill a GPU.
    constexpr uint64_t kThreadsToFill = 1 << 18;
    const bool is_large = uint64_t{extent.polys()} * extent.length >= 4 * kThreadsToFill;
    const int log_threads = ceil_log2(ceil_div(extent.length, is_large ? 4 : 1));
    const uint64_t threads = uint64_t{extent.polys()} << log_threads;
    block::launch(StageKernel<Stage>{stage, Places(extent), extent.length, log_threads},
                  ceil_div(threads, kBlockThreads), kBlockThreads, 0, stream_);
  }

  template <class Stage>
  void run_on_teams(Extent extent, const Stage& stage) const {
    if (only_measures()) return;
    block::launch(TeamStageKernel<Stage>{stage, Places(extent)}, extent.polys(),
                  std::min(round_up(ceil_div(extent.length, 2), 32), block::kMaxThreads), 0,
                  stream_);
  }

  template <class T>
  void transform(Extent extent, const Transform<T>& transform) {
    const Scope scope(*this);
    uint32_t* counters = nullptr;
    if (transform.plan.length() > kTile) {
      const Polys words = allocate<uint32_t>({extent.items, extent.entries, extent.limbs, 2});
      counters = reinterpret_cast<uint32_t*>(words.data);
    }
    if (!only_measures()) queue_transform(extent, transform, counters, stream_);
  }

  template <class T>
  void multiply(Extent extent, const Product<T>& product) {
    product.in_turn([&](const Transform<T>& each) { transform(extent, each); });
  }

 private:
  gpu::Stream stream_;
};

}  // namespace ringmill::ring::wide::inline cuda
