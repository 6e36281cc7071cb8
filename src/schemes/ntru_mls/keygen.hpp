// NTRU-MLS's key generation. Both inverses are computed as fixed chains of products.
//
// A back end supplies the Multiplier. It has a Plan, which is made on the host, and is itself made
// by each team from that Plan, the Params and the TeamContext. Its multiply(out, a, b, modulus) is
// collective and ends with a sync. The modulus is 2, 3, or a power of two from 2^8 to q. Modulo 2
// and 3, the operands' coefficients are -1, 0 or 1. Otherwise they lie within the modulus of zero.
//
// CT: leaks which words of the streams are skipped, and which candidates have no inverse.
#pragma once

#include "ring/mod2048/inverse.hpp"
#include "schemes/ntru_mls/keys.hpp"

namespace ringmill::ntru_mls::inline RINGMILL_TARGET {

template <class Multiplier>
class Keygen {
 public:
  Keygen(const Params& params, const Ring& ring, int device)
      : params_(params), plan_(ring, device, config) {
    // A GPU's team is one warp. Its polynomials fill shared memory at about 15 warps to a
    // multiprocessor, so the bottleneck is the latency of its chain of about 45 products.
    config.items_per_team = kOnGpu ? 32 : 8;
    digests_ = config.allocate(sizeof(sha512::Digest) * config.items_per_team);
    candidates_ = config.allocate(2 * sizeof(Candidate) * config.items_per_team);
    polys_ = round_up(config.fast_words, 16);
    config.fast_words = polys_ + kPolys * pitch();
    config.shared_bytes = sizeof(uint32_t);
  }

  RINGMILL_KERNEL_FN void operator()(const Job& job, const TeamContext& context) const {
    auto* digests = context.at<sha512::Digest>(digests_);
    Multiplier multiplier(plan_, params_, context);
    for_each_item_range(job, context, [&](uint64_t first, int count) {
      // An item's stream key is SHA-512(label || seed).
      sha512::hash_chains(count, [&](int m, int step) -> sha512::Message {
        if (step != 0 || !has_seed(job, first + m)) return {};
        return {digests + m,
                {{params_.keygen_label, sizeof params_.keygen_label - 1},
                 seed_of(job, first + m, digests[m])}};
      });
      // Nearly all first candidates are invertible, so the threads draw those side by side.
      auto* candidates = context.at<Candidate>(candidates_);
      team::each(2 * count, [&](int k) {
        if (has_seed(job, first + k / 2))
          sample_indices(candidates[k], as_key(digests[k / 2]), k % 2);
      });
      team::sync();
      for (int m = 0; m < count; ++m) {
        if (!has_seed(job, first + m))
          fail_item(job, context, first + m);
        else
          generate(context, multiplier, as_key(digests[m]), candidates + 2 * m,
                   job.columns[op::keygen::kPublicKey][first + m].data,
                   job.columns[op::keygen::kSecretKey][first + m].data);
      }
      // Each public key then gets its digest, and is copied to the end of its secret key.
      sha512::hash_chains(count, [&](int m, int step) -> sha512::Message {
        if (step != 0 || !has_seed(job, first + m)) return {};
        give_verdict(job, context, first + m, true);
        return {digests + m,
                {{job.columns[op::keygen::kPublicKey][first + m].data,
                  static_cast<uint64_t>(params_.digest_at())}}};
      });
      for (int m = 0; m < count; ++m) {
        uint8_t *public_key = job.columns[op::keygen::kPublicKey][first + m].data,
                *copy =
                    job.columns[op::keygen::kSecretKey][first + m].data + params_.private_size();
        team::each(has_seed(job, first + m) ? params_.public_key_size() : 0, [&](int i) {
          copy[i] = public_key[i] =
              i < params_.digest_at() ? public_key[i] : digests[m].bytes[i - params_.digest_at()];
        });
      }
    });
  }

  TeamConfig config;

 private:
  // An index list, and the block of the stream that it is being drawn from.
  struct alignas(64) Candidate {
    uint32_t block[salsa20::kWords], list[kMaxIndices];
  };

  // The polynomials in a team's fast memory. The first two are F and g.
  enum { kInverse = 2, kReduced, kT, kU, kPolys };
  static_assert(kF == 0 && kG == 1);

