// ringmill._native: the C ABI, and the reading of a batch's arguments.
// _native.pyi gives the signatures.
#include <nanobind/stl/pair.h>

#include "keys.hpp"
#include "run.hpp"

namespace {

ringmill_key_kind kind_of(bool secret) {
  return secret ? RINGMILL_SECRET_KEY : RINGMILL_PUBLIC_KEY;
}

// Python passes addresses as integers.
template <class T = void>
T* at(uintptr_t address) {
  return reinterpret_cast<T*>(address);
}

// The fields of ringmill.Algorithm, in its order.
nb::tuple describe(const ringmill_algorithm& a) {
  return nb::make_tuple(a.name, a.family, a.kind, a.status, a.caution, a.security_bits,
                        a.public_key_size, a.secret_key_size, a.ciphertext_size, a.max_message_size,
                        a.seed_size, a.coins_size, a.digest_size, a.block_size, a.salt_size,
                        a.state_size, a.signature_size, a.shared_secret_size, a.raw_secret_size,
                        a.expanded_key_size, a.single_use != 0, a.max_context_size);
}

void bind_listings(nb::module_& m) {
  m.def("version", ringmill_version);
  m.def("algorithms", [] {
    nb::list all;
    while (const ringmill_algorithm* next = ringmill_algorithm_at(all.size()))
      all.append(describe(*next));
    return all;
  });
  m.def("require_kind", [](const char* name, const char* kind) {
    const ringmill_algorithm* found = nullptr;
    check(ringmill_algorithm_find_of_kind(&found, name, kind));
  });
  m.def("device_count", [] { return without_gil(ringmill_device_count); });
  m.def("device_at", [](size_t index) {
    ringmill_device d = {};
    d.struct_size = sizeof d;
    check(without_gil([&] { return ringmill_device_at(&d, index); }));
    return nb::make_tuple(nb::str(d.name), nb::str(d.description), d.memory, d.threads,
                          d.capability);
  });
}

void bind_memory(nb::module_& m) {
  m.def("copy", [](uintptr_t to, uintptr_t from, size_t size, int gpu) {
    check(without_gil([&] { return ringmill_copy(at(to), at(from), size, gpu); }));
  });
  m.def("gather", [](uintptr_t to, uintptr_t from, uint64_t rows, uint64_t columns,
                     uint64_t item_size, int64_t row_stride, int64_t column_stride, int gpu) {
    check(without_gil([&] {
      return ringmill_gather(at(to), at(from), rows, columns, item_size, row_stride, column_stride,
                             gpu);
    }));
  });
  m.def("zero",
        [](const Batch& rows) { check(without_gil([&] { return ringmill_zero(&rows); })); });
  m.def("address", [](nb::handle array) {
    Py_buffer view;
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
    const auto address = reinterpret_cast<uintptr_t>(view.buf);
    PyBuffer_Release(&view);
    return address;
  });
  nb::class_<Batch>(m, "Batch")
      .def("__init__",
           [](Batch* self, uintptr_t data, uint64_t count, uint64_t row_size, uint64_t stride,
              uintptr_t offsets, uintptr_t lengths, uint32_t length_size, uint32_t flags) {
             *self = {sizeof(Batch),         at(data),    count,       row_size, stride,
                      at<uint64_t>(offsets), at(lengths), length_size, flags};
           })
      .def_ro("count", &Batch::count);
}

void bind_keys(nb::module_& m) {
  nb::class_<Keys>(m, "Keys")
      .def("__len__", [](const Keys& self) { return ringmill_keys_count(self.get()); })
      .def("export",
           [](const Keys& self, uint64_t index, bool expanded) {
             const auto export_key =
                 expanded ? ringmill_keys_export_expanded : ringmill_keys_export;
             size_t size = 0;
             check(export_key(nullptr, 0, &size, self.get(), index));
             nb::object raw = Buffer::create(size, RINGMILL_HOST);
             check(export_key(nb::inst_ptr<Buffer>(raw)->data(), size, &size, self.get(), index));
             return raw;
           })
      .def("public", [](const Keys& self) {
        ringmill_keys* created = nullptr;
        check(interruptibly(0, [&](const ringmill_options* options) {
          return ringmill_keys_public_batch(&created, self.get(), options);
        }));
        return Keys(created, self.algorithm, /*is_secret=*/false);
      });
}

Keys import_key(const Scheme& scheme, bool secret, nb::handle data) {
  const BorrowedBuffer raw(data);
  ringmill_keys* created = nullptr;
  check(ringmill_key_import(&created, scheme.get(), kind_of(secret), raw.data(), raw.size()));
  return {created, ringmill_scheme_algorithm(scheme.get()), secret};
}

Keys import_keys(const Scheme& scheme, bool secret, Rows& keys) {
  Rows* const arguments[] = {&keys};
  const WindowCloser closer{arguments};
  keys.open_window(0, keys.count.value_or(0));
  ringmill_keys* created = nullptr;
  check(interruptibly(0, [&](const ringmill_options* options) {
    return ringmill_keys_import_batch(&created, scheme.get(), kind_of(secret), window_of(&keys),
                                      options);
  }));
  return {created, ringmill_scheme_algorithm(scheme.get()), secret};
}

std::pair<Keys, Keys> keygen(const Scheme& scheme, nb::handle given_seed) {
  const BorrowedBuffer seed(given_seed);
  ringmill_keys *public_key = nullptr, *secret = nullptr;
  check(without_gil([&] {
    return ringmill_keygen(scheme.get(), &public_key, &secret, seed.data(), seed.size());
  }));
  const ringmill_algorithm* algorithm = ringmill_scheme_algorithm(scheme.get());
  return {Keys(public_key, algorithm, false), Keys(secret, algorithm, true)};
}

void keygen_batch(const Scheme& scheme, uint64_t count, Rows* public_keys, Rows* secret_keys,
                  Rows* seeds) {
  run_batch(count, {public_keys, secret_keys, seeds}, Rejection::kIsError,
            [&](const ringmill_options* options) {
              return ringmill_keygen_batch(scheme.get(), window_of(public_keys),
                                           window_of(secret_keys), nullptr, window_of(seeds),
                                           options);
            });
}

nb::class_<Scheme> bind_scheme(nb::module_& m) {
  return nb::class_<Scheme>(m, "Scheme")
      .def("__init__",
           [](Scheme* self, const char* name, const char* device, const char* simd,
              uint32_t threads, uint64_t chunk) {
             const ringmill_config config = {sizeof config, device, simd, threads, chunk};
             ringmill_scheme* created = nullptr;
             check(without_gil([&] { return ringmill_scheme_open(&created, name, &config); }));
             new (self) Scheme(created);
           })
      .def_prop_ro(
          "algorithm",
          [](const Scheme& self) { return describe(*ringmill_scheme_algorithm(self.get())); })
      .def_prop_ro("target", [](const Scheme& self) { return ringmill_scheme_target(self.get()); })
      .def("import_key", import_key)
      .def("import_keys", import_keys)
      .def("keygen", keygen, arg_or_none())
      .def("keygen_batch", keygen_batch, arg(), arg(), arg(), arg_or_none());
}

}  // namespace

NB_MODULE(_native, m) {
  nb::set_leak_warnings(false);  // another library's arrays may hold ours until the process ends
  bind_listings(m);
  bind_buffer(m);
  bind_memory(m);
  bind_layout(m);
  bind_dlpack(m);
  bind_rows(m);
  bind_outputs(m);
  bind_run(m);
  bind_arrow(m);
  bind_keys(m);
  nb::class_<Scheme> scheme = bind_scheme(m);
  bind_key_lists(m, scheme);
  bind_single_use(m);
  bind_cipher(scheme);
  bind_kem(scheme);
  bind_hpke(scheme);
  bind_signer(scheme);
  bind_hash(m);
  bind_ring(m);
  bind_ring_arrays(m);
}
