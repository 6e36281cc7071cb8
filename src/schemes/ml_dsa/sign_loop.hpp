// The loop of ML-DSA.Sign_internal (FIPS 204, Algorithm 7, lines 8 to 32), for many messages.
//
// Messages need different numbers of attempts, so the loop runs on the persistent engine. There,
// RejectionLoop deals a team's slots to the attempts of its unfinished messages, and SignAttempts
// below runs one attempt in each slot. A message gets the signature of its first accepted attempt,
// just as in the standard's serial loop.
#pragma once

#include "engines/persistent/rejection_loop.hpp"
#include "engines/staged/team_stage.hpp"
#include "schemes/ml_dsa/attempt.hpp"
#include "schemes/ml_dsa/sampling.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

// The loop's inputs, with a row for each message.
struct Messages {
  RowSpan a_hat, key_bytes, mu, rho_double_prime, failed;
  // Optional: a word with the attempt to start at, or kSignedAlready. See cuda/sign_rounds.cuh.
  RowSpan next_attempt = {};
};

// The loop's inputs, and the layout of a team's memory. The host makes it, and every team calls it.
struct SignLoop {
  // Enough attempts at once to fill the vector lanes, or the threads, that hash for them.
  static constexpr int kSlots = persistent::kOnGpu ? 64 : 8;
  static constexpr int kTeamThreads = 128;
  static constexpr uint32_t kMaxAttempts = 1000;  // above the least that Appendix C allows

  // A team's shared memory has the RejectionLoop's table, and from here on the NTT scratch.
  static constexpr uint32_t kNttScratchOffset =
      round_up<uint32_t>(sizeof(persistent::SlotTable<kSlots>), 128);

  // A variable of the attempts: a row for each slot, in a team's scratch memory.
  struct SlotRows {
    SlotRows(persistent::TeamConfig& config, uint32_t size)
        : stride(round_up<uint32_t>(size, kCacheLine)), offset(config.allocate(kSlots * stride)) {}
    RINGMILL_KERNEL_FN RowSpan in(const persistent::TeamContext& context) const {
      return {context.scratch + offset, stride};
    }

    uint32_t stride, offset;
  };

  RINGMILL_KERNEL_FN void operator()(const Job& job, const persistent::TeamContext& context) const;

  Params p;
  Messages messages;

  persistent::TeamConfig config = {
      .threads = kTeamThreads,
      .items_per_team = 1 << 16,
      .teams_per_item = 1,
      .shared_bytes = kNttScratchOffset + team_shared_bytes<Rq, SampleInBall>(kTeamThreads, p.l)};
  SlotRows sig{config, p.signature_buffer_size()};
  SlotRows w1 = {config, p.k* p.w1_bytes()};
  SlotRows c{config, SampleInBall::kWorkBytes};
  SlotRows w0{config, p.vector_size()};
  SlotRows kappa{config, sizeof(uint32_t)};
  uint32_t item_of_slot = config.allocate(kSlots * sizeof(uint32_t));
};

// What RejectionLoop asks of a scheme; rejection_loop.hpp describes each member.
class SignAttempts {
 public:
  RINGMILL_KERNEL_FN SignAttempts(const SignLoop& loop, const persistent::TeamContext& context)
      : loop_(loop), context_(context) {}

  RINGMILL_KERNEL_FN void prepare(uint64_t first, int /*count*/) { first_ = first, team::sync(); }

  RINGMILL_KERNEL_FN bool is_admitted(uint32_t message) const {
    return loop_.messages.failed.word(first_ + message) == 0;
  }

  RINGMILL_KERNEL_FN uint32_t first_attempt(uint32_t message) const {
    const RowSpan& next_attempt = loop_.messages.next_attempt;
    return next_attempt.present() ? next_attempt.word(first_ + message) : 0;
  }

  RINGMILL_KERNEL_FN bool can_share_round(uint32_t /*message*/, uint32_t /*other*/) const {
    return true;
  }

