// The key handle: a table of checked keys, and the forms of it that are made on first use.
// A table of one key is called a lone key.
#pragma once

#include <vector>

#include "api/key_copy.hpp"
#include "api/scheme.hpp"
#include "base/memory.hpp"

struct ringmill_keys {
 public:
  // The threads that may share some work on every key, and how to interrupt it.
  struct Threads {
    unsigned count = 1;
    ringmill::Interrupt interrupt = {};
  };

  // Makes room for `count` keys of up to `max_size` bytes, which are then written through put().
  ringmill_keys(const ringmill::KeyedAlgorithm& algorithm, ringmill::KeyKind kind, uint64_t count,
                uint64_t max_size);

  // Sets the size of key `index`, and returns the address at which to write it.
  uint8_t* put(uint64_t index, uint64_t size);

  // The keys as a column. A GPU's copy is uploaded on first use.
  ringmill::Rows on_host() const { return rows_at(bytes_.data()); }
  ringmill::Rows on_gpu(int gpu, ringmill::Interrupt interrupt) const;

  // The expanded keys on a device (kCpu or a GPU's number), end to end. They are made on first use.
  // The result is null, and the caller uses the raw keys, if the device's kernels read no such
  // form, if it does not fit the device's budget, or if another call is making it.
  const uint8_t* expand(int device, ringmill::Target target, const Threads& threads) const;

  // The same, but it is null too if memory runs out. It then stays null, at no cost, until the
  // table has served 16 times as many items.
  const uint8_t* try_to_expand(int device, ringmill::Target target, const Threads& threads) const;

  // Counts the items of a call. Returns whether the table has now served as many items as it has
  // keys, which is when expanding every key starts to pay.
  bool repays_expansion(uint64_t items) const {
    early_.release();
    return (items_served_ += items) >= count;
  }

  // Whether a lone key has served enough items to repay a table of multiples, which takes about as
  // long to make as it saves in 20.
  bool repays_multiples() const { return items_served_ >= kItemsForMultiples; }
  static constexpr uint64_t kItemsForMultiples = 64;

  // That table (KeyedAlgorithm::multiples_size) on a device. It is made on first use. The result is
  // null unless this is a lone public key that has one, within the device's budget.
  const uint8_t* multiples(int device, ringmill::Target target) const;

  // Whether key `index` of a new table is valid. Checking a secret key's FIPS encoding is much of
  // the work of expanding it, so a lone key may do both at once. The caller wipes the stack.
  bool is_valid(uint64_t index, ringmill::Target target);

  // Calls use(the expanded form of key `index`), which a lone key may keep for its later uses. It
  // needs KeyedAlgorithm::has_expand_operations(). The caller wipes the stack.
  template <class Use>
  void with_expanded(uint64_t index, ringmill::Target target, Use use) const {
    const size_t size = algorithm.expanded_size(kind);
    const uint8_t* all = on_host_for(target).copy.find();
    if (all == nullptr && count == 1 && early_.request()) all = expand_early(target, false);
    if (all != nullptr) return use(all + index * size);
    const ringmill::SecretBuffer one(size);
    expand_one(one.data(), index, target);
    use(one.data());
  }

  // Writes the public key of key `index`. The caller wipes the stack.
  void write_public_key(uint8_t* public_key, uint64_t index, ringmill::Target target) const;

  // Sets or clears a single-use key's mark, and gives what it was. Other keys have no mark. In a
  // forked child, which cannot see its parent's marks, each of the parent's keys counts as marked.
  bool mark(uint64_t index, bool used) const;

  const ringmill::KeyedAlgorithm& algorithm;
  const ringmill::KeyKind kind;
  const uint64_t count;

 private:
  struct Expansion {
    ringmill::LazyKeyCopy copy;
    std::atomic<uint64_t> retry_at{0};  // a value of items_served_, after memory has run out
  };
  struct OnGpus {
    mutable ringmill::LazyKeyCopy raw[ringmill::gpu::kMaxDevices];
    mutable ringmill::LazyKeyCopy multiples[ringmill::gpu::kMaxDevices];
    mutable Expansion expanded[ringmill::gpu::kMaxDevices];
  };

  ringmill::Rows rows_at(uint8_t* base) const;
  Expansion& on_host_for(ringmill::Target target) const;
  Expansion& expansion_on(int device, ringmill::Target target) const;
  const OnGpus& on_gpus() const;
  std::unique_ptr<ringmill::KeyCopy> make_expansion(int device, ringmill::Target target,
                                                    const Threads& threads) const;
  const uint8_t* expand_early(ringmill::Target target, bool checks) const;
  bool expand_one(uint8_t* to, uint64_t index, ringmill::Target target, bool checks = false) const;
  void expand_on_cpu(uint8_t* to, ringmill::Target target, const Threads& threads) const;
  void expand_on_gpu(uint8_t* to, int gpu, const Threads& threads) const;

  const uint64_t stride_;
  ringmill::SecretBuffer bytes_;  // a uint32_t size for each key, then the keys
  mutable std::vector<std::atomic<bool>> used_;
  const uint64_t generation_;  // of the process that made the table
  mutable std::atomic<uint64_t> items_served_{0};
  mutable Expansion on_host_[ringmill::kTargets];
  mutable ringmill::LazyKeyCopy multiples_on_host_;
  mutable ringmill::EarlyExpansion early_;
  ringmill::Once<OnGpus> on_gpus_;
};
