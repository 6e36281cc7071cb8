// What ChaCha20-Poly1305 and AES-GCM have in common. Each is a key stream, and a tag that comes
// from evaluating a polynomial whose coefficients are the 16-byte blocks of the aad and the
// ciphertext. So each is a struct with these members, and one thread can work on any piece of a
// message:
//
//   Key                                  all that is computed from the key and the nonce
//   Sum                                  an element of the polynomial's field; {} is zero
//   expand(key, bytes, size, nonce)      makes the Key, from aligned bytes and a nonce of 12
//   apply(key, offset, to, from, size)   xors the key stream from `offset`, a multiple of 64.
//                                        `to` may be `from`
//   absorb(key, sum, data, size)         continues Horner's rule; zeros pad the last block
//   tag(key, sum, aad_size, text_size)   absorbs the sizes, and finishes
//
// Data may have any alignment, and no byte outside it is touched.
// CT: leaks the sizes and the alignment.
#pragma once

#include "kernel/lanes.hpp"

namespace ringmill::aead::inline RINGMILL_TARGET {

constexpr uint32_t kBlockSize = 16, kTagSize = 16;

// Sixteen bytes, as little-endian words.
struct alignas(kBlockSize) Block {
  uint32_t words[4];
};

// read_block reads up to a block, and fills the rest with zeros. write_block writes up to a block.
#ifdef RINGMILL_ON_CPU

RINGMILL_INLINE Block read_block(const uint8_t* from, uint64_t size) {
  if (size >= kBlockSize) return load<Block>(from);
  Block block = {};
  std::memcpy(&block, from, size);
  return block;
}

RINGMILL_INLINE void write_block(uint8_t* to, uint64_t size, Block block) {
  size >= kBlockSize ? store(to, block) : void(std::memcpy(to, &block, size));
}

#else

// A GPU has no unaligned access. So for the five aligned words that an unaligned block may touch,
// this calls whole(i, the word's address) if word i is within the block's first `size` bytes, and
// otherwise part(i, the byte's address, its shift in the word) for each of its bytes that is.
template <class Byte, class Whole, class Part>
RINGMILL_DEVICE void each_aligned_word(Byte* data, int size, Whole whole, Part part) {
  const int skew = reinterpret_cast<uintptr_t>(data) % 4;
  RINGMILL_UNROLL
  for (int i = 0; i < 5; ++i) {
    const int start = 4 * i - skew;
    if (start >= 0 && start + 4 <= size) {
      whole(i, data + start);
      continue;
    }
    RINGMILL_ROLLED
    for (int at = start < 0 ? 0 : start; at < start + 4 && at < size; ++at)
      part(i, data + at, 8 * (at - start));
  }
}

RINGMILL_DEVICE Block read_block(const uint8_t* from, uint64_t size) {
  const uint32_t skew = reinterpret_cast<uintptr_t>(from) % kBlockSize;
  if (size >= kBlockSize && skew == 0) return *reinterpret_cast<const Block*>(from);
  uint32_t words[5] = {};
  each_aligned_word(
      from, size < kBlockSize ? size : kBlockSize,
      [&](int i, const uint8_t* at) { words[i] = *reinterpret_cast<const uint32_t*>(at); },
      [&](int i, const uint8_t* at, int shift) { words[i] |= uint32_t{*at} << shift; });
  Block block;
  RINGMILL_UNROLL
  for (int i = 0; i < 4; ++i)
    block.words[i] = warp::byte_perm(words[i], words[i + 1], 0x3210 + 0x1111 * (skew % 4));
  return block;
}

RINGMILL_DEVICE void write_block(uint8_t* to, uint64_t size, Block block) {
  const uint32_t skew = reinterpret_cast<uintptr_t>(to) % kBlockSize;
  if (size >= kBlockSize && skew == 0) return void(*reinterpret_cast<Block*>(to) = block);
  uint32_t words[5];
  RINGMILL_UNROLL
  for (int i = 0; i < 5; ++i)
    words[i] =
        warp::byte_perm(block.words[(i + 3) % 4], block.words[i % 4], 0x7654 - 0x1111 * (skew % 4));
  each_aligned_word(
      to, size < kBlockSize ? size : kBlockSize,
      [&](int i, uint8_t* at) { *reinterpret_cast<uint32_t*>(at) = words[i]; },
      [&](int i, uint8_t* at, int shift) { *at = static_cast<uint8_t>(words[i] >> shift); });
}

// A run is four blocks. This calls f(i, its offset) for each block of the run at `at` that starts
// before `size`.
constexpr uint32_t kRunSize = 4 * kBlockSize;

template <class F>
RINGMILL_DEVICE void each_block_of_run(uint64_t at, uint64_t size, F f) {
  RINGMILL_UNROLL
  for (int i = 0; i < 4; ++i) {
    if (at + i * kBlockSize < size) f(i, at + i * kBlockSize);
  }
}

#endif

RINGMILL_KERNEL_FN Block operator^(Block a, Block b) {
  RINGMILL_UNROLL
  for (int i = 0; i < 4; ++i) a.words[i] ^= b.words[i];
  return a;
}

// Horner's rule, a block at a time: sum = (sum + block) point.
template <class Sum>
RINGMILL_KERNEL_FN Sum absorb_blocks(Sum sum, const Sum& point, const uint8_t* data,
                                     uint64_t size) {
  RINGMILL_ROLLED
  for (uint64_t at = 0; at < size; at += kBlockSize)
    sum = (sum + Sum::of(read_block(data + at, size - at))) * point;
  return sum;
}

// `apply` for a key stream that is made 64 bytes at a time in each lane. make(x, n) must set x to
// the little-endian words of bytes 64 n to 64 n + 63.
template <class Make>
RINGMILL_KERNEL_FN void apply_stream(uint64_t offset, uint8_t* to, const uint8_t* from,
                                     uint64_t size, Make make) {
  constexpr int kLanes = kLaneCount<Lanes32>;
  Lanes32 numbers =
      from_lanes<Lanes32>([&](int l) { return static_cast<uint32_t>(offset / 64 + l); });
  RINGMILL_ROLLED
  for (uint64_t at = 0; at < size; at += 64 * kLanes, numbers += kLanes) {
    Lanes32 x[16];
#ifdef RINGMILL_ON_CPU
    make(x, numbers);
    U32 stream[16];
    RINGMILL_UNROLL
    for (int word = 0; word < 16; word += kLanes) {
      auto& square = *reinterpret_cast<U32(*)[kLanes]>(x + word);
      transpose(square);
      RINGMILL_UNROLL
      for (int l = 0; l < kLanes; ++l) stream[(16 * l + word) / kLanes] = square[l];
    }
    const uint64_t length = std::min(size - at, sizeof stream);
    uint64_t i = 0;
    for (; i + kVectorBytes <= length; i += kVectorBytes)
      store(to + at + i, load<U32>(from + at + i) ^ stream[i / kVectorBytes]);
    for (; i < length; ++i) to[at + i] = from[at + i] ^ reinterpret_cast<uint8_t*>(stream)[i];
#else
    Block text[4] = {};  // read first, so that the loads overlap with making the stream
    each_block_of_run(
        at, size, [&](int i, uint64_t start) { text[i] = read_block(from + start, size - start); });
    make(x, numbers);
    each_block_of_run(at, size, [&](int i, uint64_t start) {
      const Block stream = {{x[4 * i], x[4 * i + 1], x[4 * i + 2], x[4 * i + 3]}};
      write_block(to + start, size - start, text[i] ^ stream);
    });
#endif
  }
}

}  // namespace ringmill::aead::inline RINGMILL_TARGET
