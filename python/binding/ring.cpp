// Ring arithmetic. Each method takes its options, then its output, and then its operands.
#include <nanobind/stl/vector.h>

#include "run.hpp"

namespace {

using Ring = Handle<ringmill_ring, ringmill_ring_close>;
using Numbers = std::vector<uint64_t>;

// Calls a function of the C ABI, with its options added as the last argument.
template <class Function, class... Arguments>
ringmill_status status_of(Function function, const Ring& ring, Arguments... arguments) {
  return interruptibly(0, [&](const ringmill_options* options) {
    return function(ring.get(), arguments..., options);
  });
}

template <auto Function>
void unary(const Ring& ring, const Batch& out, const Batch& a) {
  check(status_of(Function, ring, &out, &a));
}

template <auto Function>
void binary(const Ring& ring, const Batch& out, const Batch& a, const Batch& b) {
  check(status_of(Function, ring, &out, &a, &b));
}

void scale(const Ring& ring, const Numbers& k, const Batch& out, const Batch& a) {
  check(status_of(ringmill_ring_scale, ring, &out, &a, k.data()));
}

void automorphism(const Ring& ring, uint64_t k, const Batch& out, const Batch& a) {
  check(status_of(ringmill_ring_automorphism, ring, &out, &a, k));
}

void multiply(const Ring& ring, const char* name, uint64_t bound, uint32_t window, const Batch& out,
              const Batch& a, const Batch& b) {
  const ringmill_method method = {sizeof method, name, bound, window};
  check(status_of(ringmill_ring_multiply, ring, &out, &a, &b, &method));
}

void multiply_product_form(const Ring& ring, const char* name, uint64_t bound, uint32_t window,
                           const Batch& out, const Batch& a, const Batch& f1, const Batch& f2,
                           const Batch& f3) {
  const ringmill_method method = {sizeof method, name, bound, window};
  check(status_of(ringmill_ring_multiply_product_form, ring, &out, &a, &f1, &f2, &f3, &method));
}

ringmill_sparse sparse(const Batch& positions, uint64_t plus_count) {
  return {sizeof(ringmill_sparse), &positions, plus_count};
}

void multiply_sparse(const Ring& ring, uint64_t plus_count, const Batch& out, const Batch& a,
                     const Batch& b) {
  const ringmill_sparse list = sparse(a, plus_count);
  check(status_of(ringmill_ring_multiply_sparse, ring, &out, &list, &b));
}

void multiply_sparse_product_form(const Ring& ring, uint64_t plus1, uint64_t plus2, uint64_t plus3,
                                  const Batch& out, const Batch& a, const Batch& f1,
                                  const Batch& f2, const Batch& f3) {
  const ringmill_sparse lists[] = {sparse(f1, plus1), sparse(f2, plus2), sparse(f3, plus3)};
  check(status_of(ringmill_ring_multiply_sparse_product_form, ring, &out, &a, &lists[0], &lists[1],
                  &lists[2]));
}

void matmul(const Ring& ring, uint64_t rows, uint64_t columns, const Batch& out,
            const Batch& matrix, const Batch& vector, const std::optional<Batch>& add) {
  check(status_of(ringmill_ring_matmul, ring, &out, &matrix, &vector, add ? &*add : nullptr, rows,
                  columns));
}

// An empty list stands for the smallest roots.
template <auto Function, class... Operands>
void with_transform(const Ring& ring, const Numbers& roots, bool natural, uint32_t layers,
                    const Batch& out, const Operands&... operands) {
  const ringmill_transform form = {sizeof form, roots.empty() ? nullptr : roots.data(),
                                   natural ? RINGMILL_NATURAL : RINGMILL_BIT_REVERSED, layers};
  check(status_of(Function, ring, &out, &operands..., &form));
}

void inverse(const Ring& ring, const char* method, const Batch& out, const Batch& a,
             const std::optional<Batch>& ok) {
  const ringmill_status status =
      status_of(ringmill_ring_inverse_with, ring, &out, ok ? &*ok : nullptr, &a, method);
  if (status != RINGMILL_REJECTED || !ok) check(status, "NotInvertibleError");
}

// `seed` is the address of 32 bytes, or zero.
void sample(const Ring& ring, int kind, uint32_t eta, uint32_t weight, uint32_t minus_weight,
            double sigma, uintptr_t seed, uint64_t first, const Batch& out) {
  const ringmill_distribution distribution = {sizeof distribution,
                                              static_cast<ringmill_distribution_kind>(kind),
                                              eta,
                                              weight,
                                              minus_weight,
                                              sigma};
  check(status_of(ringmill_ring_sample, ring, &out, &distribution,
                  reinterpret_cast<const uint8_t*>(seed), first));
}

void extend(const Ring& ring, const Ring& other, const Batch& out, const Batch& a) {
  check(status_of(ringmill_ring_extend, ring, &out, &a, other.get()));
}

void open_ring(Ring* self, uint64_t n, const Numbers& moduli, bool is_rns, bool negacyclic,
               const char* device, const char* simd, uint32_t threads, uint64_t chunk) {
  const ringmill_config config = {sizeof config, device, simd, threads, chunk};
  const ringmill_ring_kind kind = negacyclic ? RINGMILL_NEGACYCLIC : RINGMILL_CYCLIC;
  ringmill_ring* created = nullptr;
  check(without_gil([&] {
    return is_rns ? ringmill_ring_open_rns(&created, n, moduli.data(), moduli.size(), kind, &config)
                  : ringmill_ring_open(&created, n, moduli[0], kind, &config);
  }));
  new (self) Ring(created);
}

nb::list methods(const Ring& ring) {
  nb::list names;
  for (size_t i = 0; const char* name = ringmill_method_at(i); ++i) {
    if (without_gil([&] { return ringmill_ring_check_method(ring.get(), name); }) == RINGMILL_OK)
      names.append(name);
  }
  return names;
}

}  // namespace

