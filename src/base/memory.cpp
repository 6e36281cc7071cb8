#include "base/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <new>

#include "base/error.hpp"

namespace ringmill {

void copy_past_cache(uint8_t* to, const uint8_t* from, size_t size) noexcept {
  size_t at = 0;
#ifdef __x86_64__
  at = std::min(size, -reinterpret_cast<uintptr_t>(to) % kCacheLine);
  std::memcpy(to, from, at);
  for (const size_t end = size - (size - at) % kCacheLine; at < end; at += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
#endif
  std::memcpy(to + at, from + at, size - at);
}

void finish_copies_past_cache() noexcept {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

void wipe(void* data, size_t size) noexcept {
  if (size == 0) return;
  std::memset(data, 0, size);
  asm volatile("" : : "r"(data) : "memory");
}

void wipe_past_cache(uint8_t* data, size_t size) noexcept {
  size_t at = 0;
#ifdef __x86_64__
  at = std::min(size, -reinterpret_cast<uintptr_t>(data) % kCacheLine);
  wipe(data, at);
  for (const size_t end = size - (size - at) % kCacheLine; at < end; at += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i*>(data + at), _mm_setzero_si128());
  _mm_sfence();
#endif
  wipe(data + at, size - at);
}

bool has_no_resident_page([[maybe_unused]] const uint8_t* data,
                          [[maybe_unused]] size_t size) noexcept {
#ifdef __linux__
  const size_t before = reinterpret_cast<uintptr_t>(data) & (sysconf(_SC_PAGESIZE) - 1);
  unsigned char pages[kHugePage / 4096 + 1] = {};
  return mincore(const_cast<uint8_t*>(data - before), before + std::min(size, kHugePage), pages) ==
             0 &&
         std::ranges::none_of(pages, [](unsigned char page) { return page & 1; });
#else
  return false;
#endif
}

void wipe_registers() noexcept {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl"))
    asm volatile(
        ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
        "vpxord %xmm\\n, %xmm\\n, %xmm\\n\n.endr\n"
        ".irp n,0,1,2,3,4,5,6,7\nkxorw %k\\n, %k\\n, %k\\n\n.endr");
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
  asm volatile(
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\npxor %%xmm\\n, %%xmm\\n\n.endr\n"
      ".irp r,eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d\nxor %%\\r, %%\\r\n.endr"
      :
      :
      : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3",
        "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
        "xmm15", "cc");
#elif defined(__aarch64__)
  // Only the low halves of v8 to v15 are the caller's. The compiler saves and restores those.
  asm volatile(
      ".irp "
      "n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      "movi v\\n\\().16b, 0\n.endr\n"
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17\nmov x\\n, 0\n.endr"
      :
      :
      : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
        "x14", "x15", "x16", "x17", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9",
        "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22",
        "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31");
#if defined(__linux__) && !defined(__ANDROID__)  // other systems reserve x18
  asm volatile("mov x18, 0" : : : "x18");
#endif
#endif
}

[[gnu::noinline]] void wipe_stack() noexcept {
  wipe_registers();
  uint8_t below[16 << 10];  // more than a CPU kernel uses, unless it calls wipe_deep_stack
  wipe(below, sizeof below);
}

[[gnu::noinline]] void wipe_deep_stack() noexcept {
  uint8_t below[64 << 10];
  wipe(below, sizeof below);
}

StackWiper::StackWiper() noexcept {
#ifdef __x86_64__
  asm volatile("stmxcsr %0" : "=m"(float_flags_));
#endif
}

StackWiper::~StackWiper() {
#ifdef __x86_64__
  asm volatile("ldmxcsr %0" : : "m"(float_flags_));
#endif
  wipe_stack();
}

SecretBuffer::SecretBuffer(size_t size) : size_(size) {
  if (size > PTRDIFF_MAX) throw std::bad_alloc();  // rounded up, the size could wrap to zero
  data_ = static_cast<uint8_t*>(operator new (size, std::align_val_t{kCacheLine}));
  wipe(data_, size_);
}

SecretBuffer::~SecretBuffer() {
  wipe(data_, size_);
  operator delete (data_, std::align_val_t{kCacheLine});
}

struct Scratch::Arena {
  explicit Arena(size_t size) : buffer(size) {}
  SecretBuffer buffer;
  size_t used = 0;
  int scopes = 0;
};

std::unique_ptr<Scratch::Arena>& Scratch::of_this_thread(Purpose purpose) {
  thread_local std::unique_ptr<Arena> arenas[2];
  return arenas[purpose];
}

Scratch::Suspension::Suspension() {
  if (of_this_thread() && of_this_thread()->scopes != 0) suspended_ = std::move(of_this_thread());
}

Scratch::Suspension::~Suspension() {
  if (suspended_) of_this_thread() = std::move(suspended_);
}

Scratch::Arena& Scratch::arena_with_space(Purpose purpose, size_t min_bytes) {
  constexpr size_t kDefaultSize = 384 << 10;  // enough for every scheme's kernels
  std::unique_ptr<Arena>& arena = of_this_thread(purpose);
  if (arena && arena->buffer.size() - arena->used >= min_bytes) return *arena;
  std::unique_ptr<Arena>& fresh = arena && arena->scopes != 0 ? overflow_ : arena;
  fresh = std::make_unique<Arena>(std::max(round_up(min_bytes, kCacheLine), kDefaultSize));
  return *fresh;
}

Scratch::Scratch(Purpose purpose, size_t min_bytes)
    : arena_(arena_with_space(purpose, min_bytes)), start_(arena_.used) {
  ++arena_.scopes;
}

Scratch::~Scratch() {
  wipe(arena_.buffer.data() + start_, arena_.used - start_);
  arena_.used = start_;
  --arena_.scopes;
}

void* Scratch::take_bytes(size_t size) {
  size = round_up(size, kCacheLine);
  if (size > arena_.buffer.size() - arena_.used)
    fail(Fault::memory, "a kernel outgrew its scratch");
  arena_.used += size;
  return arena_.buffer.data() + arena_.used - size;
}

}  // namespace ringmill
