// After each step, no secret may be left in the library's memory, in any form.
// Usage: wiping BACKEND COUNT THREADS WORKLOAD...
#include <cstdio>

#include "derived_secrets.hpp"
#include "residue.hpp"

using namespace trust;

namespace {

int failures = 0;

void report(const Workload& w, const Step& step, const char* what, const std::string& where) {
  if (where.empty()) return;
  std::printf("%s %s %s\n", w.title(step).c_str(), what, where.c_str());
  ++failures;
}

// CUDA keeps a kernel's arguments. Only those of the staged engine never hold the seed.
bool runs_on_staged_engine(std::string_view name) {
  return name.starts_with("ML-") || name.starts_with("newhope") || name.starts_with("bcns") ||
         name.starts_with("hpke-") || name.ends_with("X-Wing");
}

void check(Workload& w, bool has_seed_in_arguments) {
  constexpr size_t kMaxStack = 100 << 10;  // of a thread's 128 KiB
  std::vector<Bytes> saved[2];
  for (int run = 0; run < 2; ++run) w.draw(run), saved[run] = w.save();
  KnownWords known;
  for (const Step& step : w.steps) {
    std::vector<MemoryImage> left[2];
    for (const int run : {0, 0, 1}) {  // the first builds tables
      w.restore(saved[run]);
      const Outcome outcome = watch([&] { return w.call(step, w.import_keys(step).get()); });
      expect(outcome.status == step.status, w.title(step) + " gives its status");
      if (outcome.stack_depth > kMaxStack)
        report(w, step, "needs a stack of", std::to_string(outcome.stack_depth));
      if (std::vector<MemoryImage> now = images(); run == 1 || !left[0].empty()) {
        left[run] = std::move(now), saved[run] = w.save();
        known.add(w);
        if (!step.outputs.empty() && step.outputs[0] == w.public_keys)
          known.add_expanded_public_keys(w);
      } else {
        left[0] = std::move(now);
      }
    }
    if (!has_seed_in_arguments) known.secret.add(w.entropy.bytes);
    report(w, step, "leaves a copy in", find_copy(left[1], known));

    // The order of work varies among threads, verifying has no secrets, and CUDA leaves times on
    // the stack.
    if (w.setup.threads != 1 || step.name.starts_with("verify")) continue;
    if (w.setup.on_gpu())
      std::erase_if(left[0],
                    [](const MemoryImage& image) { return image.region < Region::pinned; });
    report(w, step, "leaves a trace in", find_trace(left[0], left[1], known.public_data));
  }
  check_derived_secrets(w);
}

}  // namespace

int main(int argc, char** argv) {
  expect(argc > 4, "usage: wiping BACKEND COUNT THREADS WORKLOAD...");
  Setup setup(argv[1], std::stoul(argv[2]), std::stoul(argv[3]));
  if (setup.threads != 1) setup.chunk = 1, watch_workers(setup.threads);
  for (const char* name : std::span(argv + 4, argv + argc)) {
    Workload w(name, setup);
    check(w, setup.on_gpu() && !runs_on_staged_engine(name));
  }
  return failures != 0;
}
