// runtime.hpp for a build without nvcc: it has no devices, and says so.
#include "base/error.hpp"
#include "gpu/runtime.hpp"

namespace ringmill::gpu {
namespace {
[[noreturn]] void refuse() { fail(Fault::device, unavailable_reason()); }
}  // namespace

int device_count() { return 0; }
std::string unavailable_reason() {
  return "this build has no CUDA support; reinstall with nvcc on the PATH";
}
bool is_started() noexcept { return false; }
bool lost_to_fork() noexcept { return false; }
int capability(int) { refuse(); }
bool has_code(int) { refuse(); }
Properties properties(int) { refuse(); }
int current_device() { refuse(); }
UseDevice::UseDevice(int /*device*/) { refuse(); }
UseDevice::~UseDevice() = default;
Location locate(const void*) { return {Memory::pageable}; }
void* allocate_pinned(size_t) { refuse(); }
void free_pinned(void*) noexcept {}
MemoryPool create_memory_pool(int) { refuse(); }
void set_release_threshold(MemoryPool, uint64_t) { refuse(); }
void* allocate_async(MemoryPool, size_t, Stream) { refuse(); }
void free_async(void*, Stream) noexcept {}
uint64_t reserved_size(MemoryPool) { refuse(); }
void trim_to(MemoryPool, uint64_t) { refuse(); }
void wait_for_all_streams() { refuse(); }
Stream create_stream(Priority) { refuse(); }
bool is_idle(Stream) { refuse(); }
void synchronize(Stream) { refuse(); }
void synchronize_device() { refuse(); }
void copy(void*, const void*, size_t, Stream) { refuse(); }
void fill(void*, uint8_t, size_t, Stream) { refuse(); }
void copy_rows(uint8_t*, const uint8_t*, size_t, size_t, size_t, Stream) { refuse(); }
void zero_rows(uint8_t*, size_t, size_t, size_t, Stream) { refuse(); }
void gather(uint8_t*, const Strided&, Stream) { refuse(); }

}  // namespace ringmill::gpu
