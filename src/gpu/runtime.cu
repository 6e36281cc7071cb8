// runtime.hpp over CUDA's runtime API.
#include <pthread.h>

#include <algorithm>
#include <atomic>

#include "base/bits.hpp"
#include "base/error.hpp"
#include "gpu/block.cuh"

namespace ringmill::gpu {
namespace {

std::atomic<bool> started{false}, forked{false};
[[maybe_unused]] const int watch_forks =
    pthread_atfork(nullptr, nullptr, [] { forked = started.load(); });

struct DeviceList {
  int count = 0;
  cudaError_t status = cudaSuccess;
};

// Counts the devices once, which starts the driver.
const DeviceList& device_list() {
  static const DeviceList result = [] {
    started = true;
    DeviceList list;
    list.status = cudaGetDeviceCount(&list.count);
    if (list.status != cudaSuccess) {
      list.count = 0;
      started = false;
      cudaGetLastError();
    }
    return list;
  }();
  return result;
}

constexpr size_t kMaxPitch = INT32_MAX;  // cudaDevAttrMaxPitch

cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream); }

// Sets the calling thread's cudaStreamCaptureMode, and returns what it was.
int exchange_capture_mode(int mode) noexcept {
  auto exchanged = static_cast<cudaStreamCaptureMode>(mode);
  cudaThreadExchangeStreamCaptureMode(&exchanged);
  return exchanged;
}

// For a call whose failure does not matter. It keeps a later call from reporting the error.
void ignore(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
}

struct Gather {
  RINGMILL_DEVICE void operator()() const {
    const uint64_t size = from.size(), step = uint64_t{block::count()} * block::size();
    for (uint64_t i = uint64_t{block::index()} * block::size() + block::thread(); i < size;
         i += step) {
      to[i] = from[i];
    }
  }

  uint8_t* to;
  Strided from;
};

// Whether the error means that the build has neither machine code for the device, nor PTX that the
// driver will compile.
bool is_lack_of_code(cudaError_t status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion ||
         status == cudaErrorJitCompilationDisabled || status == cudaErrorJitCompilerNotFound;
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears the error, so that a later call does not report it
  fail(status == cudaErrorMemoryAllocation ? Fault::memory : Fault::device, "CUDA failed while ",
       doing, ": ", cudaGetErrorString(status),
       is_lack_of_code(status)
           ? "; this build has no code for this GPU, so rebuild it with CUDAARCHS=native"
           : "");
}

uint32_t attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, current_device()), "sizing a kernel");
  return value;
}

bool is_started() noexcept { return started; }
bool lost_to_fork() noexcept { return forked; }

int device_count() { return forked ? 0 : std::min(device_list().count, kMaxDevices); }

std::string unavailable_reason() {
  if (forked) {
    return "CUDA was started before this process forked; "
           "use the \"spawn\" start method or device=\"cpu\"";
  }
  if (device_list().status == cudaErrorInsufficientDriver) {
    int version = 0;
    cudaDriverGetVersion(&version);
    if (version == 0) return "no NVIDIA driver was found";
    return concat("the NVIDIA driver is too old: it serves CUDA ", version / 1000, ".",
                  version % 1000 / 10, ", and this build needs ", CUDART_VERSION / 1000);
  }
  // The driver gives this error in the child of a process where any library had started CUDA.
  const bool may_be_forked = device_list().status == cudaErrorInitializationError;
  return concat("CUDA found no GPU: ", cudaGetErrorString(device_list().status),
                may_be_forked ? "; if this process was forked after another library started CUDA, "
                                "use the \"spawn\" start method or device=\"cpu\""
                              : "");
}

int capability(int device) {
  int major = 0, minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device),
        "describing a device");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device),
        "describing a device");
  return 10 * major + minor;
}

bool has_code(int device) {
  enum Answer { unknown, yes, no };
  static std::atomic<Answer> answers[kMaxDevices];
  if (answers[device] == unknown) {
    const UseDevice use(device);
    cudaFuncAttributes attributes;
    const cudaError_t status = cudaFuncGetAttributes(
        &attributes, reinterpret_cast<const void*>(block::entry_point<Gather>));
    if (!is_lack_of_code(status)) check(status, "loading a kernel");
    cudaGetLastError();
    answers[device] = status == cudaSuccess ? yes : no;
  }
  return answers[device] == yes;
}

Properties properties(int device) {
  cudaDeviceProp found;
  check(cudaGetDeviceProperties(&found, device), "describing a device");
  return {found.name, found.totalGlobalMem};
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "choosing a device");
  return device;
}

UseDevice::UseDevice(int device) {
  if (device_count() == 0) fail(Fault::device, unavailable_reason());
  before_ = current_context();
  check(cudaSetDevice(device), "choosing a device");
  capture_mode_before_ = exchange_capture_mode(cudaStreamCaptureModeRelaxed);
}

