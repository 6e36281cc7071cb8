// The part of the CUDA runtime that the library uses, declared without CUDA's headers. runtime.cu
// and driver.cu implement it, and no_runtime.cpp does in a build without nvcc. Failures throw
// Fault::device.
#pragma once

#include <exception>
#include <string>

#include "base/compiler.hpp"

namespace ringmill {
constexpr int kCpu = -1;  // the device number that means the CPU
struct Seed;
}

namespace ringmill::gpu {

constexpr int kMaxDevices = 32;

// Calls `step` and drops any exception. It is for cleaning up: after a fault, or while the process
// exits, a device may be out of reach.
template <class Step>
void ignore_errors(Step step) noexcept {
  try {
    step();
  } catch (const std::exception&) {
    // There is nothing more to do, and nothing new to tell the caller.
  }
}

// The first call starts the driver. When the count is zero, `unavailable_reason` says why.
int device_count();
std::string unavailable_reason();

// Whether the driver has been started, and has found a GPU.
bool is_started() noexcept;

// True in the child of a process that had started CUDA, where no call of CUDA can work.
bool lost_to_fork() noexcept;

// The device's compute capability, as 90 for 9.0. The kernels need kMinCapability.
int capability(int device);
constexpr int kMinCapability = 80;

// Whether this build has code that the device can run. It creates the device's context.
bool has_code(int device);

struct Properties {
  std::string name;
  uint64_t memory;
};
Properties properties(int device);

// A CUcontext, or null for none. Neither function creates a context.
using Context = void*;
Context current_context();
void set_context(Context context) noexcept;

// The device of the calling thread's context, or device 0 if it has none.
int current_device();

// Makes a device's primary context current. At the end of the scope it restores the caller's
// context, or the lack of one. Outside such a scope, most CUDA calls would create a context on GPU
// 0. Within it the thread's capture mode is relaxed, so that the library's own streams can be used
// while another library captures a graph.
class UseDevice {
 public:
  explicit UseDevice(int device);
  UseDevice(const UseDevice&) = delete;
  UseDevice& operator=(const UseDevice&) = delete;
  ~UseDevice();  // NOLINT(performance-trivially-destructible): runtime.cu's is not

 private:
  [[maybe_unused]] Context before_ = nullptr;
  [[maybe_unused]] int capture_mode_before_ = 0;
};

enum class Memory { pageable, pinned, device };

struct Location {
  Memory memory;
  int device = 0;
  size_t bytes_left = 0;  // to the end of the allocation or pinned range; zero if unknown
};

// Finds which kind of memory an address is in. It needs no context.
Location locate(const void* address);

// Running out throws Fault::memory. Freeing waits as wait_for_all_streams does.
void* allocate_pinned(size_t size);
void free_pinned(void* address) noexcept;

// A cudaStream_t. Null is the legacy default stream, with which ours do not synchronize. The blocks
// of a stream with high priority start before any others that are waiting.
using Stream = void*;
enum class Priority { usual, high };
Stream create_stream(Priority priority);
bool is_idle(Stream stream);
void synchronize(Stream stream);

// Both wait for the work that any stream of the current device has now. The first spoils any graph
// that is being captured. The second does not, but until it returns no thread can launch a kernel.
void synchronize_device();
void wait_for_all_streams();

// A cudaMemPool_t, and the functions of CUDA's stream-ordered allocator. The pool's memory can be
// reached from every GPU that has peer access. It never makes one stream wait for
// another. Running out throws Fault::memory.
using MemoryPool = void*;
MemoryPool create_memory_pool(int device);
void set_release_threshold(MemoryPool pool, uint64_t bytes);
void* allocate_async(MemoryPool pool, size_t size, Stream stream);
void free_async(void* address, Stream stream) noexcept;
uint64_t reserved_size(MemoryPool pool);
void trim_to(MemoryPool pool, uint64_t bytes);

// These are queued on the stream. Either side of `copy` may be any kind of memory.
void copy(void* to, const void* from, size_t size, Stream stream);
void fill(void* to, uint8_t value, size_t size, Stream stream);

// `copy` and `fill` for `count` rows of `width` bytes that lie `stride` apart on a device.
// copy_rows writes them end to end.
void copy_rows(uint8_t* to, const uint8_t* from, size_t stride, size_t count, size_t width,
               Stream stream);
void zero_rows(uint8_t* to, size_t stride, size_t count, size_t width, Stream stream);

// A two-dimensional device array with any strides, which are in bytes. Indexing gives its bytes in
// row-major order.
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

// Queues a kernel that copies the array to dense rows.
void gather(uint8_t* to, const Strided& from, Stream stream);

class Graphs;

// What the pipeline gives a kernel's launch, besides its job.
struct LaunchContext {
  int device;  // it is the current device
  Stream stream;
  uint64_t* first_failed;      // the kernel lowers this word to the index of its first failed item
  uint8_t* workspace;          // device memory for the kernel's own use, which the kernel must wipe
  const Seed* seed = nullptr;  // a copy of the job's, in pinned memory
  Graphs* graphs = nullptr;    // the stream's, for a launch of many short kernels (graph.hpp)
};

}  // namespace ringmill::gpu
