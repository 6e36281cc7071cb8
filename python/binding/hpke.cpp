// HPKE.
#include <nanobind/stl/pair.h>

#include "keys.hpp"
#include "run.hpp"

namespace {

using Identifiers = std::pair<uint32_t, uint32_t>;  // of the KDF and the AEAD

ringmill_suite suite_of(Identifiers ids) { return {sizeof(ringmill_suite), ids.first, ids.second}; }

size_t overhead(const Scheme& scheme) {
  size_t size = 0;
  check(ringmill_hpke_overhead(&size, scheme.get()));
  return size;
}

// A record over the limit gets no room, and the C ABI then refuses it before it looks at that.
nb::bytes seal(const Scheme& scheme, Identifiers ids, const Keys& key, nb::handle given_record,
               nb::handle given_info, nb::handle given_aad, nb::handle given_coins) {
  const BorrowedBuffer record(given_record), info(given_info), aad(given_aad), coins(given_coins);
  const ringmill_suite suite = suite_of(ids);
  const size_t size =
      record.size() <= RINGMILL_MAX_RECORD_SIZE ? record.size() + overhead(scheme) : 0;
  const auto sealed = new_bytes(size);
  check(interruptibly(0, [&](const ringmill_options* options) {
    return ringmill_seal(scheme.get(), &suite, sealed.second, size, key.get(), record.data(),
                         record.size(), info.data(), info.size(), aad.data(), aad.size(),
                         coins.data(), coins.size(), options);
  }));
  return sealed.first;
}

nb::bytes open_one(const Scheme& scheme, Identifiers ids, const Keys& key, nb::handle given_sealed,
                   nb::handle given_info, nb::handle given_aad) {
  const BorrowedBuffer sealed(given_sealed), info(given_info), aad(given_aad);
  const ringmill_suite suite = suite_of(ids);
  const size_t size = sealed.size() - std::min(sealed.size(), overhead(scheme));
  const auto record = new_bytes(size);
  check(interruptibly(0, [&](const ringmill_options* options) {
    return ringmill_open(scheme.get(), &suite, record.second, size, key.get(), sealed.data(),
                         sealed.size(), info.data(), info.size(), aad.data(), aad.size(), options);
  }));
  return record.first;
}

void seal_batch(const Scheme& scheme, Identifiers ids, const Keys* table, uint64_t count,
                Rows* key_rows, Rows* sealed, Rows* records, Rows* info, Rows* aad, Rows* coins) {
  const ringmill_suite suite = suite_of(ids);
  run_batch(count, {key_rows, sealed, records, info, aad, coins}, Rejection::kIsError,
            [&](const ringmill_options* options) {
              const ringmill_batch_keys keys = keys_of(table, key_rows);
              return ringmill_seal_batch(scheme.get(), &suite, window_of(sealed), nullptr, &keys,
                                         window_of(records), window_of(info), window_of(aad),
                                         window_of(coins), options);
            });
}

void open_batch(const Scheme& scheme, Identifiers ids, const Keys* table, uint64_t count,
                Rows* key_rows, Rows* records, Rows* ok, Rows* sealed, Rows* info, Rows* aad) {
  const ringmill_suite suite = suite_of(ids);
  run_batch(count, {key_rows, records, ok, sealed, info, aad}, Rejection::kIsVerdict,
            [&](const ringmill_options* options) {
              const ringmill_batch_keys keys = keys_of(table, key_rows);
              return ringmill_open_batch(scheme.get(), &suite, window_of(records), window_of(ok),
                                         &keys, window_of(sealed), window_of(info), window_of(aad),
                                         options);
            });
}

}  // namespace

void bind_hpke(nb::class_<Scheme>& scheme) {
  scheme.def("hpke_overhead", overhead)
      .def("seal", seal, arg(), arg(), arg(), arg(), arg(), arg_or_none())
      .def("open", open_one)
      .def("seal_batch", seal_batch, arg(), arg_or_none(), arg(), arg_or_none(), arg(), arg(),
           arg_or_none(), arg_or_none(), arg_or_none())
      .def("open_batch", open_batch, arg(), arg_or_none(), arg(), arg_or_none(), arg(), arg(),
           arg(), arg_or_none(), arg_or_none());
}
