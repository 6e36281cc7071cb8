// The little of the CUDA runtime that the library uses, free of CUDA's headers. gpu_cuda.cu
// implements it, and gpu_none.cpp in a build without nvcc. Failures throw Fault::device.
#pragma once

#include <string>

#include "platform/compiler.hpp"

namespace ringmill {
constexpr int kCpu = -1;  // where a GPU's number could stand
}

namespace ringmill::gpu {

constexpr int kMaxDevices = 32;

// Starts the driver on first use. When the count is zero, `absence` says why.
int device_count();
std::string absence();

// Whether the driver has been started, and has found a GPU.
bool is_started() noexcept;

// True in the child of a process that had started CUDA, where no call of CUDA can work.
bool lost_to_fork() noexcept;

// 90 for compute capability 9.0. The kernels need kMinCapability.
int capability(int device);
constexpr int kMinCapability = 80;

// Whether this build has code that the device can run. It starts the device.
bool has_code(int device);

struct Properties {
  std::string name;
  uint64_t memory;
};
Properties properties(int device);

// Makes a device current, and puts back the caller's at the end of the scope.
class UseDevice {
 public:
  explicit UseDevice(int device);
  UseDevice(const UseDevice&) = delete;
  UseDevice& operator=(const UseDevice&) = delete;
  ~UseDevice();  // NOLINT(performance-trivially-destructible): it is not, over CUDA

 private:
  [[maybe_unused]] int before_ = 0;
};

enum class Memory { pageable, pinned, device };

struct Location {
  Memory memory;
  int device;
};
Location locate(const void* address);

// Pinned or device memory. Running out throws Fault::memory.
void* allocate(Memory memory, size_t size);
void release(Memory memory, void* address) noexcept;

// A cudaStream_t. Null is the legacy default stream.
using Stream = void*;
Stream create_stream();
bool has_finished(Stream stream);
void finish(Stream stream);
void finish_all();

// These are queued on the stream. Either side of `copy` may be any kind of memory.
void copy(void* to, const void* from, size_t size, Stream stream);
void fill(void* to, uint8_t value, size_t size, Stream stream);

// Makes dense rows of a device array with any strides, which count bytes.
struct Strided {
  RINGMILL_INLINE uint64_t size() const { return rows * columns * item_size; }
  RINGMILL_INLINE uint8_t operator[](uint64_t byte) const {
    const uint64_t i = byte / item_size;
    return data[static_cast<int64_t>(i / columns) * row_stride +
                static_cast<int64_t>(i % columns) * column_stride +
                static_cast<int64_t>(byte % item_size)];
  }

  const uint8_t* data;
  uint64_t rows, columns, item_size;
  int64_t row_stride, column_stride;
};
void gather(uint8_t* to, const Strided& from, Stream stream);

// Where a kernel runs.
struct Queue {
  int device;  // which is current
  Stream stream;
  uint64_t* first_failed;  // a device word, which it lowers to the index of its first failed item
  uint8_t* workspace;      // device memory of its own, which it wipes
};

}  // namespace ringmill::gpu
