// cuda_runtime.h for the CPU: one small device. A stream's work runs only when something waits for
// it, so a buffer that is read too early or reused too soon gives wrong results.
// RINGMILL_EMULATE may ask for an "old-gpu", or one for which the build has "no-code".
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/launch.cuh"

namespace {

constexpr size_t kCapacity = 192 << 20;

using Work = std::vector<std::function<void()>>;

struct Block {
  cudaMemoryType type;
  size_t size;
};

struct Device {
  static Device& get() {
    static auto* const device = new Device;
    return *device;
  }

  std::recursive_mutex mutex;
  std::map<const uint8_t*, Block> blocks;
  std::list<Work> streams;
};

thread_local cudaError_t last_error = cudaSuccess;

bool emulates(std::string_view what) {
  const char* asked = std::getenv("RINGMILL_EMULATE");
  return asked != nullptr && asked == what;
}

cudaError_t load_kernel() {
  return emulates("no-code") ? cudaErrorNoKernelImageForDevice : cudaSuccess;
}

cudaError_t allocate(void** address, Block block) {
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  size_t used = block.size;
  for (const auto& [start, other] : device.blocks)
    used += other.type == block.type ? other.size : 0;
  *address =
      block.type == cudaMemoryTypeDevice && used > kCapacity ? nullptr : std::malloc(block.size);
  if (*address == nullptr) return cudaErrorMemoryAllocation;
  std::memset(*address, 0xa5, block.size);
  device.blocks[static_cast<uint8_t*>(*address)] = block;
  return cudaSuccess;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  const std::lock_guard lock(Device::get().mutex);
  stream == nullptr ? work() : static_cast<Work*>(stream)->push_back(std::move(work));
  return cudaSuccess;
}

template <class T>
cudaError_t answer(T* to, std::type_identity_t<T> value) {
  *to = value;
  return cudaSuccess;
}

}  // namespace

void ringmill::gpu::prepare_launch() { last_error = load_kernel(); }
void ringmill::gpu::enqueue(Stream stream, std::function<void()> work) {
  ::enqueue(stream, std::move(work));
}

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorMemoryAllocation ? "out of memory" : "an emulated error";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int* device) { return answer(device, 0); }
cudaError_t cudaSetDevice(int /*device*/) { return cudaSuccess; }

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int /*device*/) {
  const int capability = emulates("old-gpu") ? 75 : 90;
  return answer(value,
                which == cudaDevAttrComputeCapabilityMajor ? capability / 10 : capability % 10);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return answer(properties, {"Emulator", kCapacity});
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, void (* /*kernel*/)()) {
  return load_kernel();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  const auto* byte = static_cast<const uint8_t*>(address);
  auto after = device.blocks.upper_bound(byte);
  if (after == device.blocks.begin()) return answer(attributes, {});
  const auto& [start, block] = *--after;
  return answer(attributes,
                {byte < start + block.size ? block.type : cudaMemoryTypeUnregistered, 0});
}

cudaError_t cudaMalloc(void** address, size_t size) {
  return allocate(address, {cudaMemoryTypeDevice, size});
}

cudaError_t cudaHostAlloc(void** address, size_t size, int /*flags*/) {
  return allocate(address, {cudaMemoryTypeHost, size});
}

cudaError_t cudaFree(void* address) {
  const std::lock_guard lock(Device::get().mutex);
  Device::get().blocks.erase(static_cast<uint8_t*>(address));
  std::free(address);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* address) { return cudaFree(address); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, int /*flags*/) {
  const std::lock_guard lock(Device::get().mutex);
  return answer(stream, &Device::get().streams.emplace_back());
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (stream == nullptr) return cudaSuccess;
  const std::lock_guard lock(Device::get().mutex);
  for (const auto& work : std::exchange(*static_cast<Work*>(stream), {})) work();
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaDeviceSynchronize() {
  const std::lock_guard lock(Device::get().mutex);
  for (Work& stream : Device::get().streams) cudaStreamSynchronize(&stream);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, int /*kind*/,
                            cudaStream_t stream) {
  return enqueue(stream, [=] { std::memcpy(to, from, size); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return enqueue(stream, [=] { std::memset(to, value, size); });
}
