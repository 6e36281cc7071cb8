// Convolutions of signed bytes on tensor cores, by one warp. They multiply polynomials whose
// coefficients are small, such as a signature's challenge and its secret key, with no modulus.
//
// Write an output's index as i + 16 j, with i < 16. Then
//   out[i + 16 j] = sum over k < 32 Depth of  reversed[15 - i + k] * b[16 j + k]
// is entry (i, j) of a matrix product. An MMA takes 32 values of k and 8 of j, so it works on a
// *tile* of 128 outputs.
//
// CT: no branch, address or bank conflict depends on the operands.
#pragma once

#include "gpu/block.cuh"
#include "kernel/warp_cursor.cuh"

namespace ringmill::convolution {

constexpr int kTileSize = 128;

// The bytes that `reversed` must have.
constexpr int reversed_size(int depth) { return 32 * depth + 16; }

// A lane has four sums of each tile. Sum e is the output at this index of the tile, so sums 0 and 2
// are neighbours, and so are 1 and 3.
RINGMILL_DEVICE int index_in_tile(int e) {
  return warp::lane() / 4 * 2 + e / 2 + 16 * (warp::lane() % 4 * 2 + e % 2);
}

// Collective. Adds the first `Tiles` tiles of the convolution to `sums`, for each of `Count` arrays
// b that start `pitch` bytes apart. Both operands are in shared memory, aligned to 8 bytes.
template <int Depth, int Count, int Tiles>
RINGMILL_DEVICE void add(uint32_t (&sums)[Count][Tiles][4], const uint8_t* reversed,
                         const uint8_t* b, int pitch = 0) {
  // g and c are PTX's groupID and threadID_in_group. The MMA's rows g and g + 8 stand for i = 2g
  // and 2g + 1, and a lane's eight values of k are 8c to 8c + 7.
  const int g = warp::lane() / 4, c = warp::lane() % 4, start = 14 - 2 * g + 8 * c;
  const uint32_t* words = reinterpret_cast<const uint32_t*>(reversed) + start / 4;
  const uint32_t odd = 0x3210 + 0x1111 * (start % 4), even = odd + 0x1111;
  b += 16 * g + 8 * c;
  RINGMILL_UNROLL
  for (int t = 0; t < Depth; ++t) {
    const uint32_t w0 = words[8 * t], w1 = words[8 * t + 1], w2 = words[8 * t + 2];
    const uint32_t rows[4] = {warp::byte_perm(w0, w1, even), warp::byte_perm(w0, w1, odd),
                              warp::byte_perm(w1, w2, even), warp::byte_perm(w1, w2, odd)};
    RINGMILL_UNROLL
    for (int n = 0; n < Count * Tiles; ++n) {
      const uint64_t column = *reinterpret_cast<const uint64_t*>(b + n / Tiles * pitch +
                                                                 kTileSize * (n % Tiles) + 32 * t);
      block::mma_s8_s8(sums[n / Tiles][n % Tiles], rows, static_cast<uint32_t>(column),
                       static_cast<uint32_t>(column >> 32));
    }
  }
}

// Negates four signed bytes, none of which is -128.
RINGMILL_DEVICE uint32_t negate_bytes(uint32_t four) {
  return (0x01010100 - (four ^ 0x80808080)) ^ 0x80808080;
}

}  // namespace ringmill::convolution
