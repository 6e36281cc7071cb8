// GLP's signing (Algorithm 5), as the attempts of a RejectionLoop.
//
// CT: leaks a message's length, whether a key is well formed, which attempts are accepted, and in
// which Segments of the others z is too large. That does not depend on the key, since y hides s c.
#pragma once

#include "engines/persistent/rejection_loop.hpp"
#ifdef RINGMILL_ON_CPU
#include "schemes/glp/cpu/challenge_products.hpp"
#else
#include "schemes/glp/cuda/challenge_products.cuh"
#endif

namespace ringmill::glp::inline RINGMILL_TARGET {

// Step 1: coefficients of y1 or y2 in [-k, k], from words of the stream. An unusable word gives 2k
// or more, so that the bound on z rejects the attempt.
struct SampleY {
  RINGMILL_KERNEL_FN Word operator()(Word word) const {
    return mul_high(word, range.size) - k + (salsa20::unusable(word, range) >> 31) * (3 * k);
  }

  salsa20::Range range;
  uint32_t k;
};

class Sign : public WorkBase {
 public:
  static constexpr int kSlots = kOnGpu ? 128 : 8;  // as many as hash side by side

  Sign(const Params& params, const Ring& ring, int device)
      : WorkBase(params, ring, device, warps()),
        slots_(kOnGpu ? std::clamp((1 << 16) / params.n, kMaxGroup, warps() * kLanes / 2)
                      : kSlots) {
    config.items_per_team = 8 * slots_;
    config.teams_per_item = teams_per_item_for(params.mean_attempts, ntt.polys_per_buffer,
                                               4 * params.mean_attempts * params.cost_ns());
    config.shared_bytes = sizeof(SlotTable<kSlots>);
    ChallengeProducts::reserve(config, ntt);
    states_ = config.allocate(sizeof(MessageState) * config.items_per_team);
    hashes_ = config.allocate(sizeof(sha512::Digest) * slots_);
    polys_ = config.allocate(sizeof(uint32_t) * 3 * params.n * slots_);
    commitments_ = config.allocate(params.commitment_size() * slots_);
    codes_ = config.allocate(params.n * (kOnGpu ? config.threads / kLanes : 1));
  }

  RINGMILL_KERNEL_FN void operator()(const Job& job, const TeamContext& context) const {
    // Each attempt hashes the whole message, and those of one round do so side by side. So a long
    // message gets more attempts in a round, though some are wasted.
    const bool is_long = job.columns[op::sign::kMessage][0].size > 16U * params.n;
    const int attempts_per_round = is_long                      ? 8
                                   : context.teams_per_item > 1 ? ntt.polys_per_buffer
                                   : kOnGpu                     ? 4
                                                                : 2;
    Attempts attempts = {*this, job, context};
    compute_a_ntt(context);
    RejectionLoop<Attempts, kSlots>(attempts, job, context,
                                    {.slots = slots_,
                                     .attempts_per_round = attempts_per_round,
                                     .max_violations = static_cast<uint32_t>(params.max_escapes),
                                     .max_attempts = kMaxAttempts})
        .sign_all();
  }

 private:
  // The warps of a team. A round's code outgrows a GPU's instruction cache, so it pays for many
  // warps to run it together. Two blocks of eight are the fastest, where shared memory holds them.
  //
  // On an H200 those sixteen warps are too few to hide latency: 40% of their time is spent waiting
  // for global memory or at barriers. Salsa20 has a third of the instructions, and the NTTs a
  // fifth.
  static int warps() { return max_shared_bytes() >= 220 << 10 ? 8 : 4; }

  // A Word from each of a slot's polynomials: y1 and y2, or later z1 and z2, and w = a y1 + y2.
  struct Coefficients {
    Word r1, r2, w;
  };

  // What all attempts at one message share.
  struct MessageState {
    sha512::Digest stream_key;
    sha512::Digest seed;  // holds the seed if the caller gave none
    bool admitted;
  };

  // rejection_loop.hpp describes the first five functions.
  struct Attempts {
    // The stream key is SHA-512(label || secret key || seed || SHA-512(m)).
    RINGMILL_KERNEL_FN void prepare(uint64_t range_first, int count) {
      first = range_first;
      sha512::hash_chains(count, [&](int m, int step) -> sha512::Message {
        MessageState& state = states()[m];
        const Row key = job.key(first + m), message = job.columns[op::sign::kMessage][first + m];
        if (step == 0)
          state.admitted =
              message.size != kBadSize && has_seed(job, first + m) && is_valid_key(key);
        if (step == 2 || !state.admitted) return {};
        if (step == 0) return {&state.stream_key, {{message.data, message.size}}};
        return {&state.stream_key,
                {sign.params.sign_label.part(),
                 {key.data, key.size},
                 seed_of(job, first + m, state.seed),
                 {state.stream_key.bytes, sha512::kDigestSize}}};
      });
    }

