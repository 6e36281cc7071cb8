// The rejection loop of a signature scheme, run in parallel. For each message it gives the result
// of this serial loop, whatever the back end, the batch or the number of teams:
//
//   for (attempt = 0; attempt < max_attempts; ++attempt)
//     if (the attempt is accepted) return its signature;
//   fail;
//
// An attempt must depend only on its item and its index, so that it can run anywhere, and twice.
//
// Slots and rounds. A team has a fixed number of slots, each with the memory for one attempt. In a
// round, the team assigns attempts to its slots, runs all of them together, and reads the outcomes.
// A message is active from its first round until it is signed or has failed. Each active message
// gets consecutive slots, for its next attempts in order.
//
// A large batch: each message belongs to one team. While messages are waiting, each active one has
// a single slot, so that no attempt is wasted, and a waiting message replaces each that finishes.
// The last few share out the free slots, up to attempts_per_round each. With four slots:
//
//   round   slots (message, attempt)   accepted
//     1     A0  B0  C0  D0             B0           E replaces B, and now none is waiting
//     2     A1  E0  C1  D1             A1, D1
//     3     E1  E2  C2  C3             E1, E2, C3   E's signature comes from E1
//
// All earlier attempts of an active message were rejected, and its slots are read in order. So the
// first accepted slot holds the first accepted attempt.
//
// A small batch: several teams for each message, which work in two phases over its SharedCounters.
//   1. Search. A team claims the next few attempt indices from a counter and runs them, again and
//      again. If one is accepted, the team records the index, of which the counters keep the
//      lowest. No team claims more once an index is recorded, but each finishes what it claimed.
//   2. Replay. Indices are claimed in increasing order, so when the last team ends its search, all
//      attempts below the recorded one have been run and rejected. That team runs the recorded
//      attempt again and writes its signature. No other candidate ever leaves its team's memory.
//
// A scheme supplies a class, Attempts, with the members below. The team works through the job in
// ranges of items, and a `message` is the index of an item within the current range. All threads of
// the team call a collective member.
//
//   void prepare(uint64_t first, int count)
//     Starts the range of `count` items from `first` on, and does what all attempts of a message
//     share, such as hashing it. Collective, and must end with a sync.
//   bool is_admitted(message)
//     Whether the item's arguments are well formed. If not, it fails without an attempt.
//   uint32_t first_attempt(message)
//     Optional, and only for a message that has one team. How many attempts an earlier kernel has
//     seen rejected, or kSignedAlready if it has written the message's results.
//   bool can_share_round(message, other)
//     Whether attempts at these two may run in one round: false, for example, if a round has one
//     key and theirs differ.
//   bool run_attempts(AttemptSlot* slots, int count)
//     Runs the attempt that each slot names, and adds to the slot's `violations`. Returns false if
//     the round's key is malformed, which fails all of its messages. Collective, and must end with
//     a sync.
//   void write_signature(int slot, uint8_t* out, int task)
//     Encodes the accepted attempt in that slot of the last round. Collective, but needs no sync.
//     The calls after one round have distinct `task`s, so Warp::owns(task) can give each to a warp.
//
// The loop writes each item's verdict, zeroes the outputs of a failed item, and stores the number
// of attempts that the serial loop would take if the job has a column for it.
//
// CT: leaks which attempts are accepted. Whether the reasons show is up to run_attempts.
#pragma once

#include "engines/persistent/teams.hpp"

namespace ringmill::persistent::inline RINGMILL_TARGET {

constexpr uint32_t kSignedAlready = ~0U;

struct AttemptSlot {
  uint32_t message;
  uint32_t attempt;     // its index in the serial loop
  uint32_t violations;  // of the scheme's bounds: zero before run_attempts, and secret after it
};

struct RejectionPolicy {
  int slots;                // in use, at most the loop's MaxSlots
  int attempts_per_round;   // the most slots that one message gets in a round
  uint32_t max_violations;  // an attempt with no more than these is accepted
  uint32_t max_attempts;
};

// The loop's state. A scheme must leave room for it at the start of TeamContext::shared.
template <int MaxSlots>
struct SlotTable {
  struct ActiveMessage {
    uint32_t message, next_attempt;
    int accepted_slot;  // in the last round, or negative
  };
  ActiveMessage active[MaxSlots];
  AttemptSlot slots[MaxSlots];
  int finished[MaxSlots];  // the indices in `active` of those that the last round signed or failed
  uint32_t finished_count;
  int active_count;
  int next_waiting;  // the first message of the range that has not yet been active
};

template <class Attempts, int MaxSlots>
class RejectionLoop {
 public:
  RINGMILL_KERNEL_FN RejectionLoop(Attempts& attempts, const Job& job, const TeamContext& context,
                                   RejectionPolicy policy)
      : attempts_(attempts),
        job_(job),
        context_(context),
        policy_(policy),
        table_(*reinterpret_cast<SlotTable<MaxSlots>*>(context.shared)) {}

