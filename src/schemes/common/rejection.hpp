// Rejection sampling: deals a crew's seats to the attempts of unfinished messages, in rounds. A
// signature is always the accepted attempt of lowest index, as a serial loop would find it.
//
// In a batch each message has one crew. While messages wait, each open one gets one seat, so no
// attempt is wasted; the last few get several. With few messages, crews share one: they draw its
// attempts in order from a board, and stop drawing once one is accepted. The last to leave repeats
// the best attempt and encodes it, so a surplus candidate never leaves its seat.
//
// An Attempts has these. The first three are collective, and the first two end with a sync.
//   prepare(first, count)       takes a hand; messages are numbered within it;
//   run(seats, count)           tallies each seat's faults. False if the round's key is malformed;
//   encode(seat, out, task)     for an accepted seat of the last round; one squad may take it;
//   admits(message)             whether its arguments are well formed;
//   may_share(message, other)   whether the two can be in one round.
//
// CT: shows which attempts are accepted. Whether the reasons show is up to `run`.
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

// At the start of a crew's desk.
template <int Seats>
struct Ledger {
  struct Open {
    uint32_t message, drawn;
    int winner;  // its accepted seat, once it has ended
  };
  Open open[Seats];
  Seat seats[Seats];
  int ended[Seats];  // the open messages that the last round signed or gave up on
  uint32_t endings;
  int opened;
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
      if (team::is_leader()) ledger_.opened = ledger_.waiting = 0, ledger_.endings = 0;
      sign_hand();
    });
  }

 private:
  using Open = typename Ledger<Seats>::Open;
  static constexpr int kFailed = -1, kGone = -2;
  static constexpr uint32_t kAny = ~0U;

  // The seats of open message o are those from first(o) to first(o + 1).
  struct Shares {
    RINGMILL_TEAM int first(int o) const { return o * each + (o < extra ? o : extra); }
    int each, extra;
  };

  RINGMILL_TEAM Shares shares_for(int opened) const {
    const int each = odds_.seats / opened;
    return each >= odds_.burst ? Shares{odds_.burst, 0} : Shares{each, odds_.seats - each * opened};
  }

  // A crew that shares its message searches first, and then has one round more if it leaves last.
  RINGMILL_TEAM void sign_hand() {
    for (bool searching = board_ != nullptr, replaying = false;;) {
      if (team::is_leader()) replaying ? reopen() : board_ != nullptr ? draw() : refill();
      team::sync();
      const int opened = ledger_.opened;
      if (opened != 0) play(opened, replaying ? Shares{1, 0} : shares_for(opened), replaying);
      for (uint32_t e = 0; e < ledger_.endings && !searching; ++e)
        settle(ledger_.open[ledger_.ended[e]], e);
      team::sync();
      if (replaying || (opened == 0 && !searching)) return;
      if (opened == 0) searching = false, replaying = true;
    }
  }

  RINGMILL_TEAM void play(int opened, Shares shares, bool last) {
    Ledger<Seats>& l = ledger_;
    team::each_one(opened, [&](int o) {
      for (int s = shares.first(o), k = 0; s < shares.first(o + 1); ++s, ++k)
        l.seats[s] = {l.open[o].message, l.open[o].drawn + k, 0};
    });
    team::sync();
    const bool usable = attempts_.run(l.seats, shares.first(opened));
    team::each_one(opened, [&](int o) {
      Open& open = l.open[o];
      open.winner = kFailed;
      for (int s = shares.first(o); usable && open.winner == kFailed && s < shares.first(o + 1);
           ++s) {
        // The fact of a rejection may show.
        const bool accepted = ct::declassify(ct::less(l.seats[s].faults, odds_.most_faults + 1));
        if (open.drawn++ < odds_.most_attempts && accepted) open.winner = s;
      }
      if (open.winner != kFailed || !usable || last || open.drawn >= odds_.most_attempts)
        l.ended[team::count_up(&l.endings)] = o;
    });
    team::sync();
  }

  RINGMILL_TEAM void settle(const Open& open, int task) {
    const uint64_t item = first_ + open.message;
    if (open.winner == kFailed) return give_up(job_, post_, item);
    attempts_.encode(open.winner, job_.columns[kOutput][item].data, task);
    if (!team::is_leader()) return;
    give_verdict(job_, post_, item, true);
    if (job_.columns[kSecondOutput].present)
      store(job_.columns[kSecondOutput][item].data, open.drawn);
  }

  // The rest is the leader's. Waiting messages take the places of those that have ended.
  RINGMILL_TEAM void refill() {
    Ledger<Seats>& l = ledger_;
    uint32_t e = 0;
    for (; e < l.endings && has_next(l.open[0].message); ++e) l.open[l.ended[e]] = take_next();
    if (e < l.endings) {
      for (; e < l.endings; ++e) l.open[l.ended[e]].winner = kGone;
      int kept = 0;
      for (int o = 0; o < l.opened; ++o) {
        if (l.open[o].winner != kGone) l.open[kept++] = l.open[o];
      }
      l.opened = kept;
    }
    l.endings = 0;
    while (l.opened < odds_.seats && has_next(l.opened != 0 ? l.open[0].message : kAny))
      l.open[l.opened++] = take_next();
  }

  RINGMILL_TEAM bool has_next(uint32_t beside) {
    while (ledger_.waiting < count_ && !attempts_.admits(ledger_.waiting)) ++ledger_.waiting;
    return ledger_.waiting < count_ &&
           (beside == kAny || attempts_.may_share(beside, ledger_.waiting));
  }

  RINGMILL_TEAM Open take_next() { return {static_cast<uint32_t>(ledger_.waiting++), 0, kFailed}; }

  RINGMILL_TEAM void draw() {
    Open& open = ledger_.open[0];
    const bool ended = ledger_.endings != 0;
    if (ended && open.winner != kFailed) raise(&board_->best, ~(open.drawn - 1));
    ledger_.endings = 0;
    ledger_.opened = !ended && attempts_.admits(0) && fetch_add(&board_->best, 0) == 0;
    if (ledger_.opened != 0) open = {0, fetch_add(&board_->drawn, shares_for(1).each), kFailed};
  }

  // With no attempt to repeat, the message ends as failed at once.
  RINGMILL_TEAM void reopen() {
    if (fetch_add(&board_->left, 1) != post_.helpers - 1) return;
    const uint32_t best = fetch_add(&board_->best, 0);
    ledger_.open[0] = {0, ~best, kFailed};
    ledger_.opened = best != 0;
    ledger_.ended[0] = 0;
    ledger_.endings = best == 0;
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
