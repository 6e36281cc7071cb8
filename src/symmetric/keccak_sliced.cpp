// Keccak-f[1600] on the states of keccak_sliced.hpp. It is bound by the vector ports.
#include "symmetric/keccak_sliced.hpp"

#include <array>

#ifdef RINGMILL_X86_AVX2
namespace ringmill::sponge::inline RINGMILL_TARGET {
namespace {

constexpr int kParts = SlicedWord::kParts;

constexpr auto kRoundConstants = [] {
  std::array<SlicedConstant, keccak::kRounds> constants;
  for (int r = 0; r < keccak::kRounds; ++r)
    constants[r] = SlicedConstant(keccak::RoundConstants().of[r]);
  return constants;
}();

// Calls f<0>() to f<Count - 1>().
template <int Count, class F>
RINGMILL_INLINE void unrolled(F f) {
  [&]<int... I>(std::integer_sequence<int, I...>) __attribute__((always_inline)) {
    (f.template operator()<I>(), ...);
  }
  (std::make_integer_sequence<int, Count>());
}

// Part J of a word that is rotated left by `Bits`, where part(j) gives those of the word itself.
template <int Bits, int J, class Part>
RINGMILL_INLINE U64 rotated_part(Part part) {
  constexpr int kFrom = (J - Bits) & (kParts - 1), kBytes = (Bits + kFrom) / kParts % 16;
  const auto x = __m256i(part(kFrom));
  return U64(kBytes == 0 ? x : _mm256_alignr_epi8(x, x, 16 - kBytes));
}

// Keeps the compiler from holding values in registers, which it would only have to spill.
RINGMILL_INLINE void memory_barrier() { asm volatile("" ::: "memory"); }

// Part J of a round's result and of its parities, from the state before it and theta's effect.
template <int J>
RINGMILL_INLINE void round_part(SlicedWord* to, const SlicedWord* from, SlicedState& state,
                                const SlicedConstant& round_constant) {
  U64 parity[5] = {};
  unrolled<5>([&]<int Y>() {
    // Theta, rho and pi: word (X, Y) comes from word (X + 3Y, X).
    U64 plane[5];
    unrolled<5>([&]<int X>() {
      constexpr int kColumn = (X + 3 * Y) % 5, kSource = kColumn + 5 * X;
      plane[X] = rotated_part<keccak::RhoOffsets().of[kSource], J>(
          [&](int j) { return from[kSource].parts[j] ^ state.effect[kColumn].parts[j]; });
    });
    // Chi and iota.
    RINGMILL_UNROLL
    for (int x = 0; x < 5; ++x) {
      U64 part = plane[x] ^ (~plane[(x + 1) % 5] & plane[(x + 2) % 5]);
      if (x == 0 && Y == 0) part ^= load<U64>(round_constant.bytes[J]);
      to[x + 5 * Y].parts[J] = part;
      parity[x] = value_barrier(parity[x] ^ part);
    }
  });
  RINGMILL_UNROLL
  for (int x = 0; x < 5; ++x) state.parity[x].parts[J] = parity[x];
  memory_barrier();
}

}  // namespace

[[gnu::flatten]] void permute(SlicedState& state) {
  SlicedWord *from = state.words, *to = state.between;
  for (int x = 0; x < 5; ++x) {
    SlicedWord parity = from[x];
    RINGMILL_UNROLL
    for (int y = 1; y < 5; ++y) parity ^= from[x + 5 * y];
    unrolled<kParts>([&]<int J>() { state.parity[x].parts[J] = parity.parts[J]; });
  }
  for (const SlicedConstant& round_constant : kRoundConstants) {
    unrolled<kParts>([&]<int J>() {
      RINGMILL_UNROLL
      for (int x = 0; x < 5; ++x) {
        state.effect[x].parts[J] =
            state.parity[(x + 4) % 5].parts[J] ^
            rotated_part<1, J>([&](int j) { return state.parity[(x + 1) % 5].parts[j]; });
      }
    });
    memory_barrier();
    unrolled<kParts>([&]<int J>() { round_part<J>(to, from, state, round_constant); });
    std::swap(from, to);
  }
}

}  // namespace ringmill::sponge::inline RINGMILL_TARGET
#endif
