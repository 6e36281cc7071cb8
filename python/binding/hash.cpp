// Hashes and the bare SWIFFT. Each batch call takes the number of items, then its output,
// and then its inputs.
#include <algorithm>

#include "run.hpp"

namespace {

using Swifft = Handle<ringmill_swifft, ringmill_swifft_close>;

// Runs a call that hashes `message`. Only a long one polls for signals, since polling has a cost.
template <class Call>
void run_on_message(const BorrowedBuffer& message, Call call) {
  constexpr size_t kShort = 64 << 10;
  check(message.size() <= kShort ? without_gil([&] { return call(nullptr); })
                                 : interruptibly(0, call));
}

nb::bytes start(const Scheme& scheme, const OptionalBytes& salt) {
  const size_t size = ringmill_scheme_algorithm(scheme.get())->state_size;
  const auto [state, data] = new_bytes(size);
  check(ringmill_hash_start(scheme.get(), data, size, data_of(salt), size_of(salt)));
  return state;
}

nb::bytes update(const Scheme& scheme, const nb::bytes& state, nb::handle data) {
  const BorrowedBuffer message(data);
  const size_t size = state.size();
  const auto next = new_bytes(size);
  std::copy_n(data_of(state), size, next.second);
  run_on_message(message, [&](const ringmill_options* options) {
    return ringmill_hash_update(scheme.get(), next.second, size, message.data(), message.size(),
                                options);
  });
  return next.first;
}

nb::bytes digest(const Scheme& scheme, const OptionalBytes& state, nb::handle data) {
  const BorrowedBuffer message(data);
  const size_t size = ringmill_scheme_algorithm(scheme.get())->digest_size,
               state_size = size_of(state);
  const uint8_t* before = data_of(state);
  const auto result = new_bytes(size);
  run_on_message(message, [&](const ringmill_options* options) {
    return ringmill_hash(scheme.get(), result.second, size, before, state_size, message.data(),
                         message.size(), options);
  });
  return result.first;
}

void update_batch(const Scheme& scheme, uint64_t count, Rows* new_states, Rows* states,
                  Rows* messages) {
  run_batch(count, {new_states, states, messages}, Rejection::kIsError,
            [&](const ringmill_options* options) {
              return ringmill_hash_update_batch(scheme.get(), window_of(new_states), nullptr,
                                                window_of(states), window_of(messages), options);
            });
}

void digest_batch(const Scheme& scheme, uint64_t count, Rows* digests, Rows* states, Rows* messages,
                  Rows* unused_bits) {
  run_batch(count, {digests, states, messages, unused_bits}, Rejection::kIsError,
            [&](const ringmill_options* options) {
              return ringmill_hash_batch(scheme.get(), window_of(digests), nullptr,
                                         window_of(states), window_of(messages),
                                         window_of(unused_bits), options);
            });
}

template <auto Operation>
void apply(const Swifft& swifft, uint64_t count, Rows* out, Rows* a, Rows* b) {
  run_batch(count, {out, a, b}, Rejection::kIsError, [&](const ringmill_options* options) {
    return Operation(swifft.get(), window_of(out), window_of(a), window_of(b), options);
  });
}

void pack(const Swifft& swifft, uint64_t count, Rows* out, Rows* a) {
  run_batch(count, {out, a}, Rejection::kIsError, [&](const ringmill_options* options) {
    return ringmill_swifft_pack(swifft.get(), window_of(out), window_of(a), options);
  });
}

}  // namespace

void bind_hash(nb::module_& m) {
  m.def("hash_start", start, arg(), arg_or_none());
  m.def("hash_update", update);
  m.def("hash", digest, arg(), arg_or_none(), arg());
  m.def("hash_update_batch", update_batch);
  m.def("hash_batch", digest_batch, arg(), arg(), arg(), arg_or_none(), arg(), arg_or_none());

  m.def("swifft_standard_key", [](size_t index) {
    const uint16_t* key = ringmill_swifft_standard_key(index);
    return nb::bytes(key, key ? sizeof(uint16_t[32][64]) : 0);
  });
  nb::class_<Swifft>(m, "Swifft")
      .def("__init__",
           [](Swifft* self, uintptr_t key, size_t words, const char* device, const char* simd,
              uint32_t threads, uint64_t chunk) {
             const ringmill_config config = {sizeof config, device, simd, threads, chunk};
             const auto* rows = reinterpret_cast<const uint16_t*>(key);
             ringmill_swifft* created = nullptr;
             check(
                 without_gil([&] { return ringmill_swifft_open(&created, rows, words, &config); }));
             new (self) Swifft(created);
           })
      .def_prop_ro("target", [](const Swifft& self) { return ringmill_swifft_target(self.get()); })
      .def("compute", apply<ringmill_swifft_compute>, arg(), arg(), arg(), arg_or_none())
      .def("add", apply<ringmill_swifft_add>)
      .def("subtract", apply<ringmill_swifft_subtract>)
      .def("multiply", apply<ringmill_swifft_multiply>)
      .def("pack", pack);
}
