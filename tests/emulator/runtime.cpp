// cuda_runtime.h and src/gpu/driver.cu for the CPU: one small device. A stream's work runs only
// when something waits for it, so a buffer that is read too early or reused too soon gives wrong
// results. RINGMILL_EMULATE may ask for an "old-gpu", one for which the build has "no-code", or
// "two-gpus".
//
// As in CUDA, a call that needs a context creates the first GPU's if the thread has none, pinned
// memory is shared with a forked child, and a copy may not run past the end of a pinned range.
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "gpu/launch.cuh"

namespace {

using ringmill::gpu::Memory;

constexpr size_t kCapacity = 192 << 20;

struct Stream {
  int device;
  std::vector<std::function<void()>> work;
};

struct Allocation {
  Memory memory;
  int device;
  size_t size;
};

struct Machine {
  static Machine& get() {
    static auto* const machine = new Machine;
    return *machine;
  }

  std::recursive_mutex mutex;
  std::map<const uint8_t*, Allocation> allocations;
  std::list<Stream> streams = {{}};  // the first holds the callbacks of the legacy default stream
};

// GPU i's primary context is i + 1. A larger number is a caller's own, on the first GPU.
constexpr uintptr_t kPrimaryContexts = 2;
thread_local uintptr_t thread_context = 0;
std::atomic<unsigned> started_contexts{0};  // a bit for each GPU

thread_local cudaError_t last_error = cudaSuccess;

bool emulates(std::string_view what) {
  const char* asked = std::getenv("RINGMILL_EMULATE");
  return asked != nullptr && asked == what;
}

int device_of_context() {
  return thread_context == 0 || thread_context > kPrimaryContexts
             ? 0
             : static_cast<int>(thread_context) - 1;
}

// Every call that needs a context calls this. It returns the context's device.
int use_context() {
  if (thread_context == 0) thread_context = 1;
  if (thread_context <= kPrimaryContexts) started_contexts |= 1U << device_of_context();
  return device_of_context();
}

cudaError_t load_kernel() {
  use_context();
  return emulates("no-code") ? cudaErrorNoKernelImageForDevice : cudaSuccess;
}

size_t bytes_used(Memory memory, int device) {
  const std::lock_guard lock(Machine::get().mutex);
  size_t used = 0;
  for (const auto& [start, each] : Machine::get().allocations)
    used += each.memory == memory && each.device == device ? each.size : 0;
  return used;
}

cudaError_t allocate(void** address, Memory memory, size_t size) {
  Machine& machine = Machine::get();
  const std::lock_guard lock(machine.mutex);
  const Allocation allocation = {memory, use_context(), size};
  const size_t used = size + bytes_used(memory, allocation.device);
  if (memory == Memory::device) {
    *address = used > kCapacity ? nullptr : std::malloc(size);
  } else {
    *address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  }
  if (*address == nullptr || *address == MAP_FAILED) return cudaErrorMemoryAllocation;
  std::memset(*address, 0xa5, size);
  machine.allocations[static_cast<uint8_t*>(*address)] = allocation;
  return cudaSuccess;
}

void deallocate(void* address) {
  const Allocation allocation =
      Machine::get().allocations.extract(static_cast<uint8_t*>(address)).mapped();
  allocation.memory == Memory::device ? std::free(address) : void(munmap(address, allocation.size));
}

void run_stream(cudaStream_t stream) {
  const std::lock_guard lock(Machine::get().mutex);
  for (const auto& work : std::exchange(static_cast<Stream*>(stream)->work, {})) work();
}

void run_all_streams() {
  const std::lock_guard lock(Machine::get().mutex);
  const int device = use_context();
  for (Stream& stream : Machine::get().streams) {
    if (stream.device == device) run_stream(&stream);
  }
}

cudaError_t enqueue(cudaStream_t handle, std::function<void()> work) {
  const std::lock_guard lock(Machine::get().mutex);
  auto* stream = static_cast<Stream*>(handle);
  if (const int device = use_context(); stream != nullptr && stream->device != device)
    return cudaErrorInvalidResourceHandle;
  stream == nullptr ? work() : stream->work.push_back(std::move(work));
  return cudaSuccess;
}

// Whether a copy may touch these bytes. If CUDA knows them, they must end within their allocation,
// and must not be on another GPU.
bool is_reachable(const void* address, size_t size) {
  const ringmill::gpu::Location location = ringmill::gpu::locate(address);
  if (location.memory == Memory::device && location.device != use_context()) return false;
  return location.memory == Memory::pageable || size <= location.bytes_left;
}

template <class T>
cudaError_t answer(T* to, std::type_identity_t<T> value) {
  *to = value;
  return cudaSuccess;
}

}  // namespace

namespace ringmill::gpu {

void prepare_launch() { last_error = load_kernel(); }

void enqueue(Stream stream, std::function<void()> work) {
  check(::enqueue(stream, std::move(work)), "launching a kernel");
}

Context current_context() { return reinterpret_cast<Context>(thread_context); }
void set_context(Context context) noexcept {
  thread_context = reinterpret_cast<uintptr_t>(context);
}

Location locate(const void* address) {
  Machine& machine = Machine::get();
  const std::lock_guard lock(machine.mutex);
  const auto* byte = static_cast<const uint8_t*>(address);
  auto after = machine.allocations.upper_bound(byte);
  if (after == machine.allocations.begin()) return {Memory::pageable};
  const auto& [start, allocation] = *--after;
  if (byte >= start + allocation.size) return {Memory::pageable};
  return {allocation.memory, allocation.device,
          static_cast<size_t>(start + allocation.size - byte)};
}

}  // namespace ringmill::gpu

