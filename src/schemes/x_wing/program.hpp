// Connects X-Wing (x_wing.hpp) to a job's columns, and to HPKE.
#pragma once

#include "schemes/hpke/kem.hpp"
#include "schemes/x_wing/x_wing.hpp"

namespace ringmill::x_wing::inline RINGMILL_TARGET {

class Program final : public hpke::Kem {
 public:
  explicit Program(Stages& stages) : stages_(stages) {}

  Outputs keygen() {
    const SecretKey key({stages_.secret_rows(kPublicKeyOffset + kPublicKeySize).rows,
                         stages_.public_rows(kMlKem768.matrix_size()).rows});
    const RowSlice sk = stages_.secret_rows(kShortSize);
    stages_.fill_random(sk);
    expand_decapsulation_key(stages_, key, sk);
    return {key.pk.rows, sk.rows};
  }

  Outputs encapsulate() {
    const RowSlice ct = stages_.public_output(op::encapsulate::kCiphertext, kCiphertextSize);
    return {ct.rows, encap(ct).rows};
  }

  Outputs decapsulate() {
    const RowSlice ct = stages_.public_rows(kCiphertextSize);
    stages_.copy_input(op::decapsulate::kCiphertext, ct);
    return {x_wing::decapsulate(stages_, SecretKey(secret_key()), Ciphertext(ct)).rows};
  }

  RowSlice encap(RowSlice enc) override {
    const PublicKey key(public_key());
    const RowSlice eseed = stages_.secret_rows(kCoinsSize);
    stages_.fill_random(eseed);
    const auto* multiples =
        reinterpret_cast<const curve25519::Multiples*>(stages_.job.key_multiples);
    return x_wing::encapsulate(stages_, Ciphertext(enc), key, multiples, eseed);
  }

  // X-Wing itself takes any ct_X. HPKE refuses one of low order, as RFC 9180, section 7.1.4, does
  // for X25519 alone, and as age requires. No sender makes one.
  RowSlice decap(RowSlice enc) override {
    const Ciphertext ct(enc);
    x25519::refuse_low_order(stages_, ct.ct_X);
    return x_wing::decapsulate(stages_, SecretKey(secret_key()), ct);
  }

  ExpandedKey public_key() {
    return stages_.expanded_keys(KeyKind::public_key, [&](const ExpandedKey& rows) {
      const PublicKey key(rows);
      stages_.copy_input(kKeys, key.pk);
      expand_public_key(stages_, key);
    });
  }

  ExpandedKey secret_key() {
    return stages_.expanded_keys(KeyKind::secret_key, [&](const ExpandedKey& rows) {
      const RowSlice sk = stages_.secret_rows(kShortSize);
      stages_.copy_input(kKeys, sk);
      expand_decapsulation_key(stages_, SecretKey(rows), sk);
    });
  }

 private:
  Stages& stages_;
};

inline Outputs run(Stages& stages, const StagedSet& set, Operation operation) {
  Program program(stages);
  if (operation_info(operation).is_hpke)
    return hpke::run(stages, program, set.description, operation);
  return run_kem_operation(program, operation);
}

}  // namespace ringmill::x_wing::inline RINGMILL_TARGET
