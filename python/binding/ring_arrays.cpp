// The usual operands of a ring's call, which go to the C ABI with no work in Python.
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "imports.hpp"
#include "outputs.hpp"
#include "run.hpp"

namespace {

// The array as the rows of one native call, if it is one polynomial of the shape `poly` or a row of
// them, and needs no copy. A batch keeps its first axis, and a lone polynomial gets none.
std::optional<Layout> flattened(Layout array, const Shape& poly) {
  Shape &shape = array.shape, &strides = array.strides;
  if ((!array.dtype.is_integer() && array.dtype.kind != 'b') || shape.size() < poly.size() ||
      shape.size() > poly.size() + 1 || !std::equal(poly.rbegin(), poly.rend(), shape.rbegin())) {
    return {};
  }
  if (poly.size() == 2) {
    if (strides.end()[-2] != poly[1] * strides.back()) return {};
    shape.pop_back(), shape.back() *= poly[1];
    strides.erase(strides.end() - 2);
  }
  const bool is_aligned = (array.address | strides[0]) % array.dtype.size == 0;
  if (shape[0] == 0 || shape.back() == 0 || !array.has_contiguous_rows() || !is_aligned) return {};
  return array;
}

Layout as_rows(Layout array) {
  return array.shape.size() == 1 ? as_one_row(std::move(array)) : std::move(array);
}

// Runs `call` for operands that need neither a copy nor more than one call, which is the usual
// case. Returns the result and, `with_verdicts`, a bool for each polynomial. For any other operands
// or `out` it returns None, and leaves the work or the error to _ring/broadcast.py.
//
// If bit i of `lists` is set, operand i has lists of positions, of any length. `out` may differ
// from the dtype only in size, and only if `narrowest` is not zero and no more than that size.
nb::object run_if_flat(nb::handle call, const Shape& poly, const nb::dict& operands, uint32_t lists,
                       const char* dtype_code, int64_t narrowest, nb::handle out,
                       bool with_verdicts) {
  static const nb::handle out_name = interned("out"), ok_name = interned("ok");
  constexpr size_t kMaxOperands = 4;
  std::pair<nb::handle, Layout> given[kMaxOperands];
  size_t size = 0;
  Shape batch;
  Gpu gpu;
  for (const auto [name, operand] : operands) {
    std::optional<Layout> array = layout_if_array(name, operand);
    if (!array || array->shape.empty() || size == kMaxOperands) return nb::none();
    array = (lists >> size & 1) != 0 ? flattened(*array, {array->shape.back()})
                                     : flattened(std::move(*array), poly);
    if (!array) return nb::none();
    if (array->shape.size() == 2) {
      if (batch.empty() || batch[0] == 1) batch = {array->shape[0]};
      if (array->shape[0] != 1 && array->shape[0] != batch[0]) return nb::none();
    }
    if (!gpu) gpu = array->gpu;
    given[size++] = {name, as_rows(std::move(*array))};
  }
  const int64_t count = batch.empty() ? 1 : batch[0];
  Shape shape = batch;
  shape.insert(shape.end(), poly.begin(), poly.end());

  std::optional<Layout> out_layout;
  if (!out.is_none()) out_layout = layout_of(out_name, out, /*is_output=*/true);
  Dtype dtype = Dtype::parse(dtype_code);
  if (out_layout) {
    if (narrowest != 0 && out_layout->dtype.size >= narrowest) dtype.size = out_layout->dtype.size;
    if (out_layout->dtype.kind != dtype.kind || out_layout->dtype.size != dtype.size)
      return nb::none();
  }
  Output result = out_layout ? Output::given(out_name, out, std::move(*out_layout), shape, dtype,
                                             Contents::kSecret)
                             : Output::allocate(shape, dtype, gpu, Contents::kSecret);
  std::optional<Layout> result_rows = flattened(std::move(result.layout), poly);
  if (!result_rows) return nb::none();
  result.layout = as_rows(std::move(*result_rows));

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
    Output verdicts = Output::allocate(batch, {'b', 1}, results.gpu, Contents::kSecret);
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
  m.def("run_if_flat", run_if_flat, arg(), arg(), arg(), arg(), arg(), arg(), arg_or_none(), arg());
}
