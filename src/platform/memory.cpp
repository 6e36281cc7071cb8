#include "platform/memory.hpp"

#include <new>

#include "platform/error.hpp"

namespace ringmill {

void wipe(void* data, size_t size) noexcept {
  if (size == 0) return;
  std::memset(data, 0, size);
  asm volatile("" : : "r"(data) : "memory");
}

[[gnu::noinline]] void wipe_stack() noexcept {
  uint8_t below[16 << 10];  // more than the deepest CPU kernel uses
  wipe(below, sizeof below);
}

SecretBuffer::SecretBuffer(size_t size)
    : data_(static_cast<uint8_t*>(operator new (size, std::align_val_t{kCacheLine}))), size_(size) {
  wipe(data_, size_);
}

SecretBuffer::~SecretBuffer() {
  wipe(data_, size_);
  operator delete (data_, std::align_val_t{kCacheLine});
}

struct Scratch::Area {
  static Area& of_this_thread() {
    thread_local Area area;
    return area;
  }

  SecretBuffer buffer{384 << 10};
  size_t used = 0;
};

Scratch::Scratch() : area_(Area::of_this_thread()), start_(area_.used) {}

Scratch::~Scratch() {
  wipe(area_.buffer.data() + start_, area_.used - start_);
  area_.used = start_;
}

void* Scratch::take_bytes(size_t size) {
  size = round_up(size, kCacheLine);
  if (size > area_.buffer.size() - area_.used) fail(Fault::memory, "a kernel outgrew its scratch");
  area_.used += size;
  return area_.buffer.data() + area_.used - size;
}

}  // namespace ringmill
