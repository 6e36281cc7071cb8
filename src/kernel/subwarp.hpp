// Subwarp<Threads>: the group of threads that works on one item. On a GPU it is `Threads` adjacent
// lanes of a warp, like a logical warp in CUB. On the CPU it is one thread and its vector lanes.
// team.hpp explains the model, and the CPU's version below documents each function.
//
// On a GPU, all subwarps of a warp must reach each collective call together.
#pragma once

#include "base/ct.hpp"
#include "kernel/backend.hpp"
#ifndef RINGMILL_ON_CPU
#include "kernel/warp_cursor.cuh"
#endif

namespace ringmill::RINGMILL_TARGET {

// Returns the same table, but on the CPU hides its contents from the compiler. Vectors are then
// loaded from it, which is free, and not built from constants, which takes a shuffle each.
template <class T>
RINGMILL_KERNEL_FN const T& opaque(const T& table) {
  const T* address = &table;
#ifdef RINGMILL_ON_CPU
  asm("" : "+r"(address));
#endif
  return *address;
}

#ifdef RINGMILL_ON_CPU

template <int Threads>
struct Subwarp {
  // In an array of 32-bit words, a thread's Words start at rank(), rank() + kStep, and so on.
  static constexpr int kStep = kLanes32;
  RINGMILL_INLINE static int rank() { return 0; }
  RINGMILL_INLINE static bool is_leader() { return true; }

  // The subwarp's index in its team, the number of subwarps there, and whether task k falls to this
  // one if the team's subwarps take tasks in turn.
  RINGMILL_INLINE static int index() { return 0; }
  RINGMILL_INLINE static int count() { return 1; }
  RINGMILL_INLINE static bool owns(int /*k*/) { return true; }

  // The index of each lane of a Word that starts at `first`.
  RINGMILL_INLINE static U32 indices(uint32_t first) { return iota<U32>() + first; }

  // Gives each lane of this thread a record of `Size` words, so that words[w] holds word w of each.
  // The records lie end to end, aligned to 8 bytes.
  template <int Size>
  RINGMILL_INLINE static void read_records(U32 (&words)[Size], const uint8_t* records) {
    RINGMILL_UNROLL
    for (int at = 0; at < Size; at += kLanes32) {
      U32 tile[kLanes32];
      RINGMILL_UNROLL
      for (int l = 0; l < kLanes32; ++l) tile[l] = load<U32>(records + 4 * (Size * l + at));
      transpose(tile);
      RINGMILL_UNROLL
      for (int w = 0; w < kLanes32; ++w) {
        if (at + w < Size) words[at + w] = tile[w];
      }
    }
  }

  // Collective. Makes each thread's writes visible to the others.
  RINGMILL_INLINE static void sync() {}

  // Collective. The bitwise or of all lanes, and their sum.
  template <class Word>
  RINGMILL_INLINE static uint32_t any_bits(Word word) {
    return or_lanes(word);
  }
  RINGMILL_INLINE static uint32_t sum(I32 word) {
    uint32_t total = 0;
    for (int l = 0; l < kLanes32; ++l) total += word[l];
    return total;
  }

  // Collective. Whether the flag, which must be public, is set in any subwarp of the warp. A branch
  // on the result keeps those together.
  RINGMILL_INLINE static bool warp_any(bool flag) { return flag; }

  // Collective. These two take any alignment, and do not sync.
  RINGMILL_INLINE static void copy(uint8_t* to, const uint8_t* from, uint32_t size) {
    std::memcpy(to, from, size);
  }
  RINGMILL_INLINE static void zero(uint8_t* to, uint32_t size) { std::memset(to, 0, size); }

  // A copy of at most `Max` bytes. On a GPU, all of its loads are in flight together.
  template <int Max>
  RINGMILL_INLINE static void copy_short(uint8_t* to, const uint8_t* from, uint32_t size) {
    std::memcpy(to, from, size);
  }

  // Collective. Compares in constant time. Addresses and size must be multiples of 16.
  RINGMILL_INLINE static ct::Mask equal(const uint8_t* a, const uint8_t* b, uint32_t size) {
    U64 difference = {};
    uint32_t at = 0;
    for (; at + kVectorBytes <= size; at += kVectorBytes)
      difference |= load<U64>(a + at) ^ load<U64>(b + at);
    for (; at < size; at += 8) difference |= load<uint64_t>(a + at) ^ load<uint64_t>(b + at);
    return ct::is_zero(or_lanes(difference));
  }

  // Calls f(i) for each index below `count`, on one of the threads.
  template <class F>
  RINGMILL_INLINE static void each(int count, F f) {
    for (int i = 0; i < count; ++i) f(i);
  }

  // Calls f(i) for the first index of each Word of 32-bit lanes below `count`.
  template <class F>
  RINGMILL_INLINE static void each_word(int count, F f) {
    for (int i = 0; i < count; i += kStep) f(i);
  }

  RINGMILL_INLINE static void prefetch(const uint8_t* /*bytes*/, uint32_t /*size*/) {}

  // By one thread.
  RINGMILL_INLINE static void atomic_min(uint64_t* least, uint64_t value) {
    *least = value < *least ? value : *least;
  }
};

#else

template <int Threads>
struct Subwarp {
  static constexpr int kStep = Threads;
  RINGMILL_DEVICE static int rank() { return block::thread() & (Threads - 1); }
  RINGMILL_DEVICE static bool is_leader() { return rank() == 0; }
  RINGMILL_DEVICE static int index() { return block::thread() / Threads; }
  RINGMILL_DEVICE static int count() { return block::size() / Threads; }
  RINGMILL_DEVICE static bool owns(int k) { return k % count() == index(); }
  RINGMILL_DEVICE static void sync() { warp::sync(); }
  RINGMILL_DEVICE static uint32_t indices(uint32_t first) { return first; }

