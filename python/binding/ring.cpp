// Ring arithmetic. The last arguments of each call are its output and then its operands.
#include <nanobind/stl/pair.h>

#include <algorithm>

#include "imports.hpp"
#include "outputs.hpp"
#include "run.hpp"

namespace {

using Ring = Handle<ringmill_ring, ringmill_ring_close>;

void multiply(const Ring& ring, const char* name, uint64_t bound, uint32_t window, const Batch& out,
              const Batch& a, const Batch& b) {
  const ringmill_method method = {sizeof method, name, bound, window};
  check(interruptibly(0, [&](const ringmill_options* options) {
    return ringmill_ring_multiply(ring.get(), &out, &a, &b, &method, options);
  }));
}

void multiply_product_form(const Ring& ring, const char* name, uint64_t bound, uint32_t window,
                           const Batch& out, const Batch& a, const Batch& f1, const Batch& f2,
                           const Batch& f3) {
  const ringmill_method method = {sizeof method, name, bound, window};
  check(interruptibly(0, [&](const ringmill_options* options) {
    return ringmill_ring_multiply_product_form(ring.get(), &out, &a, &f1, &f2, &f3, &method,
                                               options);
  }));
}

void pointwise(const Ring& ring, const Batch& out, const Batch& a, const Batch& b) {
  check(interruptibly(0, [&](const ringmill_options* options) {
    return ringmill_ring_pointwise(ring.get(), &out, &a, &b, options);
  }));
}

template <auto Transform>
void transform(const Ring& ring, uint64_t root, bool natural, const Batch& out, const Batch& a) {
  check(interruptibly(0, [&](const ringmill_options* options) {
    return Transform(ring.get(), &out, &a, root, natural ? RINGMILL_NATURAL : RINGMILL_BIT_REVERSED,
                     options);
  }));
}

void inverse(const Ring& ring, const Batch& out, const Batch& a, const std::optional<Batch>& ok) {
  const ringmill_status status = interruptibly(0, [&](const ringmill_options* options) {
    return ringmill_ring_inverse(ring.get(), &out, ok ? &*ok : nullptr, &a, options);
  });
  if (status != RINGMILL_REJECTED || !ok) check(status, "NotInvertibleError");
}

// Whether the C ABI can take the array as it is, as one polynomial or as a row of them.
bool is_flat(const Layout& array, int64_t n) {
  const size_t dimensions = array.shape.size();
  return (array.dtype.is_integer() || array.dtype.kind == 'b') && dimensions >= 1 &&
         dimensions <= 2 && array.shape.back() == n && array.shape[0] != 0 &&
         array.has_contiguous_rows() && (array.address | array.strides[0]) % array.dtype.size == 0;
}

Layout as_rows(Layout array) {
  return array.shape.size() == 1 ? as_one_row(std::move(array)) : std::move(array);
}

// Runs `call` for operands that need neither a copy nor more than one call, which is the usual
// case. Returns the result and, `with_verdicts`, a bool for each polynomial. For any other operands
// or `out` it returns None, and leaves the work or the error to _ring/operands.py.
nb::object run_if_flat(nb::handle call, int64_t n, uint64_t q, const nb::dict& operands,
                       std::optional<int64_t> word_size, nb::handle out, bool with_verdicts) {
  static const nb::handle out_name = interned("out"), ok_name = interned("ok");
  constexpr size_t kMaxOperands = 4;
  std::pair<nb::handle, Layout> given[kMaxOperands];
  size_t size = 0;
  Shape shape = {n};
  Gpu gpu;
  for (const auto [name, operand] : operands) {
    std::optional<Layout> array = layout_if_array(name, operand);
    if (!array || !is_flat(*array, n) || size == kMaxOperands) return nb::none();
    if (array->shape.size() == 2 && (shape.size() == 1 || shape[0] == 1)) shape = array->shape;
    if (array->shape.size() == 2 && array->shape[0] != 1 && array->shape != shape)
      return nb::none();
    if (!gpu) gpu = array->gpu;
    given[size++] = {name, as_rows(std::move(*array))};
  }
  const int64_t count = shape.size() == 2 ? shape[0] : 1;

  std::optional<Layout> out_layout;
  if (!out.is_none()) out_layout = layout_of(out_name, out, /*is_output=*/true);
  const Dtype dtype = {'u', word_size.value_or(out_layout && out_layout->dtype.size == 2 ? 2 : 4)};
  if ((dtype.size == 2 && q > 1 << 16) || (out_layout && !is_flat(*out_layout, n)))
    return nb::none();
  Output result = out_layout ? Output::given(out_name, out, std::move(*out_layout), shape, dtype,
                                             Contents::kSecret)
                             : Output::allocate(shape, dtype, gpu, Contents::kSecret);
  result.layout = as_rows(std::move(result.layout));

  OutputRows results(out_name, std::move(result));
  std::optional<ArrayRows> rows[kMaxOperands];
  Rows* arguments[2 + kMaxOperands] = {&results};
  for (size_t i = 0; i < size; ++i) {
    auto& [name, array] = given[i];
    const uint32_t flags = (array.dtype.kind == 'i' ? RINGMILL_SIGNED : 0) |
                           (array.dtype.kind == 'b' ? RINGMILL_BOOLEAN : 0) |
                           (array.shape[0] != count ? RINGMILL_SHARED : 0);
    arguments[1 + i] = &rows[i].emplace(name, std::move(array), flags);
  }
  std::optional<OutputRows> ok;
  if (with_verdicts) {
    shape.pop_back();
    Output verdicts = Output::allocate(shape, {'b', 1}, results.gpu, Contents::kSecret);
    verdicts.layout.shape = {count}, verdicts.layout.strides = {1};
    arguments[++size] = &ok.emplace(ok_name, std::move(verdicts));
  }
  run_windows(count, {arguments, ++size}, [&](uint64_t /*first*/) {
    nb::object batches[2 + kMaxOperands];
    PyObject* pointers[2 + kMaxOperands] = {};
    for (size_t i = 0; i < size; ++i)
      pointers[i] = (batches[i] = nb::cast(*window_of(arguments[i]))).ptr();
    call_python_with(call, pointers, size);
  });
  return ok ? nb::make_tuple(results.array, ok->array) : results.array;
}

}  // namespace

