// The serial SWIFFTX on a GPU, as Ulu (2020) ports it: a thread for each hash, blocks of one warp,
// tables in global memory, and no shared memory. The functions return a cudaError_t.
#include <cuda_runtime.h>

#include "probes/plain_swifftx.hpp"

using namespace ringmill::swifftx;

namespace {

constexpr unsigned kThreads = 32;

__device__ plain::Tables tables;

__global__ void compress_each(uint8_t* out, const uint8_t* blocks, uint64_t count) {
  const uint64_t i = uint64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < count) plain::compress(out + i * kPackedSize, blocks + i * kBlockSize, tables);
}

}  // namespace

// Makes the device the calling thread's, and gives it the tables.
extern "C" [[gnu::visibility("default")]] int ringmill_probe_plain_swifftx_prepare(int device) {
  const plain::Tables made = plain::make_tables();
  if (const cudaError_t status = cudaSetDevice(device); status != cudaSuccess) return status;
  return cudaMemcpyToSymbol(tables, &made, sizeof made);
}

// Compresses `count` dense rows in that device's memory, and waits.
extern "C" [[gnu::visibility("default")]] int ringmill_probe_plain_swifftx_on_gpu(
    uint8_t* out, const uint8_t* blocks, uint64_t count) {
  const auto grid = static_cast<unsigned>(ringmill::ceil_div(count, kThreads));
  compress_each<<<grid, kThreads>>>(out, blocks, count);
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) return status;
  return cudaStreamSynchronize(nullptr);
}
