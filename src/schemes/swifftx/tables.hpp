// The keys and constants, rearranged for the kernels of each back end. All of them are public.
#pragma once

#include "gpu/buffer.hpp"
#include "schemes/swifftx/residues.hpp"

namespace ringmill::swifftx {

// Both back ends keep the FFT's weights in signed bytes. Of the residues from -128 to 128, only 128
// does not fit one. It is a square modulo 257, and so is every weight, so a weight times a
// non-square always fits. The key is divided by the same non-square, which leaves the key sum
// unchanged.
constexpr int kNonSquare = 3;
static_assert(power(kNonSquare, 128) == kModulus - 1 && power(kOmega, 128) == 1 &&
              power(128, 128) == 1);

// entries[r][s][i] is K[i][r + 8s] / kNonSquare, centred. Rows that a short key lacks are zero.
struct alignas(64) CpuKey {
  int16_t entries[kDigits][kGroups][kM];
};

// Final takes the chaining value as nine words x_i, and computes the sum of x_i p_i in
// Z_256[x]/(x^64 + 1), where p_i is row i of A[1]. The CPU takes the words in three triples.
constexpr int kFinalWords = 9, kTriples = 3;

struct CpuTables {
  CpuKey first_layer[kStandardKeys], second_layer;
  // final_sums[triple][d][subset] is the sum of coefficient d over a subset of the triple's three
  // p_i.
  uint8_t final_sums[kTriples][kN][16];
  // The start of Final's sums. It cancels the constant that each wrapped term brings with it
  // (Compressor::final_transform).
  uint8_t final_offsets[kN];
  // Each entry of the S-box, repeated across a vector, for targets without a byte shuffle.
  alignas(16) uint8_t sbox_broadcast[256][16];
};

// A 64 x 64 matrix of bytes that multiplies the bits of a word, cut into the A fragments of the MMA
// instruction. The indices are the tile of 16 rows, the half of the word, and the lane.
struct GpuMatrix {
  alignas(16) uint8_t fragments[4][2][32][16];
};

// The FFT's matrix, in the same form. The second index is 0 for the word's first half, which
// outputs j and j + 32 share, and 1 or 2 for the second half of each. Odd bits of a word count
// twice.
struct GpuFft {
  // Output k of the eight that groupID g computes. The first four are digits of group g.
  static constexpr int output(int g, int k) {
    return (kDigits * g + g / 4 * 4 + k % 4) ^ (k / 4 * 32);
  }

  alignas(16) uint8_t fragments[2][3][32][16];
};

// entries[pair][g][k][w] is K[2 pair + w][GpuFft::output(g, k)], scaled as GpuTables describes.
// Rows that a short key lacks are zero.
struct GpuKey {
  alignas(16) int8_t entries[kM / 2][kGroups][kDigits][2];
};

// On a GPU the keys are signed bytes too. So rows j and j + 32 of the FFT's matrix have a
// non-square factor of their own, chosen so that no scaled entry of the keys is 128. Each entry
// rules out at most one of the 128 non-squares, so a bare SWIFFT key's 64 always leave one. So do
// the three standard keys'.
struct GpuTables {
  GpuFft fft;
  GpuKey first_layer[kStandardKeys], second_layer;
  GpuMatrix final_matrices[kFinalWords];
  alignas(8) uint8_t sbox[256];
};

struct Tables {
  CpuTables cpu = {};
  gpu::Mirrored<GpuTables> gpu;
};

// The tables for SWIFFTX's own constants. They are built on first use.
const Tables& standard_tables();

// A key of bare SWIFFT, in the forms of both back ends. Requires 1 to kM rows of residues.
struct Key {
  struct OnGpu {
    GpuFft fft;
    GpuKey key;
  };
  Key(const KeyRow* rows, int words);

  const int words;
  CpuKey cpu;
  gpu::Mirrored<OnGpu> gpu;
};

}  // namespace ringmill::swifftx
