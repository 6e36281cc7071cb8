// The part of RingCall that takes its options: methods, forms of the transform, and distributions.
#include "api/call/boundary.hpp"
#include "api/call/ring_call.hpp"

namespace ringmill {

using namespace ring::wide;
using ring::Method;

RingCall& RingCall::method(const ringmill_method* method) {
  const ringmill_method given = method ? require_sized(method, "method") : ringmill_method{};
  const Method asked = given.name ? find_method(handle_, given.name) : Method::automatic;
  method_ = asked;
  if (given.window != 0 && asked != Method::sliding_window)
    fail(Fault::input, "window: it is for the method sliding-window");
  if (given.window > ring::kMaxWindow)
    fail(Fault::input, "window: got ", given.window, ", expected at most ", ring::kMaxWindow);
  if (given.window != 0) window_ = static_cast<int>(given.window);
  const bool is_sparse = asked == Method::sparse || asked == Method::sliding_window;
  const uint64_t bound = given.bound == 0 && is_sparse ? 1 : given.bound;
  request.bound = bound < ring_.largest_residue - ring_.largest_residue / 2 ? bound : 0;

  const bool is_prepared[] = {request.inputs[0].format.is_prepared,
                              request.inputs[1].format.is_prepared};
  if (is_prepared[0] && given.bound != 0)
    fail(Fault::input, "bound: it cannot be checked for a prepared operand");
  if (is_prepared[0] || is_prepared[1]) {
    if (asked != Method::automatic && asked != Method::ntt)
      fail(Fault::input, "method: a prepared operand needs auto or ntt");
    return *this;
  }
  constexpr int kLongestForSchoolbook = 16;
  if (!ring_.is_narrow && (asked == Method::schoolbook ||
                           (asked == Method::automatic && ring_.n <= kLongestForSchoolbook))) {
    request.products = Products::schoolbook;
  }
  return *this;
}

RingCall& RingCall::inverse_method(const char* name) {
  enum { kAutomatic, kNtt, kDivsteps, kAlmostInverse };
  static constexpr const char* kNames[] = {"auto", "ntt", "divsteps", "almost-inverse"};
  const size_t asked = name != nullptr ? find_method_name(name, kNames) : size_t{kAutomatic};
  const auto refuse = [&](const char* why) {
    fail(Fault::input, "method: ", kNames[asked], " does not apply: ", why);
  };
  if (!ring_.is_rns && ring_.factors.size() != 1) {
    fail(Fault::input, "inverse: it needs q to be a prime or a prime power, and q is ",
         ring_.moduli[0]);
  }
  const bool splits = product_layers(ring_) >= 0;
  if (asked == kNtt && !splits)
    refuse("it needs n to be a power of two, and a transform that is complete or one layer short");
  if (asked == kDivsteps && ring_.is_rns) refuse("it needs one modulus");
  if (asked == kAlmostInverse && !ring_.is_narrow) refuse("it needs one modulus of at most 2^32");
  by_almost_inverse_ = asked == kAlmostInverse;
  request.by_divsteps = asked >= kDivsteps || !splits;
  return *this;
}

RingCall& RingCall::transform(const ringmill_transform* transform) {
  const ringmill_transform given = require_sized(transform, "transform");
  if (given.order != RINGMILL_NATURAL && given.order != RINGMILL_BIT_REVERSED)
    fail(Fault::input, "order: expected RINGMILL_NATURAL or RINGMILL_BIT_REVERSED");
  request.natural_order = given.order == RINGMILL_NATURAL;
  if (ring_.log_n < 0 && (!request.natural_order || given.layers != 0)) {
    fail(Fault::input, given.layers != 0 ? "layers: it" : "order: bit-reversed",
         " needs n to be a power of two, and n is ", ring_.n);
  }
  if (given.layers != 0 && given.layers > static_cast<uint32_t>(ring_.log_n))
    fail(Fault::input, "layers: got ", given.layers, ", and n = ", ring_.n, " has ", ring_.log_n);
  const auto layers = static_cast<int>(given.layers);
  request.layers = layers == 0 || layers == ring_.log_n ? -1 : layers;
  const uint64_t order = request.layers < 0 ? ring_.root_order() : ring_.root_order(layers);

  for (const ring::PrimePower& factor : ring_.factors) {
    if ((factor.prime - 1) % order == 0) continue;
    int most = ring_.log_n;
    while (most > 0 && !ring::has_root(ring_.root_order(most), ring_.factors)) --most;
    fail(Fault::input, "this ring has no transform",
         layers != 0 ? concat(" of ", layers, " layers") : "",
         ": it needs a root of unity of order ", order, " modulo ", factor.prime,
         factor.prime == ring_.moduli[0] ? "" : " (a factor of q)", ", and ", order,
         " does not divide ", factor.prime - 1,
         most > 0 ? concat("; it has an incomplete one, with layers=", most) : "");
  }
  root_order_ = order, callers_roots_ = given.roots;
  return *this;
}

// Finds or checks a transform's roots. That allocates, so it runs within `execute`, which zeroes
// the outputs if memory runs out.
void RingCall::check_contents() {
  const uint64_t order = root_order_;
  if (order == 0) return;
  if (callers_roots_ == nullptr) {
    request.roots = ring_.roots(order);
    return;
  }

  if (ring_.limbs != 1) given_roots_.resize(ring_.limbs);
  const std::span<uint64_t> roots(ring_.limbs == 1 ? &given_root_ : given_roots_.data(),
                                  ring_.limbs);
  for (int limb = 0; limb < ring_.limbs; ++limb) {
    const uint64_t root = callers_roots_[limb], q = ring_.moduli[limb];
    roots[limb] = root % ring::value_of(q);
    if (order == 1 ? roots[limb] == 1 : ring::has_order(roots[limb], order, q)) continue;
    fail(Fault::input, "root: got ", root, ", expected one of order ", order, " modulo ",
         modulus_text(q),
         ring_.is_rns || ring_.factors.size() == 1 ? "" : " and each of its primes", ", such as ",
         ring_.roots(order)[limb]);
  }
  request.roots = roots;
}

RingCall& RingCall::distribution(const ringmill_distribution* distribution, const uint8_t* seed) {
  const ringmill_distribution given = require_sized(distribution, "distribution");
  if (given.kind < RINGMILL_UNIFORM || given.kind > RINGMILL_TERNARY_BY_SIGN)
    fail(Fault::input, "distribution: its kind is unknown");
  const auto kind = static_cast<Distribution::Kind>(given.kind);
  const auto check = [](const char* name, auto value, bool applies, auto least, auto most) {
    if (!applies && value != 0) fail(Fault::input, name, ": it is for another distribution");
    if (applies && !(value >= least && value <= most))
      fail(Fault::input, name, ": got ", value, ", expected ", least, " to ", most);
  };
  const uint64_t n = ring_.n, zero = 0;
  check("eta", given.eta, kind == Distribution::binomial, 1U, kMaxEta);
  check("sigma", given.sigma, kind == Distribution::gaussian, kMinSigma, kMaxSigma);
  check("minus_weight", given.minus_weight, kind == Distribution::ternary_by_sign, zero,
        UINT32_MAX);
  check("weight", uint64_t{given.weight} + given.minus_weight, kind >= Distribution::ternary, zero,
        n);
  request.distribution = {.kind = kind,
                          .eta = given.eta,
                          .sigma = given.sigma,
                          .weight = given.weight,
                          .minus_weight = given.minus_weight};
  seed_ = seed;
  return *this;
}

}  // namespace ringmill