    RINGMILL_KERNEL_FN bool is_admitted(int message) const { return states()[message].admitted; }
    RINGMILL_KERNEL_FN static bool can_share_round(int /*message*/, int /*other*/) { return true; }

    // Steps 1 to 5 and 7. Between the two passes over the slots is the hash of step 2.
    RINGMILL_KERNEL_FN bool run_attempts(AttemptSlot* slots, int count) {
      sign.for_each_group(count, [&](int s, int rows) { compute_commitments(slots, s, rows); });
      sha512::hash_chains(count, [&](int s, int step) -> sha512::Message {
        if (step != 0) return {};
        const Row message = job.columns[op::sign::kMessage][first + slots[s].message];
        return {digest(s),
                {{commitment(s), static_cast<uint64_t>(sign.params.commitment_size())},
                 {message.data, message.size}}};
      });
      products.for_each(
          count, [&](int s) { return job.key(first + slots[s].message).data; },
          [&](int s) { return digest(s)->bytes; },
          [&](int s, Segment segment, auto product) {
            if (s + Warp::count() < count) prefetch_y(s + Warp::count(), segment);
            compute_z(slots[s].violations, polys(s), segment, product);
          });
      return true;
    }

    // Step 6, and the encoding.
    RINGMILL_KERNEL_FN void write_signature(int slot, uint8_t* out, int task) const {
      if (!Warp::owns(task)) return;
      const CoefficientParams params = sign.params;
      const int n = params.n, size = params.z_size, codes_at = sign.params.codes_at(),
                escapes_at = sign.params.escapes_at();
      const uint32_t* z = polys(slot);
      auto* codes = context.at<uint8_t>(sign.codes_) + Warp::index() * n;
      Segment{0, n}.for_each(
          [&](Index i) {
            return Coefficients{get_scratch(z + i), get_scratch(z + n + i),
                                get_scratch(z + 2 * n + i)};
          },
          [&](Index i, const Coefficients& x) {
            put_bytes(out + kHashSize + i * size, size, x.r1);
            put_bytes(codes + i, 1,
                      compress(params, sub_mod(x.w, to_residue(params, x.r2), params.p), x.w));
          });
      // The whole escape area gets filler, and the escapes then overwrite its start.
      const int area = params.max_escapes * size;
      const uint8_t* filler = commitment(slot) + sign.params.commitment_size() - area;
      Warp::each(area, [&](int i) { out[escapes_at + i] = filler[i]; });
      Warp::each(kHashSize, [&](int i) { out[i] = digest(slot)->bytes[i]; });
      Warp::sync();
      ct::declassify(codes, n);  // they are part of the signature
      pack_codes(out + codes_at, codes, n);
      // The number of escapes among the 16 codes from 16 i on.
      const auto weight = [=](int i) {
        const auto* words = reinterpret_cast<const uint32_t*>(codes) + 4 * i;
        return popcount(escape_bits(words[0] | words[1] << 2 | words[2] << 4 | words[3] << 6));
      };
      team::each_with_prefix_sum(n / 16, weight, [&](int i, uint32_t rank) {
        for (int k = 16 * i; k < 16 * i + 16; ++k) {
          if (codes[k] != kEscape) continue;
          for (int b = 0; b < size; ++b)
            out[escapes_at + rank * size + b] = static_cast<uint8_t>(z[n + k] >> (8 * b));
          ++rank;
        }
      });
      Warp::sync();
    }

    const Sign& sign;
    const Job& job;
    const TeamContext& context;
    uint64_t first = 0;  // the first item of the current range
    ChallengeProducts products{sign, context};

    RINGMILL_KERNEL_FN MessageState* states() const {
      return context.at<MessageState>(sign.states_);
    }
    RINGMILL_KERNEL_FN sha512::Digest* digest(int slot) const {
      return context.at<sha512::Digest>(sign.hashes_) + slot;
    }
    RINGMILL_KERNEL_FN uint8_t* commitment(int slot) const {
      return context.at<uint8_t>(sign.commitments_) + slot * sign.params.commitment_size();
    }

