// Which of the CPU and a GPU is faster for one kind of call, as far as the calls so far have shown.
//
// A model predicts each one's time, and measurements correct it. A call is measured only if the one
// before it ran in the same place, since a first call builds tables and finds the caches cold.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

namespace ringmill {

class Rivals {
 public:
  enum Side { cpu, gpu };
  using Times = std::array<double, 2>;

  Side choose(Times predicted) {
    // A challenger gets its first trial if it is not hopeless. Later trials take a small share of
    // the time, so that a change in the load is noticed.
    constexpr double kHopeless = 3, kShareForTrials = 1.0 / 100;
    if (is_on_trial_) return last_;
    const Times expected = {predicted[cpu] * error_of(cpu), predicted[gpu] * error_of(gpu)};
    const Side leader = expected[gpu] < expected[cpu] ? gpu : cpu, other = Side(1 - leader);
    savings_ += kShareForTrials * expected[leader];
    is_on_trial_ =
        is_known(leader) && ((!is_known(other) && expected[other] < kHopeless * expected[leader]) ||
                             savings_ >= 2 * expected[other] - expected[leader]);
    if (is_on_trial_) savings_ = 0;
    const Side side = is_on_trial_ ? other : leader;
    is_warm_ = is_warm_ && side == last_;
    return last_ = side;
  }

  // `error` is a call's time over the prediction.
  void note(Side side, double error) {
    if (side != last_ || !std::exchange(is_warm_, true)) return;
    errors_[side] = {error, is_known(side) ? errors_[side][0] : error};
    is_on_trial_ = false;
  }

 private:
  bool is_known(Side side) const { return errors_[side][0] != 0; }

  // The better of the last two, so that one disturbed call changes nothing.
  double error_of(Side side) const { return is_known(side) ? std::ranges::min(errors_[side]) : 1; }

  Times errors_[2] = {};
  double savings_ = 0;
  Side last_ = cpu;
  bool is_warm_ = false, is_on_trial_ = false;
};

}  // namespace ringmill
