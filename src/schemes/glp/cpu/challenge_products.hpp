// The products s1 c and s2 c of GLP's signing, on the CPU.
//
// The challenge c of a rejected attempt is secret, so its few terms cannot be applied as shifts, as
// verification does. One product with s1 + 128 s2 goes through the NTT instead. CT: leaks nothing.
#pragma once

#include "schemes/glp/work.hpp"

namespace ringmill::glp::inline RINGMILL_TARGET {

class ChallengeProducts {
 public:
  static constexpr int kMaxRows = 8;  // the most slots that for_each takes

  // Adds this class's memory to the config. Its part of TeamContext::shared comes last.
  static void reserve(TeamConfig& config, const NttMultiplier& ntt) {
    config.fast_words += ntt.buffer_words;
  }

  ChallengeProducts(const WorkBase& work, const TeamContext& context)
      : work_(work), context_(context) {}

  // Collective, and ends with a sync. Calls f(slot, segment, product) on a Warp for each Segment of
  // `count` slots, where product(i) gives the SecretProducts at index i. key_of(slot) is the slot's
  // secret key, and hash_of(slot) the hash that stands for its c.
  template <class Key, class Hash, class F>
  void for_each(int count, Key key_of, Hash hash_of, F f) {
    const NttMultiplier& ntt = work_.ntt;
    const uint32_t p = work_.params.p;
    uint32_t* x = work_.product_buffer(context_);
    work_.for_each_group(count, [&](int first, int rows) {
      compute_key_ntt(rows, [&](int r) { return key_of(first + r); });
      compute_c_ntt(x, rows, [&](int r) { return hash_of(first + r); });
      ntt.multiply_modulo_q(x, work_.key_buffer(context_));
      ntt.for_each_product(x, 0, rows, [&](int r, Segment segment, auto product) {
        f(first + r, segment, [=](Index i) {
          // |s1 c| and |s2 c| are at most 32, so this is (s1 c + 32) + 128 (s2 c + 32).
          const Word both = reduce_once(product(i) + 129 * kWeight, p);
          return SecretProducts{(both & 127) - kWeight, (both >> 7) - kWeight};
        });
      });
    });
  }

 private:
  // Fills key_buffer with the NTT of s1 + 128 s2 for each row, unless it has those already.
  template <class Key>
  void compute_key_ntt(int rows, Key key_of) {
    bool is_loaded = true;
    for (int r = 0; r < rows; ++r) is_loaded &= r < loaded_rows_ && keys_[r] == key_of(r);
    if (is_loaded) return;
    for (int r = 0; r < rows; ++r) keys_[r] = key_of(r);
    loaded_rows_ = rows;
    work_.ntt.forward<Operand::reused>(work_.key_buffer(context_), rows, [&](int r, int i) {
      return get_secret(keys_[r], i) + (get_secret(keys_[r], work_.params.n + i) << 7);
    });
  }

  // Expands hashes to challenges, and writes their NTTs to x.
  template <class Hash>
  void compute_c_ntt(uint32_t* x, int rows, Hash hash_of) {
    const CoefficientParams params = work_.params;
    const int length = params.n < 512 ? params.n : 512, words = length / 16;
    for (int r = 0; r < rows; ++r) {
      const auto field = [&](int j) {
        const ChallengeTerm term = challenge_term(params, hash_of(r), j);
        return (1 + 2 * term.negative) << (term.index % 16 * 2);
      };
      for (int w = 0; w < words; ++w)
        fields_[r][w] = words == kWeight ? field(w) : field(2 * w) | field(2 * w + 1);
    }
    work_.ntt.forward<Operand::in_place>(x, rows, [&](int r, int i) {
      return i < length ? (get_bit_pairs(reinterpret_cast<const uint8_t*>(fields_[r]), i) ^ 2) - 2
                        : Word{};
    });
  }

  const WorkBase& work_;
  const TeamContext& context_;
  const uint8_t* keys_[kMaxRows] = {};  // those in key_buffer
  int loaded_rows_ = 0;
  // The challenges, with 16 coefficients to a word in 2-bit two's complement.
  uint32_t fields_[kMaxRows][kWeight] = {};
};

}  // namespace ringmill::glp::inline RINGMILL_TARGET
