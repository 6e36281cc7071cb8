// Tests how "auto" chooses, on simulated devices whose times are far from the predictions.
#include "api/call/device_choice.hpp"

#include <thread>

#include "api/devices.hpp"
#include "batch/batch.hpp"
#include "check.h"

using ringmill::DeviceTuner;

// Stand-ins for what DeviceChoice asks about the machine: it has one GPU, started and idle.
bool ringmill::gpu::is_started() noexcept { return true; }
int ringmill::best_device() { return 0; }
ringmill::GpuLoad ringmill::gpu_load(int /*device*/) { return GpuLoad::light; }

namespace {

constexpr double kUnit = 100e3;

struct Simulation {
  // Runs so many calls. Returns their time, divided by what the faster device would have taken.
  double run(int calls, double on_cpu, double on_gpu) {
    double total = 0;
    for (int call = 0; call < calls; ++call) {
      const DeviceTuner::Side side = tuner.choose(predicted);
      const double taken = side == DeviceTuner::cpu ? on_cpu : on_gpu;
      tuner.record(side, predicted[side], kUnit * taken * (side == last ? 1 : first_call_factor));
      total += taken, last = side;
    }
    return total / calls / std::min(on_cpu, on_gpu);
  }

  DeviceTuner::Times predicted;
  double first_call_factor = 1;  // how much slower the first call after a change of device is
  DeviceTuner tuner = {};
  int last = -1;
};

void the_faster_device_wins_whatever_was_predicted() {
  for (const double guess : {0.5, 1.0, 2.0}) {
    for (const double truth : {0.1, 0.5, 0.7, 1.5, 2.0, 10.0}) {
      Simulation simulation = {{kUnit, kUnit * guess}, 1000};
      simulation.run(10, 1, truth);
      CHECK(simulation.run(100, 1, truth) < 1.001);
      CHECK(simulation.run(10000, 1, truth) < 1.03);
    }
  }
}

void a_far_slower_device_is_not_tried_at_first() {
  Simulation simulation = {{kUnit, 20 * kUnit}};
  CHECK(simulation.run(1000, 1, 20) < 1.001);
}

void a_few_disturbed_calls_change_nothing() {
  Simulation simulation = {{kUnit, kUnit}};
  simulation.run(40, 1, 1.5);
  simulation.run(12, 10, 1.5);
  CHECK(simulation.run(100, 1, 1.5) < 1.001);
}

void the_faster_device_comes_back_after_a_longer_disturbance() {
  Simulation simulation = {{kUnit, kUnit}};
  simulation.run(40, 1, 1.5);
  simulation.run(14, 2, 1.5);
  CHECK(simulation.run(100, 1, 1.5) < 1.05);
}

void a_change_in_the_load_is_followed_there_and_back() {
  Simulation simulation = {{kUnit, kUnit}};
  simulation.run(20, 2, 1);
  simulation.run(15, 2, 8);
  CHECK(simulation.run(100, 2, 8) < 1.001);
  simulation.run(1000, 2, 1);
  CHECK(simulation.run(100, 2, 1) < 1.1);
}

void one_long_call_is_trial_enough() {
  Simulation simulation = {{1000 * kUnit, 1000 * kUnit}};
  simulation.run(4, 1000, 2000);
  CHECK(simulation.run(100, 1000, 2000) < 1.001);
}

// Returns how many of 100 calls went to the device that stalls.
int calls_to_stalling_device(int stalling, double cost_ns) {
  int stalls = 0;
  for (int call = 0; call < 100; ++call) {
    ringmill::DeviceChoice choice;
    const bool is_slow =
        choice.choose({.kind = 1, .cost_ns = cost_ns, .bytes = 0}, 1, 1) == stalling;
    if (is_slow) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    choice.record();
    stalls += is_slow;
  }
  return stalls;
}

void a_choice_learns_from_the_calls_before_it() {
  const int on_gpu = calls_to_stalling_device(0, 2 * kUnit);
  const int on_cpu = calls_to_stalling_device(ringmill::kCpu, kUnit / 2);
  CHECK(on_gpu > 0 && on_gpu < 20);  // each was predicted to win
  CHECK(on_cpu > 0 && on_cpu < 20);
}

}  // namespace

int main() {
  the_faster_device_wins_whatever_was_predicted();
  a_far_slower_device_is_not_tried_at_first();
  a_few_disturbed_calls_change_nothing();
  the_faster_device_comes_back_after_a_longer_disturbance();
  a_change_in_the_load_is_followed_there_and_back();
  one_long_call_is_trial_enough();
  a_choice_learns_from_the_calls_before_it();
  return report();
}
