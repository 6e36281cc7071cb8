#include "residue.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "base/bits.hpp"
#include "base/error.hpp"
#include "derived_secrets.hpp"

namespace trust {
namespace {

uint64_t word_at(const MemoryImage& image, size_t at) {
  return ringmill::load<uint64_t>(&image.bytes[at]);
}

// Whether a word has six different bytes or more. Others, such as padding and small numbers, can
// match a secret by chance.
bool is_distinctive(uint64_t word) {
  std::bitset<256> seen;
  for (int i = 0; i < 8; ++i) seen.set(word >> 8 * i & 255);
  return seen.count() > 5;
}

// Whether two words could be one pointer in two runs, which may get different blocks from malloc.
// It may be whole, truncated, or an offset.
bool may_be_addresses(uint64_t a, uint64_t b) {
  const auto [low, high] = std::minmax(a, b);
  // Truncated to 32 bits, two that lie on either side of a multiple of 2^32 are far apart.
  const uint64_t distance =
      high >> 32 == 0 ? std::min<uint64_t>(high - low, (1ULL << 32) - (high - low)) : high - low;
  const bool near = distance < (1 << 28) && low >> 16 != 0,
             whole = low >> 40 != 0 && high >> 48 == 0;
  return (near || whole) && (high - low) % 16 == 0;
}

std::string hex(uint64_t word) { return ringmill::concat(std::hex, word); }

std::string describe(const MemoryImage& image, size_t at) {
  return std::string(name_of(image.region)) + ", at " + std::to_string(at) + " of " +
         std::to_string(image.bytes.size());
}

}  // namespace

void WordSet::add(std::span<const uint8_t> bytes) {
  for (size_t at = 0; at + 8 <= bytes.size(); ++at)
    words_.insert(ringmill::load<uint64_t>(&bytes[at]));
}

void KnownWords::add(Workload& w) {
  for (Argument& argument : w.arguments) {
    if (argument.secret.end == 0) public_data.add(argument.bytes);
    for (size_t i = 0; i < argument.batch.count; ++i) secret.add(argument.secret_part(i));
  }
  for (const Bytes& derived : derived_secrets(w)) secret.add(derived);
}

void KnownWords::add_expanded_public_keys(const Workload& w) {
  if (w.public_keys == nullptr || !w.setup.on_gpu()) return;
  // One at a time, since only a small table lies in the heap.
  for (size_t i = 0; i < w.public_keys->batch.count; ++i) {
    ringmill_keys* key = nullptr;
    ringmill_scheme* on_cpu = nullptr;
    const ringmill_config config = {sizeof config, "cpu", nullptr, 1, 0};
    const size_t size = w.public_keys->bytes.size() / w.public_keys->batch.count;
    const ringmill_batch row = ringmill_rows(&w.public_keys->bytes[i * size], 1, size);
    watch([&] {
      ringmill_scheme_open(&on_cpu, ringmill_scheme_algorithm(w.scheme)->name, &config);
      ringmill_keys_import(&key, on_cpu, RINGMILL_PUBLIC_KEY, &row);
      return ringmill_scheme_reserve(on_cpu, 1, key);
    });
    for (const MemoryImage& image : images()) {
      if (image.region == Region::heap && image.bytes.size() < (300 << 10))
        public_data.add(image.bytes);
    }
    ringmill_keys_free(key), ringmill_scheme_close(on_cpu);
  }
}

std::string find_copy(const std::vector<MemoryImage>& images, const KnownWords& known) {
  for (const MemoryImage& image : images) {
    for (size_t at = 0, last = 0; at + 8 <= image.bytes.size(); at += 8) {
      const uint64_t word = word_at(image, at);
      if (std::exchange(last, word) == word) continue;
      if (known.secret.has(word) && !known.public_data.has(word) && is_distinctive(word))
        return describe(image, at);
    }
  }
  return "";
}

std::string find_trace(const std::vector<MemoryImage>& first,
                       const std::vector<MemoryImage>& second, const WordSet& public_data) {
  for (const MemoryImage& image : first) {
    const auto other = std::ranges::find_if(second, [&](const MemoryImage& each) {
      return each.region == image.region && each.identity == image.identity;
    });
    if (other == second.end() || other->bytes == image.bytes) continue;
    // A GPU's buffers keep public rows, and a word at the end of one is only partly of that row.
    const size_t least = image.region >= Region::pinned ? 2 : 1;
    for (size_t at = 0, run = 0; at + 8 <= std::min(image.bytes.size(), other->bytes.size());
         at += 8) {
      const uint64_t word = word_at(image, at), instead = word_at(*other, at);
      const bool harmless =
          word == instead || public_data.has(word) || may_be_addresses(word, instead);
      run = harmless ? 0 : run + 1;
      if (run == least) return describe(image, at) + ": " + hex(word) + ", " + hex(instead);
    }
  }
  return "";
}

}  // namespace trust
