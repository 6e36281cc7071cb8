// SWIFFT, Compress and Final on a GPU. One warp works on eight blocks at a time, each in a *hash
// lane*: a place in shared memory that four of the warp's threads fill and read.
//
// The FFT of a word is a 64 x 64 matrix times the word's bits. The tensor cores compute it with the
// eight blocks as the columns, after the bits are spread to bytes in registers. The key sum is a
// dp2a over each pair of words.
//
// Outputs j and j + 32 are E + O and E - O, where E comes from the word's first half and O from its
// second. Computing E once saves a quarter of the MMAs.
//
// Thread 4g + c of the warp has PTX's groupID g and threadID_in_group c. It has two roles. For
// input and output, it is one of the four threads of hash lane g. After the key sums, it holds
// group g of z for blocks 2c and 2c + 1, so it can pack those groups alone.
//
// CT: no branch or address depends on the blocks. The S-box lies in the threads' registers.
#pragma once

#include "gpu/block.cuh"
#include "kernel/warp_cursor.cuh"
#include "schemes/swifftx/columns.hpp"
#include "schemes/swifftx/tables.hpp"

namespace ringmill::swifftx {

using warp::Vec16;

constexpr int kHashLanes = 8;

// A block and its digest in shared memory. The padding spreads the hash lanes over all banks.
struct HashLane {
  alignas(16) uint8_t block[kBlockSize];
  uint8_t digest[kN];
  uint8_t padding[16];
};
constexpr uint32_t kSharedBytes = kHashLanes * sizeof(HashLane);

RINGMILL_DEVICE int group_id() { return warp::lane() / 4; }
RINGMILL_DEVICE int thread_in_group() { return warp::lane() % 4; }
RINGMILL_DEVICE HashLane& hash_lane(int index) {
  return reinterpret_cast<HashLane*>(warp::shared_memory())[index];
}

template <class T>
RINGMILL_DEVICE T& as(uint8_t* bytes) {
  return *reinterpret_cast<T*>(bytes);
}

// Reads 16 aligned bytes of a table in global memory.
RINGMILL_DEVICE Vec16 load_table(const void* address) {
  return *warp::global(static_cast<const Vec16*>(address));
}

// The Padder's writes, shared among the four threads of a hash lane.
struct BlockWriter {
  static RINGMILL_DEVICE void copy(uint8_t* __restrict__ to, const uint8_t* __restrict__ from,
                                   uint32_t size) {
    if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) | size) % 16 == 0) {
      for (uint32_t i = 16 * thread_in_group(); i < size; i += 64)
        as<Vec16>(to + i) = *reinterpret_cast<const Vec16*>(from + i);
    } else {
      for (uint32_t i = thread_in_group(); i < size; i += 4) to[i] = from[i];
    }
  }
  static RINGMILL_DEVICE void zero(uint8_t* to, uint32_t size) {
    for (uint32_t i = thread_in_group(); i < size; i += 4) to[i] = 0;
  }
  static RINGMILL_DEVICE void write_big_endian(uint8_t* to, uint64_t value, int size) {
    for (int i = thread_in_group(); i < size; i += 4)
      to[i] = static_cast<uint8_t>(value >> (8 * (size - 1 - i)));
  }
};

// This thread's part of the MMA's B fragment for half a word: bits 2c and 2c + 1 of each of the
// four bytes, as a byte each. The second bit counts `Weight` times, which is 1 or 2.
template <int Weight>
RINGMILL_DEVICE uint64_t bits_to_fragment(uint32_t half) {
  const uint32_t bits = half >> (2 * thread_in_group());
  return (bits & 0x01010101) | uint64_t{bits >> (2 - Weight) & Weight * 0x01010101} << 32;
}

// A thread's key sums: the digits of its group, for each of its two blocks.
using Sums = uint32_t[2][kDigits];

// A GpuFft in the warp's registers. Every member function is collective.
class Fft {
 public:
  RINGMILL_DEVICE explicit Fft(const GpuFft& fft) {
    RINGMILL_UNROLL
    for (int i = 0; i < 6; ++i)
      fragments_[i / 3][i % 3] = load_table(fft.fragments[i / 3][i % 3][warp::lane()]);
  }

