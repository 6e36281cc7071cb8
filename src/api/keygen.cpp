// Key generation, from the section "Operations" of ringmill.h.
#include <memory>

#include "api/call/keyed_call.hpp"

using namespace ringmill;

namespace {

void keygen(KeyedCall&& call, const ringmill_batch* public_keys, const ringmill_batch* secret_keys,
            const ringmill_batch* ok, const ringmill_batch* seeds) {
  const Description& d = call.description();
  call.output(op::keygen::kPublicKey, public_keys, d.public_key_size);
  call.output(op::keygen::kSecretKey, secret_keys,
              output_size(secret_keys, d.secret_key_size, d.expanded_key_size));
  if (seeds != nullptr) call.input(kRandomness, seeds, SizeRule::exactly(d.seed_size));
  call.verdicts(ok);
  call.execute();
}

// If a secret key is its seed, expanding it is key generation. This makes a pair in that way, so
// the secret key has its expanded form for its first use, or for export.
[[gnu::noinline]] void expand_seed(ringmill_keys& public_key, ringmill_keys& secret_key,
                                   const uint8_t* seed, Target target) {
  const Description& d = secret_key.algorithm.description;
  uint8_t* own_seed = secret_key.put(0, d.seed_size);
  if (seed != nullptr) {
    std::memcpy(own_seed, seed, d.seed_size);
  } else {
    draw_random(own_seed, d.seed_size);
  }
  secret_key.write_public_key(public_key.put(0, d.public_key_size), 0, target);
}

}  // namespace

ringmill_status ringmill_keygen(const ringmill_scheme* scheme, ringmill_keys** public_key,
                                ringmill_keys** secret_key, const uint8_t* seed, size_t seed_size) {
  return guard([&] {
    ringmill_keys*& public_out = require(public_key, "public_key");
    ringmill_keys*& secret_out = require(secret_key, "secret_key");
    const KeyedAlgorithm& algorithm = require(scheme, "scheme").keyed();
    const Description& d = algorithm.description;
    auto public_table =
        std::make_unique<ringmill_keys>(algorithm, KeyKind::public_key, 1, d.public_key_size);
    auto secret_table =
        std::make_unique<ringmill_keys>(algorithm, KeyKind::secret_key, 1, d.secret_key_size);
    const bool is_seed_right = seed_size == (seed != nullptr ? d.seed_size : 0);
    if (d.expanded_key_size != 0 && scheme->device < 0 && is_seed_right) {
      const StackWiper wiper;
      expand_seed(*public_table, *secret_table, seed, scheme->target);
    } else {
      keygen({scheme, Operation::keygen, Arity::single},
             SingleRow(public_table->put(0, d.public_key_size), d.public_key_size).required(),
             SingleRow(secret_table->put(0, d.secret_key_size), d.secret_key_size).required(),
             nullptr, SingleRow(seed, seed_size).optional());
    }
    public_out = public_table.release();
    secret_out = secret_table.release();
  });
}

ringmill_status ringmill_keygen_batch(const ringmill_scheme* scheme,
                                      const ringmill_batch* public_keys,
                                      const ringmill_batch* secret_keys, const ringmill_batch* ok,
                                      const ringmill_batch* seeds,
                                      const ringmill_options* options) {
  return guard([&] {
    keygen({scheme, Operation::keygen, Arity::batch, options}, public_keys, secret_keys, ok, seeds);
  });
}
