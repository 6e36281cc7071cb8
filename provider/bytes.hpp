// Views of bytes, and memory for secret ones.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace ringmill::provider {

using Bytes = std::span<const uint8_t>;
using Output = std::span<uint8_t>;

inline void wipe(void* data, size_t size) {
  std::memset(data, 0, size);
  asm volatile("" : : "r"(data) : "memory");  // so that the stores are not dropped as dead
}

// CT: reveals the sizes and the result.
inline bool equal_secrets(Bytes a, Bytes b) {
  if (a.size() != b.size()) return false;
  uint8_t difference = 0;
  for (size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  asm volatile("" : "+r"(difference));  // hides the comparison, so the loop cannot end early
  return difference == 0;
}

template <class T>
struct WipingAllocator {
  using value_type = T;
  T* allocate(size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* data, size_t count) {
    wipe(data, count * sizeof(T));
    std::allocator<T>().deallocate(data, count);
  }
  bool operator==(const WipingAllocator&) const = default;
};

// Bytes that are wiped when their memory is freed.
using SecretBytes = std::vector<uint8_t, WipingAllocator<uint8_t>>;

}  // namespace ringmill::provider