  // Either Multiplier may write up to a multiple of 128 words.
  RINGMILL_INLINE int pitch() const { return round_up(params_.n, 128); }
  RINGMILL_KERNEL_FN uint32_t* poly(const TeamContext& context, int which) const {
    return context.fast + polys_ + which * pitch();
  }

  // The operations that mod2048::multiply_conjugates needs of a ring, with this modulus.
  struct RingOps {
    template <class F>
    RINGMILL_KERNEL_FN void generate(uint32_t* out, F f) const {
      team::each(n, [=](int i) { out[i] = f(i); });
      team::sync();
    }
    RINGMILL_KERNEL_FN void permute(uint32_t* out, const uint32_t* a, int step) const {
      // The quotient by n is exact, since i step is below 2^20.
      const uint32_t length = n, reciprocal = UINT32_MAX / length + 1;
      team::each(n, [=](uint32_t i) {
        out[i] =
            a[i * step - length * static_cast<uint32_t>(uint64_t{i * step} * reciprocal >> 32)];
      });
      team::sync();
    }
    RINGMILL_KERNEL_FN void multiply_mod_p(uint32_t* out, const uint32_t* a,
                                           const uint32_t* b) const {
      multiplier.multiply(out, a, b, modulus);
    }

    int n;
    uint32_t modulus;
    Multiplier& multiplier;
  };

  // By one thread. Draws an index list from the stream with this nonce. It skips unusable words,
  // and indices that the current factor already has.
  RINGMILL_KERNEL_FN void sample_indices(Candidate& candidate, const uint32_t* key,
                                         uint64_t nonce) const {
    for (int factor = 0, start = 0, at = 0; factor < 3; start += 2 * params_.d[factor++]) {
      for (int kept = start; kept < start + 2 * params_.d[factor]; ++at) {
        if (at % salsa20::kWords == 0)
          salsa20::stream_block(candidate.block, key, nonce, at / salsa20::kWords);
        const uint64_t scaled =
            uint64_t{candidate.block[at % salsa20::kWords]} * params_.index_range.size;
        const auto index = static_cast<uint32_t>(scaled >> 32);
        auto skip =
            static_cast<ct::Mask>(((scaled & UINT32_MAX) - params_.index_range.threshold) >> 32);
        for (int i = start; i < kept; ++i) skip |= ct::equal(candidate.list[i], index);
        // Which words are skipped says nothing of the indices that are kept.
        if (!ct::declassify(skip)) candidate.list[kept++] = index;
      }
    }
  }

  // out = P1 P2 + P3 + 1, as expand_product_form gives it, but with a product in place of most of
  // its comparisons. A factor's indices are distinct, so the result fits a signed byte.
  RINGMILL_KERNEL_FN void expand(const TeamContext& context, Multiplier& multiplier, uint32_t* out,
                                 const uint32_t* list) const {
    const auto factor = [&](int which, int i) {
      const int d = params_.d[which];
      const uint32_t* plus = list + (which > 0) * 2 * params_.d[0] + (which > 1) * 2 * params_.d[1];
      Word sum = {};
      for (int k = 0; k < d; ++k)
        sum += equal_mask(indices(i), plus[d + k]) - equal_mask(indices(i), plus[k]);
      return sum;
    };
    uint32_t* t = poly(context, kT);
    team::generate(out, params_.n, [&](int i) { return factor(0, i); });
    team::generate(t, params_.n, [&](int i) { return factor(1, i); });
    multiplier.multiply(out, out, t, 256);
    team::generate(out, params_.n, [&](int i) {
      return (get(out + i) ^ 128) - 128 + factor(2, i) - equal_mask(indices(i), 0);
    });
  }

