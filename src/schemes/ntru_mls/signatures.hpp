// Signing and verification, over a back end's Round: the products of up to Round::kSeats
// polynomials under one key. A Round is made from its Plan, the set and the post. All of its
// functions are collective and end with a sync:
//   load<Secret>(key)
//   attempt(seats, count, notes)         tallies the faults of each seat;
//   encode(seat, note, out)              which needs no sync;
//   verify(seats, count, notes, signature)   the same for signature(seat).
#pragma once

#include "schemes/common/rejection.hpp"
#include "schemes/ntru_mls/keys.hpp"
#include "schemes/ntru_mls/notes.hpp"

namespace ringmill::RINGMILL_TARGET::mls {

template <class Round, bool Signing>
struct Signatures {
  Signatures(const Set& set, const Ring& /*ring*/, int /*device*/)
      : set(set), plan(set, Signing, sizeof(Ledger<Round::kSeats>), needs) {
    if (Signing)
      needs.helpers =
          helpers_for(set.mean_attempts, Round::kSeats, set.mean_attempts * set.effort());
    needs.seats = Round::kSeats;
    notes = needs.take(sizeof(Note) * needs.hand);
    room = needs.take(sizeof(KeyRoom));
  }

  Needs needs;
  Set set;
  typename Round::Plan plan;
  uint32_t notes, room;
};

// kFourthInput, if it is there, is the Note of a lone message.
template <class Round>
struct Sign : Signatures<Round, true> {
  using Signatures<Round, true>::Signatures;

  RINGMILL_TEAM void operator()(const Job& job, const Post& post) const {
    Attempts attempts = {*this, job, post, Round(this->plan, this->set, post),
                         post.at<Note>(this->notes)};
    const uint32_t share = job.threads / post.helpers;
    const int burst = share < Round::kSeats ? static_cast<int>(share) : Round::kSeats;
    Sampler<Attempts, Round::kSeats>(attempts, job, post, {Round::kSeats, burst, 0, kMaxAttempts})
        .sign_all();
  }

  struct Attempts {
    RINGMILL_TEAM void prepare(uint64_t hand_first, int count) {
      first = hand_first;
      if (!job.columns[kFourthInput].present)
        return write_notes<true>(notes, work.set, job, first, count);
      const auto* given = reinterpret_cast<const uint32_t*>(job.columns[kFourthInput].data);
      team::each_one(sizeof(Note) / 4,
                     [&](int i) { reinterpret_cast<uint32_t*>(notes)[i] = given[i]; });
      team::sync();
    }

    RINGMILL_TEAM bool admits(int message) const { return notes[message].admitted != 0; }
    RINGMILL_TEAM bool may_share(int message, int other) const {
      return job.key_number(first + message) == job.key_number(first + other);
    }

    RINGMILL_TEAM bool run(Seat* seats, int count) {
      const auto load = [&](const DenseKey& dense) { round.template load<true>(dense); };
      if (!key.change<true>(work.set, job, first + seats[0].message, *post.at<KeyRoom>(work.room),
                            load))
        return false;
      round.attempt(last = seats, count, notes);
      return true;
    }

    RINGMILL_TEAM void encode(int seat, uint8_t* out, int /*task*/) {
      round.encode(seat, notes[last[seat].message], out);
    }

    const Sign& work;
    const Job& job;
    const Post& post;
    Round round;
    Note* notes;
    KeyInUse key = {};
    Seat* last = nullptr;
    uint64_t first = 0;
  };
};

// Neighbours that have one key share a round.
template <class Round>
struct Verify : Signatures<Round, false> {
  using Signatures<Round, false>::Signatures;

  RINGMILL_TEAM void operator()(const Job& job, const Post& post) const {
    Round round(this->plan, this->set, post);
    KeyInUse key;
    Note* notes = post.at<Note>(this->notes);
    Seat* seats = reinterpret_cast<Ledger<Round::kSeats>*>(post.desk)->seats;
    for_each_hand(job, post, [&](uint64_t first, int count) {
      write_notes<false>(notes, this->set, job, first, count);
      for (int m = 0, run = 0; m < count; m += run) {
        run = 1;
        if (job.key(first + m).size != static_cast<uint64_t>(this->set.public_key_size())) {
          if (team::is_leader()) give_verdict(job, post, first + m, false);
          continue;
        }
        const int most = count - m < Round::kSeats ? count - m : Round::kSeats;
        if (job.has_one_key()) run = most;
        while (run < most && job.key_number(first + m + run) == job.key_number(first + m)) ++run;
        prefetch(job.columns[kSecondInput], first + m + run, job.count);
        team::each_one(run, [&](int s) {
          seats[s] = {static_cast<uint32_t>(m + s), 0, notes[m + s].admitted ^ 1};
        });
        team::sync();
        key.change<false>(this->set, job, first + m, *post.at<KeyRoom>(this->room),
                          [&](const DenseKey& dense) { round.template load<false>(dense); });
        round.verify(seats, run, notes, [&](int s) {
          return notes[m + s].admitted != 0 ? job.columns[kSecondInput][first + m + s].data
                                            : nullptr;
        });
        team::each_one(
            run, [&](int s) { give_verdict(job, post, first + m + s, seats[s].faults == 0); });
      }
    });
  }

  RINGMILL_TEAM static void prefetch(const Rows& rows, uint64_t first, uint64_t count) {
    if (!rows.ragged() && rows.stride == rows.width && rows.width < 4096 &&
        first + Round::kSeats <= count)
      team::prefetch(rows[first].data, static_cast<int>(rows.width) * Round::kSeats);
  }
};

}  // namespace ringmill::RINGMILL_TARGET::mls
