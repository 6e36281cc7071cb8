// The first attempts of a large batch on a GPU, in rounds of five kernels.
//
// SignLoop's one kernel takes turns at hashing and at polynomial work, so half of its warps idle
// during the commitment hash, and both kinds of work get the registers and shared memory of the
// larger. Here each step is a kernel, over a list of unfinished messages. An attempt has a slot of
// memory, and a message gets one slot, or several once the list is short. A round lists the
// messages of the next: those that it has rejected, and a waiting one for each that it has signed.
//
// The host does not wait to see how many are left. It queues the rounds that the batch is expected
// to need, and SignLoop then finishes the rest, from where `next_attempt` says.
//
// CT: leaks what attempt.hpp does.
#pragma once

#include <cmath>

#include "schemes/ml_dsa/sign_loop.hpp"

namespace ringmill::ml_dsa::inline cuda {

// What the kernels of one round share.
struct Round {
  static constexpr uint32_t kMaxAttemptsEach = 8;

  // The attempts that each message gets, if this many are listed.
  RINGMILL_INLINE uint32_t attempts_each(uint32_t listed) const {
    const uint32_t each = slots_to_fill / (listed + 1);
    return each < 1 ? 1 : each < kMaxAttemptsEach ? each : kMaxAttemptsEach;
  }

  // Calls f(slot, message, the message's slots before this one, part) for this worker's share of
  // the slots' parts. A warp runs two attempts, so if their number is odd, a spare slot repeats the
  // last.
  template <int Threads, class F>
  RINGMILL_DEVICE void each_slot(uint32_t worker, uint32_t parts, F f) const {
    const uint32_t each = attempts_each(*length), used = *length * each;
    RINGMILL_ROLLED
    for (uint32_t n = worker; exists<Threads>(n, round_up(used, Executor::kItemsPerWarp) * parts);
         n += grid * parts) {
      const uint32_t slot = n / parts, place = slot < used ? slot : used - 1;
      f(slot, list[place / each], place % each, n % parts);
    }
  }

  RINGMILL_DEVICE Attempt attempt(uint32_t slot) const {
    return {p, sig[slot], w0[slot], messages.a_hat.stride == 0};
  }

  // These two are for one thread.
  RINGMILL_DEVICE void list_for_next_round(uint32_t message) const {
    next_list[block::atomic_add(length + 1, 1)] = message;
  }

  RINGMILL_DEVICE void admit_waiting_message() const {
    for (uint32_t message; (message = block::atomic_add(next_waiting, 1)) < count;) {
      if (messages.failed.word(message) == 0) return list_for_next_round(message);
    }
  }

  Params p;
  Messages messages;
  Rows sigma, attempts, is_signed;      // the loop's outputs
  uint32_t count;                       // of the messages
  RowSpan sig, w0, w1, c, is_accepted;  // a row for each slot
  uint32_t *list, *next_list;
  uint32_t* length;  // of the list; that of the next one follows it
  uint32_t* next_waiting;
  uint32_t slots_to_fill;  // by giving messages several attempts
  uint32_t grid;           // the slots that a kernel has threads for; they take any more in turns
};

// Fills the first list.
struct StartStage : Round {
  RINGMILL_DEVICE void operator()(uint32_t message, uint8_t* /*scratch*/) const {
    messages.next_attempt.word(message) = 0;
    if (message < grid) admit_waiting_message();
  }
};

// Line 11 of Algorithm 7, with a thread for each polynomial of y.
struct MaskStage : Round {
  static constexpr bool kHasNoScratch = true;

  RINGMILL_DEVICE void operator()(uint32_t thread, uint8_t* /*scratch*/) const {
    each_slot<1>(thread, p.l, [&](uint32_t slot, uint32_t message, uint32_t earlier, uint32_t r) {
      Hash hash =
          expand_mask(p, {sig[slot] + p.z_offset(0)}, {messages.rho_double_prime[message]}, {});
      hash.tag.first = (messages.next_attempt.word(message) + earlier) * p.l;  // kappa
      sponge::hash(hash, r);
    });
  }
};

// Lines 12 and 13.
struct CommitStage : Round {
  RINGMILL_DEVICE void operator()(uint32_t group, uint8_t* scratch) const {
    each_slot<kThreads<Rq>>(group, 1, [&](uint32_t slot, uint32_t message, auto...) {
      attempt(slot).commit(NttScratch<Rq>(scratch), messages.a_hat[message], w1[slot]);
    });
  }
};

// Lines 15 and 16.
struct ChallengeStage : Round {
  RINGMILL_DEVICE void operator()(uint32_t thread, uint8_t* scratch) const {
    each_slot<1>(thread, 1, [&](uint32_t slot, uint32_t message, auto...) {
      const RowSpan c_tilde = {sig[slot]};
      sponge::hash(commitment_hash(p, c_tilde, {messages.mu[message]}, {w1[slot]}), 0);
      aliasing_barrier();
      sponge::sample(SampleInBall::xof(p, {c[slot]}, c_tilde), 0,
                     SampleInBall{static_cast<uint32_t>(p.tau)}, reinterpret_cast<Vec16*>(scratch));
    });
  }
};

// Lines 17 to 30.
struct RespondStage : Round {
  // It waits for global memory, so more warps gain more than the registers that they cost.
  static constexpr block::LaunchBounds kLaunchBounds = {64, 12};

  RINGMILL_DEVICE void operator()(uint32_t warp, uint8_t* scratch) const {
    each_slot<32>(warp, 1, [&](uint32_t slot, uint32_t message, auto...) {
      const bool accepted =
          attempt(slot).respond({p, scratch, messages.key_bytes[message], c[slot]});
      if (Warp::is_leader()) is_accepted.word(slot) = accepted;
    });
  }
};

// Gives each message its first accepted attempt, if any, and lists the next round's messages.
struct SelectStage : Round {
  static constexpr bool kHasNoScratch = true;