void bind_ring(nb::module_& m) {
  m.def("run_if_flat", run_if_flat, arg(), arg(), arg(), arg(), arg_or_none(), arg_or_none(),
        arg());
  nb::class_<Ring>(m, "Ring")
      .def("__init__",
           [](Ring* self, uint64_t n, uint64_t q, bool negacyclic, const char* device,
              const char* simd, uint32_t threads, uint64_t chunk) {
             const ringmill_config config = {sizeof config, device, simd, threads, chunk};
             const ringmill_ring_kind kind = negacyclic ? RINGMILL_NEGACYCLIC : RINGMILL_CYCLIC;
             ringmill_ring* created = nullptr;
             check(without_gil([&] { return ringmill_ring_open(&created, n, q, kind, &config); }));
             new (self) Ring(created);
           })
      .def_prop_ro("target", [](const Ring& self) { return ringmill_ring_target(self.get()); })
      .def("root",
           [](const Ring& self) {
             uint64_t root = 0;
             check(without_gil([&] { return ringmill_ring_root(&root, self.get()); }));
             return root;
           })
      .def("methods",
           [](const Ring& self) {
             nb::list names;
             for (size_t i = 0; const char* name = ringmill_method_at(i); ++i) {
               const ringmill_status status =
                   without_gil([&] { return ringmill_ring_check_method(self.get(), name); });
               if (status == RINGMILL_OK) names.append(name);
             }
             return names;
           })
      .def("multiply", multiply)
      .def("multiply_product_form", multiply_product_form)
      .def("pointwise", pointwise)
      .def("ntt", transform<ringmill_ring_ntt>)
      .def("intt", transform<ringmill_ring_intt>)
      .def("inverse", inverse, arg(), arg(), nb::arg() = nb::none());
}
