// Signing. The challenge of a rejected attempt is secret too, so s c goes through the transform: as
// one product, of s1 + 128 s2.
// CT: shows a message's length, whether a key is well formed, and which attempts are accepted.
#pragma once

#include "schemes/common/rejection.hpp"
#include "schemes/glp/common.hpp"

namespace ringmill::RINGMILL_TARGET::glps {

RINGMILL_TEAM Word mask_of(const Numbers& set, Word word) {
  return mul_high(word, set.masks.size) - set.mask_bound;
}

class Sign : public Products {
 public:
  static constexpr int kSeats = kOnGpu ? 128 : 8;  // the lanes that hash

  Sign(const Set& set, const Ring& ring, int device)
      : Products(set, ring, device, warps()),
        seats_(kOnGpu ? std::clamp((1 << 16) / set.n, kMaxGroup, warps() * kLanes / 2) : kSeats) {
    needs.hand = 8 * seats_;
    needs.fast_words += ntt.words;
    needs.helpers = helpers_for(set.mean_attempts, ntt.group, 4 * set.mean_attempts * set.effort());
    needs.desk_bytes = sizeof(Desk);
    notes_ = needs.take(sizeof(Note) * needs.hand);
    hashes_ = needs.take(sizeof(sha512::Digest) * seats_);
    rows_ = needs.take(sizeof(uint32_t) * 3 * set.n * seats_);
    commitments_ = needs.take(set.commitment_size() * seats_);
    codes_ = needs.take(set.n * (kOnGpu ? needs.threads / kLanes : 1));
  }

  RINGMILL_TEAM void operator()(const Job& job, const Post& post) const {
    // Attempts of one message share only the time of its hash, which counts if it is long.
    const bool is_long = job.columns[kInput][0].size > 16U * set.n;
    const int burst = is_long ? 8 : post.helpers > 1 ? ntt.group : kOnGpu ? 4 : 2;
    Attempts attempts = {*this, job, post};
    load_constant(post);
    Sampler<Attempts, kSeats>(
        attempts, job, post, {seats_, burst, static_cast<uint32_t>(set.escape_slots), kMaxAttempts})
        .sign_all();
  }

 private:
  // The code of a round outgrows a GPU's instruction cache, so many warps had best keep in step.
  // Two blocks of eight are the fastest, where there is shared memory for them.
  static int warps() { return shared_bytes() >= 220 << 10 ? 8 : 4; }

  struct Desk {
    Ledger<kSeats> ledger;
    uint32_t challenges[kMaxGroup][kWeight];  // of a group, as 2-bit fields in two's complement
  };

  struct Note {
    sha512::Digest key, seed;
    bool admitted;
  };

  struct Attempts {
    RINGMILL_TEAM void prepare(uint64_t hand_first, int count) {
      first = hand_first;
      hash_chains(count, [&](int m, int step) -> sha512::Text {
        Note& note = notes()[m];
        const Row key = job.key(first + m), message = job.columns[kInput][first + m];
        if (step == 0)
          note.admitted = message.size != kBadSize && has_seed(job, first + m) && is_key(key);
        if (step == 2 || !note.admitted) return {};
        if (step == 0) return {&note.key, {{message.data, message.size}}};
        return {&note.key,
                {w.set.sign_label.part(),
                 {key.data, key.size},
                 seed_of(job, first + m, note.seed),
                 {note.key.bytes, sha512::kDigestSize}}};
      });
    }

    RINGMILL_TEAM bool admits(int message) const { return notes()[message].admitted; }
    RINGMILL_TEAM static bool may_share(int /*message*/, int /*other*/) { return true; }

    RINGMILL_TEAM bool run(Seat* seats, int count) {
      w.each_group(count, [&](int s, int rows) { commit_to_masks(seats, s, rows); });
      hash_chains(count, [&](int s, int step) -> sha512::Text {
        if (step != 0) return {};
        const Row message = job.columns[kInput][first + seats[s].message];
        return {hash(s),
                {{commitment(s), static_cast<uint64_t>(w.set.commitment_size())},
                 {message.data, message.size}}};
      });
      w.each_group(count, [&](int s, int rows) { respond(seats, s, rows); });
      return true;
    }

