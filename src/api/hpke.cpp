// The section "HPKE" of ringmill.h.
#include "api/call/keyed_call.hpp"
#include "schemes/hpke/suite.hpp"

using namespace ringmill;
using namespace op::hpke;

static_assert(hpke::kMaxRecordSize == RINGMILL_MAX_RECORD_SIZE &&
              hpke::kMaxInfoSize == RINGMILL_MAX_INFO_SIZE);

namespace {

uint32_t overhead_of(const Description& d) {
  if (d.hpke_kem_id == 0)
    fail(Fault::input, "kem: HPKE does not use ", d.name, "; expected X-Wing or a set of ML-KEM");
  return hpke::overhead(d);
}

hpke::Suite read_suite(const ringmill_suite* suite) {
  if (suite == nullptr) return {hpke::Kdf::hkdf_sha256, hpke::Aead::chacha20_poly1305};
  const ringmill_suite given = require_sized(suite, "suite");
  if (given.kdf < RINGMILL_HKDF_SHA256 || given.kdf > RINGMILL_HKDF_SHA512)
    fail(Fault::input, "suite: got kdf ", given.kdf, ", expected one of RINGMILL_HKDF_*");
  if (given.aead < RINGMILL_AES_128_GCM || given.aead > RINGMILL_CHACHA20_POLY1305) {
    fail(Fault::input, "suite: got aead ", given.aead,
         ", expected one of RINGMILL_AES_*_GCM or RINGMILL_CHACHA20_POLY1305");
  }
  return {hpke::Kdf(given.kdf), hpke::Aead(given.aead)};
}

// The arguments that sealing and opening have in common.
struct Arguments {
  const ringmill_suite* suite;
  const ringmill_batch *to, *ok;
  const ringmill_batch_keys* keys;
  const ringmill_batch *from, *info, *aad;
};

void add(KeyedCall& call, const Arguments& arguments, uint64_t max_input_size, int64_t growth) {
  call.set_variant(read_suite(arguments.suite).variant());
  call.input(kFrom, arguments.from, {.max = max_input_size});
  call.keys(arguments.keys);
  call.optional_input(kInfo, arguments.info, {.max = hpke::kMaxInfoSize});
  call.optional_input(kAad, arguments.aad, {.max = hpke::kMaxInfoSize});
  call.grown_output(kTo, arguments.to, growth);
  call.verdicts(arguments.ok);
}

void seal(KeyedCall&& call, const Arguments& arguments, const ringmill_batch* coins) {
  const Description& d = call.description();
  add(call, arguments, hpke::kMaxRecordSize, overhead_of(d));
  if (coins != nullptr) call.input(kRandomness, coins, SizeRule::exactly(d.coins_size));
  call.execute();
}

void open(KeyedCall&& call, const Arguments& arguments) {
  const int64_t overhead = overhead_of(call.description());
  add(call, arguments, hpke::kMaxRecordSize + overhead, -overhead);
  call.execute();
}

}  // namespace

ringmill_status ringmill_hpke_overhead(size_t* size, const ringmill_scheme* scheme) {
  return guard(
      [&] { require(size, "size") = overhead_of(require(scheme, "scheme").description()); });
}

ringmill_status ringmill_seal(const ringmill_scheme* scheme, const ringmill_suite* suite,
                              uint8_t* sealed, size_t sealed_size, const ringmill_keys* public_key,
                              const uint8_t* record, size_t record_size, const uint8_t* info,
                              size_t info_size, const uint8_t* aad, size_t aad_size,
                              const uint8_t* coins, size_t coins_size,
                              const ringmill_options* options) {
  return guard([&] {
    const ringmill_batch_keys keys = one_key(public_key, "public_key");
    seal({scheme, Operation::seal, Arity::single, options},
         {suite, SingleRow(sealed, sealed_size).required(), nullptr, &keys,
          SingleRow(record, record_size).required(), SingleRow(info, info_size).optional(),
          SingleRow(aad, aad_size).optional()},
         SingleRow(coins, coins_size).optional());
  });
}

ringmill_status ringmill_open(const ringmill_scheme* scheme, const ringmill_suite* suite,
                              uint8_t* record, size_t record_size, const ringmill_keys* secret_key,
                              const uint8_t* sealed, size_t sealed_size, const uint8_t* info,
                              size_t info_size, const uint8_t* aad, size_t aad_size,
                              const ringmill_options* options) {
  return guard([&] {
    const ringmill_batch_keys keys = one_key(secret_key, "secret_key");
    open({scheme, Operation::open, Arity::single, options},
         {suite, SingleRow(record, record_size).required(), nullptr, &keys,
          SingleRow(sealed, sealed_size).required(), SingleRow(info, info_size).optional(),
          SingleRow(aad, aad_size).optional()});
  });
}

ringmill_status ringmill_seal_batch(const ringmill_scheme* scheme, const ringmill_suite* suite,
                                    const ringmill_batch* sealed, const ringmill_batch* ok,
                                    const ringmill_batch_keys* public_keys,
                                    const ringmill_batch* records, const ringmill_batch* info,
                                    const ringmill_batch* aad, const ringmill_batch* coins,
                                    const ringmill_options* options) {
  return guard([&] {
    seal({scheme, Operation::seal, Arity::batch, options},
         {suite, sealed, ok, public_keys, records, info, aad}, coins);
  });
}

ringmill_status ringmill_open_batch(const ringmill_scheme* scheme, const ringmill_suite* suite,
                                    const ringmill_batch* records, const ringmill_batch* ok,
                                    const ringmill_batch_keys* secret_keys,
                                    const ringmill_batch* sealed, const ringmill_batch* info,
                                    const ringmill_batch* aad, const ringmill_options* options) {
  return guard([&] {
    open({scheme, Operation::open, Arity::batch, options},
         {suite, records, ok, secret_keys, sealed, info, aad});
  });
}
