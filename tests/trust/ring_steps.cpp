// The steps of rings. All operands are secret, except those that the manual says a method leaks:
// the first one of the sparse methods, lists of positions, and that of the almost inverse.
#include <algorithm>
#include <cstring>
#include <sstream>

#include "workload.hpp"

namespace trust {
namespace {

void draw_ternary(Argument& argument, Random& random) {
  for (uint8_t& byte : argument.bytes) byte = random() % 3 - 1;
}

// A ring, and the arguments that most of its steps use.
struct RingSteps {
  explicit RingSteps(Workload& w) : w(w) {
    std::istringstream name(w.name.substr(std::strlen("ring-")));
    char separator = 0;
    name >> n >> separator;
    do name >> moduli.emplace_back() >> separator;
    while (name && separator == 'x');
    expect(!name.fail(), "a ring's name");
    const ringmill_ring_kind kind =
        w.name.ends_with("-cyclic") ? RINGMILL_CYCLIC : RINGMILL_NEGACYCLIC;
    ring = w.open(
        [&](auto** opened, auto* config) {
          return moduli.size() == 1 ? ringmill_ring_open(opened, n, moduli[0], kind, config)
                                    : ringmill_ring_open_rns(opened, n, moduli.data(),
                                                             moduli.size(), kind, config);
        },
        ringmill_ring_close);
    count = n * moduli.size(), word = moduli.size() == 1 && moduli[0] - 1 <= UINT32_MAX ? 4 : 8;
    size = word * count;
    wide = &w.input(8 * count, kSecret), out = &w.output(size, kSecret);
    wide->batch.flags = RINGMILL_SIGNED;
    unit = &units(kSecret);
  }

  // Modulo a power of two, 1 + 2x is a unit. Modulo a large prime, nearly everything is.
  Argument& units(SecretRange secrecy) const {
    return w.input(size, secrecy, [n = n, word = word](Argument& argument, Random& random) {
      fill(argument.bytes, random);
      for (size_t i = 0; i < argument.bytes.size(); i += word)
        argument.bytes[i] = argument.bytes[i] << 1 | (i / word % n == 0);
    });
  }

  template <class Call>
  void add(const std::string& name, const Call& call, Argument* result = nullptr,
           Timing timing = Timing::constant) const {
    w.steps.push_back({name, {result ? result : out}, [call](auto) { return call(); }, timing});
  }

