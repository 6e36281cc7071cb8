// Matrix products of signed bytes by a *warpgroup*, which is four consecutive warps of a block.
//
// Code for sm_90a uses PTX's wgmma, which runs while the warps do other work. All other code gets
// the same results from mma, at about two thirds of the rate.
#pragma once

#include "gpu/block.cuh"

namespace ringmill::warpgroup {

constexpr int kThreads = 128, kRows = 64, kRowsPerWarp = 16;

// Whether the current device has wgmma.
inline bool has_wgmma() { return gpu::attribute(cudaDevAttrComputeCapabilityMajor) == 9; }

// The operand B, of 32 rows, in shared memory. It is made of *core matrices*, each of which is 8
// columns of 16 bytes, end to end. The offsets are multiples of 16, and may make cores overlap.
constexpr int kCoreBytes = 128;
struct SharedMatrix {
  uint32_t offset;       // of the first core, in the block's shared memory
  uint32_t down, right;  // from a core to the one below it, and to the next on its right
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

// sums += A B, where B has 8 Tiles columns. Each warp has 16 rows of A and of the sums, in the
// fragments of block::mma_s8_s8.
template <int Tiles>
RINGMILL_DEVICE void multiply_add(uint32_t (&sums)[Tiles][4], const uint32_t (&a)[4],
                                  SharedMatrix b) {
  static_assert(Tiles % 16 == 0);
  RINGMILL_UNROLL
  for (int t = 0; t < Tiles; t += 16) {
    const uint32_t address =
        __cvta_generic_to_shared(warp::shared_memory()) + b.offset + t * b.right;
    const uint64_t descriptor = (address / 16 | b.down / 16 << 16) | uint64_t{b.right / 16} << 32;
#define RINGMILL_TILE(i) \
  "+r"(sums[t + i][0]), "+r"(sums[t + i][1]), "+r"(sums[t + i][2]), "+r"(sums[t + i][3])
#define RINGMILL_FOUR_TILES(i) \
  RINGMILL_TILE(i), RINGMILL_TILE(i + 1), RINGMILL_TILE(i + 2), RINGMILL_TILE(i + 3)
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k32.s32.s8.s8 "
        "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
        "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,"
        "%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, "
        "{%64,%65,%66,%67}, %68, 1;"
        : RINGMILL_FOUR_TILES(0), RINGMILL_FOUR_TILES(4), RINGMILL_FOUR_TILES(8),
          RINGMILL_FOUR_TILES(12)
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(descriptor));
#undef RINGMILL_FOUR_TILES
#undef RINGMILL_TILE
  }
}

#else

RINGMILL_DEVICE void publish() {}

template <int Tiles, class Queue>
RINGMILL_DEVICE void run(uint32_t (&/*sums*/)[Tiles][4], Queue queue) {
  queue();
}

template <int Tiles>
RINGMILL_DEVICE void multiply_add(uint32_t (&sums)[Tiles][4], const uint32_t (&a)[4],
                                  SharedMatrix b) {
  const uint8_t* mine = warp::shared_memory() + b.offset + block::thread() % 32 * 4;
  RINGMILL_UNROLL
  for (int t = 0; t < Tiles; ++t, mine += b.right) {
    block::mma_s8_s8(sums[t], a, *reinterpret_cast<const uint32_t*>(mine),
                     *reinterpret_cast<const uint32_t*>(mine + b.down));
  }
}

#endif

}  // namespace ringmill::warpgroup
