// Host memory for results, from a pool.
//
// The first write to a fresh page costs a fault and the zeroing of the page, which together take
// longer than a GPU needs to fill it. So the pages of a freed result are kept for the next one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ringmill {

// Uninitialised, private memory that is aligned to a cache line. The destructor wipes it if
// `is_secret` is set, and gives it to the pool.
class PooledBuffer {
 public:
  explicit PooledBuffer(size_t size);
  PooledBuffer(const PooledBuffer&) = delete;
  PooledBuffer& operator=(const PooledBuffer&) = delete;
  ~PooledBuffer();

  uint8_t* data() const { return data_; }
  size_t size() const { return size_; }

  bool is_secret = true;

 private:
  uint8_t* data_ = nullptr;
  size_t size_;
  size_t mapped_size_ = 0;  // zero for a small buffer, which is on the heap
};

// The bytes that the pool holds. They are at most a sixteenth of available_memory().
size_t host_pool_size();

// Gives all of them back to the operating system.
void release_host_pool() noexcept;

}  // namespace ringmill
