// Signatures.
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <cstring>

#include "keys.hpp"
#include "run.hpp"

namespace {

// ML-DSA's options: the context of all items, the name of the pre-hash function, and whether the
// messages are mu. Python passes None for the defaults.
using Framing = std::optional<std::tuple<nb::bytes, std::optional<std::string>, bool>>;

ringmill_framing framing_of(const Framing& given, const Rows* contexts) {
  ringmill_framing framing = {sizeof framing, nullptr, 0, window_of(contexts), nullptr, 0};
  if (!given) return framing;
  const auto& [context, prehash, external_mu] = *given;
  framing.context = data_of(context), framing.context_size = context.size();
  framing.prehash = prehash ? prehash->c_str() : nullptr;
  framing.external_mu = external_mu;
  return framing;
}

nb::bytes sign(const Scheme& scheme, const Keys& key, nb::handle data, const Framing& given,
               int mode, nb::handle given_coins) {
  const BorrowedBuffer message(data), coins(given_coins);
  const ringmill_framing framing = framing_of(given, nullptr);
  const size_t size = ringmill_scheme_algorithm(scheme.get())->signature_size;
  const auto signature = new_bytes(size);
  check(without_gil([&] {
    return ringmill_sign_framed(scheme.get(), signature.second, size, key.get(), message.data(),
                                message.size(), &framing, static_cast<ringmill_signing>(mode),
                                coins.data(), coins.size());
  }));
  return signature.first;
}

void verify(const Scheme& scheme, const Keys& key, nb::handle signature_data, nb::handle data,
            const Framing& given) {
  const BorrowedBuffer signature(signature_data), message(data);
  const ringmill_framing framing = framing_of(given, nullptr);
  check(without_gil([&] {
          return ringmill_verify_framed(scheme.get(), key.get(), signature.data(), signature.size(),
                                        message.data(), message.size(), &framing);
        }),
        "InvalidSignature");
}

void sign_batch(const Scheme& scheme, const Keys* table, const Framing& given, int mode,
                uint64_t count, Rows* key_rows, Rows* signatures, Rows* attempts, Rows* messages,
                Rows* contexts, Rows* coins) {
  run_batch(count, {key_rows, signatures, attempts, messages, contexts, coins}, Rejection::kIsError,
            [&](const ringmill_options* options) {
              const ringmill_batch_keys keys = keys_of(table, key_rows);
              const ringmill_framing framing = framing_of(given, contexts);
              return ringmill_sign_framed_batch(
                  scheme.get(), window_of(signatures), window_of(attempts), nullptr, &keys,
                  window_of(messages), &framing, static_cast<ringmill_signing>(mode),
                  window_of(coins), options);
            });
}

void verify_batch(const Scheme& scheme, const Keys* table, const Framing& given, uint64_t count,
                  Rows* key_rows, Rows* ok, Rows* signatures, Rows* messages, Rows* contexts) {
  run_batch(count, {key_rows, ok, signatures, messages, contexts}, Rejection::kIsVerdict,
            [&](const ringmill_options* options) {
              const ringmill_batch_keys keys = keys_of(table, key_rows);
              const ringmill_framing framing = framing_of(given, contexts);
              return ringmill_verify_framed_batch(scheme.get(), window_of(ok), &keys,
                                                  window_of(signatures), window_of(messages),
                                                  &framing, options);
            });
}

// Python keeps the state of a mu computation as a bytes object.
ringmill_mu stream_of(const nb::bytes& state) {
  ringmill_mu stream;
  if (state.size() != sizeof stream) throw nb::value_error("not the state of a stream");
  std::memcpy(&stream, state.data(), sizeof stream);
  return stream;
}

nb::bytes mu_start(const Scheme& scheme, const Keys& key, const nb::bytes& context) {
  ringmill_mu stream;
  check(ringmill_mu_start(scheme.get(), &stream, key.get(), data_of(context), context.size()));
  return nb::bytes(&stream, sizeof stream);
}

nb::bytes mu_update(const Scheme& scheme, const nb::bytes& state, nb::handle data) {
  const BorrowedBuffer message(data);
  ringmill_mu stream = stream_of(state);
  check(without_gil(
      [&] { return ringmill_mu_update(scheme.get(), &stream, message.data(), message.size()); }));
  return nb::bytes(&stream, sizeof stream);
}

nb::bytes mu_finish(const Scheme& scheme, const nb::bytes& state) {
  const ringmill_mu stream = stream_of(state);
  const auto mu = new_bytes(RINGMILL_MU_SIZE);
  check(ringmill_mu_finish(scheme.get(), mu.second, RINGMILL_MU_SIZE, &stream));
  return mu.first;
}

}  // namespace

void bind_signer(nb::class_<Scheme>& scheme) {
  scheme.def("sign", sign, arg(), arg(), arg_or_none(), arg(), arg_or_none())
      .def("verify", verify, arg(), arg(), arg(), arg_or_none())
      .def("sign_batch", sign_batch, arg_or_none(), arg_or_none(), arg(), arg(), arg_or_none(),
           arg(), arg_or_none(), arg(), arg_or_none(), arg_or_none())
      .def("verify_batch", verify_batch, arg_or_none(), arg_or_none(), arg(), arg_or_none(), arg(),
           arg(), arg(), arg_or_none())
      .def("mu_start", mu_start)
      .def("mu_update", mu_update)
      .def("mu_finish", mu_finish);
}