  // Step 1. Samples F until it is invertible modulo 2, from nonces 0, 2, 4, ..., or g until it is
  // invertible modulo 3, from nonces 1, 3, 5, .... `candidate` is from the first nonce. Leaves the
  // polynomial and its inverse in fast memory, and writes its index list to the secret key.
  //
  // Modulo 2, multiply_conjugates gives the inverse. Modulo 3 it gives some c for which c g, the
  // product of all of g's conjugates, is 1 or -1 in each factor of the ring. So c g is its own
  // inverse, and g^-1 = c (c g).
  template <int Which>
  RINGMILL_KERNEL_FN void sample_invertible(const TeamContext& context, Multiplier& multiplier,
                                            const uint32_t* key, Candidate& candidate,
                                            uint8_t* secret_key) const {
    const RingOps ops = {params_.n, 2 + Which, multiplier};
    uint32_t *dense = poly(context, Which), *f = poly(context, kReduced);
    uint32_t *inverse = poly(context, kInverse), *t = poly(context, kT);
    auto* violations = reinterpret_cast<uint32_t*>(context.shared);
    for (uint64_t nonce = Which;;) {
      if (team::is_leader()) *violations = 0;
      expand(context, multiplier, dense, candidate.list);
      team::generate(f, params_.n, [&](int i) {
        return Which == kF ? get(dense + i) & 1 : centre_mod_3(get(dense + i));
      });
      mod2048::multiply_conjugates<2 + Which>(ops, inverse, f, t, poly(context, kU));
      if constexpr (Which == kG)
        ops.multiply_mod_p(t, inverse, f), ops.multiply_mod_p(inverse, inverse, t);
      ops.multiply_mod_p(t, inverse, f);
      // The candidate is invertible if that product is 1.
      Word wrong = {};
      team::each_word(params_.n, [&](int i) {
        wrong |= indices(i) < static_cast<uint32_t>(params_.n)
                     ? (get(t + i) + equal_mask(indices(i), 0)) & 3
                     : Word{};
      });
      team::add_lanes(violations, wrong);
      team::sync();
      // A candidate that fails is dropped, so that may show.
      if (ct::declassify(ct::is_zero(*violations))) break;
      nonce += 2;
      if (team::is_leader()) sample_indices(candidate, key, nonce);
      team::sync();
    }
    pack_fields(secret_key + kHeaderSize + Which * params_.list_size(), params_.index_count(),
                params_.index_bits(), [&](int i) { return candidate.list[i]; });
    team::sync();
  }

  // Writes one pair of keys, except for the digest and the secret key's copy of the public key.
  RINGMILL_KERNEL_FN void generate(const TeamContext& context, Multiplier& multiplier,
                                   const uint32_t* key, Candidate* candidates, uint8_t* public_key,
                                   uint8_t* secret_key) const {
    const int n = params_.n;
    uint32_t *inverse = poly(context, kInverse), *t = poly(context, kT);
    sample_invertible<kG>(context, multiplier, key, candidates[kG], secret_key);
    team::each(ceil_div(n, 5), [&](int group) {
      uint32_t byte = 0;
      for (int i = 5 * group; i < 5 * group + 5; ++i) {
        const uint32_t trit = i < n ? inverse[i] : 0;
        byte = 3 * byte + trit + 3 * (trit >> 31);
      }
      secret_key[params_.g_inverse_at() + group] = static_cast<uint8_t>(byte);
    });
    sample_invertible<kF>(context, multiplier, key, candidates[kF], secret_key);

    // Step 2, with f = 3 F. Each of Newton's iterations b = b (2 - f b) doubles the correct low
    // bits of b = f^-1, so the early ones need only a small modulus. Then h = b g.
    for (int bits = 1; bits < params_.log_q; bits *= 2) {
      const uint32_t modulus = bits < 8                   ? 256
                               : 2 * bits < params_.log_q ? 1 << 2 * bits
                                                          : params_.q();
      multiplier.multiply(t, poly(context, kF), inverse, modulus);
      team::generate(t, n, [&](int i) {
        return ((equal_mask(indices(i), 0) & 2) - 3 * get(t + i)) & (modulus - 1);
      });
      multiplier.multiply(inverse, inverse, t, modulus);
    }
    multiplier.multiply(t, poly(context, kG), inverse, params_.q());

    pack_fields(public_key + kHeaderSize, n, params_.log_q, [&](int i) { return t[i]; });
    team::each(kHeaderSize, [&](int i) {
      public_key[i] = params_.header(kPublicTag, i), secret_key[i] = params_.header(kSecretTag, i);
    });
    team::sync();
  }

  Params params_;
  typename Multiplier::Plan plan_;
  uint32_t digests_, candidates_;  // offsets in a team's scratch memory
  int polys_;                      // and in its fast memory
};

}  // namespace ringmill::ntru_mls::inline RINGMILL_TARGET
