// Builds the tables that tables.hpp describes. Everything here is public, and may branch and
// divide.
#include "schemes/swifftx/tables.hpp"

#include <array>

namespace ringmill::swifftx {
namespace {

constexpr int inverse(int x) { return power(x, kModulus - 2); }

CpuKey make_cpu_key(const KeyRow* rows, int words) {
  constexpr int kFactor = inverse(kNonSquare);
  CpuKey key = {};
  for (int i = 0; i < words; ++i) {
    for (int j = 0; j < kN; ++j)
      key.entries[j % kDigits][j / kDigits][i] =
          static_cast<int16_t>(centred(rows[i][j] * kFactor));
  }
  return key;
}

// Cuts the matrix whose entry for output j and input bit t is entry(j, t) into fragments. Lane 4g +
// c gets the rows of group g, and the columns for bits 2c and 2c + 1 of each byte.
template <class Entry>
GpuMatrix fragments_of(Entry entry) {
  GpuMatrix matrix;
  for (int j = 0; j < kN; ++j) {
    for (int t = 0; t < kN; ++t) {
      const int lane = j / kDigits * 4 + t % 8 / 2, word = t % 2 * 2 + j % 2;
      matrix.fragments[j % kDigits / 2][t / 32][lane][4 * word + t / 8 % 4] =
          static_cast<uint8_t>(entry(j, t));
    }
  }
  return matrix;
}

// A non-square factor for each row of the FFT's matrix, such that all the given rows of keys,
// divided by it, fit signed bytes.
class RowScaling {
 public:
  RowScaling(const KeyRow* rows, int count) {
    for (int j = 0; j < kN / 2; ++j) {
      // kOmega is a square of order 128, so this search can reach every non-square.
      int divisor = kNonSquare;
      for (int i = 0; i < 2 * count; ++i) {
        if (centred(rows[i / 2][j + i % 2 * kN / 2] * divisor) != 128) continue;
        divisor = divisor * kOmega % kModulus;
        i = -1;
      }
      divisors_[j] = divisors_[j + kN / 2] = divisor;
    }
  }

  // 2 is a square, so halving a weight leaves it a non-square.
  GpuFft fft() const {
    const GpuMatrix whole = fragments_of([&](int row, int t) {
      const int j = GpuFft::output(row / kDigits, row % kDigits);
      return centred(inverse(divisors_[j] * (1 + t % 2)) *
                     power(kOmega, (2 * j + 1) * reverse(t, 6)));
    });
    GpuFft fft;
    for (int tile = 0; tile < 2; ++tile) {
      std::memcpy(fft.fragments[tile], whole.fragments[tile], sizeof whole.fragments[tile]);
      std::memcpy(fft.fragments[tile][2], whole.fragments[2 + tile][1], sizeof fft.fragments[0][0]);
    }
    return fft;
  }

  GpuKey key(const KeyRow* rows, int words) const {
    GpuKey key = {};
    for (int i = 0; i < words; ++i) {
      for (int row = 0; row < kN; ++row) {
        const int j = GpuFft::output(row / kDigits, row % kDigits);
        key.entries[i / 2][row / kDigits][row % kDigits][i % 2] =
            static_cast<int8_t>(centred(rows[i][j] * divisors_[j]));
      }
    }
    return key;
  }

 private:
  std::array<int, kN> divisors_ = {};  // the inverses of the factors
};

// Final's p_i are the first rows of A[1], modulo 256.
const KeyRow* final_polynomials() { return kConstants.keys[1]; }

void fill(CpuTables& tables) {
  for (int k = 0; k < kStandardKeys; ++k)
    tables.first_layer[k] = make_cpu_key(kConstants.keys[k], kM);
  tables.second_layer = make_cpu_key(kConstants.keys[0], kM2);
  for (int i = 0; i < kFinalWords; ++i) {
    for (int d = 0; d < kN; ++d) {
      const auto coefficient = static_cast<uint8_t>(final_polynomials()[i][d]);
      for (int subset = 0; subset < 16; ++subset)
        tables.final_sums[i / 3][d][subset] += (subset >> (i % 3) & 1) * coefficient;
      for (int j = 0; j < d; ++j) tables.final_offsets[j] -= coefficient;
    }
  }
  for (int x = 0; x < 256; ++x) std::memset(tables.sbox_broadcast[x], kConstants.sbox[x], 16);
}

void fill(GpuTables& tables) {
  KeyRow all[kStandardKeys * kM];
  std::memcpy(all, kConstants.keys, sizeof all);
  const RowScaling scaling(all, kStandardKeys * kM);
  tables.fft = scaling.fft();
  for (int k = 0; k < kStandardKeys; ++k)
    tables.first_layer[k] = scaling.key(kConstants.keys[k], kM);
  tables.second_layer = scaling.key(kConstants.keys[0], kM2);
  for (int i = 0; i < kFinalWords; ++i) {
    // The negacyclic matrix of p_i. Its columns for the bits past the chaining value's end are
    // zero.
    tables.final_matrices[i] = fragments_of([&](int j, int t) {
      if (64 * i + t >= 8 * kPackedSize) return 0;
      return j >= t ? final_polynomials()[i][j - t] : -final_polynomials()[i][kN + j - t];
    });
  }
  std::memcpy(tables.sbox, kConstants.sbox, sizeof tables.sbox);
}

}  // namespace

const Tables& standard_tables() {
  // Never destroyed: CUDA may shut down before static destructors run.
  static const auto* const tables = new Once<Tables>;
  return tables->get([] {
    auto built = std::make_unique<Tables>();
    fill(built->cpu);
    fill(built->gpu.host);
    return built;
  });
}

Key::Key(const KeyRow* rows, int words) : words(words), cpu(make_cpu_key(rows, words)) {
  const RowScaling scaling(rows, words);
  gpu.host = {scaling.fft(), scaling.key(rows, words)};
}

}  // namespace ringmill::swifftx
