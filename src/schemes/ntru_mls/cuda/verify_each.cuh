// Verification on a GPU where each item has its own key, so that a Round would use only one of its
// 16 rows. A team hashes a range of items side by side, one in each thread, and then computes their
// products in turn. Everything that it reads is public.
#pragma once

#include "schemes/ntru_mls/challenge.hpp"
#include "schemes/ntru_mls/cuda/multiplier.cuh"

namespace ringmill::ntru_mls::inline cuda {

class VerifyEach {
 public:
  VerifyEach(const Params& params, const Ring& ring, int device)
      : params_(params), plan_(ring, device, config), operands_(config.fast_words) {
    config.items_per_team = config.threads;
    config.fast_words += 2 * plan_.poly_words();
    states_ = config.allocate(sizeof(MessageState) * config.items_per_team);
  }

  RINGMILL_DEVICE void operator()(const Job& job, const TeamContext& context) const {
    MessageState* states = context.at<MessageState>(states_);
    for_each_item_range(job, context, [&](uint64_t first, int count) {
      hash_messages<false>(states, params_, job, first, count);
      for (int m = 0; m < count; ++m) {
        const bool valid = states[m].admitted != 0 &&
                           is_valid(context, states[m], job.key(first + m).data,
                                    job.columns[op::verify::kSignature][first + m].data);
        if (team::is_leader()) give_verdict(job, context, first + m, valid);
      }
    });
  }

  TeamConfig config;

 private:
  // Collective. Steps 1, 3 and 4 of verification, for an admitted item.
  RINGMILL_DEVICE bool is_valid(const TeamContext& context, const MessageState& state,
                                const uint8_t* key, const uint8_t* signature) const {
    const Params& params = params_;
    uint32_t *s = block::shared(context.fast) + operands_, *h = s + plan_.poly_words();
    Word out_of_bounds = 0;
    team::prefetch(signature, params.signature_size()), team::prefetch(key, params.digest_at());
    team::generate(s, params.n, [&](int i) {
      h[i] = get_field(key + kHeaderSize, params.digest_at() - kHeaderSize, params.log_q, i);
      const Word field = get_field(signature, params.signature_size(), params.log_q - 1, i);
      const Word value = decode_s(params, field, challenge_at(state, kSp, i));
      out_of_bounds |= excess(value, params.s_bound());
      return value;
    });
    Multiplier(plan_, params, context).multiply(s, s, h, params.q());
    team::each_word(params.n, [&](int i) {
      out_of_bounds |= check_t(params, centre_mod_q(params, s[i]), challenge_at(state, kTp, i));
    });
    return !block::sync_any(out_of_bounds >> 31 != 0);
  }

  Params params_;
  Multiplier::Plan plan_;
  int operands_;     // the offset of s and h in fast memory
  uint32_t states_;  // an offset in scratch memory
};

}  // namespace ringmill::ntru_mls::inline cuda
