// The calls of the section "Rings" of ringmill.h that open a ring or describe one.
#include "api/ring_handle.hpp"

#include "api/call/boundary.hpp"
#include "api/devices.hpp"
#include "api/registry.hpp"
#include "ring/general/host/method_choice.hpp"

using namespace ringmill;
using ring::Method;

ringmill_ring::ringmill_ring(const ringmill_config* config, int n, std::vector<uint64_t> moduli,
                             bool negacyclic, bool is_rns)
    : Settings(config), wide(n, std::move(moduli), negacyclic, is_rns) {
  if (wide.is_narrow) narrow = std::make_unique<ring::Ring>(n, wide.moduli[0], negacyclic);
}

namespace {

int checked_length(uint64_t n) {
  if (n < 1 || n > ring::kMaxLength)
    fail(Fault::input, "n: got ", n, ", expected 1 to ", ring::kMaxLength);
  return static_cast<int>(n);
}

bool is_negacyclic(ringmill_ring_kind kind) {
  if (kind != RINGMILL_CYCLIC && kind != RINGMILL_NEGACYCLIC)
    fail(Fault::input, "kind: expected RINGMILL_CYCLIC or RINGMILL_NEGACYCLIC");
  return kind == RINGMILL_NEGACYCLIC;
}

void check_primes(const std::vector<uint64_t>& primes, uint64_t root_order) {
  for (size_t i = 0; i < primes.size(); ++i) {
    const uint64_t p = primes[i];
    const auto refuse = [&](const auto&... why) {
      fail(Fault::input, "primes[", i, "]: ", p, why...);
    };
    if (p == 2 || !ring::is_prime(p)) refuse(" is not an odd prime");
    if (const size_t first = std::ranges::find(primes, p) - primes.begin(); first != i)
      refuse(" repeats primes[", first, "], and the primes must differ");
    if ((p - 1) % root_order != 0) {
      refuse(" has no root of unity of order ", root_order, ", since it is not 1 modulo ",
             root_order, "; ntt_primes finds primes that are");
    }
  }
}

}  // namespace

namespace ringmill {

std::string modulus_text(uint64_t q) { return q == 0 ? "2^64" : concat(q); }

size_t find_method_name(const char* name, std::span<const char* const> known) {
  const std::string_view given = std::string_view(name).substr(0, 64);
  const auto found =
      std::ranges::find_if(known, [&](const char* each) { return same_name(given, each); });
  if (found != known.end()) return found - known.begin();
  std::string list;
  for (const char* each : known) list += concat(list.empty() ? "" : ", ", each);
  fail(Fault::input, "method: got '", given, "', expected one of ", list);
}

Method find_method(const ringmill_ring& handle, const char* name) {
  const size_t index = find_method_name(name, ring::kMethodNames);
  const auto method = static_cast<Method>(index);
  std::string why = handle.narrow ? ring::why_inapplicable(*handle.narrow, method) : "";
  if (method == Method::tensor && handle.device == kCpu)
    why = "it needs a GPU, and the ring's device is the cpu";
  if (method == Method::tensor && handle.device == kAuto && usable_gpu(0) == kCpu)
    why = "it needs a GPU, and there is none";
  if (!handle.narrow && method != Method::automatic && method != Method::ntt &&
      method != Method::schoolbook) {
    why = "it needs one modulus of at most 2^32; this ring has auto, ntt and schoolbook";
  }
  if (!why.empty())
    fail(Fault::input, "method: ", ring::kMethodNames[index], " does not apply: ", why);
  return method;
}

}  // namespace ringmill

ringmill_status ringmill_ring_open(ringmill_ring** ring, uint64_t n, uint64_t q,
                                   ringmill_ring_kind kind, const ringmill_config* config) {
  return guard([&] {
    ringmill_ring*& out = require(ring, "ring");
    const int length = checked_length(n);
    if (q == 1) fail(Fault::input, "q: got 1, expected 2 to 2^64, for which 0 stands");
    out = new ringmill_ring(config, length, {q}, is_negacyclic(kind), /*is_rns=*/false);
  });
}

ringmill_status ringmill_ring_open_rns(ringmill_ring** ring, uint64_t n, const uint64_t* primes,
                                       size_t count, ringmill_ring_kind kind,
                                       const ringmill_config* config) {
  return guard([&] {
    ringmill_ring*& out = require(ring, "ring");
    const int length = checked_length(n);
    if (!std::has_single_bit(n))
      fail(Fault::input, "n: got ", n, ", and a list of primes needs a power of two");
    if (count < 1 || count > ring::wide::kMaxLimbs)
      fail(Fault::input, "primes: got ", count, ", expected 1 to ", ring::wide::kMaxLimbs);
    std::vector<uint64_t> moduli(&require(primes, "primes"), primes + count);
    check_primes(moduli, is_negacyclic(kind) ? 2 * n : n);
    out =
        new ringmill_ring(config, length, std::move(moduli), is_negacyclic(kind), /*is_rns=*/true);
  });
}

ringmill_status ringmill_ntt_primes(uint64_t* primes, uint64_t n, uint32_t bits, size_t count) {
  return guard([&] {
    constexpr size_t kMaxCount = 1 << 12;
    checked_length(n);
    if (bits < 2 || bits > 64) fail(Fault::input, "bits: got ", bits, ", expected 2 to 64");
    if (count > kMaxCount)
      fail(Fault::input, "count: got ", count, ", expected at most ", kMaxCount);
    const std::vector<uint64_t> found = ring::ntt_primes(2 * n, static_cast<int>(bits), count);
    if (found.size() < count) {
      fail(Fault::input, "count: got ", count, ", and only ", found.size(), " primes below 2^",
           bits, " are 1 modulo ", 2 * n);
    }
    if (count != 0) std::ranges::copy(found, &require(primes, "primes"));
  });
}

void ringmill_ring_close(ringmill_ring* ring) { delete ring; }

const char* ringmill_ring_target(const ringmill_ring* ring) {
  return ring ? name_of(ring->target) : nullptr;
}

const char* ringmill_method_at(size_t index) {
  return index < std::size(ring::kMethodNames) ? ring::kMethodNames[index] : nullptr;
}

ringmill_status ringmill_ring_check_method(const ringmill_ring* ring, const char* name) {
  return guard([&] { find_method(require(ring, "ring"), &require(name, "name")); });
}

ringmill_status ringmill_ring_root(uint64_t* root, const ringmill_ring* ring) {
  return guard([&] {
    const ring::wide::Ring& wide = require(ring, "ring").wide;
    std::ranges::copy(wide.roots(wide.root_order()), &require(root, "root"));
  });
}
