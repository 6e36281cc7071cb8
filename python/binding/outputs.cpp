#include "outputs.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "imports.hpp"
#include "run.hpp"

namespace {

constinit Imported zero_output("ringmill._batch.results", "zero_output");

Output output_of(nb::handle name, nb::handle out, Shape shape, const char* code, Gpu gpu,
                 bool is_public) {
  const Dtype dtype = Dtype::parse(code);
  const Contents contents = is_public ? Contents::kPublic : Contents::kSecret;
  if (out.is_none()) return Output::allocate(std::move(shape), dtype, gpu, contents);
  return Output::given(name, out, layout_of(name, out, /*is_output=*/true), shape, dtype, contents);
}

nb::object output(nb::handle name, nb::handle out, Shape shape, const char* dtype, Gpu gpu,
                  bool is_public, bool is_one_row) {
  Output made = output_of(name, out, std::move(shape), dtype, gpu, is_public);
  if (!made.layout.has_contiguous_rows()) {
    fail(input_error, "{}: got strides {}, expected contiguous rows in rising order", name,
         to_tuple(made.layout.strides));
  }
  if (is_one_row) made.layout = as_one_row(std::move(made.layout));
  return make_rows<OutputRows>(name, std::move(made));
}

}  // namespace

Output Output::given(nb::handle name, nb::handle array, Layout layout, const Shape& shape,
                     Dtype dtype, Contents contents) {
  if (layout.dtype != dtype) {
    fail(input_type_error, "{}: got dtype {}, expected {}", name, layout.numpy_dtype(),
         dtype.to_numpy());
  }
  if (layout.shape != shape) {
    fail(input_error, "{}: got shape {}, expected {}", name, to_tuple(layout.shape),
         to_tuple(shape));
  }
  if (!layout.is_writable) fail(input_error, "{}: the array is read-only", name);
  if (contents == Contents::kSecret) Buffer::expect_secret_at(layout.address);
  return {nb::borrow(array), std::move(layout), true};
}

Output Output::allocate(Shape shape, Dtype dtype, Gpu gpu, Contents contents) {
  Layout layout = Layout::allocate(std::move(shape), dtype, gpu, contents);
  nb::object array = array_of(layout);
  return {std::move(array), std::move(layout), false};
}

void OutputRows::open_window(uint64_t start, uint64_t stop) {
  if (!offsets) return ArrayRows::open_window(start, stop);
  Batch batch =
      ringmill_rows(reinterpret_cast<void*>(layout.address), stop - start, layout.shape[0]);
  batch.offsets = reinterpret_cast<const uint64_t*>(offsets->address) + start;
  batch.flags = RINGMILL_DISCARDABLE | (layout.gpu ? RINGMILL_ON_DEVICE : 0);
  window = batch;
}

void OutputRows::zero() const { zero_output(array, layout); }

// Fills `offsets` for an output whose rows have `growth` more bytes than `rows`, and returns its
// size.
static uint64_t pack_offsets(const OutputRows& offsets, Rows* rows, int64_t growth) {
  uint64_t end = 0;
  run_batch(rows->count.value_or(0), {rows}, Rejection::kIsError,
            [&](const ringmill_options* options) {
              const auto* first =
                  reinterpret_cast<const uint64_t*>(offsets.layout.address) + options->first_index;
              Batch part = ringmill_rows(first, window_of(rows)->count + 1, sizeof *first);
              part.flags = offsets.gpu ? RINGMILL_ON_DEVICE : 0;
              return ringmill_pack_offsets(&part, &end, window_of(rows), growth);
            });
  return end;
}

void bind_outputs(nb::module_& m) {
  m.def("pack_offsets", pack_offsets);
  nb::class_<OutputRows, ArrayRows>(m, "OutputRows")
      .def_ro("array", &OutputRows::array)
      .def_ro("is_given", &OutputRows::is_given)
      .def_ro("was_written", &OutputRows::was_written)
      .def("cut_by",
           [](OutputRows& self, const OutputRows& offsets) { self.offsets = offsets.layout; })
      .def("zero", &OutputRows::zero);
  m.def("output", output, arg(), arg_or_none(), arg(), arg(), arg_or_none(),
        nb::arg("is_public") = false, nb::arg("is_one_row") = false);
  m.def(
      "output_array",
      [](nb::handle name, nb::handle out, Shape shape, const char* dtype, Gpu gpu) {
        Output made = output_of(name, out, std::move(shape), dtype, gpu, /*is_public=*/false);
        return std::pair(std::move(made.array), std::move(made.layout));
      },
      arg(), arg_or_none(), arg(), arg(), arg_or_none());
}
