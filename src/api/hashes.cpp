// The hashes of the C ABI.
#include "api/boundary.hpp"
#include "api/hash_call.hpp"

using namespace ringmill;

ringmill_status ringmill_hash_start(const ringmill_scheme* scheme, uint8_t* state,
                                    size_t state_size, const uint8_t* salt, size_t salt_size) {
  return guard([&] {
    const HashAlgorithm& algorithm = require(scheme, "scheme").hash();
    const Description& d = algorithm.description;
    if (d.state_size == 0)
      fail(Fault::input, salt ? "salt" : "state", ": ", d.name,
           " takes one whole block and nothing else");
    const auto expect = [&](const char* name, const uint8_t* data, size_t size, size_t wanted) {
      if (size != wanted)
        fail(Fault::input, name, ": got ", size, " bytes, ", d.name, " needs ", wanted);
      require(data, name);
    };
    expect("state", state, state_size, d.state_size);
    if (salt != nullptr || salt_size != 0) expect("salt", salt, salt_size, d.salt_size);
    const StackWiper wiper;
    algorithm.start(state, salt);
  });
}

ringmill_status ringmill_hash_update(const ringmill_scheme* scheme, uint8_t* state,
                                     size_t state_size, const uint8_t* message, size_t message_size,
                                     const ringmill_options* options) {
  return guard([&] {
    HashCall call(scheme, Operation::absorb, Shape::single, options);
    Scratch scratch;
    const size_t size = scheme->sizes().state_size;
    auto* next = scratch.take<uint8_t>(size);
    call.execute(One(next, size).required(), nullptr, One(state, state_size).required(),
                 One(message, message_size).required(), nullptr);
    std::memcpy(state, next, size);
    wipe_registers();
  });
}

ringmill_status ringmill_hash(const ringmill_scheme* scheme, uint8_t* digest, size_t digest_size,
                              const uint8_t* state, size_t state_size, const uint8_t* message,
                              size_t message_size, const ringmill_options* options) {
  return guard([&] {
    HashCall(scheme, Operation::digest, Shape::single, options)
        .execute(One(digest, digest_size).required(), nullptr, One(state, state_size).optional(),
                 One(message, message_size).required(), nullptr);
  });
}

ringmill_status ringmill_hash_update_batch(const ringmill_scheme* scheme,
                                           const ringmill_batch* new_states,
                                           const ringmill_batch* ok, const ringmill_batch* states,
                                           const ringmill_batch* messages,
                                           const ringmill_options* options) {
  return guard([&] {
    HashCall(scheme, Operation::absorb, Shape::batch, options)
        .execute(new_states, ok, states, messages, nullptr);
  });
}

ringmill_status ringmill_hash_batch(const ringmill_scheme* scheme, const ringmill_batch* digests,
                                    const ringmill_batch* ok, const ringmill_batch* states,
                                    const ringmill_batch* messages,
                                    const ringmill_batch* unused_bits,
                                    const ringmill_options* options) {
  return guard([&] {
    HashCall(scheme, Operation::digest, Shape::batch, options)
        .execute(digests, ok, states, messages, unused_bits);
  });
}
