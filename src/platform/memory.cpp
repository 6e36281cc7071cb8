#include "platform/memory.hpp"

#include <algorithm>
#include <new>

#include "platform/error.hpp"

namespace ringmill {

void wipe(void* data, size_t size) noexcept {
  if (size == 0) return;
  std::memset(data, 0, size);
  asm volatile("" : : "r"(data) : "memory");
}

[[gnu::noinline]] void wipe_stack() noexcept {
  uint8_t below[16 << 10];  // more than the other CPU kernels use
  wipe(below, sizeof below);
}

[[gnu::noinline]] void wipe_deep_stack() noexcept {
  uint8_t below[64 << 10];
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
  explicit Area(size_t size) : buffer(size) {}
  SecretBuffer buffer;
  size_t used = 0;
  int scopes = 0;
};

Scratch::Area& Scratch::area_with_room(size_t least) {
  constexpr size_t kUsual = 384 << 10;  // enough for every scheme's kernels
  thread_local std::unique_ptr<Area> mine;
  if (mine && mine->buffer.size() - mine->used >= least) return *mine;
  std::unique_ptr<Area>& fresh = mine && mine->scopes != 0 ? spare_ : mine;
  fresh = std::make_unique<Area>(std::max(round_up(least, kCacheLine), kUsual));
  return *fresh;
}

Scratch::Scratch(size_t least) : area_(area_with_room(least)), start_(area_.used) {
  ++area_.scopes;
}

Scratch::~Scratch() {
  wipe(area_.buffer.data() + start_, area_.used - start_);
  area_.used = start_;
  --area_.scopes;
}

void* Scratch::take_bytes(size_t size) {
  size = round_up(size, kCacheLine);
  if (size > area_.buffer.size() - area_.used) fail(Fault::memory, "a kernel outgrew its scratch");
  area_.used += size;
  return area_.buffer.data() + area_.used - size;
}

}  // namespace ringmill
