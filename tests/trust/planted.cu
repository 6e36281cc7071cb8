// Kernels with one fault each, which show that the GPU's checks can fail.
// Usage: planted memcheck|racecheck|initcheck|synccheck|branch|bank SECRET
#include <cstdlib>
#include <map>
#include <string>

namespace {

constexpr int kThreads = 64;

__global__ void overrun(int* data, int /*secret*/) { data[threadIdx.x + 1] = 1; }

__global__ void race(int* data, int /*secret*/) {
  __shared__ volatile int table[kThreads];
  table[threadIdx.x] = 1;
  data[threadIdx.x] = table[kThreads - 1 - threadIdx.x];
}

__global__ void unwritten(int* data, int /*secret*/) { data[threadIdx.x] += 1; }

__global__ void bad_mask(int* data, int /*secret*/) {
  if (threadIdx.x < 17) data[threadIdx.x] = 1, __syncwarp(0xffff);
}

__global__ void branch(int* data, int secret) {
  for (int i = 0; i < secret; ++i) atomicAdd(data, i);
}

__global__ void bank(int* data, int secret) {
  __shared__ volatile int table[32 * kThreads];
  data[threadIdx.x] = table[threadIdx.x * secret % (32 * kThreads)];
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)(int*, int)> kernels = {
      {"memcheck", overrun},   {"racecheck", race}, {"initcheck", unwritten},
      {"synccheck", bad_mask}, {"branch", branch},  {"bank", bank}};
  int* data = nullptr;
  cudaMalloc(&data, kThreads * sizeof(int));
  kernels.at(argv[1])<<<1, kThreads>>>(data, std::atoi(argv[2]));
  cudaDeviceSynchronize();
}