    // A slot's three polynomials, end to end.
    RINGMILL_KERNEL_FN uint32_t* polys(int slot) const {
      return context.at<uint32_t>(sign.polys_) + 3 * sign.params.n * slot;
    }

    RINGMILL_KERNEL_FN bool is_valid_key(Row key) const {
      return key.size == static_cast<uint64_t>(sign.params.secret_key_size()) &&
             (job.keys_are_checked() || has_valid_codes(key));
    }

    // Steps 1 and 2 up to the hash, for the group of slots from s on: draws y1 and y2, and writes w
    // and its commitment.
    RINGMILL_KERNEL_FN void compute_commitments(const AttemptSlot* slots, int s, int rows) const {
      const CoefficientParams params = sign.params;
      uint32_t *x = sign.product_buffer(context), *first_polys = polys(s);
      for_each_segment(rows, 2 * params.n, [&](int r, Segment segment) {
        salsa20::stream(polys(s + r), segment.begin, segment.end,
                        as_key(states()[slots[s + r].message].stream_key), slots[s + r].attempt,
                        SampleY{params.y_range, params.k});
      });
      team::sync();
      sign.ntt.forward<Operand::in_place>(
          x, rows, [&](int r, Index i) { return get_scratch(first_polys + 3 * params.n * r + i); });
      sign.ntt.multiply_modulo_q(x, sign.a_ntt(context));
      sign.ntt.for_each_product(x, 0, rows, [&](int r, Segment segment, auto product) {
        uint32_t* y = first_polys + 3 * params.n * r;
        uint8_t* bytes = commitment(s + r);
        segment.for_each([&](Index i) { return get_scratch(y + params.n + i); },
                         [&](Index i, Word y2) {
                           const Word sum = add_mod(product(i), to_residue(params, y2), params.p);
                           put_scratch(y + 2 * params.n + i, sum);
                           write_commitment(params, bytes, i, sum);
                         });
      });
    }

    RINGMILL_KERNEL_FN void prefetch_y(int slot, Segment segment) const {
      for (int half = 0; half < 2; ++half) {
        const uint32_t* y = polys(slot) + half * sign.params.n + segment.begin;
        Warp::prefetch(reinterpret_cast<const uint8_t*>(y),
                       sizeof *y * (segment.end - segment.begin));
      }
    }

    // Steps 3 to 5 and 7, for one segment of a slot's polynomials. Each escape adds one to the
    // slot's violations. A z out of bounds adds 2^16, which is more than max_escapes.
    template <class Product>
    RINGMILL_KERNEL_FN void compute_z(uint32_t& violations, uint32_t* y, Segment segment,
                                      Product product) const {
      const CoefficientParams params = sign.params;
      const int n = params.n;
      const auto load_y = [&](Index i) {
        return Coefficients{get_scratch(y + i), get_scratch(y + n + i), {}};
      };
      // In unsigned words, z + K is above 2K exactly where |z| > K.
      Word largest = {};
      segment.for_each(load_y, [&](Index i, const Coefficients& v) {
        const SecretProducts cs = product(i);
        largest =
            larger(largest, larger(v.r1 + cs.s1 + params.z_bound, v.r2 + cs.s2 + params.z_bound));
      });
      const Word too_large = smaller(largest, all(2 * params.z_bound)) ^ largest;
      // Most attempts end here. The top of this file says why that may show.
      if (ct::declassify(~ct::is_zero(Warp::any_bits(too_large)))) {
        if (Warp::is_leader()) team::atomic_add(&violations, 1 << 16);
        return;
      }
      Word escape_count = {};
      segment.for_each(
          [&](Index i) {
            return Coefficients{get_scratch(y + i), get_scratch(y + n + i),
                                get_scratch(y + 2 * n + i)};
          },
          [&](Index i, const Coefficients& v) {
            const SecretProducts cs = product(i);
            const Word z2 = v.r2 + cs.s2;
            escape_count += needs_escape(params, sub_mod(v.w, to_residue(params, z2), params.p));
            put_scratch(y + i, v.r1 + cs.s1), put_scratch(y + n + i, z2);
          });
      team::add_lanes(&violations, escape_count);
    }
  };

  int slots_;                                               // in use
  uint32_t states_, hashes_, polys_, commitments_, codes_;  // offsets in a team's scratch memory
};

#ifdef RINGMILL_ON_CPU
static_assert(Sign::kSlots <= ChallengeProducts::kMaxRows);
#endif

}  // namespace ringmill::glp::inline RINGMILL_TARGET
