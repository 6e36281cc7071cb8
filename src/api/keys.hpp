// The key handle: a table of checked keys, and the forms of it that are made on first use.
#pragma once

#include "api/scheme.hpp"
#include "platform/buffer.hpp"
#include "platform/memory.hpp"

struct ringmill_keys {
 public:
  // Room for `count` keys, which `put` fills in.
  ringmill_keys(const ringmill::KeyedAlgorithm& algorithm, ringmill::KeyKind kind, uint64_t count);

  // Gives the place for key `index`, of `size` bytes.
  uint8_t* put(uint64_t index, uint64_t size);

  ringmill::Rows on_host() const { return rows_at(bytes_.data()); }
  ringmill::Rows on_gpu(int gpu) const;

  // Null if the table is so large that expanding each key as it is used does better.
  const uint8_t* expanded(ringmill::Target target) const;

  // Null also for an algorithm whose GPU kernels expand keys themselves.
  const uint8_t* expanded_on_gpu(ringmill::Target target, int gpu) const;

  // Marks a single-use key, and says whether it was unmarked. Any other number counts as unmarked.
  bool spend(uint64_t index) const;
  void refund(uint64_t index) const;

  const ringmill::KeyedAlgorithm& algorithm;
  const ringmill::KeyKind kind;
  const uint64_t count;

 private:
  ringmill::Rows rows_at(uint8_t* base) const;
  std::unique_ptr<ringmill::gpu::Buffer> upload(const uint8_t* data, size_t size, int gpu) const;

  const uint64_t stride_;
  ringmill::SecretBuffer bytes_;  // a uint32_t size for each key, then the keys
  mutable std::vector<std::atomic<bool>> spent_;
  ringmill::Once<ringmill::SecretBuffer> expanded_[ringmill::kTargets];
  ringmill::Once<ringmill::gpu::Buffer> copies_[ringmill::gpu::kMaxDevices];
  ringmill::Once<ringmill::gpu::Buffer> expanded_copies_[ringmill::gpu::kMaxDevices];
};

namespace ringmill {

const char* name_of(KeyKind kind);
uint64_t longest_key(const Description& sizes, KeyKind kind);

// What is wrong with a key for this scheme, or nothing. It names the set that the key is really
// for.
std::string flaw_of_key(const ringmill_scheme& scheme, KeyKind kind, Row key);

[[noreturn]] void refuse_second_use(const std::string& name, const Description& sizes);

}  // namespace ringmill
