// The hashes and the bare SWIFFT of the C ABI. Each batch call takes the index of its first item,
// the output, and the rest.
#include <algorithm>

#include "calls.hpp"

namespace {

using Swifft = Handle<ringmill_swifft, ringmill_swifft_close>;

// A short message is over before a signal could be missed, and polling has a cost.
template <class Call>
void read(const Lent& message, Call call) {
  constexpr size_t kShort = 64 << 10;
  check(message.size() <= kShort ? without_gil([&] { return call(nullptr); })
                                 : interruptibly(0, call));
}

nb::bytes start(const Scheme& scheme, const MaybeBytes& salt) {
  const size_t size = ringmill_scheme_algorithm(scheme.get())->state_size;
  const auto [state, data] = blank(size);
  check(ringmill_hash_start(scheme.get(), data, size, data_of(salt), size_of(salt)));
  return state;
}

nb::bytes update(const Scheme& scheme, const nb::bytes& state, nb::handle data) {
  const Lent message(data);
  const size_t size = state.size();
  const auto next = blank(size);
  std::copy_n(data_of(state), size, next.second);
  read(message, [&](const ringmill_options* options) {
    return ringmill_hash_update(scheme.get(), next.second, size, message.data(), message.size(),
                                options);
  });
  return next.first;
}

nb::bytes digest(const Scheme& scheme, const MaybeBytes& state, nb::handle data) {
  const Lent message(data);
  const size_t size = ringmill_scheme_algorithm(scheme.get())->digest_size,
               state_size = size_of(state);
  const uint8_t* before = data_of(state);
  const auto result = blank(size);
  read(message, [&](const ringmill_options* options) {
    return ringmill_hash(scheme.get(), result.second, size, before, state_size, message.data(),
                         message.size(), options);
  });
  return result.first;
}

void update_batch(const Scheme& scheme, uint64_t first, const Batch& new_states,
                  const Batch& states, const Batch& messages) {
  check(interruptibly(first, [&](const ringmill_options* options) {
    return ringmill_hash_update_batch(scheme.get(), &new_states, nullptr, &states, &messages,
                                      options);
  }));
}

void digest_batch(const Scheme& scheme, uint64_t first, const Batch& digests,
                  const MaybeBatch& states, const Batch& messages, const MaybeBatch& unused_bits) {
  check(interruptibly(first, [&](const ringmill_options* options) {
    return ringmill_hash_batch(scheme.get(), &digests, nullptr, pointer_to(states), &messages,
                               pointer_to(unused_bits), options);
  }));
}

template <auto Operation>
void apply(const Swifft& swifft, uint64_t first, const Batch& out, const Batch& a,
           const MaybeBatch& b) {
  check(interruptibly(first, [&](const ringmill_options* options) {
    return Operation(swifft.get(), &out, &a, pointer_to(b), options);
  }));
}

void pack(const Swifft& swifft, uint64_t first, const Batch& out, const Batch& a) {
  check(interruptibly(first, [&](const ringmill_options* options) {
    return ringmill_swifft_pack(swifft.get(), &out, &a, options);
  }));
}

}  // namespace

void bind_hash(nb::module_& m) {
  m.def("hash_start", start, any(), maybe());
  m.def("hash_update", update);
  m.def("hash", digest, any(), maybe(), any());
  m.def("hash_update_batch", update_batch);
  m.def("hash_batch", digest_batch, any(), any(), any(), maybe(), any(), maybe());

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
             ringmill_swifft* made = nullptr;
             check(without_gil([&] { return ringmill_swifft_open(&made, rows, words, &config); }));
             new (self) Swifft(made);
           })
      .def_prop_ro("target", [](const Swifft& self) { return ringmill_swifft_target(self.get()); })
      .def("compute", apply<ringmill_swifft_compute>, any(), any(), any(), maybe())
      .def("add", apply<ringmill_swifft_add>)
      .def("subtract", apply<ringmill_swifft_subtract>)
      .def("multiply", apply<ringmill_swifft_multiply>)
      .def("pack", pack);
}