  template <int Size>
  RINGMILL_DEVICE static void read_records(uint32_t (&words)[Size], const uint8_t* records) {
    RINGMILL_UNROLL
    for (int w = 0; w < Size; w += 2) {
      const uint64_t pair = reinterpret_cast<const uint64_t*>(records)[w / 2];
      words[w] = static_cast<uint32_t>(pair), words[w + 1] = pair >> 32;
    }
  }

  RINGMILL_DEVICE static uint32_t any_bits(uint32_t word) {
    return Threads == 32 ? warp::reduce_or(word)
                         : reduce(word, [](uint32_t a, uint32_t b) { return a | b; });
  }

  RINGMILL_DEVICE static uint32_t sum(uint32_t word) {
    return Threads == 32 ? warp::reduce_add(word)
                         : reduce(word, [](uint32_t a, uint32_t b) { return a + b; });
  }

  template <class Combine>
  RINGMILL_DEVICE static uint32_t reduce(uint32_t word, Combine combine) {
    RINGMILL_UNROLL
    for (int distance = 1; distance < Threads; distance *= 2)
      word = combine(word, shuffle_xor(word, distance));
    return word;
  }

  // Collective. Returns the word of the thread whose rank is this one's xor `bits`.
  RINGMILL_DEVICE static uint32_t shuffle_xor(uint32_t word, int bits) {
    return warp::shuffle(word, block::thread() ^ bits);
  }

  RINGMILL_DEVICE static bool warp_any(bool flag) { return warp::ballot(flag) != 0; }

  RINGMILL_DEVICE static void copy(uint8_t* __restrict__ to, const uint8_t* __restrict__ from,
                                   uint32_t size) {
    const auto target = reinterpret_cast<uintptr_t>(to), source = reinterpret_cast<uintptr_t>(from);
    if ((target | source | size) % sizeof(warp::Vec16) == 0) {
      return each(size / sizeof(warp::Vec16), [=](int i) {
        reinterpret_cast<warp::Vec16*>(to)[i] = reinterpret_cast<const warp::Vec16*>(from)[i];
      });
    }
    // The middle is written as aligned vectors, each cut from five aligned words of the source. A
    // head and a tail of at least four bytes go byte by byte, so no load leaves the source.
    const uint32_t head = size < 40 ? size : 4 + (-(target + 4) & 15), skew = (source + head) & 3;
    const uint32_t vectors = size < 40 ? 0 : (size - head - 4) / 16;
    const auto* aligned = reinterpret_cast<const uint32_t*>(from + head - skew);
    each(vectors, [=](int i) {
      warp::Vec16 vector;
      RINGMILL_UNROLL
      for (int w = 0; w < 4; ++w)
        vector.words[w] =
            warp::byte_perm(aligned[4 * i + w], aligned[4 * i + w + 1], 0x3210 + 0x1111 * skew);
      reinterpret_cast<warp::Vec16*>(to + head)[i] = vector;
    });
    each(size - 16 * vectors, [=](uint32_t i) {
      const uint32_t at = i < head ? i : i + 16 * vectors;
      to[at] = from[at];
    });
  }

  template <int Max>
  RINGMILL_DEVICE static void copy_short(uint8_t* to, const uint8_t* from, uint32_t size) {
    uint8_t bytes[ceil_div(Max, Threads)];
    RINGMILL_UNROLL
    for (uint32_t k = 0, i = rank(); k < sizeof bytes; ++k, i += Threads)
      bytes[k] = i < size ? from[i] : 0;
    RINGMILL_UNROLL
    for (uint32_t k = 0, i = rank(); k < sizeof bytes; ++k, i += Threads) {
      if (i < size) to[i] = bytes[k];
    }
  }

  RINGMILL_DEVICE static void zero(uint8_t* to, uint32_t size) {
    each(size, [=](int i) { to[i] = 0; });
  }

  RINGMILL_DEVICE static ct::Mask equal(const uint8_t* a, const uint8_t* b, uint32_t size) {
    uint32_t difference = 0;
    each(size / sizeof(warp::Vec16), [&](int i) {
      const auto x = reinterpret_cast<const warp::Vec16*>(a)[i];
      const auto y = reinterpret_cast<const warp::Vec16*>(b)[i];
      RINGMILL_UNROLL
      for (int w = 0; w < 4; ++w) difference |= x.words[w] ^ y.words[w];
    });
    return ct::is_zero(any_bits(difference));
  }

  template <class F>
  RINGMILL_DEVICE static void each(int count, F f) {
    for (int i = rank(); i < count; i += Threads) f(i);
  }

  template <class F>
  RINGMILL_DEVICE static void each_word(int count, F f) {
    each(count, f);
  }

  RINGMILL_DEVICE static void prefetch(const uint8_t* bytes, uint32_t size) {
    RINGMILL_ROLLED
    for (uint32_t at = 128 * rank(); at < size; at += 128 * Threads) warp::prefetch(bytes + at);
  }

  RINGMILL_DEVICE static void atomic_min(uint64_t* least, uint64_t value) {
    warp::atomic_min(least, value);
  }
};

#endif

using Warp = Subwarp<32>;

}  // namespace ringmill::RINGMILL_TARGET
