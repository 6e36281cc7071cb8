// Two searches of the library's memory for what a step has left of its secrets.
#pragma once

#include <unordered_set>

#include "watch.hpp"

namespace trust {

// Eight bytes from every offset of some data.
class Words {
 public:
  void add(std::span<const uint8_t> bytes);
  bool has(uint64_t word) const { return words_.contains(word); }

 private:
  std::unordered_set<uint64_t> words_;
};

struct Marks {
  // Adds what the workload holds now.
  void add(Workload& w);

  // A GPU keeps what it derives from public keys, which is what the host derives from them.
  void add_expanded_public_keys(const Workload& w);

  Words secret, open;
};

// Where 15 bytes or more of a secret argument lie, or nothing.
std::string find_copy(const std::vector<Image>& images, const Marks& marks);

// Where two runs on different secrets left different bytes that are not public, or nothing. This
// also finds secrets in other forms, such as a transform or a hash's state.
std::string find_trace(const std::vector<Image>& first, const std::vector<Image>& second,
                       const Words& open);

}  // namespace trust
