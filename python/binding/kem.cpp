// Key encapsulation.
#include <nanobind/stl/pair.h>

#include "keys.hpp"
#include "run.hpp"

namespace {

std::pair<nb::bytes, nb::bytes> encapsulate(const Scheme& scheme, const Keys& key,
                                            size_t shared_size, nb::handle given_coins) {
  const BorrowedBuffer coins(given_coins);
  const size_t size = ringmill_scheme_algorithm(scheme.get())->ciphertext_size;
  const auto shared = new_bytes(shared_size), ciphertext = new_bytes(size);
  check(without_gil([&] {
    return ringmill_encapsulate(scheme.get(), ciphertext.second, size, shared.second, shared_size,
                                key.get(), coins.data(), coins.size());
  }));
  return {shared.first, ciphertext.first};
}

nb::bytes decapsulate(const Scheme& scheme, const Keys& key, size_t shared_size, nb::handle data,
                      bool allow_reuse) {
  const BorrowedBuffer ciphertext(data);
  const auto shared = new_bytes(shared_size);
  check(without_gil([&] {
    return ringmill_decapsulate(scheme.get(), shared.second, shared_size, key.get(),
                                ciphertext.data(), ciphertext.size(),
                                allow_reuse ? RINGMILL_ALLOW_REUSE : RINGMILL_REFUSE_REUSE);
  }));
  return shared.first;
}

void encapsulate_batch(const Scheme& scheme, const Keys* table, uint64_t count, Rows* key_rows,
                       Rows* shareds, Rows* ciphertexts, Rows* ok, Rows* coins) {
  run_batch(count, {key_rows, shareds, ciphertexts, ok, coins}, Rejection::kIsVerdict,
            [&](const ringmill_options* options) {
              const ringmill_batch_keys keys = keys_of(table, key_rows);
              return ringmill_encapsulate_batch(scheme.get(), window_of(ciphertexts),
                                                window_of(shareds), window_of(ok), &keys,
                                                window_of(coins), options);
            });
}

// Reuse is allowed here because _schemes/single_use.py has already checked the whole batch, of
// which this call may see only a part.
void decapsulate_batch(const Scheme& scheme, const Keys* table, uint64_t count, Rows* key_rows,
                       Rows* shareds, Rows* ok, Rows* ciphertexts) {
  run_batch(count, {key_rows, shareds, ok, ciphertexts}, Rejection::kIsVerdict,
            [&](const ringmill_options* options) {
              const ringmill_batch_keys keys = keys_of(table, key_rows);
              return ringmill_decapsulate_batch(scheme.get(), window_of(shareds), window_of(ok),
                                                &keys, window_of(ciphertexts), RINGMILL_ALLOW_REUSE,
                                                options);
            });
}

}  // namespace

void bind_kem(nb::class_<Scheme>& scheme) {
  scheme.def("encapsulate", encapsulate, arg(), arg(), arg_or_none())
      .def("decapsulate", decapsulate)
      .def("encapsulate_batch", encapsulate_batch, arg_or_none(), arg(), arg_or_none(), arg(),
           arg(), arg_or_none(), arg_or_none())
      .def("decapsulate_batch", decapsulate_batch, arg_or_none(), arg(), arg_or_none(), arg(),
           arg_or_none(), arg());
}
