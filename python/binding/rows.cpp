// Reads the arguments that the C ABI can take in place. Every other form, and every mistake, is
// left to python/ringmill/_batch/read.py.
#include "rows.hpp"

#include "imports.hpp"
#include "list_rows.hpp"

namespace {

constinit Imported read_other_batch("ringmill._batch.read", "read_batch");
constinit Imported read_other_integers("ringmill._batch.read", "read_integers");
constinit Imported read_other_shared("ringmill._batch.rows", "read_shared");
constinit Imported rows_per_window_of("ringmill._batch.rows", "rows_per_window");
constinit Imported view_of("ringmill._batch.arrays", "view_of");
constinit Imported read_buffer("ringmill._batch.items", "read_buffer");
constinit Imported read_buffer_or_none("ringmill._batch.items", "read_buffer_or_none");

// An instance of Python's class Rows, which converts its argument a window at a time.
class ConvertedRows final : public Rows {
 public:
  explicit ConvertedRows(nb::handle rows)
      : Rows(rows.attr("name"), nb::cast<std::optional<uint64_t>>(rows.attr("count")),
             nb::cast<Gpu>(rows.attr("gpu"))),
        rows_(nb::borrow(rows)),
        max_window_(nb::cast<uint64_t>(rows.attr("max_window"))) {}

  uint64_t max_window() const override { return max_window_; }

  void open_window(uint64_t start, uint64_t stop) override {
    converted_ = call_python(rows_.attr("window"), start, stop);
    window = nb::cast<Batch>(converted_.attr("batch"));
  }
  void close_window() noexcept override { converted_.reset(); }

  bool overlaps(const Layout& out) const override {
    return nb::cast<bool>(call_python(rows_.attr("overlaps"), view_of(out)));
  }

 private:
  nb::object rows_, converted_;
  uint64_t max_window_;
};

bool has_rows_of_bytes(const std::optional<Layout>& array, size_t dimensions) {
  return array && array->dtype == kByte && array->shape.size() == dimensions &&
         array->has_contiguous_rows();
}

// Whether the value is a list or tuple of items, for certain. A pair may be (data, lengths), and
// integers are a mistake.
bool is_list_of_items(nb::handle value) {
  PyObject* object = value.ptr();
  if (!PyList_CheckExact(object) && !(PyTuple_CheckExact(object) && Py_SIZE(object) != 2))
    return false;
  if (Py_SIZE(object) == 0) return true;
  PyObject* first = Objects(value)[0];
  return PyIndex_Check(first) == 0 || is_ndarray(first);
}

nb::object read_batch(nb::handle name, nb::handle value, uint64_t typical_size, bool verdicts,
                      nb::handle to_bytes) {
  if (is_list_of_items(value)) {
    if (to_bytes.is_none()) to_bytes = (verdicts ? read_buffer_or_none : read_buffer).get();
    return make_rows<ListRows>(name, value, typical_size, to_bytes);
  }
  if (auto array = layout_if_array(name, value); has_rows_of_bytes(array, 2))
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): has_rows_of_bytes tests it
    return make_rows<ArrayRows>(name, std::move(*array));
  nb::object rows = read_other_batch(name, value, typical_size, verdicts, to_bytes);
  return nb::isinstance<Rows>(rows) ? rows : make_rows<ConvertedRows>(rows);
}

nb::object read_shared(nb::handle name, nb::handle value) {
  if (PyBytes_CheckExact(value.ptr())) {
    const auto address = reinterpret_cast<uintptr_t>(contents_of_bytes(value.ptr()).data());
    Layout bytes = {address, {Py_SIZE(value.ptr())}, {1}, kByte, {}, false, nb::borrow(value)};
    return make_rows<ArrayRows>(name, std::move(bytes), RINGMILL_SHARED);
  }
  if (auto array = layout_if_array(name, value); has_rows_of_bytes(array, 1))
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): has_rows_of_bytes tests it
    return make_rows<ArrayRows>(name, std::move(*array), RINGMILL_SHARED);
  return make_rows<ConvertedRows>(read_other_shared(name, value));
}

