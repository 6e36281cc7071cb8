// Unpacks and packs fields of a few bits, one for each lane of a vector. In memory the
// fields lie end to end, lowest bit first, as in the encodings of FIPS 203 and FIPS 204.
#pragma once

#include <algorithm>
#include <numeric>

#include "simd/simd.hpp"

namespace ringmill::RINGMILL_TARGET {

// Reads kLanes32 fields, from field number kLanes32 * index on. It may read up to a vector's worth
// of bytes past them.
template <int Bits>
RINGMILL_INLINE U32 get_fields(const uint8_t* bytes, int index) {
  static_assert(Bits <= 25 || Bits == 28 || Bits == 32, "a field must lie within four bytes");
  constexpr uint32_t kMask = (uint64_t{1} << Bits) - 1;
  if constexpr (Bits == 8) return widen(bytes + index * kLanes32);
  // The shuffles need the first field to start at a byte, which four fields of odd width do not.
  if constexpr (kHasByteShuffle && Bits * kLanes32 % 8 == 0) {
    const U32 all = load<U32>(bytes + index * (Bits * kLanes32 / 8));
    if constexpr (Bits == 32) return all;
    // Each segment gets the words that hold its four fields, and then each lane the bytes of its
    // own.
    const U8 segments = U8(shuffle<[](int i) { return i / 4 * Bits / 8 + i % 4; }>(all, all));
    const U32 fields = U32(shuffle<[](int i) {
      return i / 16 * 16 + (i / 4 * Bits / 8 - i / 16 * Bits / 8 * 4 + i % 4) % 16;
    }>(segments, segments));
    return fields >> (iota<U32>() * Bits % 8) & kMask;
  } else {
    const auto field = [=](unsigned lane) {
      const unsigned bit = (index * kLanes32 + lane) * Bits;
      return load<uint32_t>(bytes + bit / 8) >> (bit % 8);
    };
    return U32{field(0), field(1), field(2), field(3)} & kMask;
  }
}

// The same for kLanes16 fields, one for each 16-bit lane.
template <int Bits>
RINGMILL_INLINE U16 get_short_fields(const uint8_t* bytes, int index) {
  if constexpr (Bits == 16) {
    return load<U16>(bytes + index * kVectorBytes);
  } else if constexpr (kHasByteShuffle && Bits + 8 - std::gcd(Bits, 8) <= 16) {
    // Each field lies within two bytes. A segment gets the words that hold its eight fields, and
    // each lane the bytes of its own. A product then moves the field to the top of the lane.
    const U32 all = load<U32>(bytes + index * (Bits * kLanes16 / 8));
    const U8 segments = U8(shuffle<[](int i) { return i / 4 * Bits / 4 + i % 4; }>(all, all));
    const U16 fields = U16(shuffle<[](int i) {
      return i / 16 * 16 + i / 2 * Bits / 8 - i / 16 * Bits / 4 * 4 + i % 2;
    }>(segments, segments));
    const U16 factors = splat<U16>(1 << (16 - Bits)) >> (iota<U16>() * splat<U16>(Bits) % 8);
    return fields * value_barrier(factors) >> (16 - Bits);
  } else {
    constexpr uint32_t kMask = (1 << Bits) - 1;
    const U32 pairs = get_fields<2 * Bits>(bytes, index);
    return U16((pairs & kMask) | (pairs << (16 - Bits) & kMask << 16));
  }
}

// Writes kLanes32 fields, from field number kLanes32 * index on. Requires each lane below 2^Bits.
// It may overwrite the bytes after them, but only within bytes[0, size).
template <int Bits>
RINGMILL_INLINE void put_fields(uint8_t* bytes, int size, int index, U32 fields) {
  static_assert(Bits % 2 == 0 && Bits < 32, "four fields must fill whole bytes");
  // First pack each segment's four fields into its lowest kPackedBytes bytes.
  constexpr int kPackedBytes = Bits / 2;
  U64 segments = (U64(fields) & UINT32_MAX) | U64(fields) >> 32 << Bits;
  if constexpr (Bits % 4 == 0 && kHasByteShuffle) {
    // A unit is a field, or else a pair of them, and it fills kFull whole bytes.
    constexpr int kUnit = Bits % 8 == 0 ? 4 : 8, kFull = Bits * kUnit / 32;
    const U8 units = kUnit == 4 ? U8(fields) : U8(segments);
    segments = U64(
        shuffle<[](int i) { return i / 16 * 16 + (i % 16 / kFull * kUnit + i % 16 % kFull) % 16; }>(
            units, units));
  } else {
    const U64 upper = shuffle<[](int i) { return i | 1; }>(segments, segments);
    segments = shuffle<[](int i) { return i % 2 * kLanes64 + i; }>(segments | upper << (2 * Bits),
                                                                   segments >> (64 - 2 * Bits));
  }
#ifdef RINGMILL_HAS_MASKED_STORE
  // Close the gaps between the segments, and store them at once.
  if constexpr (kPackedBytes % 2 == 0) {
    using As = std::conditional_t<kPackedBytes % 4 == 0, U32, U16>;
    constexpr int kFull = kPackedBytes / sizeof(Lane<As>), kSegmentLanes = kLanesOf<As> / 4;
    const As joined = shuffle<[](int i) {
      return (i / kFull * kSegmentLanes + i % kFull) % (4 * kSegmentLanes);
    }>(As(segments), As(segments));
    return store_low_words(bytes + 4 * kPackedBytes * index, kPackedBytes, joined);
  }
#endif
  [&]<int... Segment>(std::integer_sequence<int, Segment...>) __attribute__((always_inline)) {
    const auto put = [=](int at, auto segment) __attribute__((always_inline)) {
      if (at + 16 <= size) return store(bytes + at, segment);
      const uint64_t halves[2] = {segment[0], segment[1]};
      std::memcpy(bytes + at, &halves[0], std::min(kPackedBytes, 8));
      if constexpr (kPackedBytes > 8) std::memcpy(bytes + at + 8, &halves[1], kPackedBytes - 8);
    };
    (put((index * kLanes32 / 4 + Segment) * kPackedBytes,
         __builtin_shufflevector(segments, segments, 2 * Segment, 2 * Segment + 1)),
     ...);
  }
  (std::make_integer_sequence<int, kLanes32 / 4>());
}

}  // namespace ringmill::RINGMILL_TARGET
