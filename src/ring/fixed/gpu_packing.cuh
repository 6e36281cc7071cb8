// Moves polynomials between global memory and the registers of a PolyGroup. poly.hpp describes
// these functions. Each thread's coefficients fill whole bytes, so the threads need not exchange
// any.
#pragma once

#include "ring/fixed/polynomial.hpp"

namespace ringmill::fixed::inline cuda {

// One thread's part of a packed polynomial. It is loaded and stored in the widest units that divide
// its size.
template <int Size>
struct ThreadBytes {
  static constexpr int kUnit = std::min(Size & -Size, 16);
  struct alignas(kUnit) Unit {
    uint32_t words[kUnit < 4 ? 1 : kUnit / 4];
  };

  RINGMILL_DEVICE void get(const uint8_t* bytes, int rank) {
    const uint8_t* mine = warp::global(bytes + Size * rank);
    RINGMILL_UNROLL
    for (int i = 0; i < Size / kUnit; ++i) {
      if constexpr (kUnit == 2) {
        words[i / 2] |= uint32_t{reinterpret_cast<const uint16_t*>(mine)[i]} << (i % 2 * 16);
      } else {
        const Unit unit = reinterpret_cast<const Unit*>(mine)[i];
        RINGMILL_UNROLL
        for (int w = 0; w < kUnit / 4; ++w) words[i * kUnit / 4 + w] = unit.words[w];
      }
    }
  }

  // Cuts the words out of the aligned ones around them. Each byte that it uses is loaded once.
  RINGMILL_DEVICE void get_unaligned(const uint8_t* bytes, int rank) {
    static_assert(Size % 4 == 0);
    const uint32_t skew = reinterpret_cast<uintptr_t>(bytes) % 4;
    const auto* aligned =
        reinterpret_cast<const uint32_t*>(warp::global(bytes - skew + Size * rank));
    RINGMILL_UNROLL
    for (int w = 0; w <= Size / 4; ++w) words[w] = aligned[w];
    RINGMILL_UNROLL
    for (int w = 0; w < Size / 4; ++w)
      words[w] = warp::byte_perm(words[w], words[w + 1], 0x3210 + 0x1111 * skew);
  }

  RINGMILL_DEVICE void put(uint8_t* bytes, int rank) const {
    uint8_t* mine = warp::global(bytes + Size * rank);
    RINGMILL_UNROLL
    for (int i = 0; i < Size / kUnit; ++i) {
      if constexpr (kUnit == 2) {
        reinterpret_cast<uint16_t*>(mine)[i] = words[i / 2] >> (i % 2 * 16);
      } else {
        Unit unit;
        RINGMILL_UNROLL
        for (int w = 0; w < kUnit / 4; ++w) unit.words[w] = words[i * kUnit / 4 + w];
        reinterpret_cast<Unit*>(mine)[i] = unit;
      }
    }
  }

  uint32_t words[Size / 4 + 1] = {};
};

template <class R, int Width, Domain D, int Size>
RINGMILL_DEVICE Polynomial<R, D> fields_of(const ThreadBytes<Size>& packed) {
  Polynomial<R, D> x;
  RINGMILL_UNROLL
  for (int i = 0; i < kWords<R>; ++i) {
    const int word = i * Width / 32, shift = i * Width % 32;
    uint32_t field = packed.words[word] >> shift;
    if (shift + Width > 32) field |= packed.words[word + 1] << (-shift & 31);
    x.words[i] = field & ((uint64_t{1} << Width) - 1);
  }
  return x;
}

template <class R, int Width, int Period = R::n, Domain D = Domain::coefficients>
RINGMILL_DEVICE Polynomial<R, D> unpack(const uint8_t* bytes) {
  ThreadBytes<kWords<R> * Width / 8> packed;
  packed.get(bytes, Subwarp<kThreads<R>>::rank() & (Period / kWords<R> - 1));
  return fields_of<R, Width, D>(packed);
}

template <class R, int Width>
RINGMILL_DEVICE Poly<R> unpack_unaligned(const uint8_t* bytes) {
  ThreadBytes<kWords<R> * Width / 8> packed;
  packed.get_unaligned(bytes, Subwarp<kThreads<R>>::rank());
  return fields_of<R, Width, Domain::coefficients>(packed);
}

template <int Width, class R, Domain D>
requires(D != Domain::scaled_ntt) RINGMILL_DEVICE
    void pack(uint8_t* bytes, const Polynomial<R, D>& x) {
  ThreadBytes<kWords<R> * Width / 8> packed;
  RINGMILL_UNROLL
  for (int i = 0; i < kWords<R>; ++i) {
    const int word = i * Width / 32, shift = i * Width % 32;
    packed.words[word] += Bits(x.words[i]) << shift;
    if (shift + Width > 32) packed.words[word + 1] = Bits(x.words[i]) >> (-shift & 31);
  }
  packed.put(bytes, Subwarp<kThreads<R>>::rank());
}

template <class R, Domain D = Domain::coefficients>
RINGMILL_DEVICE Polynomial<R, D> read(const uint8_t* bytes) {
  Polynomial<R, D> x = unpack<R, 8 * sizeof(typename R::Storage), R::n, D>(bytes);
  RINGMILL_UNROLL
  for (int32_t& word : x.words) word = static_cast<typename R::Storage>(word);
  return x;
}

template <class R, Domain D>
requires(D != Domain::scaled_ntt) RINGMILL_DEVICE
    void write(uint8_t* bytes, const Polynomial<R, D>& x) {
  static_assert(sizeof(typename R::Storage) == 4);
  pack<32>(bytes, x);
}

// read and write in the striped arrangement of gpu_ntt.cuh, where each thread has every kThreads-th
// group of four words.
template <class R, Domain D>
RINGMILL_DEVICE Polynomial<R, D> read_striped(const uint8_t* bytes) {
  static_assert(sizeof(typename R::Storage) == 4 && R::log_base_degree == 0);
  const auto* vectors =
      warp::global(reinterpret_cast<const warp::Vec16*>(bytes)) + Subwarp<kThreads<R>>::rank();
  Polynomial<R, D> x;
  RINGMILL_UNROLL
  for (int i = 0; i < kWords<R>; i += 4) {
    const warp::Vec16 vector = vectors[i / 4 * kThreads<R>];
    RINGMILL_UNROLL
    for (int w = 0; w < 4; ++w) x.words[i + w] = vector.words[w];
  }
  return x;
}

template <class R>
RINGMILL_DEVICE void write_striped(uint8_t* bytes, const Poly<R>& x) {
  auto* vectors =
      warp::global(reinterpret_cast<warp::Vec16*>(bytes)) + Subwarp<kThreads<R>>::rank();
  RINGMILL_UNROLL
  for (int i = 0; i < kWords<R>; i += 4) {
    vectors[i / 4 * kThreads<R>] = {
        {Bits(x.words[i]), Bits(x.words[i + 1]), Bits(x.words[i + 2]), Bits(x.words[i + 3])}};
  }
}

template <int Period, class R>
RINGMILL_DEVICE Poly<R> sum_of_periods(Poly<R> x) {
  RINGMILL_UNROLL
  for (int32_t& word : x.words) {
    RINGMILL_UNROLL
    for (int apart = Period / kWords<R>; apart < kThreads<R>; apart *= 2)
      word += static_cast<int32_t>(Subwarp<kThreads<R>>::shuffle_xor(word, apart));
  }
  return x;
}

}  // namespace ringmill::fixed::inline cuda
