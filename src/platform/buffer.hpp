// Pinned or device memory that is zero when made and wiped when given up.
#pragma once

#include "platform/gpu.hpp"

namespace ringmill::gpu {

class Buffer {
 public:
  Buffer(Memory memory, int device, size_t size);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  uint8_t* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  void zero() const;

  Memory memory_;
  int device_;
  size_t size_;
  uint8_t* data_ = nullptr;
};

// Copies after the work on the device's legacy default stream, and waits.
void copy_now(void* to, const void* from, size_t size, int device);

}  // namespace ringmill::gpu