  // Computes kBias plus the key sums over the first `words` words, for each key. A value of the FFT
  // is within 96 * 128 of zero, which fits 16 bits, and a sum within 32 * 128 times that.
  template <int Keys>
  RINGMILL_DEVICE void fft_and_sum(Sums (&sums)[Keys], const GpuKey* keys, int words) const {
    RINGMILL_UNROLL
    for (int i = 0; i < Keys * 2 * kDigits; ++i) sums[i / 16][i / kDigits % 2][i % kDigits] = kBias;
    warp::sync();
    RINGMILL_GPU_UNROLL(Keys == 1 ? 4 : 2)
    for (int pair = 0; 2 * pair < words; ++pair) {
      const Vec16 bits = as<Vec16>(hash_lane(group_id()).block + 16 * pair);
      uint64_t halves[4];
      Vec16 entries[Keys];
      RINGMILL_UNROLL
      for (int i = 0; i < 4; ++i) halves[i] = bits_to_fragment<2>(bits.words[i]);
      RINGMILL_UNROLL
      for (int k = 0; k < Keys; ++k) entries[k] = load_table(keys[k].entries[pair][group_id()]);
      uint32_t values[2][4][4];
      transform(values[0], halves), transform(values[1], halves + 2);
      RINGMILL_UNROLL
      for (int tile = 0; tile < 4; ++tile) {
        const uint32_t *first = values[0][tile], *second = values[1][tile];
        RINGMILL_UNROLL
        for (int b = 0; b < 2; ++b) {
          const uint32_t even = warp::byte_perm(first[b], second[b], 0x5410);
          const uint32_t odd = warp::byte_perm(first[2 + b], second[2 + b], 0x5410);
          RINGMILL_UNROLL
          for (int k = 0; k < Keys; ++k) {
            uint32_t* digits = sums[k][b] + 2 * tile;
            digits[0] = warp::dp2a<0>(even, entries[k].words[tile], digits[0]);
            digits[1] = warp::dp2a<1>(odd, entries[k].words[tile], digits[1]);
          }
        }
      }
    }
    RINGMILL_UNROLL
    for (int i = 0; i < 2 * Keys; ++i) gather_group(sums[i / 2][i % 2]);
    warp::sync();
  }

 private:
  // The FFT of one word of each block, given as the fragments of its halves. values[tile][b] gets
  // GpuFft::output(g, 2 tile) of the thread's block b, and values[tile][2 + b] the next.
  RINGMILL_DEVICE void transform(uint32_t (&values)[4][4], const uint64_t* halves) const {
    RINGMILL_UNROLL
    for (int tile = 0; tile < 2; ++tile) {
      uint32_t even[4] = {};
      block::mma_s8_u8(even, fragments_[tile][0].words, halves[0]);
      RINGMILL_UNROLL
      for (int e = 0; e < 4; ++e) values[tile][e] = values[2 + tile][e] = even[e];
      block::mma_s8_u8(values[tile], fragments_[tile][1].words, halves[1]);
      block::mma_s8_u8(values[2 + tile], fragments_[tile][2].words, halves[1]);
    }
  }

  // Trades the last four outputs with groupID g xor 4, which leaves the digits of group g.
  RINGMILL_DEVICE static void gather_group(uint32_t (&sums)[kDigits]) {
    RINGMILL_UNROLL
    for (int d = 0; d < 4; ++d) {
      const uint32_t own = sums[d], other = warp::shuffle(sums[4 + d], warp::lane() ^ 16);
      sums[d] = group_id() < 4 ? own : other, sums[4 + d] = group_id() < 4 ? other : own;
    }
  }

  Vec16 fragments_[2][3];
};

// Collective. Pack: writes to each block the words of each key's output, then a byte of carries for
// each key, then zeros to the end of a word. Every four bytes pass through `map`, which is the
// S-box in Compress.
template <int Keys, class Map>
RINGMILL_DEVICE void pack_into_blocks(const Sums (&sums)[Keys], Map map) {
  uint32_t carries = 0;  // those of block 2c + g % 2, a byte for each key
  RINGMILL_UNROLL
  for (int i = 0; i < 2 * Keys; ++i) {
    const int k = i / 2, b = i % 2;
    const auto packed = pack<uint64_t>([&](int digit) { return residue(sums[k][b][digit]); });
    as<uint64_t>(hash_lane(2 * thread_in_group() + b).block + 8 * (kGroups * k + group_id())) =
        map(static_cast<uint32_t>(packed.word)) |
        uint64_t{map(static_cast<uint32_t>(packed.word >> 32))} << 32;
    const uint32_t all = warp::reduce_or(static_cast<uint32_t>(packed.carry)
                                         << (8 * thread_in_group() + group_id()));
    if (group_id() % 2 == b) carries |= (all >> (8 * thread_in_group()) & 255) << (8 * k);
  }
  const uint32_t mapped = map(group_id() < 2 ? carries : 0);
  if (group_id() < 4)
    as<uint32_t>(hash_lane(2 * thread_in_group() + group_id() % 2).block + 8 * kGroups * Keys +
                 group_id() / 2 * 4) = mapped;
  warp::sync();
}