  Workload& w;
  uint64_t n = 0;
  std::vector<uint64_t> moduli;
  size_t count, word, size;  // a polynomial's integers, the bytes in each, and in all
  const ringmill_ring* ring;
  Argument *wide, *unit, *out;
};

ringmill_batch first_row_for_all(ringmill_batch batch) {
  batch.count = 1, batch.flags |= RINGMILL_SHARED;
  return batch;
}

void add_products(const RingSteps& s) {
  Argument *secret_small = &s.w.input(s.count, kSecret, draw_ternary),
           *public_small = &s.w.input(s.count, kPublic, draw_ternary);
  secret_small->batch.flags = public_small->batch.flags = RINGMILL_SIGNED;
  for (size_t i = 0; const char* method = ringmill_method_at(i); ++i) {
    const std::string name = method;
    // "auto" is one of the others, whichever is timed to be fastest.
    if (name == "auto" || ringmill_ring_check_method(s.ring, method) != RINGMILL_OK) continue;
    const bool is_sparse = name == "sparse" || name == "sliding-window";
    const Timing timing = is_sparse || name == "fft" ? Timing::by_public_values : Timing::constant;
    const Argument* small = is_sparse ? public_small : secret_small;
    const auto multiply = [=] {
      const ringmill_method unbounded = {sizeof unbounded, method, 0, 0};
      const ringmill_batch shared = first_row_for_all(s.wide->batch);
      return ringmill_ring_multiply(s.ring, *s.out, *small, &shared, &unbounded, nullptr);
    };
    const auto in_product_form = [=] {
      const ringmill_method bounded = {sizeof bounded, method, 1, 0};
      return ringmill_ring_multiply_product_form(s.ring, *s.out, *s.wide, *small, *small, *small,
                                                 &bounded, nullptr);
    };
    s.add(name, multiply, s.out, timing);
    s.add(name + " in product form", in_product_form, s.out, timing);
  }

  constexpr size_t kPositions = 5;
  const Argument& positions =
      s.w.input(4 * kPositions, kPublic, [n = s.n](Argument& argument, Random& random) {
        for (size_t i = 0; i < argument.bytes.size(); i += 4) {
          const auto position = static_cast<uint32_t>(random() % n);
          std::memcpy(&argument.bytes[i], &position, sizeof position);
        }
      });
  const ringmill_sparse list = {sizeof list, positions, 3};
  s.add(
      "positions",
      [=] { return ringmill_ring_multiply_sparse(s.ring, *s.out, &list, *s.wide, nullptr); }, s.out,
      Timing::by_public_values);
  s.add(
      "positions in product form",
      [=] {
        return ringmill_ring_multiply_sparse_product_form(s.ring, *s.out, *s.wide, &list, &list,
                                                          &list, nullptr);
      },
      s.out, Timing::by_public_values);

  size_t prepared_size = 0;
  expect(ringmill_ring_prepared_size(&prepared_size, s.ring) == RINGMILL_OK, "a prepared size");
  Argument *prepared = &s.w.output(prepared_size, kSecret), *pair = &s.w.input(2 * s.size, kSecret);
  s.add(
      "prepare", [=] { return ringmill_ring_prepare(s.ring, *prepared, *s.unit, nullptr); },
      prepared);
  s.add("prepared product", [=] {
    ringmill_batch operand = prepared->batch;
    operand.flags |= RINGMILL_PREPARED;
    return ringmill_ring_multiply(s.ring, *s.out, &operand, *s.wide, nullptr, nullptr);
  });
  s.add("matmul",
        [=] { return ringmill_ring_matmul(s.ring, *s.out, *pair, *pair, *s.wide, 1, 2, nullptr); });
}

void add_arithmetic(const RingSteps& s) {
  s.add("add", [=] { return ringmill_ring_add(s.ring, *s.out, *s.unit, *s.unit, nullptr); });
  s.add("subtract",
        [=] { return ringmill_ring_subtract(s.ring, *s.out, *s.unit, *s.wide, nullptr); });
  s.add("pointwise",
        [=] { return ringmill_ring_pointwise(s.ring, *s.out, *s.unit, *s.wide, nullptr); });
  s.add("negate", [=] { return ringmill_ring_negate(s.ring, *s.out, *s.unit, nullptr); });
  s.add("centre", [=] { return ringmill_ring_centre(s.ring, *s.out, *s.wide, nullptr); });
  s.add("scale", [=, k = std::vector<uint64_t>(s.moduli.size(), 5)] {
    return ringmill_ring_scale(s.ring, *s.out, *s.wide, k.data(), nullptr);
  });
  s.add("automorphism",
        [=] { return ringmill_ring_automorphism(s.ring, *s.out, *s.unit, 2 * s.n - 1, nullptr); });
}

void add_transforms(const RingSteps& s) {
  Argument* ok = &s.w.output(1, kPublic);
  s.add("inverse", [=] { return ringmill_ring_inverse(s.ring, *s.out, *ok, *s.unit, nullptr); });
  if (s.word == 4) {
    const Argument* unit = &s.units(kPublic);
    Argument* inverse = &s.w.output(s.size, kPublic);
    s.add(
        "almost inverse",
        [=] {
          return ringmill_ring_inverse_with(s.ring, *inverse, *ok, *unit, "almost-inverse",
                                            nullptr);
        },
        inverse, Timing::by_public_values);
  }
  std::vector<uint64_t> roots(s.moduli.size());
  if (ringmill_ring_root(roots.data(), s.ring) != RINGMILL_OK || roots[0] == 0) return;
  s.add("transform",
        [=] { return ringmill_ring_ntt(s.ring, *s.out, *s.unit, 0, RINGMILL_NATURAL, nullptr); });
  s.add("inverse transform",
        [=] { return ringmill_ring_intt(s.ring, *s.out, *s.wide, 0, RINGMILL_NATURAL, nullptr); });
  if (!std::has_single_bit(s.n)) return;
  s.add("transform in bit-reversed order", [=] {
    return ringmill_ring_ntt(s.ring, *s.out, *s.unit, 0, RINGMILL_BIT_REVERSED, nullptr);
  });
  const ringmill_transform form = {sizeof form, nullptr, RINGMILL_BIT_REVERSED,
                                   static_cast<uint32_t>(std::countr_zero(s.n)) - 2};
  s.add("incomplete transform",
        [=] { return ringmill_ring_ntt_with(s.ring, *s.out, *s.unit, &form, nullptr); });
  s.add("incomplete product", [=] {
    return ringmill_ring_pointwise_with(s.ring, *s.out, *s.unit, *s.wide, &form, nullptr);
  });
}

void add_samplers(const RingSteps& s) {
  const Argument* seed = &s.w.input(1, 32, kSecret);
  constexpr size_t kSize = sizeof(ringmill_distribution);
  const std::pair<const char*, ringmill_distribution> distributions[] = {
      {"uniform", {kSize, RINGMILL_UNIFORM, 0, 0, 0, 0}},
      {"binomial", {kSize, RINGMILL_BINOMIAL, 21, 0, 0, 0}},
      {"gaussian", {kSize, RINGMILL_GAUSSIAN, 0, 0, 0, 40}},
      {"ternary", {kSize, RINGMILL_TERNARY, 0, 4, 0, 0}},
      {"ternary by sign", {kSize, RINGMILL_TERNARY_BY_SIGN, 0, 2, 3, 0}}};
  for (const auto& [name, distribution] : distributions) {
    // The uniform one takes its seed from the system.
    s.add(std::string("sample ") + name, [=, distribution = distribution] {
      const uint8_t* given = distribution.kind == RINGMILL_UNIFORM ? nullptr : seed->bytes.data();
      return ringmill_ring_sample(s.ring, *s.out, &distribution, given, 0, nullptr);
    });
  }
}

void add_changes_of_moduli(const RingSteps& s) {
  Argument *lower = &s.w.output(s.size - 8 * s.n, kSecret),
           *integers = &s.w.output(s.size, kSecret);
  s.add(
      "rescale", [=] { return ringmill_ring_rescale(s.ring, *lower, *s.unit, nullptr); }, lower);
  s.add("extend", [=] { return ringmill_ring_extend(s.ring, *s.out, *s.unit, s.ring, nullptr); });
  s.add("from integers",
        [=] { return ringmill_ring_from_integers(s.ring, *s.out, *s.wide, nullptr); });
  s.add(
      "to integers", [=] { return ringmill_ring_to_integers(s.ring, *integers, *s.unit, nullptr); },
      integers);
}

}  // namespace

void add_ring(Workload& w) {
  const RingSteps steps(w);
  add_products(steps), add_arithmetic(steps), add_transforms(steps), add_samplers(steps);
  if (steps.moduli.size() > 1) add_changes_of_moduli(steps);
}

}  // namespace trust
