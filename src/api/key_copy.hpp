// The copies that a key table makes of itself on first use: its expanded keys, and its keys on a
// GPU.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "base/host_pool.hpp"
#include "gpu/buffer.hpp"

namespace ringmill {

// A number that differs between a process and each of its forked descendants. It is never zero.
uint64_t process_generation();

// A part of a device's budget for expanded key tables, which all of the process's tables share. The
// budget is a quarter of a GPU's memory, or an eighth of available_memory().
class BudgetShare {
 public:
  // Takes `size` bytes, or nothing if fewer are left. `device` is kCpu or a GPU's number.
  static std::optional<BudgetShare> take(int device, uint64_t size);

  BudgetShare() = default;
  BudgetShare(BudgetShare&& other) noexcept;
  ~BudgetShare();

 private:
  std::atomic<uint64_t>* used_ = nullptr;
  uint64_t size_ = 0;
};

// Permission for a lone key to keep an expanded form that no operation has asked for yet, such as
// the one that key generation gives. Only kMaxKeys keys have it at a time, since a program may hold
// millions that it never uses.
class EarlyExpansion {
 public:
  static constexpr int kMaxKeys = 256;

  ~EarlyExpansion() { release(); }

  // Returns whether the key now has permission.
  bool request();
  void release();

 private:
  std::atomic<bool> is_granted_{false};
};

// Uninitialised memory on the host or a GPU, which is wiped when it is freed.
class KeyCopy {
 public:
  KeyCopy(int device, size_t size, BudgetShare share = {});

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a copy is in one place or the other
  uint8_t* data() const { return on_host_ ? on_host_->data() : on_gpu_->data(); }

 private:
  BudgetShare share_;
  std::optional<PooledBuffer> on_host_;
  std::optional<gpu::Buffer> on_gpu_;
};

// A KeyCopy that is made on first use. It may take gigabytes, so unlike Once this lets only one
// thread at a time make it. It never waits, and a claim from before a fork does not bind the child.
class LazyKeyCopy {
 public:
  ~LazyKeyCopy() { delete copy_.load(); }

  // Null if the copy has not been made.
  const uint8_t* find() const {
    const KeyCopy* copy = copy_.load();
    return copy != nullptr ? copy->data() : nullptr;
  }

  // `make` returns a std::unique_ptr<KeyCopy>. The result is null if that is, or if another call is
  // making the copy now.
  template <class Make>
  const uint8_t* find_or_make(Make make) {
    if (const uint8_t* data = find()) return data;
    const uint64_t generation = process_generation();
    if (claimed_in_.exchange(generation) == generation) return find();
    try {
      if (copy_ == nullptr) copy_ = make().release();
    } catch (...) {
      claimed_in_ = 0;
      throw;
    }
    claimed_in_ = 0;
    return find();
  }

 private:
  std::atomic<KeyCopy*> copy_{nullptr};
  std::atomic<uint64_t> claimed_in_{0};  // the generation whose thread is making it, or zero
};

}  // namespace ringmill
