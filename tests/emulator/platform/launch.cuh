// src/platform/launch.cuh for the CPU.
#pragma once

#include "platform/gpu.hpp"
#include "platform/warp.cuh"

namespace ringmill::gpu {

void enqueue(Stream stream, std::function<void()> work);

struct Capacity {
  uint32_t multiprocessors, warps_each;
};

// So small that a batch of 65 items makes a lane take a second one.
template <class Kernel>
Capacity capacity(size_t /*shared_bytes*/) {
  return {1, 2};
}

template <class Kernel>
void launch(const Kernel& kernel, uint32_t warps, size_t shared_bytes, Stream stream) {
  enqueue(stream, [=] { warp::emulate(kernel, warps, 32, shared_bytes); });
}

}  // namespace ringmill::gpu
