#include "gpu/buffer.hpp"

#include <algorithm>
#include <mutex>

#include "base/memory.hpp"
#include "gpu/deferred_free.hpp"
#include "gpu/device_pool.hpp"

namespace ringmill::gpu {
namespace {

// How many of `size` bytes from `address` on one copy can take. CUDA refuses a copy that runs past
// the end of a pinned range.
size_t within_one_range(const void* address, size_t size) {
  const Location location = locate(address);
  const bool is_bounded = location.memory == Memory::pinned && location.bytes_left != 0;
  return is_bounded ? std::min(size, location.bytes_left) : size;
}

}  // namespace

Buffer::Buffer(Memory memory, int device, size_t size, Contents contents, InChild in_child)
    : memory_(memory), device_(device), size_(size) {
  const UseDevice use(device_);
  const bool is_pinned = memory_ == Memory::pinned;
  size = std::max<size_t>(size, 1);
  data_ = allocation_ =
      is_pinned ? static_cast<uint8_t*>(allocate_pinned(PinnedPages::allocation_size(size)))
                : DevicePool::of(device_).allocate(size_);
  try {
    if (is_pinned) data_ = pages_.emplace(allocation_, size, in_child).data();
    if (contents == Contents::zeros) zero();
  } catch (...) {
    free();
    throw;
  }
}

Buffer::~Buffer() {
  if (lost_to_fork()) return;  // the allocation is the parent's
  std::optional<UseDevice> use;
  ignore_errors([&] { use.emplace(device_); });
  free();
}

void Buffer::free() noexcept {
  if (memory_ == Memory::device) {
    DevicePool& pool = *DevicePool::find(device_);
    pool.free(allocation_, size_, is_secret);
    return ignore_errors([&] {
      if (size_ > DevicePool::kMaxCachedSize && pool.is_over_limit()) trim_pool_later(device_);
    });
  }
  wipe(data_, size_);
  pages_.reset();
  free_pinned(allocation_);
}

void Buffer::scrub() const noexcept {
  if (memory_ != Memory::device) return zero();
  ignore_errors([&] {
    const UseDevice use(device_);
    zero();
  });
}

void Buffer::zero() const {
  if (memory_ != Memory::device) return wipe(data_, size_);
  const Stream stream = DevicePool::of(device_).stream();
  fill(data_, 0, size_, stream);
  synchronize(stream);
}

void copy_sync(void* to, const void* from, size_t size, int device) {
  const UseDevice use(device);
  auto* destination = static_cast<uint8_t*>(to);
  const auto* source = static_cast<const uint8_t*>(from);
  for (size_t step = 0; size != 0; size -= step, destination += step, source += step) {
    step = within_one_range(source, within_one_range(destination, size));
    copy(destination, source, step, nullptr);
  }
  synchronize(nullptr);
}

void upload(void* to, const void* from, size_t size, int device) {
  constexpr size_t kPieceSize = 1 << 20;
  static std::mutex mutex;
  const UseDevice use(device);
  const std::lock_guard lock(mutex);
  // Every GPU can read it. It is never destroyed, since CUDA may shut down first.
  static const Buffer* const pinned = new Buffer(Memory::pinned, device, kPieceSize);
  const Stream stream = DevicePool::of(device).stream();
  try {
    for (size_t at = 0; at < size; at += kPieceSize) {
      const size_t piece = std::min(kPieceSize, size - at);
      std::memcpy(pinned->data(), static_cast<const uint8_t*>(from) + at, piece);
      copy(static_cast<uint8_t*>(to) + at, pinned->data(), piece, stream);
      synchronize(stream);
    }
  } catch (...) {
    pinned->scrub();
    throw;
  }
  wipe(pinned->data(), std::min(kPieceSize, size));
}

}  // namespace ringmill::gpu