  // Collective. Signs this team's part of the job.
  RINGMILL_KERNEL_FN void sign_all() {
    for_each_item_range(job_, context_, [&](uint64_t first, int count) {
      first_ = first, count_ = count;
      counters_ = context_.teams_per_item > 1 ? context_.counters + first : nullptr;
      attempts_.prepare(first, count);
      for (int m = 0; m < count && counters_ == nullptr; ++m) {
        if (!attempts_.is_admitted(m)) fail_item(job_, context_, first + m);
      }
      if (team::is_leader())
        table_.active_count = table_.next_waiting = 0, table_.finished_count = 0;
      sign_range();
    });
  }

 private:
  using ActiveMessage = typename SlotTable<MaxSlots>::ActiveMessage;
  static constexpr int kNoSlot = -1, kRemoved = -2;  // values of accepted_slot
  static constexpr uint32_t kNoMessage = ~0U;

  // Active message a has the slots from first(a) up to first(a + 1): `each` of them, and one more
  // if a < extra.
  struct SlotSplit {
    RINGMILL_KERNEL_FN int first(int a) const { return a * each + (a < extra ? a : extra); }
    int each, extra;
  };

  RINGMILL_KERNEL_FN SlotSplit split_slots(int active_count) const {
    const int each = policy_.slots / active_count;
    return each >= policy_.attempts_per_round
               ? SlotSplit{policy_.attempts_per_round, 0}
               : SlotSplit{each, policy_.slots - each * active_count};
  }

  // Runs rounds until no message is active. If other teams share the message, that was the search,
  // and one more pass follows for the replay.
  RINGMILL_KERNEL_FN void sign_range() {
    for (bool searching = counters_ != nullptr, replaying = false;;) {
      if (team::is_leader())
        replaying ? start_replay() : counters_ != nullptr ? claim_attempts() : refill();
      team::sync();
      const int active_count = table_.active_count;
      if (active_count != 0)
        run_round(active_count, replaying ? SlotSplit{1, 0} : split_slots(active_count), replaying);
      for (uint32_t f = 0; f < table_.finished_count && !searching; ++f)
        write_result(table_.active[table_.finished[f]], f);
      team::sync();
      if (replaying || (active_count == 0 && !searching)) return;
      if (active_count == 0) searching = false, replaying = true;
    }
  }

  // Assigns the slots, runs their attempts, and lists the messages that are finished.
  RINGMILL_KERNEL_FN void run_round(int active_count, SlotSplit split, bool is_replay) {
    SlotTable<MaxSlots>& t = table_;
    team::each(active_count, [&](int a) {
      for (int s = split.first(a), k = 0; s < split.first(a + 1); ++s, ++k)
        t.slots[s] = {t.active[a].message, t.active[a].next_attempt + k, 0};
    });
    team::sync();
    const bool key_is_valid = attempts_.run_attempts(t.slots, split.first(active_count));
    team::each(active_count, [&](int a) {
      ActiveMessage& active = t.active[a];
      active.accepted_slot = kNoSlot;
      for (int s = split.first(a);
           key_is_valid && active.accepted_slot == kNoSlot && s < split.first(a + 1); ++s) {
        const ct::Mask passes = ct::less(t.slots[s].violations, policy_.max_violations + 1);
        const bool accepted = ct::declassify(passes);  // the fact of a rejection may show
        if (active.next_attempt++ < policy_.max_attempts && accepted) active.accepted_slot = s;
      }
      if (active.accepted_slot != kNoSlot || !key_is_valid || is_replay ||
          active.next_attempt >= policy_.max_attempts)
        t.finished[team::fetch_increment(&t.finished_count)] = a;
    });
    team::sync();
  }

  RINGMILL_KERNEL_FN void write_result(const ActiveMessage& active, int task) {
    const uint64_t item = first_ + active.message;
    if (active.accepted_slot == kNoSlot) return fail_item(job_, context_, item);
    attempts_.write_signature(active.accepted_slot, job_.columns[op::sign::kSignature][item].data,
                              task);
    if (!team::is_leader()) return;
    give_verdict(job_, context_, item, true);
    if (job_.columns[op::sign::kAttempts].present)
      store(job_.columns[op::sign::kAttempts][item].data, active.next_attempt);
  }

