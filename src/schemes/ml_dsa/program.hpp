// Connects ML-DSA (ml_dsa.hpp) to a job's columns. These are FIPS 204's outer algorithms, which
// draw the randomness and format the message.
#pragma once

#include "schemes/ml_dsa/message.hpp"
#include "schemes/ml_dsa/ml_dsa.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

class Program {
 public:
  Program(Stages& stages, const Params& params) : stages_(stages), p_(params) {}

  // ML-DSA.KeyGen, Algorithm 1. The secret key that it returns is sk if the output column is that
  // wide, and otherwise the seed xi.
  Outputs keygen() {
    const bool writes_sk = stages_.job.columns[op::keygen::kSecretKey].width == p_.sk_size();
    // The rows end before secrets_hat, which key generation does not write.
    const SecretKey key(p_, {stages_.secret_rows(p_.secrets_hat_offset()).rows,
                             stages_.public_rows(p_.matrix_size()).rows});
    const RowSlice xi = stages_.secret_rows(kSeedBytes);
    stages_.fill_random(xi);
    keygen_internal(stages_, key, xi, writes_sk);
    return {key.pk.rows, writes_sk ? key.sk.rows : xi.rows};
  }

  // ML-DSA.Sign and HashML-DSA.Sign, Algorithms 2 and 4. For the deterministic variant,
  // api/signer.cpp passes zeros as the coins that become rnd.
  Outputs sign() {
    const SecretKey key(p_, secret_key());
    const RowSlice rnd_and_mu = stages_.secret_rows(kSeedBytes + kMuSize);
    const RowSlice rnd = rnd_and_mu.sub(0, kSeedBytes), mu = rnd_and_mu.sub(kSeedBytes, kMuSize);
    stages_.fill_random(rnd);
    read_mu(mu, key.tr);
    sign_internal(stages_, key, rnd_and_mu, stages_.job.columns[op::sign::kSignature],
                  stages_.job.columns[op::sign::kAttempts]);
    return Outputs{.are_written = true};
  }

  // ML-DSA.Verify and HashML-DSA.Verify, Algorithms 3 and 5. The only result is the verdict.
  Outputs verify() {
    const PublicKey key(p_, public_key());
    const RowSlice mu = stages_.public_rows(kMuSize);
    read_mu(mu, key.tr);
    verify_internal(stages_, key, mu, stages_.job.columns[op::verify::kSignature]);
    return {};
  }

  ExpandedKey public_key() {
    return stages_.expanded_keys(KeyKind::public_key, [&](const ExpandedKey& rows) {
      const PublicKey key(p_, rows);
      stages_.copy_input(kKeys, key.pk);
      expand_public_key(stages_, key);
    });
  }

  ExpandedKey secret_key() {
    return stages_.expanded_keys(KeyKind::secret_key, [&](const ExpandedKey& rows) {
      expand_secret_key(stages_, SecretKey(p_, rows), stages_.copy_secret_keys(rows.bytes));
    });
  }

 private:
  // Computes mu from the job's messages, unless the caller has given mu in their place.
  void read_mu(RowSlice mu, RowSlice tr) {
    const Job& job = stages_.job;
    const MessagePrefix prefix = MessagePrefix::of(job.variant);
    if (prefix.is_mu()) return stages_.copy_input(op::sign::kMessage, mu);
    compute_mu(stages_, mu, tr, prefix, job.columns[op::sign::kContext],
               job.columns[op::sign::kMessage]);
  }

  Stages& stages_;
  const Params p_;
};

inline Outputs run(Stages& stages, const StagedSet& set, Operation operation) {
  Program program(stages, static_cast<const Set&>(set).params);
  switch (operation) {
    case Operation::sign:
      return program.sign();
    case Operation::verify:
      return program.verify();
    default:
      return run_key_operation(program, operation);
  }
}

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
