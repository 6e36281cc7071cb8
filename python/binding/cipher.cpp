// Public-key encryption.
#include <vector>

#include "keys.hpp"
#include "run.hpp"

namespace {

nb::bytes encrypt_one(const Scheme& scheme, const Keys& key, nb::handle data,
                      nb::handle given_coins) {
  const BorrowedBuffer message(data), coins(given_coins);
  const size_t size = ringmill_scheme_algorithm(scheme.get())->ciphertext_size;
  const auto ciphertext = new_bytes(size);
  check(without_gil([&] {
    return ringmill_encrypt(scheme.get(), ciphertext.second, size, key.get(), message.data(),
                            message.size(), coins.data(), coins.size());
  }));
  return ciphertext.first;
}

nb::bytes decrypt_one(const Scheme& scheme, const Keys& key, const nb::bytes& ciphertext) {
  std::vector<uint8_t> message(ringmill_scheme_algorithm(scheme.get())->max_message_size);
  const uint8_t* in = data_of(ciphertext);
  size_t in_size = ciphertext.size(), size = 0;
  check(without_gil([&] {
    return ringmill_decrypt(scheme.get(), message.data(), message.size(), &size, key.get(), in,
                            in_size);
  }));
  nb::bytes result(message.data(), size);
  for (volatile uint8_t& byte : message) byte = 0;
  return result;
}

void encrypt_batch(const Scheme& scheme, const Keys* table, uint64_t count, Rows* key_rows,
                   Rows* ciphertexts, Rows* messages, Rows* coins) {
  run_batch(count, {key_rows, ciphertexts, messages, coins}, Rejection::kIsError,
            [&](const ringmill_options* options) {
              const ringmill_batch_keys keys = keys_of(table, key_rows);
              return ringmill_encrypt_batch(scheme.get(), window_of(ciphertexts), nullptr, &keys,
                                            window_of(messages), window_of(coins), options);
            });
}

void decrypt_batch(const Scheme& scheme, const Keys* table, uint64_t count, Rows* key_rows,
                   Rows* messages, Rows* lengths, Rows* ok, Rows* ciphertexts) {
  run_batch(count, {key_rows, messages, lengths, ok, ciphertexts}, Rejection::kIsVerdict,
            [&](const ringmill_options* options) {
              const ringmill_batch_keys keys = keys_of(table, key_rows);
              return ringmill_decrypt_batch(scheme.get(), window_of(messages), window_of(lengths),
                                            window_of(ok), &keys, window_of(ciphertexts), options);
            });
}

}  // namespace

void bind_cipher(nb::class_<Scheme>& scheme) {
  scheme.def("encrypt", encrypt_one, arg(), arg(), arg_or_none())
      .def("decrypt", decrypt_one)
      .def("encrypt_batch", encrypt_batch, arg_or_none(), arg(), arg_or_none(), arg(), arg(),
           arg_or_none())
      .def("decrypt_batch", decrypt_batch, arg_or_none(), arg(), arg_or_none(), arg(), arg(), arg(),
           arg());
}
