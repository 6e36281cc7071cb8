// Rejection sampling: deals a crew's seats to the attempts of unfinished messages, round after
// round. A signature is always the accepted attempt of lowest index, as a serial loop would find
// it.
//
// In a batch each message has one crew. While messages wait, each open one gets one seat, so no
// attempt is wasted; the last few get several. With few messages, crews share one: they draw its
// attempts in order from a board, and stop drawing once one is accepted. The last to leave repeats
// the best attempt and encodes it, so a surplus candidate never leaves its seat.
//
// An Attempts has these, of which the first three are collective and end with a sync:
//   prepare(first, count)       takes a hand; messages are numbered within it;
//   run(seats, count)           tallies each seat's faults. False if the round's key is malformed;
//   encode(seat, out)           for an accepted seat of the last round;
//   admits(message)             whether its arguments are well formed;
//   may_share(message, other)   whether the two can be in one round.
//
// CT: shows which attempts are accepted, and not why the others are not.
#pragma once

#include "schemes/common/crew.hpp"

namespace ringmill::RINGMILL_TARGET::crews {

struct Seat {
  uint32_t message, attempt, faults;
};

struct Odds {
  int seats;
  int burst;             // the most seats that a message gets in a round
  uint32_t most_faults;  // that an accepted attempt has
  uint32_t most_attempts;
};

// At the start of a crew's desk. The leader writes it.
template <int Seats>
struct Ledger {
  struct Open {
    uint32_t message, drawn;
    int first, count;  // its seats
  };
  Open open[Seats];
  Seat seats[Seats];
  int opened, seated;
  int waiting;  // the first message that has not been opened
};

template <class Attempts, int Seats>
class Sampler {
 public:
  RINGMILL_TEAM Sampler(Attempts& attempts, const Job& job, const Post& post, Odds odds)
      : attempts_(attempts),
        job_(job),
        post_(post),
        odds_(odds),
        ledger_(*reinterpret_cast<Ledger<Seats>*>(post.desk)) {}

  RINGMILL_TEAM void sign_all() {
    for_each_hand(job_, post_, [&](uint64_t first, int count) {
      first_ = first, count_ = count;
      board_ = post_.helpers > 1 ? post_.boards + first : nullptr;
      attempts_.prepare(first, count);
      for (int m = 0; m < count && board_ == nullptr; ++m) {
        if (!attempts_.admits(m)) give_up(job_, post_, first + m);
      }
      if (team::is_leader()) ledger_.opened = ledger_.waiting = 0;
      sign_hand();
    });
  }

 private:
  using Open = typename Ledger<Seats>::Open;
  static constexpr int kNone = -1;

  // A crew that shares its message searches first, and then has one round to itself if it leaves
  // last.
  RINGMILL_TEAM void sign_hand() {
    for (bool searching = board_ != nullptr, replaying = false;;) {
      if (team::is_leader()) replaying ? deal_best() : deal();
      team::sync();
      const int opened = ledger_.opened;
      const bool usable =
          opened == 0 || ledger_.seated == 0 || attempts_.run(ledger_.seats, ledger_.seated);
      for (int o = 0; o < opened && !searching; ++o) settle(ledger_.open[o], usable);
      team::sync();
      if (replaying || (opened == 0 && !searching)) return;
      if (opened == 0) searching = false, replaying = true;
      if (team::is_leader()) close(usable);
    }
  }

  RINGMILL_TEAM void deal() {
    Ledger<Seats>& l = ledger_;
    for (; l.opened < odds_.seats && l.waiting < count_; ++l.waiting) {
      if (!attempts_.admits(l.waiting)) continue;
      if (l.opened != 0 && !attempts_.may_share(l.open[0].message, l.waiting)) break;
      l.open[l.opened++] = {static_cast<uint32_t>(l.waiting), 0, 0, 0};
    }
    const int opened = l.opened;
    int seated = 0;
    for (int o = 0; o < opened; ++o) {
      Open open = l.open[o];
      uint32_t share = opened == odds_.seats ? 1 : ceil_div(odds_.seats - seated, opened - o);
      share = share < static_cast<uint32_t>(odds_.burst) ? share : odds_.burst;
      if (board_ != nullptr)
        open.drawn = fetch_add(&board_->best, 0) != 0 ? odds_.most_attempts
                                                      : fetch_add(&board_->drawn, share);
      open.first = seated;
      for (; share != 0 && open.drawn < odds_.most_attempts; --share)
        l.seats[seated++] = {open.message, open.drawn++, 0};
      open.count = seated - open.first;
      l.open[o] = open;
    }
    l.seated = seated;
  }

  RINGMILL_TEAM void deal_best() {
    if (fetch_add(&board_->left, 1) != post_.helpers - 1) return;
    const uint32_t best = fetch_add(&board_->best, 0);
    ledger_.opened = 1;
    ledger_.seated = best != 0;
    ledger_.open[0] = {0, 0, 0, ledger_.seated};
    ledger_.seats[0] = {0, ~best, 0};
  }

  RINGMILL_TEAM int winner(const Open& open, bool usable) const {
    for (int s = open.first; usable && s < open.first + open.count; ++s) {
      // The fact of a rejection may show.
      if (ct::declassify(ct::less(ledger_.seats[s].faults, odds_.most_faults + 1))) return s;
    }
    return kNone;
  }

  RINGMILL_TEAM void settle(const Open& open, bool usable) {
    const uint64_t item = first_ + open.message;
    const int seat = winner(open, usable);
    if (seat == kNone) {
      if (!usable || open.count == 0) give_up(job_, post_, item);
      return;
    }
    attempts_.encode(seat, job_.columns[kOutput][item].data);
    if (!team::is_leader()) return;
    give_verdict(job_, post_, item, true);
    if (job_.columns[kSecondOutput].present)
      store(job_.columns[kSecondOutput][item].data, ledger_.seats[seat].attempt + 1);
  }

  RINGMILL_TEAM void close(bool usable) {
    int kept = 0;
    for (int o = 0, opened = ledger_.opened; o < opened; ++o) {
      const Open open = ledger_.open[o];
      const int seat = winner(open, usable);
      if (seat != kNone && board_ != nullptr) raise(&board_->best, ~ledger_.seats[seat].attempt);
      if (seat == kNone && usable && open.count != 0) ledger_.open[kept++] = open;
    }
    ledger_.opened = kept;
  }

  Attempts& attempts_;
  const Job& job_;
  const Post& post_;
  const Odds odds_;
  Ledger<Seats>& ledger_;
  uint64_t first_ = 0;
  int count_ = 0;
  Board* board_ = nullptr;
};

// How many crews one message can use, if a signature takes `attempts` on average. On a GPU they
// should nearly always end in one round. A thread must have enough to do to be worth waking.
inline uint32_t helpers_for(double attempts, int burst, double nanoseconds) {
  const double crews = kOnGpu                          ? 4 * attempts / burst
                       : nanoseconds / 50e3 < attempts ? nanoseconds / 50e3
                                                       : attempts;
  return crews < 2 ? 1 : static_cast<uint32_t>(crews);
}

}  // namespace ringmill::RINGMILL_TARGET::crews