  RINGMILL_DEVICE void operator()(uint32_t warp, uint8_t* /*scratch*/) const {
    const uint32_t each = attempts_each(*length);
    RINGMILL_ROLLED
    for (uint32_t place = warp; exists<32>(place, *length); place += grid) {
      const uint32_t message = list[place], first_slot = place * each;
      uint32_t rejected = 0;
      while (rejected < each && is_accepted.word(first_slot + rejected) == 0) ++rejected;
      if (rejected < each) sig_encode(p, sigma[message].data, sig[first_slot + rejected]);
      if (!Warp::is_leader()) continue;
      uint32_t& next_attempt = messages.next_attempt.word(message);
      if (rejected == each) {
        next_attempt += each, list_for_next_round(message);
        continue;
      }
      if (attempts.present) store(attempts[message].data, next_attempt + rejected + 1);
      *is_signed[message].data = 1, next_attempt = persistent::kSignedAlready;
      admit_waiting_message();
    }
  }
};

// On an H200, a large batch of ML-DSA-65 spends about 30% of its time in each of MaskStage and
// CommitStage, and 20% in RespondStage. The first is bound by Keccak's logic instructions, and the
// second by the multiplier. The third waits for y and w0, which do not fit the L2 cache.
class SignRounds {
 public:
  static bool suit(uint64_t count) { return count >= kFewestMessages * multiprocessors(); }

  // Queues the rounds for the loop's job. They work in `memory`, which they then wipe.
  static void queue(const SignLoop& loop, const Job& job, std::span<uint8_t> memory,
                    gpu::Stream stream) {
    const Params& p = loop.p;
    const auto count = static_cast<uint32_t>(job.count);
    const uint32_t slot_bytes =
        loop.sig.stride + loop.w0.stride + loop.w1.stride + loop.c.stride + 3 * sizeof(uint32_t);
    const uint32_t slots = std::min<size_t>(count, (memory.size() - kCounterBytes) / slot_bytes) /
                           Executor::kItemsPerWarp * Executor::kItemsPerWarp;
    auto* counters = reinterpret_cast<uint32_t*>(memory.data());
    uint8_t* free = memory.data() + kCounterBytes;
    const auto take = [&](uint32_t stride) {
      return RowSpan{std::exchange(free, free + size_t{slots} * stride), stride};
    };
    Round round = {.p = p,
                   .messages = loop.messages,
                   .sigma = job.columns[op::sign::kSignature],
                   .attempts = job.columns[op::sign::kAttempts],
                   .is_signed = job.columns[kVerdicts],
                   .count = count,
                   .sig = take(loop.sig.stride),
                   .w0 = take(loop.w0.stride),
                   .w1 = take(loop.w1.stride),
                   .c = take(loop.c.stride),
                   .is_accepted = take(sizeof(uint32_t)),
                   .list = reinterpret_cast<uint32_t*>(take(sizeof(uint32_t)).data),
                   .next_list = reinterpret_cast<uint32_t*>(take(sizeof(uint32_t)).data),
                   .length = counters + 1,
                   .next_waiting = counters,
                   .slots_to_fill = std::min(slots, kSlotsToFill * multiprocessors()),
                   .grid = slots};

    const Executor executor = {stream};
    gpu::fill(counters, 0, kCounterBytes, stream);
    executor.run<1>(count, 0, StartStage{round}, 1);
    double unfinished = count;
    for (int r = 0; r < kMaxRounds && unfinished > kLeftForLoop; ++r) {
      std::swap(round.list, round.next_list), ++round.length;
      const auto listed = static_cast<uint32_t>(std::min<double>(unfinished, slots));
      const uint32_t each = round.attempts_each(listed);
      const auto grid = round.grid = std::min(round_up(listed * each / 8 * 9 + 32, 32), slots);
      executor.run<1>(grid * p.l, 0, MaskStage{round}, 1);
      executor.run<kThreads<Rq>>(grid, NttScratch<Rq>::bytes(p.l), CommitStage{round});
      executor.run<1>(grid, sizeof(Vec16) * kXofSamplerVectors<SampleInBall>, ChallengeStage{round},
                      1);
      executor.run<32>(grid, ChallengeProducts::kScratchBytes, RespondStage{round});
      executor.run<32>(grid, 0, SelectStage{round});
      unfinished -= listed * (1 - std::pow(1 - 1 / p.repetitions, each));
    }
    gpu::fill(memory.data(), 0, free - memory.data(), stream);
  }

 private:
  static uint32_t multiprocessors() { return gpu::attribute(cudaDevAttrMultiProcessorCount); }

  // These two are for each multiprocessor. With fewer messages, SignLoop alone is faster. With more
  // slots filled, more is wasted on attempts after an accepted one than shorter rounds save.
  static constexpr uint64_t kFewestMessages = 22;
  static constexpr uint32_t kSlotsToFill = 48;
  static constexpr double kLeftForLoop = 10;  // messages

  // The counters are `next_waiting`, and each list's length. No message reaches its limit of
  // attempts here.
  static constexpr int kMaxRounds = 120;
  static constexpr size_t kCounterBytes = 1024;
  static_assert(kMaxRounds * Round::kMaxAttemptsEach < SignLoop::kMaxAttempts &&
                sizeof(uint32_t) * (kMaxRounds + 3) <= kCounterBytes);
};

}  // namespace ringmill::ml_dsa::inline cuda
