// Matrix products by a *warpgroup*, which is four consecutive warps of a block.
//
// Code for sm_90a uses PTX's wgmma, which runs while the warps do other work. All other code gets
// the same results from mma, at about two thirds of the rate.
#pragma once

#include <cstring>

#include "gpu/block.cuh"

namespace ringmill::warpgroup {

constexpr int kThreads = 128, kRows = 64, kRowsPerWarp = 16;

// Whether the current device has wgmma.
inline bool has_wgmma() { return gpu::attribute(cudaDevAttrComputeCapabilityMajor) == 9; }

// The operand B, with 32 bytes in each column, in shared memory. It is made of *core matrices*,
// each of which is 8 columns of 16 bytes, end to end. The offsets are multiples of 16, and may make
// cores overlap.
constexpr int kCoreBytes = 128;
class SharedMatrix {
 public:
  // `offset` is that of the first core, in the block's shared memory. `down` is from a core to the
  // one below it, and `right` to the next on its right.
  RINGMILL_DEVICE SharedMatrix(uint32_t offset, uint32_t down, uint32_t right)
      : low_((offset + base()) / 16 | down / 16 << 16), high_(right / 16) {}

  // The matrix that starts so many bytes further on.
  RINGMILL_DEVICE SharedMatrix operator+(uint32_t bytes) const {
    SharedMatrix moved = *this;
    moved.low_ += bytes / 16;
    return moved;
  }

  RINGMILL_DEVICE uint32_t right() const { return 16 * high_; }

  // As wgmma takes it.
  RINGMILL_DEVICE uint64_t descriptor() const { return low_ | uint64_t{high_} << 32; }

  // As mma takes it: this thread's fragment of the first eight columns.
  RINGMILL_DEVICE uint64_t fragment() const {
    const auto* top =
        reinterpret_cast<const uint32_t*>(warp::shared_memory() + 16 * (low_ & 0xffff));
    return top[warp::lane()] | uint64_t{top[4 * (low_ >> 16) + warp::lane()]} << 32;
  }

 private:
  RINGMILL_DEVICE static uint32_t base() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    return __cvta_generic_to_shared(warp::shared_memory());
#else
    return 0;
#endif
  }

  uint32_t low_, high_;
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// A thread calls this after it has written to a SharedMatrix, and before the barrier.
RINGMILL_DEVICE void publish() { asm volatile("fence.proxy.async.shared::cta;" : : : "memory"); }

// Collective in a warpgroup. Calls queue(), which calls multiply_add, and waits for those products.
template <int Tiles, class Queue>
RINGMILL_DEVICE void run(uint32_t (&sums)[Tiles][4], Queue queue) {
  // This keeps the compiler from moving other uses of the sums to between the fence and the wait.
  const auto pin = [&] {
    RINGMILL_UNROLL
    for (int i = 0; i < 4 * Tiles; ++i) asm volatile("" : "+r"(sums[i / 4][i % 4]) : : "memory");
  };
  pin();
  asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
  queue();
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : : : "memory");
  pin();
}

#define RINGMILL_TILE(t) "+r"(sums[t][0]), "+r"(sums[t][1]), "+r"(sums[t][2]), "+r"(sums[t][3])
#define RINGMILL_FOUR_TILES(t) \
  RINGMILL_TILE(t), RINGMILL_TILE(t + 1), RINGMILL_TILE(t + 2), RINGMILL_TILE(t + 3)

// sums += A B in signed bytes, where B has 8 Tiles columns. Each warp has 16 rows of A and of the
// sums, in the fragments of block::mma_s8_s8.
template <int Tiles>
RINGMILL_DEVICE void multiply_add(uint32_t (&sums)[Tiles][4], const uint32_t (&a)[4],
                                  SharedMatrix b) {
  static_assert(Tiles % 16 == 0);
  RINGMILL_UNROLL
  for (int t = 0; t < Tiles; t += 16) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k32.s32.s8.s8 "
        "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
        "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"
        "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, "
        "{%64,%65,%66,%67}, %68, 1;"
        : RINGMILL_FOUR_TILES(t), RINGMILL_FOUR_TILES(t + 4), RINGMILL_FOUR_TILES(t + 8),
          RINGMILL_FOUR_TILES(t + 12)
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"((b + t * b.right()).descriptor()));
  }
}

// The same with unsigned bytes in B.
RINGMILL_DEVICE void multiply_add_u8(uint32_t (&sums)[6][4], const uint32_t (&a)[4],
                                     SharedMatrix b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n48k32.s32.s8.u8 "
      "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23}, "
      "{%24,%25,%26,%27}, %28, 1;"
      : RINGMILL_FOUR_TILES(0), RINGMILL_TILE(4), RINGMILL_TILE(5)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b.descriptor()));
}

// The same in the types and fragments of warp::mma_f16. The sums are the bits of floats.
RINGMILL_DEVICE void multiply_add_f16(uint32_t (&sums)[10][4], const uint32_t (&a)[4],
                                      SharedMatrix b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n80k16.f32.f16.f16 "
      "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
      "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39}, "
      "{%40,%41,%42,%43}, %44, 1, 1, 1, 0;"
      : RINGMILL_FOUR_TILES(0), RINGMILL_FOUR_TILES(4), RINGMILL_TILE(8), RINGMILL_TILE(9)
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b.descriptor()));
}

#undef RINGMILL_FOUR_TILES
#undef RINGMILL_TILE

#else

RINGMILL_DEVICE void publish() {}

template <int Tiles, class Queue>
RINGMILL_DEVICE void run(uint32_t (&/*sums*/)[Tiles][4], Queue queue) {
  queue();
}

template <int Tiles>
RINGMILL_DEVICE void multiply_add(uint32_t (&sums)[Tiles][4], const uint32_t (&a)[4],
                                  SharedMatrix b) {
  RINGMILL_UNROLL
  for (int t = 0; t < Tiles; ++t) {
    const uint64_t column = (b + t * b.right()).fragment();
    block::mma_s8_s8(sums[t], a, static_cast<uint32_t>(column), column >> 32);
  }
}

RINGMILL_DEVICE void multiply_add_u8(uint32_t (&sums)[6][4], const uint32_t (&a)[4],
                                     SharedMatrix b) {
  RINGMILL_UNROLL
  for (int t = 0; t < 6; ++t) block::mma_s8_u8(sums[t], a, (b + t * b.right()).fragment());
}

RINGMILL_DEVICE void multiply_add_f16(uint32_t (&sums)[10][4], const uint32_t (&a)[4],
                                      SharedMatrix b) {
  RINGMILL_UNROLL
  for (int t = 0; t < 10; ++t) {
    float values[4];
    std::memcpy(values, sums[t], sizeof values);
    warp::mma_f16(values, a, (b + t * b.right()).fragment());
    std::memcpy(sums[t], values, sizeof values);
  }
}

#endif

}  // namespace ringmill::warpgroup
