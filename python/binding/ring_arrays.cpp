// The usual operands of a ring's call, which go to the C ABI with no work in Python.
#include <algorithm>

#include "imports.hpp"
#include "outputs.hpp"
#include "run.hpp"

namespace {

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
// or `out` it returns None, and leaves the work or the error to _ring/operands.py. `out` may differ
// from the dtype only in size, and only if `narrowest` is not zero and no more than that size.
nb::object run_if_flat(nb::handle call, int64_t n, const nb::dict& operands, const char* dtype_code,
                       int64_t narrowest, nb::handle out, bool with_verdicts) {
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
  Dtype dtype = Dtype::parse(dtype_code);
  if (out_layout) {
    if (narrowest != 0 && out_layout->dtype.size >= narrowest) dtype.size = out_layout->dtype.size;
    const bool fits = out_layout->dtype.kind == dtype.kind && out_layout->dtype.size == dtype.size;
    if (!fits || !is_flat(*out_layout, n)) return nb::none();
  }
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

void bind_ring_arrays(nb::module_& m) {
  m.def("run_if_flat", run_if_flat, arg(), arg(), arg(), arg(), arg(), arg_or_none(), arg());
}