    RINGMILL_TEAM void encode(int seat, uint8_t* out, int task) const {
      if (!squad::takes(task)) return;
      const Numbers set = w.set;
      const int n = set.n, size = set.z_size, codes_at = w.set.codes_at(),
                escapes_at = w.set.escapes_at();
      const uint32_t* z = row(seat);
      auto* codes = post.at<uint8_t>(w.codes_) + squad::number() * n;
      squad::Stretch{0, n}.sweep(
          [&](Index i) {
            return Three{get_own(z + i), get_own(z + n + i), get_own(z + 2 * n + i)};
          },
          [&](Index i, const Three& x) {
            put_bytes(out + kHashSize + i * size, size, x.first);
            put_bytes(codes + i, 1,
                      code_of(set, subtract(x.w, residue_of(set, x.second), set.p), x.w));
          });
      const int area = set.escape_slots * size;
      const uint8_t* filler = commitment(seat) + w.set.commitment_size() - area;
      squad::each_one(area, [&](int i) { out[escapes_at + i] = filler[i]; });
      squad::each_one(kHashSize, [&](int i) { out[i] = hash(seat)->bytes[i]; });
      squad::sync();
      ct::declassify(codes, n);  // they are part of the signature
      squeeze_codes(out + codes_at, codes, n);
      const auto weight = [=](int i) {
        const auto* words = reinterpret_cast<const uint32_t*>(codes) + 4 * i;
        return popcount(escapes_in(words[0] | words[1] << 2 | words[2] << 4 | words[3] << 6));
      };
      each_ranked(n / 16, weight, [&](int i, uint32_t slot) {
        for (int k = 16 * i; k < 16 * i + 16; ++k) {
          if (codes[k] != kEscape) continue;
          for (int b = 0; b < size; ++b)
            out[escapes_at + slot * size + b] = static_cast<uint8_t>(z[n + k] >> (8 * b));
          ++slot;
        }
      });
      squad::sync();
    }

    const Sign& w;
    const Job& job;
    const Post& post;
    uint64_t first = 0;
    bool has_key = false;  // the spectrum of the job's one key

    struct Three {
      Word first, second, w;
    };

    RINGMILL_TEAM Note* notes() const { return post.at<Note>(w.notes_); }
    RINGMILL_TEAM sha512::Digest* hash(int seat) const {
      return post.at<sha512::Digest>(w.hashes_) + seat;
    }
    RINGMILL_TEAM uint8_t* commitment(int seat) const {
      return post.at<uint8_t>(w.commitments_) + seat * w.set.commitment_size();
    }

    // The stream's words for y1 and y2, which become z1 and z2; and then w.
    RINGMILL_TEAM uint32_t* row(int seat) const {
      return post.at<uint32_t>(w.rows_) + 3 * w.set.n * seat;
    }

    RINGMILL_TEAM bool is_key(Row key) const {
      return key.size == static_cast<uint64_t>(w.set.secret_key_size()) &&
             (job.keys_are_checked() || has_valid_codes(key));
    }

    RINGMILL_TEAM void commit_to_masks(const Seat* seats, int s, int rows) const {
      const Numbers set = w.set;
      uint32_t *x = w.work(post), *first_row = row(s);
      squad::each_stretch(rows, 2 * set.n, [&](int r, squad::Stretch part) {
        stream(row(s + r), part.begin, part.end, as_key(notes()[seats[s + r].message].key),
               seats[s + r].attempt);
      });
      team::sync();
      w.ntt.forward<Side::moving>(x, rows, [&](int r, Index i) {
        return mask_of(set, get_own(first_row + 3 * set.n * r + i));
      });
      w.ntt.multiply_modulo_q(x, w.of_a(post));
      w.ntt.each_product(x, 0, rows, [&](int r, squad::Stretch part, auto product) {
        uint32_t* y = first_row + 3 * set.n * r;
        uint8_t* bytes = commitment(s + r);
        part.sweep([&](Index i) { return get_own(y + set.n + i); },
                   [&](Index i, Word word) {
                     const Word sum = add(product(i), residue_of(set, mask_of(set, word)), set.p);
                     put_own(y + 2 * set.n + i, sum);
                     commit(set, bytes, i, sum);
                   });
      });
    }

