// A ring's constants for modular arithmetic, and its lock-free cache.
#include "ring/general/host/ring.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "base/memory.hpp"
#include "gpu/buffer.hpp"

namespace ringmill::ring {

Shape shape_of(int n, uint64_t q, bool negacyclic) {
  const auto max_terms = [&](uint64_t largest_sum, uint64_t term) {
    return static_cast<int>(
        std::has_single_bit(q) ? INT_MAX : std::min<uint64_t>(largest_sum / term, INT_MAX));
  };
  const uint64_t square = (q - 1) * (q - 1);
  return {.n = n,
          .negacyclic = negacyclic,
          .modulus = {.q = static_cast<uint32_t>(q),
                      .half = static_cast<uint32_t>((q - 1) / 2),
                      .one = shoup_constant(1, q),
                      .two_to_32 = shoup_constant(kMaxModulus, q),
                      .residues_in_32 = max_terms(UINT32_MAX, q - 1),
                      .products_in_32 = max_terms(UINT32_MAX, square),
                      .products_in_64 = max_terms(UINT64_MAX, square)}};
}

struct Ring::CacheEntry {
  const void* tag;
  Key key;
  std::shared_ptr<const void> value;
  CacheEntry* older;
};

Ring::Ring(int n, uint64_t q, bool negacyclic)
    : shape(shape_of(n, q, negacyclic)), q(q), factors(factorise(q)) {}

Ring::~Ring() {
  for (CacheEntry* entry = newest_; entry != nullptr;) delete std::exchange(entry, entry->older);
}

uint32_t Ring::root() const {
  return cached({}, [&] { return static_cast<uint32_t>(smallest_root(root_order(), q)); });
}

const void* Ring::find(const void* tag, const Key& key) const {
  for (const CacheEntry* entry = newest_; entry != nullptr; entry = entry->older) {
    if (entry->tag == tag && entry->key == key) return entry->value.get();
  }
  return nullptr;
}

const void* Ring::insert(const void* tag, const Key& key, std::shared_ptr<const void> value) const {
  auto* entry = new CacheEntry{.tag = tag, .key = key, .value = std::move(value), .older = newest_};
  while (!newest_.compare_exchange_weak(entry->older, entry)) {
  }
  return entry->value.get();
}

std::shared_ptr<const void> Ring::copy_to(int device, const void* data, size_t size) {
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
