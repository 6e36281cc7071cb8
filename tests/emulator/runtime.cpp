// platform/gpu.hpp for the CPU: one small device. A stream's work runs only when something waits
// for it, so a buffer that is read too early or reused too soon gives wrong results.
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "platform/error.hpp"
#include "platform/launch.cuh"

namespace ringmill::gpu {
namespace {

constexpr size_t kCapacity = 128 << 20;

using Work = std::vector<std::function<void()>>;

struct Block {
  Memory memory;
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

}  // namespace

int device_count() { return 1; }
std::string absence() { return ""; }
bool lost_to_fork() noexcept { return false; }
int capability(int /*device*/) {
  return std::getenv("RINGMILL_EMULATE_OLD_GPU") != nullptr ? 75 : 90;
}
Properties properties(int /*device*/) { return {"Emulator", kCapacity}; }
UseDevice::UseDevice(int device) : before_(device) {}
UseDevice::~UseDevice() = default;

Location locate(const void* address) {
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  const auto* byte = static_cast<const uint8_t*>(address);
  auto after = device.blocks.upper_bound(byte);
  if (after == device.blocks.begin()) return {Memory::pageable, 0};
  const auto& [start, block] = *--after;
  return {byte < start + block.size ? block.memory : Memory::pageable, 0};
}

void* allocate(Memory memory, size_t size) {
  Device& device = Device::get();
  const std::lock_guard lock(device.mutex);
  size_t used = size;
  for (const auto& [start, block] : device.blocks)
    used += block.memory == Memory::device ? block.size : 0;
  void* address = memory == Memory::device && used > kCapacity ? nullptr : std::malloc(size);
  if (address == nullptr) fail(Fault::memory, "the emulated device is out of memory");
  std::memset(address, 0xa5, size);
  device.blocks[static_cast<uint8_t*>(address)] = {memory, size};
  return address;
}

void release(Memory /*memory*/, void* address) noexcept {
  const std::lock_guard lock(Device::get().mutex);
  Device::get().blocks.erase(static_cast<uint8_t*>(address));
  std::free(address);
}

Stream create_stream() {
  const std::lock_guard lock(Device::get().mutex);
  return &Device::get().streams.emplace_back();
}

void enqueue(Stream stream, std::function<void()> work) {
  const std::lock_guard lock(Device::get().mutex);
  if (stream == nullptr) return work();
  static_cast<Work*>(stream)->push_back(std::move(work));
}

void finish(Stream stream) {
  if (stream == nullptr) return;
  const std::lock_guard lock(Device::get().mutex);
  for (const auto& work : std::exchange(*static_cast<Work*>(stream), {})) work();
}

void finish_all() {
  const std::lock_guard lock(Device::get().mutex);
  for (Work& stream : Device::get().streams) finish(&stream);
}

void copy(void* to, const void* from, size_t size, Stream stream) {
  if (size != 0) enqueue(stream, [=] { std::memcpy(to, from, size); });
}

void fill(void* to, uint8_t value, size_t size, Stream stream) {
  enqueue(stream, [=] { std::memset(to, value, size); });
}

void gather(uint8_t* to, const Strided& from, Stream stream) {
  enqueue(stream, [=] {
    for (uint64_t i = 0; i < from.size(); ++i) to[i] = from[i];
  });
}

}  // namespace ringmill::gpu
