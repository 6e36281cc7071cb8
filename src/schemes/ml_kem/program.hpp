// Connects ML-KEM (ml_kem.hpp) to a job's columns, and to HPKE. These are FIPS 203's outer
// algorithms, which draw the randomness and check the inputs.
#pragma once

#include "schemes/hpke/kem.hpp"
#include "schemes/ml_kem/ml_kem.hpp"

namespace ringmill::ml_kem::inline RINGMILL_TARGET {

class Program final : public hpke::Kem {
 public:
  Program(Stages& stages, const Params& params) : stages_(stages), p_(params) {}

  // ML-KEM.KeyGen, Algorithm 19. The secret key that it returns is dk if the output column is that
  // wide, and otherwise the seed d || z.
  Outputs keygen() {
    const bool writes_dk = stages_.job.columns[op::keygen::kSecretKey].width == p_.dk_size();
    const DecapsKey key(p_, {stages_.secret_output(op::keygen::kSecretKey, p_.dk_size()).rows,
                             stages_.public_rows(p_.matrix_size()).rows});
    // Key generation overwrites the d within a key, so a seed to return needs rows of its own.
    const RowSlice seed = stages_.secret_rows(2 * kSeedBytes);
    const RowSlice d_and_z = writes_dk ? key.d_and_z() : seed;
    stages_.fill_random(d_and_z);
    keygen_internal(stages_, key, d_and_z.sub(0, kSeedBytes), {.writes_dk = writes_dk});
    return {key.ek.rows, writes_dk ? key.dk.rows : seed.rows};
  }

  Outputs encapsulate() {
    const RowSlice c = stages_.public_output(op::encapsulate::kCiphertext, p_.ciphertext_size());
    return {c.rows, encap(c).rows};
  }

  Outputs decapsulate() {
    const RowSlice c = stages_.public_rows(p_.ciphertext_size());
    stages_.copy_input(op::decapsulate::kCiphertext, c);
    return {decap(c).rows};
  }

  // ML-KEM.Encaps, Algorithm 20.
  RowSlice encap(RowSlice c) override {
    const EncapsKey key(p_, public_key());
    const RowSlice m = stages_.secret_rows(kSeedBytes);
    stages_.fill_random(m);
    return encaps_internal(stages_, c, key, m);
  }

  // ML-KEM.Decaps, Algorithm 21.
  RowSlice decap(RowSlice c) override {
    return decaps_internal(stages_, DecapsKey(p_, secret_key()), c);
  }

  ExpandedKey public_key() {
    return stages_.expanded_keys(KeyKind::public_key, [&](const ExpandedKey& rows) {
      const EncapsKey key(p_, rows);
      stages_.copy_input(kKeys, key.ek);
      expand_encaps_key(stages_, key);
    });
  }

  ExpandedKey secret_key() {
    return stages_.expanded_keys(KeyKind::secret_key, [&](const ExpandedKey& rows) {
      expand_decaps_key(stages_, DecapsKey(p_, rows), stages_.copy_secret_keys(rows.bytes));
    });
  }

 private:
  Stages& stages_;
  const Params p_;
};

inline Outputs run(Stages& stages, const StagedSet& set, Operation operation) {
  Program program(stages, static_cast<const Set&>(set).params);
  if (operation_info(operation).is_hpke)
    return hpke::run(stages, program, set.description, operation);
  return run_kem_operation(program, operation);
}

}  // namespace ringmill::ml_kem::inline RINGMILL_TARGET
