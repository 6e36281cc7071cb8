// A Round of one seat, since a product fills the lanes by itself. The product with h goes through
// two 30-bit primes, and the three small ones through 16-bit transforms modulo 3329. CT: leaks
// nothing.
#pragma once

#include "ring/methods/convolver.hpp"
#include "ring/mod2048/cpu_product.hpp"
#include "schemes/ntru_mls/signatures.hpp"

namespace ringmill::RINGMILL_TARGET::mls {

class Round {
 public:
  static constexpr int kSeats = 1;

  struct Plan {
    Plan(const Set& set, const Ring& ring, int device, bool signing, uint32_t ledger_size,
         Needs& needs)
        : ntt(ring, device), prepared_size(signing ? CyclicRing::prepared_size(set.n) : 0) {
      needs.hand = 8;
      needs.desk_bytes = ledger_size;
      needs.fast_words = 2 * ntt.words;
      room = needs.take(sizeof(Room));
      prepared = needs.take(3 * prepared_size);
    }

    Convolver ntt;
    size_t prepared_size;
    uint32_t room, prepared;
  };

  Round(const Plan& plan, const Set& set, const Post& post)
      : plan_(plan),
        set_(set),
        post_(post),
        room_(*post.at<Room>(plan.room)),
        ring_(set.n, scratch_) {}

  template <bool Secret>
  void load(const DenseKey& key) {
    plan_.ntt.forward(of_h(), Convolver::Side::fixed, 1,
                      [&](int /*row*/, int i) { return get(key.h + i); });
    for (int k = 0; Secret && k < 3; ++k) {
      ring_.generate(room_.a.coefficients, [&](int i) { return key.small[k][i]; });
      ring_.prepare_small(prepared(k), room_.a.coefficients);
    }
  }

  void attempt(Seat* seats, int /*count*/, const Note* notes) {
    const Set set = set_;
    const Note& note = notes[seats->message];
    uint32_t *s = room_.s, *t = room_.t;
    int16_t *a = room_.a.coefficients, *af = room_.af.coefficients, *ag = room_.ag.coefficients;
    Word broken = {};
    stream(s, round_up(set.n, kLanes * salsa20::kWords), as_key(note.key), seats->attempt);
    times_h([&](int i) {
      const Word word = get(s + i), s0 = masked(set, word, challenge_at(note, 0, i));
      broken |= unusable(word, set.masks) & within(i);
      put(s + i, s0);
      return s0;
    });
    team::each(set.n, [&](int i) {
      put(t + i, product_at(i));
      put_halves(a + i, trit_of(challenge_at(note, 1, i) - get(t + i)) & within(i));
    });
    ring_.multiply_small_prepared(a, a, prepared(kInverse));
    for (int v = 0; v < ring_.vectors; ++v) {  // 3 * 512 + 1 makes it positive
      const I16 raised = room_.a.vectors()[v] + 1537;
      room_.a.vectors()[v] = raised - 3 * mul_high(raised, splat<I16>(0x5556)) - 1;
    }
    ring_.multiply_small_prepared(af, a, prepared(kF));
    ring_.multiply_small_prepared(ag, a, prepared(kG));
    team::each(set.n, [&](int i) {
      const Word step = 3 * get_halves(af + i), s0 = get(s + i);
      broken |= within(i) & (misstep(s0, step, set.s_margin, set.s_bound()) |
                             misstep(get(t + i), get_halves(ag + i), set.t_margin, set.t_bound()));
      put(s + i, s0 + step);
    });
    tally(&seats->faults, broken >> 31);
  }

  void encode(int /*seat*/, const Note& note, uint8_t* out) {
    const uint32_t* fields = room_.s;
    team::generate(room_.s, set_.n, [&](int i) {
      return field_of(set_, get(fields + i), challenge_at(note, 0, i));
    });
    pack_fields(out, set_.n, set_.q_bits - 1, [=](int i) { return fields[i]; });
  }

  template <class Signature>
  void verify(Seat* seats, int /*count*/, const Note* notes, Signature signature) {
    const Set set = set_;
    const Note& note = notes[seats->message];
    const uint8_t* bytes = signature(0);
    if (bytes == nullptr) return;
    uint32_t* fields = room_.s;
    Word broken = {};
    for (int i = 0, size = set.signature_size(); i < set.n; ++i)
      fields[i] = field_at(bytes, size, set.q_bits - 1, i);
    times_h([&](int i) {
      const Word s = s_of(set, get(fields + i), challenge_at(note, 0, i));
      broken |= excess(s, set.s_bound()) & within(i);
      return s;
    });
    team::each(set.n, [&](int i) {
      broken |= mismatch(set, product_at(i), challenge_at(note, 1, i)) & within(i);
    });
    tally(&seats->faults, broken >> 31);
  }

 private:
  struct Room {
    Poly a, af, ag;
    uint32_t s[1024], t[kCapacity];
  };

  RINGMILL_INLINE Word within(int i) const {
    return Word(indices(i) < static_cast<uint32_t>(set_.n));
  }
  RINGMILL_INLINE static void put_halves(int16_t* at, Word word) {
    put_bytes(reinterpret_cast<uint8_t*>(at), 2, word);
  }
  RINGMILL_INLINE static Word get_halves(const int16_t* at) {
    return (widen(reinterpret_cast<const uint16_t*>(at)) ^ 0x8000) - 0x8000;
  }

  uint32_t* of_h() const { return post_.fast + plan_.ntt.words; }
  void* prepared(int k) const {
    return post_.at<uint8_t>(plan_.prepared) + k * plan_.prepared_size;
  }

  template <class F>
  RINGMILL_INLINE void times_h(F f) const {
    plan_.ntt.forward(post_.fast, Convolver::Side::moving, 1,
                      [&](int /*row*/, int i) { return f(i); });
    plan_.ntt.multiply(post_.fast, of_h());
  }
  RINGMILL_INLINE Word product_at(int i) const {
    return centre_mod_q(set_, plan_.ntt.integer(post_.fast, 0, i));
  }

  const Plan& plan_;
  const Set& set_;
  const Post& post_;
  Room& room_;
  Scratch scratch_;
  CyclicRing ring_;
};

}  // namespace ringmill::RINGMILL_TARGET::mls