    RINGMILL_TEAM void load_keys(const Seat* seats, int rows) {
      const int n = w.set.n;
      has_key = job.has_one_key();
      w.ntt.forward<Side::fixed>(w.of_key(post), has_key ? w.ntt.group : rows, [&](int r, int i) {
        const uint8_t* key = job.key(has_key ? 0 : first + seats[r].message).data;
        return secret_at(key, i) + (secret_at(key, n + i) << 7);
      });
    }

    RINGMILL_TEAM void transform_challenges(uint32_t* x, int s, int rows) const {
      const Numbers set = w.set;
      auto* fields = reinterpret_cast<Desk*>(post.desk)->challenges;
      const int length = set.n < 512 ? set.n : 512, words = length / 16;
      team::each_one(rows * kWeight, [&](int k) {
        const int r = k / kWeight, word = k % kWeight;
        if (word >= words) return;
        const auto field = [&](int run) {
          const Term term = term_of(set, hash(s + r)->bytes, run);
          return (1 + 2 * term.negative) << (term.place % 16 * 2);
        };
        fields[r][word] = words == kWeight ? field(word) : field(2 * word) | field(2 * word + 1);
      });
      team::sync();
      w.ntt.forward<Side::moving>(x, rows, [=](int r, int i) {
        return i < length ? (bit_pairs(reinterpret_cast<const uint8_t*>(fields[r]), i) ^ 2) - 2
                          : Word{};
      });
    }

    // An escape counts as one fault, and anything else as more than there are slots.
    RINGMILL_TEAM void respond(Seat* seats, int s, int rows) {
      const Numbers set = w.set;
      const int n = set.n;
      uint32_t *x = w.work(post), *first_row = row(s);
      team::prefetch(reinterpret_cast<const uint8_t*>(first_row),
                     static_cast<int>(sizeof(uint32_t)) * 3 * n * rows);
      if (!has_key) load_keys(seats + s, rows);
      transform_challenges(x, s, rows);
      w.ntt.multiply_modulo_q(x, w.of_key(post));
      w.ntt.each_product(x, 0, rows, [&](int r, squad::Stretch part, auto product) {
        uint32_t* y = first_row + 3 * set.n * r;
        Word broken = {}, escaped = {}, least = all(set.masks.least);
        part.sweep(
            [&](Index i) {
              return Three{get_own(y + i), get_own(y + n + i), get_own(y + 2 * n + i)};
            },
            [&](Index i, const Three& v) {
              const Word both = trim(product(i) + 129 * kWeight, set.p);
              const Word z1 = mask_of(set, v.first) + (both & 127) - kWeight,
                         z2 = mask_of(set, v.second) + (both >> 7) - kWeight;
              least = smaller(least, smaller(v.first * set.masks.size, v.second * set.masks.size));
              broken |= excess(z1, set.bound) | excess(z2, set.bound);
              escaped += escapes(set, subtract(v.w, residue_of(set, z2), set.p));
              put_own(y + i, z1), put_own(y + n + i, z2);
            });
        tally(&seats[s + r].faults, escaped + ((broken | (least - set.masks.least)) >> 31 << 16));
      });
    }
  };

  int seats_;
  uint32_t notes_, hashes_, rows_, commitments_, codes_;
};

}  // namespace ringmill::RINGMILL_TARGET::glps
