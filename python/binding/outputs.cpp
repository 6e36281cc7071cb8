#include "outputs.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "imports.hpp"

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

void OutputRows::zero() const { zero_output(array, layout); }

void bind_outputs(nb::module_& m) {
  nb::class_<OutputRows, ArrayRows>(m, "OutputRows")
      .def_ro("array", &OutputRows::array)
      .def_ro("is_given", &OutputRows::is_given)
      .def_ro("was_written", &OutputRows::was_written)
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
