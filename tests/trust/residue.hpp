// Two searches of the library's memory for what a step has left of its secrets.
#pragma once

#include <unordered_set>

#include "watch.hpp"

namespace trust {

// The 8-byte words at every offset of some data.
class WordSet {
 public:
  void add(std::span<const uint8_t> bytes);
  bool has(uint64_t word) const { return words_.contains(word); }

 private:
  std::unordered_set<uint64_t> words_;
};

// The words of a workload's arguments: those to search for, and those that may be left anywhere.
struct KnownWords {
  // Adds what the workload holds now, and the secrets that are derived from that.
  void add(Workload& w);

  // A GPU keeps public keys in expanded form. This adds that form, as the host computes it.
  void add_expanded_public_keys(const Workload& w);

  WordSet secret, public_data;
};

// Says where a copy of a secret argument lies, or is empty. It finds any run of 15 bytes or more,
// since that holds an aligned word.
std::string find_copy(const std::vector<MemoryImage>& images, const KnownWords& known);

// Says where two runs on different secrets left different bytes that are not public. This
// also finds secrets in other forms, such as a transform or a hash's state.
std::string find_trace(const std::vector<MemoryImage>& first,
                       const std::vector<MemoryImage>& second, const WordSet& public_data);

}  // namespace trust
