// Registers ML-KEM's parameter sets. ml_kem.hpp has the scheme itself.
#include "schemes/ml_kem/family.hpp"

#include "schemes/ml_kem/params.hpp"

namespace ringmill::ml_kem {
namespace {

constexpr Set make_set(const char* name, uint32_t security_bits, uint16_t hpke_kem_id, Params p) {
  return {
      {.description = {.name = name,
                       .family = "ML-KEM",
                       .kind = "kem",
                       .status = "standard",
                       .caution = "FIPS 203. It does not authenticate the other party.",
                       .security_bits = security_bits,
                       .public_key_size = p.ek_size(),
                       .secret_key_size = 2 * kSeedBytes,
                       .max_secret_key_size = p.dk_size(),
                       .ciphertext_size = p.ciphertext_size(),
                       .seed_size = 2 * kSeedBytes,
                       .coins_size = kSeedBytes,
                       .shared_secret_size = kSeedBytes,
                       .expanded_key_size = p.dk_size(),
                       .hpke_kem_id = hpke_kem_id},
       .public_key = {.expanded = {.bytes = p.ek_size() + kSeedBytes, .matrix = p.matrix_size()},
                      .check_message =
                          "a coefficient is not below 3329 (the modulus check of FIPS 203)"},
       .secret_key = {.expanded = {.bytes = p.dk_size(), .matrix = p.matrix_size()},
                      .check_message = "its hash does not match its public key (the hash check "
                                       "of FIPS 203)"},
       .public_key_offset = p.encoded_vector_size(),
       .secret_key_cost_ns = 1800.0 * p.k,
       .other_cost_ns = 1400.0 * p.k},
      p};
}

constexpr Set kSets[] = {make_set("ML-KEM-512", 128, 0x40, k512),
                         make_set("ML-KEM-768", 192, 0x41, k768),
                         make_set("ML-KEM-1024", 256, 0x42, k1024)};

}  // namespace

void add_algorithms(Algorithms& registry) {
  for (const Set& set : kSets)
    registry.push_back(make_staged_algorithm(set, RINGMILL_STAGED_BACKENDS(kMlKem)));
}

}  // namespace ringmill::ml_kem
