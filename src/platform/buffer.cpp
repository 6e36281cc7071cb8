#include "platform/buffer.hpp"

#include "platform/memory.hpp"

namespace ringmill::gpu {

Buffer::Buffer(Memory memory, int device, size_t size)
    : memory_(memory), device_(device), size_(size) {
  const UseDevice use(device_);
  data_ = static_cast<uint8_t*>(allocate(memory_, size_ == 0 ? 1 : size_));
  try {
    zero();
  } catch (...) {
    release(memory_, data_);
    throw;
  }
}

Buffer::~Buffer() {
  if (lost_to_fork()) return;  // the memory is the parent's
  as_far_as_possible([&] {
    const UseDevice use(device_);
    finish_all();  // a stream that the library does not know may still be reading
  });
  scrub();
  release(memory_, data_);
}

void Buffer::scrub() const noexcept {
  if (memory_ != Memory::device) return zero();
  as_far_as_possible([&] {
    const UseDevice use(device_);
    zero();
  });
}

void Buffer::zero() const {
  if (memory_ != Memory::device) return wipe(data_, size_);
  fill(data_, 0, size_, nullptr);
  finish(nullptr);
}

void copy_now(void* to, const void* from, size_t size, int device) {
  const UseDevice use(device);
  copy(to, from, size, nullptr);
  finish(nullptr);
}

}  // namespace ringmill::gpu
