#include "gpu/device_pool.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/error.hpp"

namespace ringmill::gpu {
namespace {

std::atomic<DevicePool*> pools[kMaxDevices];  // never destroyed: buffers may outlive main

}  // namespace

DevicePool* DevicePool::find(int device) { return pools[device]; }

DevicePool& DevicePool::of(int device) {
  if (DevicePool* pool = pools[device]) return *pool;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (pools[device] == nullptr) pools[device] = new DevicePool(device);
  return *pools[device];
}

DevicePool::DevicePool(int device)
    : limit_(properties(device).memory / 16),
      stream_(create_stream(Priority::high)),
      wipe_stream_(create_stream(Priority::high)),
      pool_(create_memory_pool(device)) {}

size_t DevicePool::block_size(size_t size) {
  return size <= kMaxCachedSize ? std::bit_ceil(std::max<size_t>(size, 512)) : size;
}

DevicePool::Block DevicePool::remove(size_t index) {
  const Block block = cached_[index];
  std::copy(cached_ + index + 1, cached_ + cached_count_, cached_ + index);
  --cached_count_;
  return block;
}

// The mutex is not held while this waits, so that `free` never does.
void DevicePool::wait_for_wipes() {
  std::unique_lock lock(mutex_);
  const uint64_t queued = wipes_queued_;
  lock.unlock();
  synchronize(wipe_stream_);
  lock.lock();
  wipes_done_ = std::max(wipes_done_, queued);
}

uint8_t* DevicePool::allocate(size_t size) {
  if (size > 16 * limit_)
    fail(Fault::memory, "CUDA failed while allocating device memory: out of memory");
  size = block_size(size);
  // On stream_, CUDA gives no memory that is still being wiped, so that wipe overlaps the caller's
  // work. One block is then used while another is wiped, so the pool needs room for two.
  Stream stream = size <= limit_ / 2 ? stream_ : wipe_stream_;
  uint8_t* data = nullptr;
  {
    const std::lock_guard lock(mutex_);
    const Block* found = std::ranges::find(cached_, cached_ + cached_count_, size, &Block::size);
    // It waits for wipes only once this many blocks of the size are cached. One wait then serves
    // as many requests.
    constexpr int kBlocksPerWait = 8;
    if (found != cached_ + cached_count_ &&
        (found->wipe_number <= wipes_done_ ||
         std::ranges::count(cached_, cached_ + cached_count_, size, &Block::size) >=
             kBlocksPerWait)) {
      const Block block = remove(found - cached_);
      if (block.wipe_number <= wipes_done_) return block.data;
      data = block.data, stream = wipe_stream_;
    } else {
      // CUDA's threshold counts the memory that is in use too.
      set_release_threshold(pool_, taken_from_cuda_ + size + limit_);
      try {
        data = static_cast<uint8_t*>(allocate_async(pool_, size, stream));
      } catch (const Error& error) {
        if (error.fault != Fault::memory) throw;
        data = static_cast<uint8_t*>(allocate_async(pool_, size, stream = wipe_stream_));
      }
      taken_from_cuda_ += size;
    }
  }
  try {
    stream == wipe_stream_ ? wait_for_wipes() : synchronize(stream);
  } catch (...) {
    free(data, size, /*needs_wipe=*/true);
    throw;
  }
  return data;
}

void DevicePool::free(uint8_t* data, size_t size, bool needs_wipe) noexcept {
  size = block_size(size);
  bool is_reusable = !needs_wipe;
  if (needs_wipe) ignore_errors([&] { fill(data, 0, size, wipe_stream_), is_reusable = true; });
  const std::lock_guard lock(mutex_);
  if (size > kMaxCachedSize || !is_reusable) return free_in_cuda(data, size);
  if (cached_count_ == kMaxBlocks) {
    const Block oldest = remove(0);
    free_in_cuda(oldest.data, oldest.size);
  }
  cached_[cached_count_++] = {data, size, needs_wipe ? ++wipes_queued_ : 0};
}

void DevicePool::free_in_cuda(uint8_t* data, size_t size) noexcept {
  taken_from_cuda_ -= size;
  free_async(data, wipe_stream_);
  ignore_errors([&] { set_release_threshold(pool_, taken_from_cuda_ + limit_); });
}

bool DevicePool::is_over_limit() {
  const std::lock_guard lock(mutex_);
  return reserved_size(pool_) > taken_from_cuda_ + limit_;
}

void DevicePool::trim() {
  wait_for_wipes();
  std::unique_lock lock(mutex_);
  const uint64_t kept = taken_from_cuda_ + limit_;
  lock.unlock();
  trim_to(pool_, kept);
}

uint64_t DevicePool::release() {
  const uint64_t before = reserved_size(pool_);
  for (const std::lock_guard lock(mutex_); cached_count_ != 0;) {
    const Block block = remove(0);
    free_in_cuda(block.data, block.size);
  }
  wait_for_wipes();
  trim_to(pool_, 0);
  return before - std::min(before, reserved_size(pool_));
}

}  // namespace ringmill::gpu
