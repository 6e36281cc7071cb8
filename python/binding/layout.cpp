#include "layout.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <map>

#include "imports.hpp"

namespace {

constinit Imported ndarray("numpy", "ndarray"), new_dtype("numpy", "dtype");
constinit Imported numpy_api("ringmill._batch.arrays", "NUMPY_API");
constinit Imported layout_of_other("ringmill._batch.arrays", "layout_of");
constinit Imported device_array_of("ringmill._batch.arrays", "device_array_of");

// PyArrayInterface, which the capsule `__array_struct__` holds in NumPy's array interface protocol.
struct ArrayInterface {
  static constexpr int kNotSwapped = 0x200, kWritable = 0x400;
  int two, ndim;
  char kind;
  int item_size, flags;
  intptr_t *shape, *strides;
  void* data;
};

Layout layout_of_ndarray(nb::handle array) {
  static const nb::handle attribute = interned("__array_struct__");
  const nb::object capsule = nb::getattr(array, attribute);
  const auto* given = static_cast<ArrayInterface*>(PyCapsule_GetPointer(capsule.ptr(), nullptr));
  if (given == nullptr) throw nb::python_error();
  return {.address = reinterpret_cast<uintptr_t>(given->data),
          .shape = Shape(given->shape, given->shape + given->ndim),
          .strides = Shape(given->strides, given->strides + given->ndim),
          .dtype = {given->kind, given->item_size, (given->flags & given->kNotSwapped) != 0},
          .gpu = std::nullopt,
          .is_writable = (given->flags & given->kWritable) != 0,
          .owner = nb::borrow(array)};
}

// A function of NumPy's C API, by its place in the table, which is the same in every release.
// Taking it from there means that building the package needs no NumPy.
template <class Function>
Function* numpy_function(size_t place) {
  auto* table = static_cast<void**>(PyCapsule_GetPointer(numpy_api.get().ptr(), nullptr));
  if (table == nullptr) throw nb::python_error();
  return reinterpret_cast<Function*>(table[place]);
}

// Like numpy.ndarray(shape, dtype, buffer), without the time that it takes to parse those.
nb::object ndarray_of(const Layout& layout) {
  static_assert(sizeof(intptr_t) == sizeof(Shape::value_type));
  auto* new_from_descr = numpy_function<PyObject*(PyObject*, PyObject*, int, const void*,
                                                  const void*, void*, int, PyObject*)>(94);
  auto* set_base_object = numpy_function<int(PyObject*, PyObject*)>(282);
  const nb::handle type = ndarray.get();
  // The first takes over a reference to the dtype, and the second one to the owner.
  nb::object array = nb::steal(
      new_from_descr(type.ptr(), layout.dtype.to_numpy().release().ptr(),
                     static_cast<int>(layout.shape.size()), layout.shape.data(), nullptr,
                     reinterpret_cast<void*>(layout.address), ArrayInterface::kWritable, nullptr));
  if (!array.is_valid() || set_base_object(array.ptr(), layout.owner.inc_ref().ptr()) != 0)
    throw nb::python_error();
  return array;
}

}  // namespace

nb::object Dtype::to_numpy() const {
  static std::map<std::pair<char, int64_t>, nb::handle> known;  // guarded by the GIL
  nb::handle& found = known[{kind, size}];
  if (!found.is_valid()) found = new_dtype(nb::str("{:c}{}").format(+kind, size)).release();
  return nb::borrow(found);
}

nb::tuple to_tuple(const Shape& shape) {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(std::ssize(shape)));
  if (!tuple.is_valid()) throw nb::python_error();
  for (size_t axis = 0; axis < shape.size(); ++axis)
    PyTuple_SetItem(tuple.ptr(), static_cast<Py_ssize_t>(axis),
                    nb::int_(shape[axis]).release().ptr());
  return tuple;
}

Layout Layout::allocate(Shape shape, Dtype dtype, Gpu gpu, Contents contents) {
  int64_t size = dtype.size;
  for (const int64_t length : shape) {
    if (__builtin_mul_overflow(size, length, &size))
      fail(out_of_memory_error, "an array of shape {} exceeds the address space", to_tuple(shape));
  }
  Layout layout;
  layout.owner = Buffer::create(size, gpu.value_or(RINGMILL_HOST), contents);
  layout.address = nb::inst_ptr<Buffer>(layout.owner)->address();
  layout.shape = std::move(shape), layout.dtype = dtype, layout.gpu = gpu;
  layout.make_dense();
  return layout;
}

