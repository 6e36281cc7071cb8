// Host memory: bulk copies, the wiping of secrets, and the scratch memory of CPU kernels.
#pragma once

#include <memory>

#include "base/bits.hpp"

namespace ringmill {

// memcpy with non-temporal stores, where the processor has them. They do not read the destination
// into the cache first.
void copy_past_cache(uint8_t* to, const uint8_t* from, size_t size) noexcept;

// A thread must call this after such copies, before another thread or a device reads them.
void finish_copies_past_cache() noexcept;

// Zeroes memory in a way that the optimiser cannot drop.
void wipe(void* data, size_t size) noexcept;

// `wipe` with non-temporal stores.
void wipe_past_cache(uint8_t* data, size_t size) noexcept;

// Whether none of the pages that hold these bytes is in memory, as is true of pages that have never
// been written. It looks at no more than kHugePage bytes, and says no if it cannot tell.
bool has_no_resident_page(const uint8_t* data, size_t size) noexcept;

// On x86-64 and AArch64, zeroes the caller-saved registers. A signal or the dynamic linker would
// otherwise save their contents on the stack.
void wipe_registers() noexcept;

// Calls wipe_registers, and zeroes 16 KiB of the stack below the caller, where the functions that
// it has called kept their locals. So code that handles secrets must run in a frame below the
// caller's, and must not be inlined into it.
void wipe_stack() noexcept;

// Zeroes 64 KiB of the stack below the caller, after functions that keep long polynomials there.
void wipe_deep_stack() noexcept;

// Calls wipe_stack however its scope ends. It also restores the floating-point flags: clang's code
// for vector shifts on SSE2 raises them or not depending on the operands.
class StackWiper {
 public:
  StackWiper() noexcept;
  StackWiper(const StackWiper&) = delete;
  StackWiper& operator=(const StackWiper&) = delete;
  ~StackWiper();

 private:
  [[maybe_unused]] uint32_t float_flags_ = 0;
};

constexpr size_t kCacheLine = 64, kHugePage = 2 << 20;

// Heap memory that starts as zeros, is aligned to a cache line, and is wiped by the destructor.
class SecretBuffer {
 public:
  explicit SecretBuffer(size_t size);
  SecretBuffer(const SecretBuffer&) = delete;
  SecretBuffer& operator=(const SecretBuffer&) = delete;
  ~SecretBuffer();

  uint8_t* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  uint8_t* data_;
  size_t size_;
};

// A scope of a stack-like allocator over memory that the calling thread keeps, so that kernels need
// neither the heap nor a large stack. The destructor wipes what the scope took, so all memory that
// `take` returns is zero. Scopes nest.
class Scratch {
 public:
  // A thread has an arena for each purpose. Copies of arguments stay alive while a kernel runs, and
  // in the kernel's arena they would keep it from growing.
  enum Purpose { kForKernel, kForArguments };

  // Opens a scope from which at least `min_bytes` can be taken. The thread's arena grows to allow
  // that, and keeps its size.
  explicit Scratch(size_t min_bytes = 0) : Scratch(kForKernel, min_bytes) {}
  explicit Scratch(Purpose purpose, size_t min_bytes = 0);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // Returns `count` zeroed objects, aligned to a cache line.
  template <class T>
  RINGMILL_INLINE T* take(size_t count = 1) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

  struct Arena;

  // Sets aside the thread's kernel arena, if it has open scopes, until this object is destroyed. A
  // call that re-enters the library then gets a whole arena of its own.
  class Suspension {
   public:
    Suspension();
    Suspension(const Suspension&) = delete;
    Suspension& operator=(const Suspension&) = delete;
    ~Suspension();

   private:
    std::unique_ptr<Arena> suspended_;
  };

 private:
  static std::unique_ptr<Arena>& of_this_thread(Purpose purpose = kForKernel);
  void* take_bytes(size_t size);

  Arena& arena_with_space(Purpose purpose, size_t min_bytes);

  std::unique_ptr<Arena> overflow_;  // used if an outer scope keeps the thread's from growing
  Arena& arena_;
  size_t start_;
};

}  // namespace ringmill