void bind_ring(nb::module_& m) {
  m.def("ntt_primes", [](uint64_t n, uint32_t bits, size_t count) {
    Numbers primes(count);
    check(without_gil([&] { return ringmill_ntt_primes(primes.data(), n, bits, count); }));
    return primes;
  });
  nb::class_<Ring>(m, "Ring")
      .def("__init__", open_ring)
      .def_prop_ro("target", [](const Ring& self) { return ringmill_ring_target(self.get()); })
      .def("roots",
           [](const Ring& self, size_t moduli) {
             Numbers roots(moduli);
             check(without_gil([&] { return ringmill_ring_root(roots.data(), self.get()); }));
             return roots;
           })
      .def("prepared_size",
           [](const Ring& self) {
             size_t size = 0;
             check(ringmill_ring_prepared_size(&size, self.get()));
             return size;
           })
      .def("methods", methods)
      .def("add", binary<ringmill_ring_add>)
      .def("subtract", binary<ringmill_ring_subtract>)
      .def("negate", unary<ringmill_ring_negate>)
      .def("scale", scale)
      .def("centre", unary<ringmill_ring_centre>)
      .def("automorphism", automorphism)
      .def("multiply", multiply)
      .def("multiply_product_form", multiply_product_form)
      .def("multiply_sparse", multiply_sparse)
      .def("multiply_sparse_product_form", multiply_sparse_product_form)
      .def("prepare", unary<ringmill_ring_prepare>)
      .def("matmul", matmul, arg(), arg(), arg(), arg(), arg(), nb::arg() = nb::none())
      .def("pointwise", binary<ringmill_ring_pointwise>)
      .def("pointwise_with", with_transform<ringmill_ring_pointwise_with, Batch, Batch>)
      .def("ntt", with_transform<ringmill_ring_ntt_with, Batch>)
      .def("intt", with_transform<ringmill_ring_intt_with, Batch>)
      .def("inverse", inverse, arg(), arg(), arg(), nb::arg() = nb::none())
      .def("sample", sample)
      .def("rescale", unary<ringmill_ring_rescale>)
      .def("extend", extend)
      .def("from_integers", unary<ringmill_ring_from_integers>)
      .def("to_integers", unary<ringmill_ring_to_integers>);
}
