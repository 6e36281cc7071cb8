// X-Wing, the hybrid of ML-KEM-768 and X25519 (draft-connolly-cfrg-xwing-kem). It is the KEM that
// draft-ietf-hpke-pq calls MLKEM768-X25519. Start here.
//
//   The draft                 Here
//   expandDecapsulationKey    expand_decapsulation_key
//   Combiner                  combiner
//   EncapsulateDerand         encapsulate
//   Decapsulate               decapsulate
//   GenerateKeyPair           program.hpp
//   X25519                    x25519.hpp, over src/curve25519
//   ML-KEM-768                schemes/ml_kem/ml_kem.hpp
//
// One departure: a public key whose pk_X has a low order is refused, as one that fails ML-KEM's
// modulus check is. Key generation never makes one, and ss_X would be zero under it.
//
// CT: leaks what ML-KEM does, and pk_X.
#pragma once

#include "schemes/ml_kem/internal.hpp"
#include "schemes/x_wing/params.hpp"
#include "schemes/x_wing/x25519.hpp"

namespace ringmill::x_wing::inline RINGMILL_TARGET {

using namespace staged;

struct PublicKey {
  explicit PublicKey(const ExpandedKey& key)
      : pk{key.bytes, kPublicKeySize},
        pk_M(kMlKem768, key),
        pk_X(pk.sub(kMlKem768.ek_size(), kShortSize)) {
    pk_M.h.rows = key.bytes + kPublicKeySize;
  }

  RowSlice pk;
  ml_kem::EncapsKey pk_M;
  RowSlice pk_X;
};

struct SecretKey {
  explicit SecretKey(const ExpandedKey& key)
      : sk_M(kMlKem768, key),
        sk_X{key.bytes + kMlKem768.dk_size(), kShortSize},
        pk{key.bytes + kPublicKeyOffset, kPublicKeySize},
        pk_X(pk.sub(kMlKem768.ek_size(), kShortSize)) {}

  ml_kem::DecapsKey sk_M;
  RowSlice sk_X, pk, pk_X;
};

struct Ciphertext {
  explicit Ciphertext(RowSlice ct)
      : ct_M(ct.sub(0, kMlKem768.ciphertext_size())), ct_X(ct.sub(ct_M.size, kShortSize)) {}

  RowSlice ct_M, ct_X;
};

inline const curve25519::Multiples* base_point() {
#ifdef RINGMILL_ON_CPU
  return base_point_multiples(kCpu);
#else
  return base_point_multiples(gpu::current_device());
#endif
}

// Checks and completes a key that has only its pk.
inline void expand_public_key(Stages& stages, const PublicKey& key) {
  if (stages.checks_keys()) x25519::refuse_low_order(stages, key.pk_X);
  ml_kem::expand_encaps_key(stages, key.pk_M);
}

inline void expand_decapsulation_key(Stages& stages, const SecretKey& key, RowSlice sk) {
  // SHAKE256 gives d || z || sk_X, which is the order in which they lie in the key.
  const RowSlice expanded = {key.sk_M.d_and_z().rows, 3 * kShortSize};
  stages.hash({.out = expanded, .function = kShake256, .first = sk});
  ml_kem::keygen_internal(stages, key.sk_M, expanded.sub(0, kShortSize));
  stages.copy(key.pk.rows, key.sk_M.ek);
  const RowSpan fraction = stages.secret_rows(x25519::kFractionSize).rows;
  x25519::multiply(stages, fraction, key.sk_X, base_point());
  x25519::divide(stages, key.pk_X, fraction);
}

// The combiner's input after ss_M.
struct X25519Part {
  explicit X25519Part(Stages& stages)
      : all(stages.secret_rows(3 * kShortSize)),
        ss_X(all.sub(0, kShortSize)),
        ct_X(all.sub(kShortSize, kShortSize)),
        pk_X(all.sub(2 * kShortSize, kShortSize)) {}

  RowSlice all, ss_X, ct_X, pk_X;
};

// SHA3-256(ss_M || ss_X || ct_X || pk_X || XWingLabel). The label's bytes are 5c 2e 2f 2f 5e 5c.
inline RowSlice combiner(Stages& stages, RowSlice ss_M, const X25519Part& part) {
  const RowSlice ss = stages.secret_rows(kShortSize);
  stages.hash({.out = ss,
               .function = kSha3_256,
               .first = ss_M,
               .second = part.all,
               .tag = {.size = 6, .first = 0x2f2f2e5c, .high = 0x5c5e}});
  return ss;
}

// Writes the ciphertext and returns ss. `multiples` are those of pk_X, or null.
inline RowSlice encapsulate(Stages& stages, const Ciphertext& ct, const PublicKey& key,
                            const curve25519::Multiples* multiples, RowSlice eseed) {
  const RowSlice ek_X = eseed.sub(kShortSize, kShortSize);
  const X25519Part part(stages);
  const RowSpan fractions = stages.secret_rows(2 * x25519::kFractionSize).rows;
  if (multiples != nullptr) {
    x25519::multiply(stages, fractions, ek_X, multiples);
  } else {
    x25519::multiply(stages, fractions, ek_X, key.pk_X);
  }
  x25519::multiply(stages, fractions + x25519::kFractionSize, ek_X, base_point());
  x25519::divide(stages, part.all.sub(0, 2 * kShortSize), fractions);  // ss_X and ct_X
  stages.copy(ct.ct_X.rows, part.ct_X);
  stages.copy(part.pk_X.rows, key.pk_X);
  const RowSlice ss_M =
      ml_kem::encaps_internal(stages, ct.ct_M, key.pk_M, eseed.sub(0, kShortSize));
  return combiner(stages, ss_M, part);
}

// Returns ss. The ciphertext must be in memory that the library's caller cannot change.
inline RowSlice decapsulate(Stages& stages, const SecretKey& key, const Ciphertext& ct) {
  const X25519Part part(stages);
  const RowSpan fraction = stages.secret_rows(x25519::kFractionSize).rows;
  x25519::multiply(stages, fraction, key.sk_X, ct.ct_X);
  x25519::divide(stages, part.ss_X, fraction);
  stages.copy(part.ct_X.rows, ct.ct_X);
  stages.copy(part.pk_X.rows, key.pk_X);
  return combiner(stages, ml_kem::decaps_internal(stages, key.sk_M, ct.ct_M), part);
}

}  // namespace ringmill::x_wing::inline RINGMILL_TARGET