RINGMILL_DEVICE void pack_into_blocks(const Sums (&sums)[1]) {
  pack_into_blocks(sums, [](uint32_t bytes) { return bytes; });
}

// Compress and Final on the warp's eight hash lanes. Every member function is collective.
class Compressor {
 public:
  RINGMILL_DEVICE explicit Compressor(const GpuTables& tables)
      : tables_(tables),
        fft_(tables.fft),
        sbox_(*reinterpret_cast<const uint64_t*>(tables.sbox + 8 * warp::lane())) {}

  // Writes Compress(block) over the start of each block. The block's salt is left as it is.
  RINGMILL_DEVICE void compress() const {
    Sums first[kStandardKeys], second[1];
    fft_.fft_and_sum(first, tables_.first_layer, kM);
    pack_into_blocks(first, [&](uint32_t bytes) { return substitute(bytes); });
    fft_.fft_and_sum(second, &tables_.second_layer, kM2);
    pack_into_blocks(second);
  }

  // Writes Final of the chaining value at the start of each block to its hash lane's digest.
  RINGMILL_DEVICE void final_transform() const {
    uint32_t sums[4][4] = {};
    RINGMILL_ROLLED
    for (int i = 0; i < kFinalWords; ++i) {
      const uint64_t word = as<uint64_t>(hash_lane(group_id()).block + 8 * i);
      RINGMILL_UNROLL
      for (int n = 0; n < 8; ++n) {
        const int tile = n % 4, half = n / 4;
        const Vec16 rows =
            load_table(tables_.final_matrices[i].fragments[tile][half][warp::lane()]);
        block::mma_s8_u8(sums[tile], rows.words,
                         bits_to_fragment<1>(static_cast<uint32_t>(word >> (32 * half))));
      }
    }
    RINGMILL_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int tile = i / 2, b = i % 2;
      as<uint16_t>(hash_lane(2 * thread_in_group() + b).digest + kDigits * group_id() + 2 * tile) =
          static_cast<uint16_t>(warp::byte_perm(sums[tile][b], sums[tile][2 + b], 0x40));
    }
    warp::sync();
  }

 private:
  // Applies the S-box to four bytes. Each thread holds eight entries, so the top five bits of a
  // byte select a thread, by a shuffle, and the low three bits one of its entries.
  RINGMILL_DEVICE uint32_t substitute(uint32_t bytes) const {
    uint32_t entries[4];
    RINGMILL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const uint32_t from = bytes >> (8 * i + 3);
      entries[i] = warp::byte_perm(warp::shuffle(static_cast<uint32_t>(sbox_), from),
                                   warp::shuffle(static_cast<uint32_t>(sbox_ >> 32), from),
                                   bytes >> (8 * i) & 7);
    }
    return warp::low_bytes(entries);
  }

  const GpuTables& tables_;
  const Fft fft_;
  const uint64_t sbox_;
};

// Writes an item's verdict, and its output or zeros. The four threads of its hash lane call this
// together.
RINGMILL_DEVICE void write_result(const Job& job, uint64_t* first_failed, uint32_t item, bool ok,
                                  const uint8_t* result) {
  const Row output = job.columns[op::hash::kResult][item];
  const auto size = static_cast<uint32_t>(output.size);
  ok ? BlockWriter::copy(warp::global(output.data), result, size)
     : BlockWriter::zero(output.data, size);
  if (thread_in_group() != 0) return;
  job.set_verdict(item, ok);
  if (!ok) warp::atomic_min(first_failed, item);
}

// How many warps to launch: as many as the job can keep busy, up to `waves` times the number that
// the device runs at once.
template <class Kernel>
uint32_t warps_for(const Job& job, uint64_t waves) {
  const gpu::Capacity capacity = gpu::capacity<Kernel>(kSharedBytes);
  return static_cast<uint32_t>(
      std::min(ceil_div(job.count, kHashLanes),
               waves * capacity.multiprocessors * capacity.warps_per_multiprocessor));
}

}  // namespace ringmill::swifftx
