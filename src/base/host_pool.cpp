#include "base/host_pool.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <new>
#include <optional>

#include "base/limits.hpp"
#include "base/memory.hpp"
#include "base/threads.hpp"

namespace ringmill {
namespace {

// malloc keeps the pages of anything smaller by itself.
constexpr size_t kMinPooledSize = 128 << 10;

struct Mapping {
  uint8_t* data;
  size_t size;
};

// Maps fresh pages. The size is rounded up to one of eight steps in each power of two, so that
// batches of similar sizes can reuse the mapping. Pages that are never written cost nothing.
std::optional<Mapping> map_pages(size_t size) {
  size = round_up(size, std::max<size_t>(std::bit_floor(size) / 8, 64 << 10));
  const size_t alignment = size >= 2 * kHugePage ? kHugePage : 0;
  size = round_up(size, std::max<size_t>(alignment, 1));
  void* mapped =
      mmap(nullptr, size + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return std::nullopt;
  auto* data = static_cast<uint8_t*>(mapped);
  if (alignment == 0) return Mapping{data, size};

  const size_t before = -reinterpret_cast<uintptr_t>(data) % alignment;
  if (before != 0) munmap(data, before);
  munmap(data + before + size, alignment - before);
#ifdef MADV_HUGEPAGE
  madvise(data + before, size, MADV_HUGEPAGE);
#endif
  return Mapping{data + before, size};
}

// The mappings of freed buffers, oldest first.
class Pool {
 public:
  // Removes the smallest mapping that has room for `size` bytes, and for no more than twice that.
  std::optional<Mapping> take(size_t size) {
    const std::lock_guard lock(mutex);
    size_t best = count_;
    for (size_t i = 0; i < count_; ++i) {
      const bool fits = size <= kept_[i].size && kept_[i].size / 2 <= size;
      if (fits && (best == count_ || kept_[i].size <= kept_[best].size)) best = i;
    }
    return best == count_ ? std::nullopt : std::optional(remove(best));
  }

  void keep(Mapping mapping) noexcept {
    static const size_t limit = available_memory() / 16;
    if (mapping.size > limit) return unmap(mapping);
    // The system may now take these pages whenever it runs short. Until then, they stay in place.
    // For a small mapping the call would cost more than its pages are worth.
    if (mapping.size >= 2 * kHugePage) madvise(mapping.data, mapping.size, MADV_FREE);
    const std::lock_guard lock(mutex);
    while (count_ == kMaxMappings || bytes_ + mapping.size > limit) unmap(remove(0));
    kept_[count_++] = mapping;
    bytes_ += mapping.size;
  }

  void release() noexcept {
    const std::lock_guard lock(mutex);
    while (count_ != 0) unmap(remove(0));
  }

  size_t bytes() {
    const std::lock_guard lock(mutex);
    return bytes_;
  }

  std::mutex mutex;

 private:
  static constexpr size_t kMaxMappings = 64;

  static void unmap(Mapping mapping) noexcept { munmap(mapping.data, mapping.size); }

  Mapping remove(size_t index) noexcept {
    const Mapping mapping = kept_[index];
    std::copy(kept_ + index + 1, kept_ + count_, kept_ + index);
    --count_, bytes_ -= mapping.size;
    return mapping;
  }

  Mapping kept_[kMaxMappings] = {};
  size_t count_ = 0, bytes_ = 0;
};

constinit Pool pool;

// A child drops the pool. It would have to copy each page on writing to it, and so would its parent
// for as long as the child had it.
[[maybe_unused]] const int watch_forks =
    pthread_atfork([] { pool.mutex.lock(); }, [] { pool.mutex.unlock(); },
                   [] { pool.mutex.unlock(), pool.release(); });

// Wipes a mapping on the threads that the process has started already. Parts that are not in memory
// are discarded instead, so that the result of an interrupted call is not paged in to be wiped.
void wipe_pages(uint8_t* data, size_t size) noexcept {
  if (size < 2 * kHugePage) return wipe(data, size);
  const size_t task_bytes = size < 64 * kHugePage ? kHugePage / 4 : kHugePage;
  const bool is_unfinished = has_no_resident_page(data + size - 1, 1);
  parallel_for(started_threads(), ceil_div(size, task_bytes), [=](size_t task) {
    uint8_t* part = data + task * task_bytes;
    const size_t bytes = std::min(task_bytes, size - task * task_bytes);
    const bool is_absent = is_unfinished && has_no_resident_page(part, bytes);
    if (!is_absent || madvise(part, bytes, MADV_DONTNEED) != 0) wipe_past_cache(part, bytes);
  });
}

}  // namespace

PooledBuffer::PooledBuffer(size_t size) : size_(size) {
  if (size > PTRDIFF_MAX) throw std::bad_alloc();
  if (size < kMinPooledSize) {
    data_ = static_cast<uint8_t*>(operator new (size, std::align_val_t{kCacheLine}));
    return;
  }
  std::optional<Mapping> mapping = pool.take(size);
  if (!mapping) mapping = map_pages(size);
  if (!mapping) pool.release(), mapping = map_pages(size);
  if (!mapping) throw std::bad_alloc();
  data_ = mapping->data, mapped_size_ = mapping->size;
}

PooledBuffer::~PooledBuffer() {
  if (is_secret) wipe_pages(data_, size_);
  if (mapped_size_ != 0) {
    pool.keep({data_, mapped_size_});
  } else {
    operator delete (data_, std::align_val_t{kCacheLine});
  }
}

size_t host_pool_size() { return pool.bytes(); }
void release_host_pool() noexcept { pool.release(); }

}  // namespace ringmill
