// The algorithms that the provider offers, with OpenSSL's names for them.
#pragma once

#include <array>
#include <cstddef>

namespace ringmill::provider {

enum class Kind {
  ml_dsa,
  ml_kem,
  hybrid  // ML-KEM with X25519. Keys, ciphertexts and secrets have ML-KEM's part first.
};

struct Algorithm {
  Kind kind;
  const char* name;
  const char* all_names;  // with its aliases and its OID
  const char* scheme;     // ringmill's name
  int category;           // NIST's security category
  const char* tls_name;
  unsigned tls_code;  // a SignatureScheme or a NamedGroup
  int number;         // the last arc of ML-DSA's OID; ML-KEM's size in "bits"
};

// The hybrid comes first, so that a list can leave it out by starting one element later.
inline constexpr std::array<Algorithm, 7> kAlgorithms = {{
    {Kind::hybrid, "X25519MLKEM768", "X25519MLKEM768", "ML-KEM-768", 3, "X25519MLKEM768", 0x11ec,
     768},
    {Kind::ml_dsa, "ML-DSA-44", "ML-DSA-44:MLDSA44:2.16.840.1.101.3.4.3.17:id-ml-dsa-44",
     "ML-DSA-44", 2, "mldsa44", 0x0904, 17},
    {Kind::ml_dsa, "ML-DSA-65", "ML-DSA-65:MLDSA65:2.16.840.1.101.3.4.3.18:id-ml-dsa-65",
     "ML-DSA-65", 3, "mldsa65", 0x0905, 18},
    {Kind::ml_dsa, "ML-DSA-87", "ML-DSA-87:MLDSA87:2.16.840.1.101.3.4.3.19:id-ml-dsa-87",
     "ML-DSA-87", 5, "mldsa87", 0x0906, 19},
    {Kind::ml_kem, "ML-KEM-512", "ML-KEM-512:MLKEM512:id-alg-ml-kem-512:2.16.840.1.101.3.4.4.1",
     "ML-KEM-512", 1, "MLKEM512", 0x0200, 512},
    {Kind::ml_kem, "ML-KEM-768", "ML-KEM-768:MLKEM768:id-alg-ml-kem-768:2.16.840.1.101.3.4.4.2",
     "ML-KEM-768", 3, "MLKEM768", 0x0201, 768},
    {Kind::ml_kem, "ML-KEM-1024", "ML-KEM-1024:MLKEM1024:id-alg-ml-kem-1024:2.16.840.1.101.3.4.4.3",
     "ML-KEM-1024", 5, "MLKEM1024", 0x0202, 1024},
}};

// Categories 1 and 2 stand for 128 bits, 3 and 4 for 192, and 5 for 256.
constexpr int security_bits(const Algorithm& algorithm) {
  return 128 + 64 * ((algorithm.category - 1) / 2);
}

}  // namespace ringmill::provider
