// The operations of the C ABI. A single operation is a batch of one.
#include <memory>

#include "api/boundary.hpp"
#include "api/call.hpp"

using namespace ringmill;

namespace {

void finish(Call& call, const ringmill_batch* ok) {
  call.verdicts(ok);
  call.execute();
}

void keygen(Call&& call, const ringmill_batch* public_keys, const ringmill_batch* secret_keys,
            const ringmill_batch* ok, const ringmill_batch* seeds) {
  const Description& d = call.sizes();
  call.output(kOutput, {"public_key", "public_keys"}, public_keys, d.public_key_size,
              Secrecy::open);
  call.output(kSecondOutput, {"secret_key", "secret_keys"}, secret_keys, d.secret_key_size,
              Secrecy::secret);
  if (seeds != nullptr) {
    call.input(kRandomness, {"seed", "seeds"}, seeds, Sizes::exactly(d.seed_size), Secrecy::secret);
  }
  finish(call, ok);
}

void encrypt(Call&& call, const ringmill_batch* ciphertexts, const ringmill_batch* ok,
             const ringmill_batch_keys* keys, const ringmill_batch* messages,
             const ringmill_batch* coins) {
  const Description& d = call.sizes();
  call.input(kInput, {"message", "messages"}, messages, {0, d.max_message_size, 1},
             Secrecy::secret);
  call.keys(KeyKind::public_key, keys);
  if (coins != nullptr) {
    const Sizes salts = {d.coins_size, uint64_t{d.max_attempts} * d.coins_size, d.coins_size};
    call.input(kRandomness, {"coins", "coins"}, coins, salts, Secrecy::secret);
  }
  call.output(kOutput, {"ciphertext", "ciphertexts"}, ciphertexts, d.ciphertext_size,
              Secrecy::open);
  finish(call, ok);
}

void decrypt(Call&& call, const ringmill_batch* messages, const ringmill_batch* lengths,
             const ringmill_batch* ok, const ringmill_batch_keys* keys,
             const ringmill_batch* ciphertexts) {
  const Description& d = call.sizes();
  call.input(kInput, {"ciphertext", "ciphertexts"}, ciphertexts, Sizes::exactly(d.ciphertext_size),
             Secrecy::open);
  call.keys(KeyKind::secret_key, keys);
  call.output(kOutput, {"message", "messages"}, messages, d.max_message_size, Secrecy::secret);
  call.output(kSecondOutput, {"message_size", "lengths"}, lengths, sizeof(uint32_t),
              Secrecy::secret);
  finish(call, ok);
}

}  // namespace

ringmill_status ringmill_keygen_batch(const ringmill_scheme* scheme,
                                      const ringmill_batch* public_keys,
                                      const ringmill_batch* secret_keys, const ringmill_batch* ok,
                                      const ringmill_batch* seeds,
                                      const ringmill_options* options) {
  return guard([&] {
    keygen({scheme, Operation::keygen, Shape::batch, options}, public_keys, secret_keys, ok, seeds);
  });
}

ringmill_status ringmill_encrypt_batch(const ringmill_scheme* scheme,
                                       const ringmill_batch* ciphertexts, const ringmill_batch* ok,
                                       const ringmill_batch_keys* public_keys,
                                       const ringmill_batch* messages, const ringmill_batch* coins,
                                       const ringmill_options* options) {
  return guard([&] {
    encrypt({scheme, Operation::encrypt, Shape::batch, options}, ciphertexts, ok, public_keys,
            messages, coins);
  });
}

ringmill_status ringmill_decrypt_batch(const ringmill_scheme* scheme,
                                       const ringmill_batch* messages,
                                       const ringmill_batch* lengths, const ringmill_batch* ok,
                                       const ringmill_batch_keys* secret_keys,
                                       const ringmill_batch* ciphertexts,
                                       const ringmill_options* options) {
  return guard([&] {
    decrypt({scheme, Operation::decrypt, Shape::batch, options}, messages, lengths, ok, secret_keys,
            ciphertexts);
  });
}

ringmill_status ringmill_keygen(const ringmill_scheme* scheme, ringmill_keys** public_key,
                                ringmill_keys** secret_key, const uint8_t* seed, size_t seed_size) {
  return guard([&] {
    ringmill_keys*& public_out = require(public_key, "public_key");
    ringmill_keys*& secret_out = require(secret_key, "secret_key");
    const KeyedAlgorithm& algorithm = require(scheme, "scheme").keyed();
    const Description& d = algorithm.description;
    auto open = std::make_unique<ringmill_keys>(algorithm, KeyKind::public_key, 1);
    auto secret = std::make_unique<ringmill_keys>(algorithm, KeyKind::secret_key, 1);
    keygen({scheme, Operation::keygen, Shape::single},
           One(open->put(0, d.public_key_size), d.public_key_size).required(),
           One(secret->put(0, d.secret_key_size), d.secret_key_size).required(), nullptr,
           One(seed, seed_size).optional());
    public_out = open.release();
    secret_out = secret.release();
  });
}

ringmill_status ringmill_encrypt(const ringmill_scheme* scheme, uint8_t* ciphertext,
                                 size_t ciphertext_size, const ringmill_keys* public_key,
                                 const uint8_t* message, size_t message_size, const uint8_t* coins,
                                 size_t coins_size) {
  return guard([&] {
    const ringmill_batch_keys keys = {sizeof keys, &require(public_key, "public_key"), nullptr,
                                      nullptr};
    encrypt({scheme, Operation::encrypt, Shape::single},
            One(ciphertext, ciphertext_size).required(), nullptr, &keys,
            One(message, message_size).required(), One(coins, coins_size).optional());
  });
}

ringmill_status ringmill_decrypt(const ringmill_scheme* scheme, uint8_t* message,
                                 size_t max_message_size, size_t* message_size,
                                 const ringmill_keys* secret_key, const uint8_t* ciphertext,
                                 size_t ciphertext_size) {
  uint32_t length = 0;
  const ringmill_status status = guard([&] {
    require(message_size, "message_size");
    const ringmill_batch_keys keys = {sizeof keys, &require(secret_key, "secret_key"), nullptr,
                                      nullptr};
    decrypt({scheme, Operation::decrypt, Shape::single}, One(message, max_message_size).required(),
            One(&length, sizeof length).required(), nullptr, &keys,
            One(ciphertext, ciphertext_size).required());
  });
  if (status != RINGMILL_BAD_INPUT) *message_size = length;
  return status;
}
