// Signing. The challenge of a rejected attempt is secret too, so s c goes through the transform: as
// one product, of s1 + 128 s2.
// CT: shows a message's length, whether a key is well formed, and which attempts are accepted.
#pragma once

#include "schemes/common/rejection.hpp"
#include "schemes/glp/common.hpp"

namespace ringmill::RINGMILL_TARGET::glps {

class Sign : public Products {
 public:
  static constexpr int kSeats = kOnGpu ? 64 : 8;  // the lanes that hash

  Sign(const Set& set, const Ring& ring, int device)
      : Products(set, ring, device), seats_(kOnGpu && set.n > 1024 ? kSeats / 2 : kSeats) {
    needs.hand = 4 * kSeats;
    needs.helpers = helpers_for(set.mean_attempts, ntt.group, 4 * set.mean_attempts * set.effort());
    needs.desk_bytes = sizeof(Ledger<kSeats>);
    notes_ = needs.take(sizeof(Note) * needs.hand);
    hashes_ = needs.take(sizeof(sha512::Digest) * seats_);
    rows_ = needs.take(sizeof(uint32_t) * 3 * set.n * seats_);
    commitments_ = needs.take(set.commitment_size() * seats_);
    codes_ = needs.take(set.n);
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

    RINGMILL_TEAM void encode(int seat, uint8_t* out) const {
      const Set& set = w.set;
      const int n = set.n, size = set.z_size;
      const uint32_t* z = row(seat);
      auto* codes = post.at<uint8_t>(w.codes_);
      ct::declassify(z, sizeof(uint32_t) * 3 * n);  // the attempt is the signature
      team::sweep(
          n,
          [&](int i) {
            return Three{get(z + i), get(z + n + i), get(z + 2 * n + i)};
          },
          [&](int i, const Three& x) {
            put_bytes(out + kHashSize + i * size, size, x.first);
            put_bytes(codes + i, 1,
                      code_of(set, subtract(x.w, residue_of(set, x.second), set.p), x.w));
          });
      const int area = set.escape_slots * size;
      const uint8_t* filler = commitment(seat) + set.commitment_size() - area;
      team::each_one(area, [&](int i) { out[set.escapes_at() + i] = filler[i]; });
      team::each_one(kHashSize, [&](int i) { out[i] = hash(seat)->bytes[i]; });
      team::sync();
      team::each_one(n / 4, [&](int i) { out[set.codes_at() + i] = squeeze(codes + 4 * i); });
      each_ranked(
          n / 4, [&](int i) { return popcount(escapes_in(squeeze(codes + 4 * i))); },
          [&](int i, uint32_t slot) {
            for (int k = 4 * i; k < 4 * i + 4; ++k) {
              if (codes[k] != kEscape) continue;
              for (int b = 0; b < size; ++b)
                out[set.escapes_at() + slot * size + b] = static_cast<uint8_t>(z[n + k] >> (8 * b));
              ++slot;
            }
          });
      team::sync();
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

    RINGMILL_TEAM Word mask(Word word) const {
      return mul_high(word, w.set.masks.size) - w.set.mask_bound;
    }

    RINGMILL_TEAM bool is_key(Row key) const {
      return key.size == static_cast<uint64_t>(w.set.secret_key_size()) &&
             (job.keys_are_checked() || has_valid_codes(key));
    }

    RINGMILL_TEAM void commit_to_masks(const Seat* seats, int s, int rows) const {
      const Set& set = w.set;
      uint32_t* x = w.work(post);
      for (int r = s; r < s + rows; ++r)
        stream(row(r), 2 * set.n, as_key(notes()[seats[r].message].key), seats[r].attempt);
      team::sync();
      w.ntt.forward(x, Side::moving, rows, [&](int r, int i) { return mask(get(row(s + r) + i)); });
      w.ntt.multiply(x, w.of_a(post));
      for (int r = 0; r < rows; ++r) {
        uint32_t* y2 = row(s + r) + set.n;
        team::sweep(
            set.n, [&](int i) { return get(y2 + i); },
            [&](int i, Word word) {
              const Word sum = add(w.ntt.residue(x, r, i), residue_of(set, mask(word)), set.p);
              put(y2 + set.n + i, sum);
              commit(set, commitment(s + r), i, sum);
            });
      }
    }

    // An escape counts as one fault, and anything else as more than there are slots.
    RINGMILL_TEAM void respond(Seat* seats, int s, int rows) {
      const Set& set = w.set;
      const int n = set.n;
      uint32_t* x = w.work(post);
      if (!has_key) {
        has_key = job.has_one_key();
        w.ntt.forward(w.of_key(post), Side::fixed, has_key ? w.ntt.group : rows, [&](int r, int i) {
          const uint8_t* key = job.key(has_key ? 0 : first + seats[s + r].message).data;
          return secret_at(key, i) + (secret_at(key, n + i) << 7);
        });
      }
      w.ntt.forward(x, Side::moving, rows,
                    [&](int r, int i) { return challenge_at(set, hash(s + r)->bytes, i); });
      w.ntt.multiply(x, w.of_key(post));
      for (int r = 0; r < rows; ++r) {
        uint32_t* y = row(s + r);
        Word broken = {}, escaped = {};
        team::sweep(
            n,
            [&](int i) {
              return Three{get(y + i), get(y + n + i), get(y + 2 * n + i)};
            },
            [&](int i, const Three& v) {
              const Word both = add(w.ntt.residue(x, r, i), all(129 * kWeight), set.p);
              const Word z1 = mask(v.first) + (both & 127) - kWeight,
                         z2 = mask(v.second) + (both >> 7) - kWeight;
              broken |= unusable(v.first, set.masks) | unusable(v.second, set.masks) |
                        excess(z1, set.bound) | excess(z2, set.bound);
              escaped += escapes(set, subtract(v.w, residue_of(set, z2), set.p));
              put(y + i, z1), put(y + n + i, z2);
            });
        tally(&seats[s + r].faults, escaped + (broken >> 31 << 16));
      }
    }
  };

  int seats_;
  uint32_t notes_, hashes_, rows_, commitments_, codes_;
};

}  // namespace ringmill::RINGMILL_TARGET::glps
