#include "residue.hpp"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "platform/bits.hpp"
#include "platform/error.hpp"

namespace trust {
namespace {

uint64_t word_at(const Image& image, size_t at) {
  return ringmill::load<uint64_t>(&image.bytes[at]);
}

// Plainer words, such as padding and small numbers, turn up by chance.
bool is_distinctive(uint64_t word) {
  std::bitset<256> seen;
  for (int i = 0; i < 8; ++i) seen.set(word >> 8 * i & 255);
  return seen.count() > 5;
}

// The heap only grows from here.
const auto heap_start = (mallopt(M_TRIM_THRESHOLD, -1), reinterpret_cast<uintptr_t>(sbrk(0)));

// Or the low half of one, beside an int.
bool is_address(uint64_t word) {
  const auto offset = static_cast<uint32_t>(word - heap_start);
  return (word >> 40 != 0 && word >> 48 == 0) ||
         offset < reinterpret_cast<uintptr_t>(sbrk(0)) - heap_start;
}

std::string hex(uint64_t word) { return ringmill::concat(std::hex, word); }

std::string describe(const Image& image, size_t at) {
  return std::string(name_of(image.place)) + ", at " + std::to_string(at) + " of " +
         std::to_string(image.bytes.size());
}

}  // namespace

void Words::add(std::span<const uint8_t> bytes) {
  for (size_t at = 0; at + 8 <= bytes.size(); ++at)
    words_.insert(ringmill::load<uint64_t>(&bytes[at]));
}

void Marks::add(Workload& w) {
  for (Field& field : w.fields) {
    if (field.secret.end == 0) open.add(field.bytes);
    for (size_t i = 0; i < field.batch.count; ++i) secret.add(field.secret_part(i));
  }
}

std::string find_copy(const std::vector<Image>& images, const Marks& marks) {
  for (const Image& image : images) {
    for (size_t at = 0, last = 0; at + 8 <= image.bytes.size(); at += 8) {
      const uint64_t word = word_at(image, at);
      if (std::exchange(last, word) == word) continue;
      if (marks.secret.has(word) && !marks.open.has(word) && is_distinctive(word))
        return describe(image, at);
    }
  }
  return "";
}

std::string find_trace(const std::vector<Image>& first, const std::vector<Image>& second,
                       const Words& open) {
  for (const Image& image : first) {
    const auto other = std::ranges::find_if(second, [&](const Image& each) {
      return each.place == image.place && each.identity == image.identity;
    });
    if (other == second.end() || other->bytes == image.bytes) continue;
    // A GPU's buffers keep public rows, and a word at the end of one is only partly of that row.
    const size_t least = image.place >= Place::pinned ? 2 : 1;
    for (size_t at = 0, run = 0; at + 8 <= std::min(image.bytes.size(), other->bytes.size());
         at += 8) {
      const uint64_t word = word_at(image, at), instead = word_at(*other, at);
      const bool harmless =
          word == instead || open.has(word) || (is_address(word) && is_address(instead));
      run = harmless ? 0 : run + 1;
      if (run == least) return describe(image, at) + ": " + hex(word) + ", " + hex(instead);
    }
  }
  return "";
}

}  // namespace trust
