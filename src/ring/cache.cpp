#include "ring/cache.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/memory.hpp"
#include "gpu/buffer.hpp"

namespace ringmill::ring {

struct Cache::CacheEntry {
  const void* tag;
  Key key;
  std::shared_ptr<const void> value;
  CacheEntry* older;
};

Cache::~Cache() {
  for (CacheEntry* entry = newest_; entry != nullptr;) delete std::exchange(entry, entry->older);
}

int64_t Cache::key_of(std::span<const uint64_t> numbers) const {
  static constinit char tag = 0;
  for (const CacheEntry* entry = newest_; entry != nullptr; entry = entry->older) {
    const auto* list = static_cast<const std::vector<uint64_t>*>(entry->value.get());
    if (entry->tag == &tag && std::ranges::equal(*list, numbers))
      return reinterpret_cast<intptr_t>(list);
  }
  auto copy = std::make_shared<std::vector<uint64_t>>(numbers.begin(), numbers.end());
  return reinterpret_cast<intptr_t>(insert(&tag, {}, std::move(copy)));
}

const void* Cache::find(const void* tag, const Key& key) const {
  for (const CacheEntry* entry = newest_; entry != nullptr; entry = entry->older) {
    if (entry->tag == tag && entry->key == key) return entry->value.get();
  }
  return nullptr;
}

const void* Cache::insert(const void* tag, const Key& key,
                          std::shared_ptr<const void> value) const {
  auto* entry = new CacheEntry{.tag = tag, .key = key, .value = std::move(value), .older = newest_};
  while (!newest_.compare_exchange_weak(entry->older, entry)) {
  }
  return entry->value.get();
}

std::shared_ptr<const void> Cache::copy_to(int device, const void* data, size_t size) {
  if (device == kCpu) {
    const auto buffer = std::make_shared<SecretBuffer>(size);
    std::memcpy(buffer->data(), data, size);
    return {buffer, buffer->data()};
  }
  const auto buffer = std::make_shared<gpu::Buffer>(gpu::Memory::device, device, size);
  gpu::upload(buffer->data(), data, size, device);
  return {buffer, buffer->data()};
}

}  // namespace ringmill::ring