  // Only the team's leader calls the functions below, which choose the next round's messages.

  // Replaces finished messages by waiting ones, removes those that cannot be replaced, and then
  // activates more while there are slots.
  RINGMILL_KERNEL_FN void refill() {
    SlotTable<MaxSlots>& t = table_;
    uint32_t f = 0;
    for (; f < t.finished_count && can_activate(t.active[0].message); ++f)
      t.active[t.finished[f]] = activate();
    if (f < t.finished_count) {
      for (; f < t.finished_count; ++f) t.active[t.finished[f]].accepted_slot = kRemoved;
      int kept = 0;
      for (int a = 0; a < t.active_count; ++a) {
        if (t.active[a].accepted_slot != kRemoved) t.active[kept++] = t.active[a];
      }
      t.active_count = kept;
    }
    t.finished_count = 0;
    while (t.active_count < policy_.slots &&
           can_activate(t.active_count != 0 ? t.active[0].message : kNoMessage))
      t.active[t.active_count++] = activate();
  }

  // Skips messages that need no attempt, and says whether the next can share a round with `other`.
  RINGMILL_KERNEL_FN bool can_activate(uint32_t other) {
    while (table_.next_waiting < count_ && (!attempts_.is_admitted(table_.next_waiting) ||
                                            first_attempt(table_.next_waiting) == kSignedAlready))
      ++table_.next_waiting;
    return table_.next_waiting < count_ &&
           (other == kNoMessage || attempts_.can_share_round(other, table_.next_waiting));
  }

  RINGMILL_KERNEL_FN ActiveMessage activate() {
    const auto message = static_cast<uint32_t>(table_.next_waiting++);
    return {message, first_attempt(message), kNoSlot};
  }

  RINGMILL_KERNEL_FN uint32_t first_attempt(uint32_t message) const {
    if constexpr (requires { attempts_.first_attempt(message); })
      return attempts_.first_attempt(message);
    else
      return 0;
  }

  // A step of the search. Records the attempt that the last round accepted, if any. Claims more,
  // unless this team has finished or any team has recorded one.
  RINGMILL_KERNEL_FN void claim_attempts() {
    ActiveMessage& active = table_.active[0];
    const bool finished = table_.finished_count != 0;
    if (finished && active.accepted_slot != kNoSlot)
      atomic_max(&counters_->accepted_complement, ~(active.next_attempt - 1));
    table_.finished_count = 0;
    table_.active_count =
        !finished && attempts_.is_admitted(0) && fetch_add(&counters_->accepted_complement, 0) == 0;
    if (table_.active_count != 0)
      active = {0, fetch_add(&counters_->next_attempt, split_slots(1).each), kNoSlot};
  }

  // The last team to end its search activates the message at the recorded attempt. If none was
  // recorded, it lists the message as finished and failed.
  RINGMILL_KERNEL_FN void start_replay() {
    if (fetch_add(&counters_->teams_done, 1) != context_.teams_per_item - 1) return;
    const uint32_t recorded = fetch_add(&counters_->accepted_complement, 0);
    table_.active[0] = {0, ~recorded, kNoSlot};
    table_.active_count = recorded != 0;
    table_.finished[0] = 0;
    table_.finished_count = recorded == 0;
  }

  Attempts& attempts_;
  const Job& job_;
  const TeamContext& context_;
  const RejectionPolicy policy_;
  SlotTable<MaxSlots>& table_;
  uint64_t first_ = 0;  // with count_, the current range of items
  int count_ = 0;
  SharedCounters* counters_ = nullptr;  // null unless other teams share the message
};

// A value for TeamConfig::teams_per_item, where a signature takes `attempts` on average, and that
// many take a core `nanoseconds`. A GPU runs four times the mean at once, so that the search nearly
// always ends in one round. A CPU thread is worth waking only for 50 microseconds of work.
inline uint32_t teams_per_item_for(double attempts, int attempts_per_round, double nanoseconds) {
  const double team_count = kOnGpu                          ? 4 * attempts / attempts_per_round
                            : nanoseconds / 50e3 < attempts ? nanoseconds / 50e3
                                                            : attempts;
  return team_count < 2 ? 1 : static_cast<uint32_t>(team_count);
}

}  // namespace ringmill::persistent::inline RINGMILL_TARGET