// A copy of a list as an array, unless an item is not an int of at most 63 bits.
std::optional<Layout> integers_of_list(nb::handle list) {
  const int64_t count = Py_SIZE(list.ptr());
  Layout array = Layout::allocate({count}, {'i', 8}, std::nullopt, Contents::kSecret);
  for (int64_t i = 0; i < count; ++i) {
    if (i >= Py_SIZE(list.ptr())) return std::nullopt;
    PyObject* item = Objects(list)[i];
    if (!PyLong_CheckExact(item)) return std::nullopt;
    int overflow = 0;
    reinterpret_cast<int64_t*>(array.address)[i] = PyLong_AsLongLongAndOverflow(item, &overflow);
    if (overflow != 0) return std::nullopt;
  }
  return array;
}

nb::object read_integers(nb::handle name, nb::handle value, bool verdicts) {
  std::optional<Layout> array =
      PyList_CheckExact(value.ptr()) ? integers_of_list(value) : layout_if_array(name, value);
  if (array && array->dtype.is_integer() && array->dtype.size >= 4 && array->shape.size() == 1 &&
      array->has_contiguous_rows())
    return make_rows<ArrayRows>(name, std::move(*array));
  return make_rows<ConvertedRows>(read_other_integers(name, value, verdicts));
}

}  // namespace

ArrayRows::ArrayRows(nb::handle name, Layout array, uint32_t flags)
    : Rows(name,
           (flags & RINGMILL_SHARED) != 0 ? std::nullopt : std::optional<uint64_t>(array.shape[0]),
           array.gpu),
      layout(std::move(array)),
      flags_(flags | (layout.gpu ? RINGMILL_ON_DEVICE : 0)) {}

void ArrayRows::open_window(uint64_t start, uint64_t stop) {
  const auto* data = reinterpret_cast<const uint8_t*>(layout.address);
  const int64_t row_size = layout.row_size(), stride = layout.strides[0];
  Batch batch = count ? ringmill_rows(data + start * stride, stop - start, row_size)
                      : ringmill_rows(data, 1, layout.shape[0] * row_size);
  if (batch.count > 1 && row_size != 0) batch.stride = stride;
  batch.flags = flags_;
  window = batch;
}

bool ArrayRows::overlaps(const Layout& out) const {
  const auto [begin, end] = layout.extent();
  const auto [out_begin, out_end] = out.extent();
  return begin < out_end && out_begin < end &&
         nb::cast<bool>(call_python(view_of(layout).attr("overlaps"), view_of(out)));
}

uint64_t rows_per_window(uint64_t row_size) {
  return nb::cast<uint64_t>(rows_per_window_of(row_size));
}

Layout as_one_row(Layout array) {
  array.shape.insert(array.shape.begin(), 1);
  array.strides.insert(array.strides.begin(), 0);
  return array;
}

void bind_rows(nb::module_& m) {
  nb::class_<Rows>(m, "Rows")
      .def_ro("name", &Rows::name)
      .def_ro("count", &Rows::count)
      .def_rw("gpu", &Rows::gpu, nb::for_setter(arg_or_none()));
  const nb::class_<ArrayRows, Rows> array_rows(m, "ArrayRows");
  nb::class_<ConvertedRows, Rows>(m, "ConvertedRows").def(nb::init<nb::handle>());
  nb::class_<ListRows, Rows>(m, "ListRows")
      .def(nb::init<nb::handle, nb::handle, uint64_t, nb::handle, bool>());
  m.def("read_batch", read_batch, arg(), arg_or_none(), arg(), nb::arg("verdicts") = false,
        nb::arg("to_bytes") = nb::none());
  m.def("read_shared", read_shared);
  m.def("read_integers", read_integers, arg(), arg_or_none(), nb::arg("verdicts") = false);
}