void Layout::make_dense() {
  strides.resize(shape.size());
  uint64_t stride = dtype.size;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    strides[axis] = static_cast<int64_t>(stride);
}

int64_t Layout::row_size() const {
  int64_t size = dtype.size;
  for (size_t axis = 1; axis < shape.size(); ++axis) size *= shape[axis];
  return size;
}

bool Layout::has_contiguous_rows() const {
  const int64_t count = shape.at(0), width = row_size();
  if (count == 0 || width == 0) return true;
  if (shape.size() == 1) return address % width == 0 && (count == 1 || strides[0] == width);
  return (shape[1] == 1 || strides[1] == dtype.size) && (count == 1 || strides[0] >= width);
}

std::pair<uintptr_t, uintptr_t> Layout::extent() const {
  uintptr_t begin = address, end = address + dtype.size;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0) return {0, 0};
    (strides[axis] < 0 ? begin : end) += static_cast<uintptr_t>(shape[axis] - 1) * strides[axis];
  }
  return {begin, end};
}

nb::object Layout::numpy_dtype() const {
  return is_ndarray(owner) ? owner.attr("dtype") : dtype.to_numpy();
}

bool is_ndarray(nb::handle value) {
  // The name is tested first, so that NumPy is not imported for a caller who does not use it.
  static nb::handle known;  // guarded by the GIL
  const nb::handle type = value.type();
  if (!known.is_valid() && std::string_view(nb::type_name(type).c_str()).ends_with("ndarray"))
    known = ndarray.get();
  return type.is(known);
}

Layout layout_of(nb::handle name, nb::handle array, bool is_output) {
  if (is_ndarray(array)) return layout_of_ndarray(array);
  return nb::cast<const Layout&>(layout_of_other(name, array, is_output));
}

std::optional<Layout> layout_if_array(nb::handle name, nb::handle value) {
  static const nb::handle dlpack = interned("__dlpack_device__"), shape = interned("shape");
  if (is_ndarray(value) || (nb::hasattr(value.type(), dlpack) && nb::hasattr(value.type(), shape)))
    return layout_of(name, value);
  return std::nullopt;
}

nb::object array_of(const Layout& layout) {
  return layout.gpu ? device_array_of(layout) : ndarray_of(layout);
}

void bind_layout(nb::module_& m) {
  nb::class_<Layout>(m, "Layout")
      .def("__init__",
           [](Layout* self, uintptr_t address, Shape shape, Shape strides, int64_t item_size) {
             if (shape.size() != strides.size()) throw nb::value_error("a stride for each axis");
             new (self) Layout{address, std::move(shape), std::move(strides), {'V', item_size}, {},
                               true,    nb::none()};
           })
      .def("dense_part",
           [](Layout self, int64_t offset, Shape shape) {
             self.address += offset, self.strides = self.shape = std::move(shape);
             int64_t stride = self.dtype.size;
             for (size_t axis = self.shape.size(); axis-- > 0; stride *= self.shape[axis])
               self.strides[axis] = stride;
             return self;
           })
      .def_ro("address", &Layout::address)
      .def_ro("gpu", &Layout::gpu)
      .def_ro("owner", &Layout::owner)
      .def_rw("is_writable", &Layout::is_writable)
      .def_prop_ro("shape", [](const Layout& self) { return to_tuple(self.shape); })
      .def_prop_ro("strides", [](const Layout& self) { return to_tuple(self.strides); })
      .def_prop_ro("dtype", &Layout::numpy_dtype)
      .def_prop_ro("extent", &Layout::extent)
      .def_prop_ro("has_contiguous_rows", &Layout::has_contiguous_rows);
  m.def("array_of", array_of);
  m.def("layout_of", [](nb::handle name, nb::handle array) { return layout_of(name, array); });
  m.def(
      "allocate",
      [](Shape shape, const char* dtype, Gpu gpu) {
        return Layout::allocate(std::move(shape), Dtype::parse(dtype), gpu, Contents::kSecret);
      },
      arg(), arg(), arg_or_none());
}
