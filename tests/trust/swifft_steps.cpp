// The steps of the bare SWIFFT. All operands are secret.
#include "workload.hpp"

namespace trust {

void add_swifft(Workload& w) {
  const ringmill_swifft* swifft = w.open(
      [](auto** out, auto* config) { return ringmill_swifft_open(out, nullptr, 32, config); },
      ringmill_swifft_close);
  Argument &blocks = w.input(256, kSecret), &signs = w.input(256, kSecret),
           &values = w.input(128, kSecret);
  Argument &wide = w.output(128, kSecret), &packed = w.output(65, kSecret);
  const auto add = [&](const char* name, Argument& out, auto call) {
    w.steps.push_back({name, {&out}, [call](auto) { return call(); }, Timing::constant});
  };
  add("compute", wide,
      [&, swifft] { return ringmill_swifft_compute(swifft, wide, blocks, nullptr, nullptr); });
  add("compute with signs", packed,
      [&, swifft] { return ringmill_swifft_compute(swifft, packed, blocks, signs, nullptr); });
  add("pack", packed,
      [&, swifft] { return ringmill_swifft_pack(swifft, packed, values, nullptr); });
  for (const auto& [name, combine] : {std::pair{"add", &ringmill_swifft_add},
                                      {"subtract", ringmill_swifft_subtract},
                                      {"multiply", ringmill_swifft_multiply}}) {
    add(name, wide,
        [&, swifft, combine = combine] { return combine(swifft, wide, values, values, nullptr); });
  }
}

}  // namespace trust
