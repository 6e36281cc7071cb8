// Times each step on fixed secrets and on random ones, in random order, and compares the two by
// Welch's t-test, after Reparaz, Balasch and Verbauwhede's "Dude, is my code constant time?".
// Usage: timing TARGET COUNT SECONDS WORKLOAD..., with the seconds for each comparison.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "base/ct.hpp"
#include "workload.hpp"

using namespace trust;

namespace {

using Clock = std::chrono::steady_clock;

// The inputs of one of the two classes that are compared. The fixed class has copies of one input.
using Pool = std::vector<std::vector<Bytes>>;
constexpr size_t kPoolSize = 16;

// Copies one of the two inputs to `out`. It reads both, so that where they lie has the same effect
// on the caches for either class.
void select(std::vector<Bytes>& out, bool is_second, const std::vector<Bytes>& first,
            const std::vector<Bytes>& second) {
  const uint8_t mask = ringmill::ct::opaque(0U - is_second);
  for (size_t f = 0; f < out.size(); ++f) {
    std::ranges::transform(first[f], second[f], out[f].begin(),
                           [=](uint8_t a, uint8_t b) { return a ^ (mask & (a ^ b)); });
  }
}

struct Moments {
  void add(double x) {
    const double step = x - mean;
    mean += step / ++count, squares += step * (x - mean);
  }
  double variance_of_mean() const { return squares / (count - 1) / count; }

  double count = 0, mean = 0, squares = 0;
};

struct Sample {
  double nanoseconds;
  bool is_second;
};

// The largest |t| over all samples and over several shares of the fastest ones, which no interrupt
// has lengthened.
double largest_t(std::vector<Sample> samples) {
  std::ranges::sort(samples, {}, &Sample::nanoseconds);
  double largest = 0;
  for (const double share : {0.25, 0.5, 0.75, 0.9, 0.99, 1.0}) {
    const double limit = samples[static_cast<size_t>(share * (samples.size() - 1))].nanoseconds;
    Moments classes[2];
    for (const Sample& sample : samples) {
      if (sample.nanoseconds <= limit) classes[sample.is_second].add(sample.nanoseconds);
    }
    const auto& [a, b] = classes;
    const double t =
        std::abs(a.mean - b.mean) / std::sqrt(a.variance_of_mean() + b.variance_of_mean());
    if (std::isfinite(t)) largest = std::max(largest, t);
  }
  return largest;
}

class Bench {
 public:
  Bench(Workload& w, double seconds) : w_(w), seconds_(seconds) {}

  Pool pool(bool fixed) {
    Pool pool;
    for (size_t i = 0; i < kPoolSize; ++i) {
      if (i == 0 || !fixed) {
        w_.draw(random_());
        for (const Step& step : w_.steps) w_.run(step);
      }
      pool.push_back(w_.save());
    }
    return pool;
  }

  // Calls change() on the workload with each input of the pool.
  Pool changed(Pool pool, const std::function<void()>& change) {
    for (std::vector<Bytes>& saved : pool) w_.restore(saved), change(), saved = w_.save();
    return pool;
  }

  void compare(const Step& step, const char* classes, const Pool& first, const Pool& second) {
    std::vector<Sample> samples;
    std::vector<Bytes> inputs = first[0];
    const auto end = Clock::now() + std::chrono::duration<double>(seconds_);
    while (samples.size() < 100 || Clock::now() < end) {
      const bool is_second = random_() % 2 != 0;
      const size_t i = random_() % kPoolSize;
      select(inputs, is_second, first[i], second[i]);
      samples.push_back({time(step, inputs), is_second});
    }
    std::printf("%.1f %zu %s, %s\n", largest_t(samples), samples.size(), w_.title(step).c_str(),
                classes);
  }

 private:
  // Preparing a key takes a time that depends on its public part. The run on other inputs that
  // follows leaves the processor in the same state for both classes.
  double time(const Step& step, const std::vector<Bytes>& inputs) {
    w_.restore(inputs);
    const KeyHandle key_handle = w_.import_keys(step);
    if (key_handle) ringmill_scheme_reserve(w_.scheme, 1, key_handle.get());
    w_.restore(neutral_[0]);
    w_.run(step);
    w_.restore(inputs);
    if (step.timing == Timing::by_entropy) fill(w_.entropy.bytes, random_);
    const Clock::time_point start = Clock::now();
    const ringmill_status status = w_.call(step, key_handle.get());
    const std::chrono::duration<double, std::nano> taken = Clock::now() - start;
    expect(status == step.status, w_.title(step) + " gives its status");
    return taken.count();
  }

  Workload& w_;
  const double seconds_;
  Random random_{static_cast<uint64_t>(Clock::now().time_since_epoch().count())};
  const Pool neutral_ = pool(true);
};

}  // namespace

int main(int argc, char** argv) {
  expect(argc > 4, "usage: timing TARGET COUNT SECONDS WORKLOAD...");
  for (const char* name : std::span(argv + 4, argv + argc)) {
    Workload w(name, {argv[1], std::stoul(argv[2])});
    Bench bench(w, std::stod(argv[3]));
    const Pool fixed = bench.pool(true), random = bench.pool(false);
    for (const Step& step : w.steps) {
      if (step.timing == Timing::by_public_values) continue;
      bench.compare(step, "fixed against random", fixed, random);
      if (step.name == "decapsulate with a table") {
        const auto alter = [&] {
          std::ranges::copy(w.altered->bytes, w.ciphertexts->bytes.begin());
        };
        bench.compare(step, "valid against invalid", random, bench.changed(random, alter));
      }
      // Opening shows its verdict, but must not show whether the KEM took enc.
      if (step.name == "open of altered ones") {
        bench.compare(step, "a wrong enc against a wrong tag", random,
                      bench.changed(random, [&] { w.alter_last_bytes(); }));
      }
    }
  }
}
