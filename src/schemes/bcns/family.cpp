// Registers BCNS. program.hpp has the scheme itself.
#include "schemes/bcns/family.hpp"

#include "schemes/bcns/params.hpp"

namespace ringmill::bcns {

void add_algorithms(Algorithms& registry) {
  static constexpr StagedSet kSet = {
      .description = {.name = "bcns",
                      .family = "BCNS",
                      .kind = "kem",
                      .status = "research",
                      .caution = "For study only, and use a key once: chosen ciphertexts reveal a "
                                 "reused one.",
                      .security_bits = 78,
                      .public_key_size = kPolySize,
                      .secret_key_size = kN,
                      .max_secret_key_size = kN,
                      .ciphertext_size = kCiphertextSize,
                      .seed_size = kSeedBytes,
                      .coins_size = kSeedBytes,
                      .shared_secret_size = kSeedBytes,
                      .raw_secret_size = kKeySize,
                      .single_use = true},
      .public_key = {.expanded = {.bytes = kPolySize}},
      .secret_key = {.expanded = {.bytes = kN}},
      .public_key_offset = 0,
      .secret_key_cost_ns = 9e3,
      .other_cost_ns = 55e3,
      .uses_deep_stack = true};
  registry.push_back(make_staged_algorithm(kSet, RINGMILL_STAGED_BACKENDS(kBcns)));
}

}  // namespace ringmill::bcns
