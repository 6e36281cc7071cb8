// Collects the kernels of a small batch's stages into a CUDA graph (gpu/graph.hpp), in which each
// waits only for those whose footprints conflict with its own.
#pragma once

#include <optional>

#include "engines/staged/footprint.hpp"
#include "gpu/graph.hpp"

namespace ringmill::staged::inline cuda {

class StageGraph {
 public:
  StageGraph(gpu::Graphs& graphs, gpu::Stream stream) : graphs_(graphs), stream_(stream) {}

  void add(const gpu::KernelLaunch& kernel, const std::optional<Footprint>& footprint) {
    if (!graphs_.has_room_for(kernel)) launch();
    uint32_t after = 0;
    for (int i = 0; i < graphs_.count(); ++i) {
      const std::optional<Footprint>& earlier = footprints_[i];
      if (!footprint || !earlier || footprint->conflicts_with(*earlier)) after |= 1U << i;
    }
    footprints_[graphs_.count()] = footprint;
    graphs_.add(kernel, after);
  }

  // Queues the kernels that have been added since the last launch.
  void launch() { graphs_.launch(stream_); }

 private:
  gpu::Graphs& graphs_;
  const gpu::Stream stream_;
  std::optional<Footprint> footprints_[gpu::Graphs::kMaxKernels];
};

}  // namespace ringmill::staged::inline cuda