UseDevice::~UseDevice() {
  if (forked) return;
  exchange_capture_mode(capture_mode_before_);
  set_context(before_);
}

void* allocate_pinned(size_t size) {
  void* address = nullptr;
  check(cudaHostAlloc(&address, size, cudaHostAllocPortable), "allocating pinned memory");
  return address;
}

void free_pinned(void* address) noexcept { ignore(cudaFreeHost(address)); }

MemoryPool create_memory_pool(int device) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
  int no = 0;
  ignore(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &no));
  // cudaDeviceEnablePeerAccess, on which other libraries rely, does not extend to pools.
  for (int peer = 0; peer < device_count(); ++peer) {
    int can_access = 0;
    if (peer != device) ignore(cudaDeviceCanAccessPeer(&can_access, peer, device));
    const cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, peer},
                                      cudaMemAccessFlagsProtReadWrite};
    if (can_access != 0) ignore(cudaMemPoolSetAccess(pool, &access, 1));
  }
  return pool;
}

void set_release_threshold(MemoryPool pool, uint64_t bytes) {
  check(cudaMemPoolSetAttribute(static_cast<cudaMemPool_t>(pool), cudaMemPoolAttrReleaseThreshold,
                                &bytes),
        "sizing a memory pool");
}

void* allocate_async(MemoryPool pool, size_t size, Stream stream) {
  void* address = nullptr;
  check(cudaMallocFromPoolAsync(&address, size, static_cast<cudaMemPool_t>(pool), native(stream)),
        "allocating device memory");
  return address;
}

void free_async(void* address, Stream stream) noexcept {
  ignore(cudaFreeAsync(address, native(stream)));
}

uint64_t reserved_size(MemoryPool pool) {
  uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(static_cast<cudaMemPool_t>(pool), cudaMemPoolAttrReservedMemCurrent,
                                &bytes),
        "sizing a memory pool");
  return bytes;
}

void trim_to(MemoryPool pool, uint64_t bytes) {
  check(cudaMemPoolTrimTo(static_cast<cudaMemPool_t>(pool), bytes), "sizing a memory pool");
}

Stream create_stream(Priority priority) {
  // Lower numbers go first, and CUDA clamps them to the device's range.
  cudaStream_t stream;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                     priority == Priority::high ? -1 : 0),
        "creating a stream");
  return stream;
}

bool is_idle(Stream stream) {
  const cudaError_t status = cudaStreamQuery(native(stream));
  if (status != cudaErrorNotReady) check(status, "running a batch");
  return status == cudaSuccess;
}

void synchronize(Stream stream) { check(cudaStreamSynchronize(native(stream)), "running a batch"); }
void synchronize_device() { check(cudaDeviceSynchronize(), "waiting for the device"); }

// cudaFree waits for every stream, and unlike cudaDeviceSynchronize and cuCtxRecordEvent it passes
// over those that are being captured.
void wait_for_all_streams() {
  void* address = nullptr;
  const cudaError_t status = cudaMalloc(&address, 1);
  ignore(status);
  status == cudaSuccess ? check(cudaFree(address), "waiting for the device") : synchronize_device();
}

void copy(void* to, const void* from, size_t size, Stream stream) {
  if (size == 0) return;
  check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, native(stream)), "copying");
}

void fill(void* to, uint8_t value, size_t size, Stream stream) {
  if (size == 0) return;
  check(cudaMemsetAsync(to, value, size, native(stream)), "filling device memory");
}

void copy_rows(uint8_t* to, const uint8_t* from, size_t stride, size_t count, size_t width,
               Stream stream) {
  if (stride == width || count == 0) return copy(to, from, count * width, stream);
  if (stride <= kMaxPitch) {
    return check(
        cudaMemcpy2DAsync(to, width, from, stride, width, count, cudaMemcpyDefault, native(stream)),
        "copying");
  }
  for (size_t i = 0; i < count; ++i) copy(to + i * width, from + i * stride, width, stream);
}

void zero_rows(uint8_t* to, size_t stride, size_t count, size_t width, Stream stream) {
  if (stride == width || count * width == 0) return fill(to, 0, count * width, stream);
  if (stride <= kMaxPitch) {
    return check(cudaMemset2DAsync(to, stride, 0, width, count, native(stream)),
                 "filling device memory");
  }
  for (size_t i = 0; i < count; ++i) fill(to + i * stride, 0, width, stream);
}

void gather(uint8_t* to, const Strided& from, Stream stream) {
  constexpr unsigned kThreads = 256;
  const uint64_t blocks = std::min<uint64_t>(ceil_div(from.size(), kThreads), 1 << 16);
  if (blocks != 0) block::launch(Gather{to, from}, blocks, kThreads, 0, stream);
}

}  // namespace ringmill::gpu
