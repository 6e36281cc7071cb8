// Device names, and the choice of a device for a batch.
#pragma once

#include <cstdint>

namespace ringmill {

// A device is a GPU's number, or one of these.
constexpr int kCpu = -1, kAuto = -2;

// Throws for a name that is malformed, or whose device is absent. Only a GPU's name starts CUDA.
int parse_device(const char* name);

void require_gpu(int gpu);

// Resolves kAuto for a batch in host memory.
int choose_device(int wanted, uint64_t count, unsigned threads);

}  // namespace ringmill