// With these functions, tests play the part of another library that uses CUDA.
#pragma GCC visibility push(default)
extern "C" {
unsigned ringmill_emulator_started_contexts() { return started_contexts; }

uintptr_t ringmill_emulator_swap_context(uintptr_t chosen) {
  return std::exchange(thread_context, chosen);
}

// cudaHostRegister, or with a size of zero cudaHostUnregister.
void ringmill_emulator_pin(const uint8_t* address, size_t size) {
  Machine& machine = Machine::get();
  const std::lock_guard lock(machine.mutex);
  machine.allocations.erase(address);
  if (size != 0) machine.allocations[address] = {Memory::pinned, 0, size};
}

// cudaLaunchHostFunc, on a stream of its own or on the legacy default one. As in CUDA, another
// thread runs the callback.
void ringmill_emulator_queue(void (*callback)(), int on_default_stream) {
  Machine& machine = Machine::get();
  const std::lock_guard lock(machine.mutex);
  Stream& stream =
      on_default_stream != 0 ? machine.streams.front() : machine.streams.emplace_back();
  stream.work.emplace_back([=] { std::thread(callback).join(); });
}

void ringmill_emulator_finish() { run_all_streams(); }
}
#pragma GCC visibility pop

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorMemoryAllocation ? "out of memory" : "an emulated error";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, emulates("two-gpus") ? 2 : 1); }
cudaError_t cudaGetDevice(int* device) { return answer(device, device_of_context()); }

cudaError_t cudaSetDevice(int device) {
  thread_context = device + 1;
  use_context();
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int /*device*/) {
  if (which == cudaDevAttrMultiProcessorCount) return answer(value, 1);
  const int capability = emulates("old-gpu") ? 75 : 90;
  return answer(value,
                which == cudaDevAttrComputeCapabilityMajor ? capability / 10 : capability % 10);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return answer(properties, {"Emulator", kCapacity});
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, const void* /*kernel*/) {
  return load_kernel();
}

cudaError_t cudaMalloc(void** address, size_t size) {
  return allocate(address, Memory::device, size);
}

cudaError_t cudaHostAlloc(void** address, size_t size, int /*flags*/) {
  return allocate(address, Memory::pinned, size);
}

cudaError_t cudaFree(void* address) {
  const std::lock_guard lock(Machine::get().mutex);
  run_all_streams();
  deallocate(address);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* address) { return cudaFree(address); }

// A pool keeps nothing, so it need only know its device.
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  static int devices[] = {0, 1};
  return answer(pool, &devices[properties->location.id]);
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int /*device*/, int /*peer*/) {
  return answer(can_access, 1);
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t /*pool*/, const cudaMemAccessDesc* /*list*/,
                                 size_t /*count*/) {
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*which*/,
                                    void* /*value*/) {
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*which*/, void* value) {
  return answer(static_cast<uint64_t*>(value),
                bytes_used(Memory::device, *static_cast<int*>(pool)));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*size*/) { return cudaSuccess; }

cudaError_t cudaMallocFromPoolAsync(void** address, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  if (*static_cast<int*>(pool) != use_context()) return cudaErrorInvalidValue;
  run_stream(stream);  // which may free memory
  return allocate(address, Memory::device, size);
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return enqueue(stream, [=] { deallocate(address); });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  thread_local cudaStreamCaptureMode current = cudaStreamCaptureModeGlobal;
  return std::swap(*mode, current), cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, int /*flags*/, int /*priority*/) {
  const std::lock_guard lock(Machine::get().mutex);
  Machine::get().streams.push_back({use_context(), {}});
  return answer(stream, &Machine::get().streams.back());
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  use_context();
  const bool is_legacy = reinterpret_cast<uintptr_t>(stream) <= 1;  // null, or cudaStreamLegacy
  run_stream(is_legacy ? &Machine::get().streams.front() : stream);
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
cudaError_t cudaDeviceSynchronize() { return run_all_streams(), cudaSuccess; }

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, int kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return cudaMemset2DAsync(to, size, value, size, 1, stream);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, int /*kind*/, cudaStream_t stream) {
  if (!is_reachable(to, (height - 1) * to_pitch + width) ||
      !is_reachable(from, (height - 1) * from_pitch + width))
    return cudaErrorInvalidValue;
  return enqueue(stream, [=] {
    for (size_t i = 0; i < height; ++i) {
      std::memcpy(static_cast<uint8_t*>(to) + i * to_pitch,
                  static_cast<const uint8_t*>(from) + i * from_pitch, width);
    }
  });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  if (!is_reachable(to, (height - 1) * pitch + width)) return cudaErrorInvalidValue;
  return enqueue(stream, [=] {
    for (size_t i = 0; i < height; ++i)
      std::memset(static_cast<uint8_t*>(to) + i * pitch, value, width);
  });
}
