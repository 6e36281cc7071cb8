// Registers NewHope's parameter sets. program.hpp has the scheme itself.
#include "schemes/newhope/family.hpp"

#include "schemes/newhope/params.hpp"

namespace ringmill::newhope {
namespace {

constexpr Set make_set(const char* name, Params p) {
  return {
      {.description = {.name = name,
                       .family = "NewHope",
                       .kind = "kem",
                       .status = p.cca ? "legacy" : "research",
                       .caution = p.cca ? "It was not standardised. Prefer ML-KEM."
                                        : "Use a key once: chosen ciphertexts reveal a reused "
                                          "one. Prefer ML-KEM.",
                       .security_bits = p.n == 512 ? 101U : 233U,
                       .public_key_size = p.pk_size(),
                       .secret_key_size = p.sk_size(),
                       .max_secret_key_size = p.sk_size(),
                       .ciphertext_size = p.ciphertext_size(),
                       .seed_size = p.cca ? 2 * kSeedBytes : kSeedBytes,
                       .coins_size = kSeedBytes,
                       .shared_secret_size = kSeedBytes,
                       .single_use = !p.cca},
       .public_key = {.expanded = {.bytes = p.pk_size() + kSeedBytes, .matrix = p.a_hat_size()}},
       .secret_key = {.expanded = {.bytes = p.sk_size(), .matrix = p.cca ? p.a_hat_size() : 0}},
       .public_key_offset = p.cca ? encoded_poly_size(p.n) : 0,
       .secret_key_cost_ns = (p.cca ? 13.0 : 1.0) * p.n,
       .other_cost_ns = 7.0 * p.n,
       .uses_deep_stack = true},
      p};
}

constexpr Set kSets[] = {make_set("newhope512cpa", {.n = 512, .cca = false}),
                         make_set("newhope512cca", {.n = 512, .cca = true}),
                         make_set("newhope1024cpa", {.n = 1024, .cca = false}),
                         make_set("newhope1024cca", {.n = 1024, .cca = true})};

}  // namespace

void add_algorithms(Algorithms& registry) {
  for (const Set& set : kSets)
    registry.push_back(make_staged_algorithm(set, RINGMILL_STAGED_BACKENDS(kNewHope)));
}

}  // namespace ringmill::newhope
