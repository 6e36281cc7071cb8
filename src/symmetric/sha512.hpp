// SHA-512 of FIPS 180-4. T is one 64-bit word, or a vector that holds one word of each of several
// messages.
// CT: leaks the sizes and the alignment of a message's parts.
#pragma once

#include "base/bits.hpp"

namespace ringmill::sha512 {

constexpr int kDigestSize = 64, kBlockSize = 128;

struct Digest {
  alignas(16) uint8_t bytes[kDigestSize];
};

struct Part {
  const uint8_t* data;
  uint64_t size;
};

// A message in up to four parts, and the place for its digest, which may overlap a part.
struct Message {
  Digest* digest = nullptr;
  Part parts[4] = {};
};

// Converts a word to or from big-endian order.
RINGMILL_INLINE uint64_t big_endian(uint64_t x) {
  return uint64_t{swap_bytes(static_cast<uint32_t>(x))} << 32 |
         swap_bytes(static_cast<uint32_t>(x >> 32));
}

// The initial hash value of section 5.3.5.
template <class T>
RINGMILL_INLINE void set_initial_state(T (&state)[8]) {
  constexpr uint64_t kInitial[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                    0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                    0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
  RINGMILL_UNROLL
  for (int i = 0; i < 8; ++i) state[i] = T{} + kInitial[i];
}

// That of SHA-384 (section 5.3.4), which otherwise differs only in its shorter digest.
template <class T>
RINGMILL_INLINE void set_initial_state_384(T (&state)[8]) {
  constexpr uint64_t kInitial[8] = {0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17,
                                    0x152fecd8f70e5939, 0x67332667ffc00b31, 0x8eb44a8768581511,
                                    0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};
  RINGMILL_UNROLL
  for (int i = 0; i < 8; ++i) state[i] = T{} + kInitial[i];
}

// One block of section 6.4.2. w holds the block, and is overwritten by the message schedule, 16
// words at a time.
template <class T>
RINGMILL_INLINE void compress(T (&state)[8], T (&w)[16]) {
  // Section 4.2.3.
  static const uint64_t kRoundConstants[80] = {
      0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
      0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
      0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
      0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
      0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
      0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
      0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
      0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
      0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
      0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
      0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
      0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
      0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
      0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
      0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
      0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
      0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
      0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
      0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
      0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};
  const auto rotate_right = [](T x, int bits) __attribute__((always_inline)) {
    return x >> bits | x << (64 - bits);
  };
  // The working variables a to h. They do not move: in round t, a is v[-t mod 8].
  T v[8];
  RINGMILL_UNROLL
  for (int i = 0; i < 8; ++i) v[i] = state[i];
  RINGMILL_ROLLED
  for (int round = 0; round < 80; round += 16) {
    RINGMILL_UNROLL
    for (int t = 0; t < 16; ++t) {
      const T a = v[-t & 7], b = v[(1 - t) & 7], c = v[(2 - t) & 7];
      const T e = v[(4 - t) & 7], f = v[(5 - t) & 7], g = v[(6 - t) & 7];
      const T t1 = v[(7 - t) & 7] + kRoundConstants[round + t] + w[t] + (g ^ (e & (f ^ g))) +
                   (rotate_right(e, 14) ^ rotate_right(e, 18) ^ rotate_right(e, 41));
      v[(3 - t) & 7] += t1;
      v[(7 - t) & 7] = t1 + (rotate_right(a, 28) ^ rotate_right(a, 34) ^ rotate_right(a, 39)) +
                       (b ^ ((a ^ b) & (b ^ c)));
    }
    if (round == 64) break;
    RINGMILL_UNROLL
    for (int t = 0; t < 16; ++t) {
      const T x = w[(t + 1) % 16], y = w[(t + 14) % 16];
      w[t] += (rotate_right(x, 1) ^ rotate_right(x, 8) ^ x >> 7) + w[(t + 9) % 16] +
              (rotate_right(y, 19) ^ rotate_right(y, 61) ^ y >> 6);
    }
  }
  RINGMILL_UNROLL
  for (int i = 0; i < 8; ++i) state[i] += v[i];
}

// Cuts a message into blocks, and pads it (section 5.1.2).
class BlockReader {
 public:
  BlockReader() = default;
  RINGMILL_INLINE explicit BlockReader(const Message& message) : message_(message) {
    for (const Part& part : message.parts) size_ += part.size;
  }

  RINGMILL_INLINE bool done() const { return done_; }
  RINGMILL_INLINE Digest* digest() const { return message_.digest; }

  // Returns the next block, which lies in the message itself or is assembled in `buffer`. On a GPU
  // it is aligned to 8 bytes.
  RINGMILL_INLINE const uint8_t* next(uint64_t (&buffer)[16]) {
    if (part_ < kParts && message_.parts[part_].size >= kBlockSize &&
        is_loadable(message_.parts[part_].data))
      return consume(kBlockSize);
    auto* block = reinterpret_cast<uint8_t*>(buffer);
    RINGMILL_UNROLL
    for (uint64_t& word : buffer) word = 0;
    uint32_t filled = 0;
    while (filled < kBlockSize && part_ < kParts) {
      const uint64_t left = message_.parts[part_].size;
      const auto size =
          static_cast<uint32_t>(left < kBlockSize - filled ? left : kBlockSize - filled);
      if (size != 0) copy(block + filled, consume(size), size);
      filled += size;
      part_ += size == left;
    }
    if (filled < kBlockSize && !has_pad_bit_) block[filled++] = 0x80, has_pad_bit_ = true;
    if (has_pad_bit_ && filled <= kBlockSize - 16) buffer[15] = big_endian(8 * size_), done_ = true;
    return block;
  }

  RINGMILL_INLINE static uint64_t load_word(const uint8_t* at) {
#ifdef __CUDA_ARCH__
    return *reinterpret_cast<const uint64_t*>(at);
#else
    return load<uint64_t>(at);
#endif
  }

 private:
  static constexpr int kParts = 4;

  RINGMILL_INLINE const uint8_t* consume(uint32_t size) {
    Part& part = message_.parts[part_];
    part.data += size, part.size -= size;
    return part.data - size;
  }

#ifdef __CUDA_ARCH__
  RINGMILL_INLINE static bool is_loadable(const uint8_t* at) {
    return reinterpret_cast<uintptr_t>(at) % 8 == 0;
  }
  RINGMILL_INLINE static void copy(uint8_t* to, const uint8_t* from, uint32_t size) {
    uint32_t i = 0;
    for (; is_loadable(to) && is_loadable(from) && i + 8 <= size; i += 8)
      *reinterpret_cast<uint64_t*>(to + i) = *reinterpret_cast<const uint64_t*>(from + i);
    for (; i < size; ++i) to[i] = from[i];
  }
#else
  RINGMILL_INLINE static bool is_loadable(const uint8_t* /*at*/) { return true; }
  RINGMILL_INLINE static void copy(uint8_t* to, const uint8_t* from, uint32_t size) {
    std::memcpy(to, from, size);
  }
#endif

  Message message_;
  uint64_t size_ = 0;
  int part_ = 0;
  bool has_pad_bit_ = false, done_ = false;
};

// Hashes one message. `buffer` is left with bytes of it, which the caller must wipe. It calls
// after_block() after each block.
template <class AfterBlock>
RINGMILL_INLINE void hash(const Message& message, uint64_t (&buffer)[16], AfterBlock after_block) {
  uint64_t state[8], w[16];
  set_initial_state(state);
  for (BlockReader reader(message); !reader.done();) {
    const uint8_t* block = reader.next(buffer);
    RINGMILL_UNROLL
    for (int i = 0; i < 16; ++i) w[i] = big_endian(BlockReader::load_word(block + 8 * i));
    compress(state, w);
    after_block();
  }
  RINGMILL_UNROLL
  for (int i = 0; i < 8; ++i)
    reinterpret_cast<uint64_t*>(message.digest->bytes)[i] = big_endian(state[i]);
}

}  // namespace ringmill::sha512
