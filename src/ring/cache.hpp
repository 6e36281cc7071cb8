// The plans and tables that a ring's operations have computed so far.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <span>

#include "gpu/runtime.hpp"

namespace ringmill::ring {

class Cache {
 public:
  Cache() = default;
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache();

  using Key = std::array<int64_t, 4>;  // distinguishes the results of one lambda
  // Returns make(), which is computed on the first call with this key and kept as long as the ring
  // lives. Each lambda type has its own set of keys. The cache has no lock, since a fork could
  // leave one held: threads that race each compute their own copy.
  template <class Make>
  const auto& cached(const Key& key, Make make) const {
    using Value = decltype(make());
    static constinit char tag = 0;  // its address identifies the type Make
    const void* found = find(&tag, key);
    return *static_cast<const Value*>(
        found ? found : insert(&tag, key, std::shared_ptr<Value>(new Value(make()))));
  }

  // Like `cached`, for a make() that returns a vector. Keeps a copy on `device` (a GPU's number, or
  // kCpu) and returns a pointer to it. The device takes the place of key[3].
  template <class Make>
  auto cached_table(const Key& key, int device, Make make) const {
    using Entry = typename decltype(make())::value_type;
    const auto make_on_device = [&] {
      const auto entries = make();
      return copy_to(device, entries.data(), entries.size() * sizeof(Entry));
    };
    return static_cast<const Entry*>(
        cached({key[0], key[1], key[2], device}, make_on_device).get());
  }

  // Stands for a list of numbers in a Key. It is the same exactly for equal lists, and never zero.
  int64_t key_of(std::span<const uint64_t> numbers) const;

 private:
  struct CacheEntry;
  const void* find(const void* tag, const Key& key) const;
  const void* insert(const void* tag, const Key& key, std::shared_ptr<const void> value) const;
  static std::shared_ptr<const void> copy_to(int device, const void* data, size_t size);

  // The head of a lock-free list that only grows.
  mutable std::atomic<CacheEntry*> newest_{nullptr};
};

}  // namespace ringmill::ring
