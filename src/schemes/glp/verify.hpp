// Verification, which accepts only the canonical encoding. All that it reads is public.
#pragma once

#include "schemes/glp/common.hpp"

namespace ringmill::RINGMILL_TARGET::glps {

class Verify : public Products {
 public:
  Verify(const Set& set, const Ring& ring, int device) : Products(set, ring, device) {
    needs.hand = kOnGpu ? 64 : needs.hand;
    needs.desk_bytes = sizeof(Claim) * needs.hand;
    hashes_ = needs.take(sizeof(sha512::Digest) * needs.hand);
    commitments_ = needs.take(set.commitment_size() * needs.hand);
    rows_ = needs.take(sizeof(uint32_t) * 2 * set.n * ntt.group);
    blank_ = needs.take(set.signature_size() + set.public_key_size());
  }

  RINGMILL_TEAM void operator()(const Job& job, const Post& post) const {
    auto* claims = reinterpret_cast<Claim*>(post.desk);
    auto* hashes = post.at<sha512::Digest>(hashes_);
    bool has_key = false;
    load_constant(post);
    for_each_hand(job, post, [&](uint64_t first, int count) {
      // An item of a wrong size goes through the motions on any bytes.
      team::each_one(count, [&](int m) {
        const Row key = job.key(first + m), signature = job.columns[kSecondInput][first + m];
        const bool keyed = key.size == static_cast<uint64_t>(set.public_key_size());
        const bool whole = signature.size == static_cast<uint64_t>(set.signature_size());
        claims[m] = {keyed ? key.data : post.at<uint8_t>(blank_),
                     whole ? signature.data : post.at<uint8_t>(blank_),
                     !keyed || !whole || job.columns[kInput][first + m].size == kBadSize, 0};
      });
      team::sync();
      each_group(count, [&](int m, int rows) {
        if (!has_key) load_keys(post, claims + m, rows, has_key = job.has_one_key());
        recommit(post, claims, m, rows);
      });
      hash_chains(count, [&](int m, int step) -> sha512::Text {
        const Row message = job.columns[kInput][first + m];
        if (step == 0 && claims[m].faults == 0)
          return {hashes + m,
                  {{commitment(post, m), static_cast<uint64_t>(set.commitment_size())},
                   {message.data, message.size}}};
        uint32_t faults = claims[m].faults;
        for (int i = 0; step != 0 && i < kHashSize; ++i)
          faults |= hashes[m].bytes[i] ^ claims[m].signature[i];
        give_verdict(job, post, first + m, faults == 0);
        return {};
      });
    });
  }

 private:
  struct Claim {
    const uint8_t *key, *signature;
    uint32_t faults, escapes;
  };
  struct Loaded {
    Word product, code, escape;
  };

  RINGMILL_TEAM uint8_t* commitment(const Post& post, int m) const {
    return post.at<uint8_t>(commitments_) + m * set.commitment_size();
  }

  // The one key of a job has been checked, and fills the group.
  RINGMILL_TEAM void load_keys(const Post& post, Claim* claims, int rows, bool one) const {
    ntt.forward(of_key(post), Side::fixed, one ? ntt.group : rows, [&](int r, int i) {
      Claim& claim = claims[one ? 0 : r];
      const Word t = get_bytes(claim.key + i * set.t_size, set.t_size),
                 kept = smaller(t, all(set.p - 1));
      if (!one && any_bits(t ^ kept)) team::count_up(&claim.faults);
      return kept;
    });
  }

  RINGMILL_TEAM void recommit(const Post& post, Claim* claims, int m, int rows) const {
    const int n = set.n, size = set.z_size;
    uint32_t* x = work(post);
    const auto row = [&](int r) {
      return post.at<uint32_t>(rows_) + 2 * n * r;
    };  // a z1, and the escapes
    ntt.forward(x, Side::moving, rows, [&](int r, int i) {
      const Word z1 = signed_bytes(claims[m + r].signature + kHashSize + i * size, size);
      const Word outside = excess(z1, set.bound) >> 31;
      if (any_bits(outside)) team::count_up(&claims[m + r].faults);
      return z1 & (outside - 1);
    });
    ntt.multiply(x, of_a(post));
    for (int r = 0; r < rows; ++r) {
      team::each(n, [&](int i) { put(row(r) + i, ntt.residue(x, r, i)); });
      read_escapes(row(r) + n, claims[m + r]);
    }
    team::sync();
    ntt.forward(x, Side::moving, rows,
                [&](int r, int i) { return challenge_at(set, claims[m + r].signature, i); });
    ntt.multiply(x, of_key(post));
    for (int r = 0; r < rows; ++r) {
      Claim& claim = claims[m + r];
      const uint8_t* codes = claim.signature + set.codes_at();
      Word wrong = {}, escaped = {};
      team::sweep(
          n,
          [&](int i) {
            return Loaded{get(row(r) + i), bit_pairs(codes, i), get(row(r) + n + i)};
          },
          [&](int i, const Loaded& v) {
            const Word z2 =
                v.code == all(kEscape) ? v.escape : ((v.code & 1) - (v.code >> 1)) * set.bound;
            const Word u = subtract(v.product, ntt.residue(x, r, i), set.p),
                       w = add(u, residue_of(set, z2), set.p);
            wrong |= (code_of(set, u, w) ^ v.code) | excess(z2, set.bound) >> 31;
            escaped += v.code & v.code >> 1;
            commit(set, commitment(post, m + r), i, w);
          });
      tally(&claim.faults, wrong), tally(&claim.escapes, escaped);
    }
    team::sync();
    for (int r = 0; r < rows; ++r) check_filler(claims[m + r], commitment(post, m + r));
  }

  // Puts each value at its coefficient, while there are slots.
  RINGMILL_TEAM void read_escapes(uint32_t* z2, const Claim& claim) const {
    const uint8_t *codes = claim.signature + set.codes_at(),
                  *area = claim.signature + set.escapes_at();
    const auto marks = [&](int i) { return escapes_in(load<uint32_t>(codes + 4 * i)); };
    each_ranked(
        set.n / 16, [&](int i) { return popcount(marks(i)); },
        [&](int i, uint32_t slot) {
          for (uint32_t k = 0, left = marks(i); left != 0; ++k, left >>= 2) {
            if ((left & 1) == 0 || slot >= static_cast<uint32_t>(set.escape_slots)) continue;
            const uint8_t* bytes = area + set.z_size * slot++;
            uint32_t value = 0 - static_cast<uint32_t>(bytes[set.z_size - 1] >> 7);
            for (int b = set.z_size - 1; b >= 0; --b) value = value << 8 | bytes[b];
            z2[16 * i + k] = value;
          }
        });
  }

  RINGMILL_TEAM void check_filler(Claim& claim, const uint8_t* commitment) const {
    const int area = set.escape_slots * set.z_size,
              used = static_cast<int>(claim.escapes) * set.z_size;
    const uint8_t* filler = commitment + set.commitment_size() - area;
    team::each_one(area, [&](int i) {
      if (used > area || (i >= used && claim.signature[set.escapes_at() + i] != filler[i]))
        team::count_up(&claim.faults);
    });
  }

  uint32_t hashes_, commitments_, rows_, blank_;
};

}  // namespace ringmill::RINGMILL_TARGET::glps
