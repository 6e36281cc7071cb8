// ML-DSA's rejection loop, on the crews' sampler. Each message ends with a draft.
#pragma once

#include "schemes/common/line_crews.hpp"
#include "schemes/common/rejection.hpp"
#include "schemes/ml_dsa/attempt.hpp"

namespace ringmill::RINGMILL_TARGET::ml_dsas {

struct Sign {
  // Enough to fill the lanes or threads that hash the commitments.
  static constexpr int kSeats = crews::kOnGpu ? 64 : 8, kCrewThreads = 128;
  static constexpr uint32_t kMostAttempts = 1000;  // FIPS 204 asks for at least 814
  static constexpr uint32_t kDesksAt = round_up<uint32_t>(sizeof(crews::Ledger<kSeats>), 128);

  // Where the rows of one kind lie in a crew's own memory, one for each seat.
  struct Place {
    Place(crew::Needs& needs, uint32_t size)
        : stride(round_up<uint32_t>(size, kCacheLine)), offset(needs.take(kSeats * stride)) {}
    RINGMILL_TEAM Strip in(const crew::Post& post) const { return {post.own + offset, stride}; }

    uint32_t stride, offset;
  };

  RINGMILL_TEAM void operator()(const Job& job, const crew::Post& post) const;

  Sizes s;
  Key key;
  Strip mu, mask_seed, flaws;
  Rounding rounding{s.highs};
  crew::Needs needs = {.threads = kCrewThreads,
                       .hand = 1 << 16,
                       .desk_bytes = kDesksAt + crew_desks<F, Ball>(kCrewThreads, s.l)};
  Place drafts{needs, s.draft()}, w1{needs, s.k*s.w1()}, challenges{needs, Ball::kRoom},
      lows{needs, static_cast<uint32_t>(s.k*F::size)}, counters{needs, sizeof(uint32_t)};
  uint32_t items = needs.take(kSeats * sizeof(uint32_t));
};

class Attempts {
 public:
  RINGMILL_TEAM Attempts(const Sign& work, const crew::Post& post) : w_(work), post_(post) {}

  RINGMILL_TEAM void prepare(uint64_t first, int /*count*/) { first_ = first, rings::team::sync(); }
  RINGMILL_TEAM bool admits(uint32_t message) const { return w_.flaws.word(first_ + message) == 0; }
  RINGMILL_TEAM bool may_share(uint32_t /*message*/, uint32_t /*other*/) const { return true; }

  RINGMILL_TEAM bool run(crews::Seat* seats, int count) const {
    const Sizes& s = w_.s;
    const Strip drafts = w_.drafts.in(post_), w1 = w_.w1.in(post_),
                counters = w_.counters.in(post_);
    const Strip challenges = w_.challenges.in(post_);
    uint8_t* desks = post_.desk + Sign::kDesksAt;
    auto* items = post_.at<uint32_t>(w_.items);
    const auto by_seat = [=](Strip strip) { return Strip{strip.data, strip.stride, items}; };
    const auto item = [&](int seat) { return first_ + seats[seat < count ? seat : 0].message; };
    const auto attempt = [&](int seat) {
      return Attempt{s, w_.rounding, drafts[seat], w_.lows.in(post_)[seat],
                     w_.key.matrix.stride == 0};
    };

    rings::team::each_one(count, [&](int seat) {
      items[seat] = item(seat), counters.word(seat) = seats[seat].attempt * s.l;
    });
    rings::team::sync();
    crew_hash({.out = {drafts + s.commitment, s.z()},
               .function = shake256(),
               .first = {by_seat(w_.mask_seed), 2 * kSeed},
               .tag = {.size = 2, .rows = s.l, .plus = counters}},
              count);
    crew_steps<F>(count, desks, s.l, [&](int seat, Desk<F> desk) {
      attempt(seat).commit(desk, w_.key.matrix[item(seat)], w1[seat]);
    });
    crew_hash(commitment_hash(s, drafts, by_seat(w_.mu), w1), count);
    crew_pick(Ball{static_cast<uint32_t>(s.tau)}, challenge_hash(s, challenges, drafts), count,
              desks);
    crew_steps<F>(count, desks, s.l, [&](int seat, Desk<F> desk) {
      const bool accepted =
          attempt(seat).respond(desk, w_.key.own[item(seat)] + s.spectra_at(), challenges[seat]);
      if (Signers::leads()) seats[seat].faults = !accepted;
    });
    return true;
  }

  RINGMILL_TEAM void encode(int seat, uint8_t* out, int task) const {
    if (rings::squad::takes(task)) Gang<32>::copy(out, w_.drafts.in(post_)[seat], w_.s.draft());
  }

 private:
  const Sign& w_;
  const crew::Post& post_;
  uint32_t first_ = 0;
};

// On a GPU a round takes as long for a few seats as for one, so the last messages get several.
RINGMILL_TEAM void Sign::operator()(const Job& job, const crew::Post& post) const {
  Attempts attempts(*this, post);
  const int burst = !crews::kOnGpu ? 1 : post.hand <= 2 ? 16 : 8;
  crews::Sampler<Attempts, kSeats>(attempts, job, post, {kSeats, burst, 0, kMostAttempts})
      .sign_all();
}

}  // namespace ringmill::RINGMILL_TARGET::ml_dsas
