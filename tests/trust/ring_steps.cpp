// The steps of rings and of the bare SWIFFT. All operands are secret, except the first one of the
// methods that walk its terms.
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "workload.hpp"

namespace trust {
namespace {

void draw_ternary(Field& field, Random& random) {
  for (uint8_t& byte : field.bytes) byte = random() % 3 - 1;
}

}  // namespace

void add_ring(Workload& w) {
  uint64_t n = 0, q = 0;
  expect(std::sscanf(w.name.c_str(), "ring-%" SCNu64 "-%" SCNu64, &n, &q) == 2, "a ring's name");
  const ringmill_ring_kind kind =
      w.name.ends_with("-cyclic") ? RINGMILL_CYCLIC : RINGMILL_NEGACYCLIC;
  const ringmill_ring* ring =
      w.open([&](auto** out, auto* config) { return ringmill_ring_open(out, n, q, kind, config); },
             ringmill_ring_close);

  Field &secret_small = w.input(n, kSecret, draw_ternary),
        &open_small = w.input(n, kOpen, draw_ternary);
  Field &wide = w.input(8 * n, kSecret), &out = w.output(4 * n, kSecret), &ok = w.output(1, kOpen);
  // Modulo a power of two, 1 + 2x is a unit. Modulo a large prime, nearly everything is.
  Field& unit = w.input(4 * n, kSecret, [n](Field& field, Random& random) {
    fill(field.bytes, random);
    for (size_t i = 0; i < field.bytes.size(); i += 4)
      field.bytes[i] = field.bytes[i] << 1 | (i / 4 % n == 0);
  });
  secret_small.batch.flags = open_small.batch.flags = wide.batch.flags = RINGMILL_SIGNED;

  const auto add = [&](const std::string& name, Pace pace, auto call) {
    w.steps.push_back({name, {&out}, [call](auto) { return call(); }, pace});
  };
  for (size_t i = 0; const char* method = ringmill_method_at(i); ++i) {
    const std::string name = method;
    // "auto" is one of the others, chosen by a race.
    if (name == "auto" || ringmill_ring_check_method(ring, method) != RINGMILL_OK) continue;
    const bool walks = name == "sparse" || name == "sliding-window";
    const Pace pace = walks || name == "fft" ? Pace::open : Pace::steady;
    const Field& small = walks ? open_small : secret_small;
    add(name, pace, [&, ring, method] {
      const ringmill_method unbounded = {sizeof unbounded, method, 0, 0};
      ringmill_batch shared = wide.batch;
      shared.count = 1, shared.flags |= RINGMILL_SHARED;
      return ringmill_ring_multiply(ring, out, small, &shared, &unbounded, nullptr);
    });
    add(name + " in product form", pace, [&, ring, method] {
      const ringmill_method bounded = {sizeof bounded, method, 1, 0};
      return ringmill_ring_multiply_product_form(ring, out, wide, small, small, small, &bounded,
                                                 nullptr);
    });
  }
  add("pointwise", Pace::steady,
      [&, ring] { return ringmill_ring_pointwise(ring, out, unit, wide, nullptr); });
  add("inverse", Pace::steady,
      [&, ring] { return ringmill_ring_inverse(ring, out, ok, unit, nullptr); });
  uint64_t root = 0;
  if (ringmill_ring_root(&root, ring) != RINGMILL_OK || root == 0) return;
  add("transform", Pace::steady,
      [&, ring] { return ringmill_ring_ntt(ring, out, unit, 0, RINGMILL_NATURAL, nullptr); });
  add("inverse transform", Pace::steady,
      [&, ring] { return ringmill_ring_intt(ring, out, wide, 0, RINGMILL_NATURAL, nullptr); });
}

void add_swifft(Workload& w) {
  const ringmill_swifft* swifft = w.open(
      [](auto** out, auto* config) { return ringmill_swifft_open(out, nullptr, 32, config); },
      ringmill_swifft_close);
  Field &blocks = w.input(256, kSecret), &signs = w.input(256, kSecret),
        &values = w.input(128, kSecret);
  Field &wide = w.output(128, kSecret), &packed = w.output(65, kSecret);
  const auto add = [&](const char* name, Field& out, auto call) {
    w.steps.push_back({name, {&out}, [call](auto) { return call(); }, Pace::steady});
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