  RINGMILL_KERNEL_FN bool run_attempts(persistent::AttemptSlot* slots, int count) const {
    const Params& p = loop_.p;
    const RowSpan sig = loop_.sig.in(context_), w1 = loop_.w1.in(context_);
    const RowSpan kappa = loop_.kappa.in(context_), c = loop_.c.in(context_);
    const RowSpan c_tilde = sig, y = sig + p.z_offset(0);
    uint8_t* shared = context_.shared + SignLoop::kNttScratchOffset;
    auto* item_of_slot = context_.at<uint32_t>(loop_.item_of_slot);
    // Rows that belong to messages, indexed by slot.
    const auto by_slot = [=](RowSpan rows) {
      return RowSpan{rows.data, rows.stride, item_of_slot};
    };
    // A slot past the end only fills up a warp in lines 12 and 13, and nothing reads its results.
    const auto item = [&](int slot) { return first_ + slots[slot < count ? slot : 0].message; };
    const auto attempt = [&](int slot) {
      return Attempt{p, sig[slot], loop_.w0.in(context_)[slot], loop_.messages.a_hat.stride == 0};
    };

    // Lines 8 and 31: kappa grows by l with each attempt.
    team::each(count, [&](int slot) {
      item_of_slot[slot] = item(slot), kappa.word(slot) = slots[slot].attempt * p.l;
    });
    team::sync();
    // Line 11.
    team_hash(expand_mask(p, y, by_slot(loop_.messages.rho_double_prime), kappa), count);
    // Lines 12 and 13.
    team_run_with_ntt<Rq>(count, shared, p.l, [&](int slot, NttScratch<Rq> scratch) {
      attempt(slot).commit(scratch, loop_.messages.a_hat[item(slot)], w1[slot]);
    });
    // Lines 15 and 16.
    team_hash(commitment_hash(p, c_tilde, by_slot(loop_.messages.mu), w1), count);
    team_sample(SampleInBall{static_cast<uint32_t>(p.tau)}, SampleInBall::xof(p, c, c_tilde), count,
                shared);
    // Lines 17 to 30.
    team_run_in_warps(count, [&](int slot) {
      const bool accepted =
          attempt(slot).respond({p, shared + Warp::index() * ChallengeProducts::kScratchBytes,
                                 loop_.messages.key_bytes[item(slot)], c[slot]});
      if (Warp::is_leader()) slots[slot].violations = !accepted;
    });
    return true;
  }

  RINGMILL_KERNEL_FN void write_signature(int slot, uint8_t* out, int task) const {
    if (Warp::owns(task)) sig_encode(loop_.p, out, loop_.sig.in(context_)[slot]);
  }

 private:
  const SignLoop& loop_;
  const persistent::TeamContext& context_;
  uint32_t first_ = 0;  // the item of the team's message 0
};

// On a GPU a round with a few slots in use takes as long as a round with one. So when few messages
// are left, each gets several attempts in a round. On the CPU the team is the calling thread.
RINGMILL_KERNEL_FN void SignLoop::operator()(const Job& job,
                                             const persistent::TeamContext& context) const {
  constexpr int kForLoneMessages = 16, kForOthers = 8;
  SignAttempts attempts(*this, context);
  const int on_gpu = context.items_per_team <= 2 ? kForLoneMessages : kForOthers;
  const persistent::RejectionPolicy policy = {.slots = kSlots,
                                              .attempts_per_round = persistent::kOnGpu ? on_gpu : 1,
                                              .max_violations = 0,
                                              .max_attempts = kMaxAttempts};
  persistent::RejectionLoop<SignAttempts, kSlots>(attempts, job, context, policy).sign_all();
}

// Fails the messages that the loop gave up on.
struct RequireSignedStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    fail_if(*is_signed[item] == 0, failed, item);
  }

  RowSpan is_signed, failed;
};

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
