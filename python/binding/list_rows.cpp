#include "list_rows.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "imports.hpp"
#include "object_walk.hpp"

namespace {

constinit Imported items_overlap("ringmill._batch.rows", "items_overlap");

// Longer than any item may be, so the item fails.
constexpr uint64_t kBadLength = UINT64_MAX;

nb::object as_list_or_tuple(nb::handle items) {
  PyObject* sequence = PySequence_Fast(items.ptr(), "expected a sequence");
  if (sequence == nullptr) throw nb::python_error();
  return nb::steal(sequence);
}

// The memory of a dense 1-D NumPy array of objects, or null for any other value.
PyObject* const* objects_of_array(nb::handle value) {
  if (!is_ndarray(value)) return nullptr;
  Py_buffer view;
  if (PyObject_GetBuffer(value.ptr(), &view, PyBUF_RECORDS_RO) != 0) throw nb::python_error();
  const bool is_dense = view.ndim == 1 && std::string_view(view.format) == "O" &&
                        view.strides[0] == sizeof(PyObject*);
  void* data = view.buf;
  PyBuffer_Release(&view);
  return is_dense ? static_cast<PyObject* const*>(data) : nullptr;
}

// Replaces a str by its UTF-8, if it has one and that is likely to fit the `budget` of bytes.
void encode(PyObject*& text, int64_t& budget) {
  if (PyUnicode_GetLength(text) > budget) return;
  PyObject* encoded = PyUnicode_AsUTF8String(text);
  if (encoded == nullptr) return PyErr_Clear();
  budget -= Py_SIZE(encoded);
  nb::handle(std::exchange(text, encoded)).dec_ref();
}

}  // namespace

void HeldItems::reserve(uint64_t count) {
  if (memory_ && count <= capacity_) return;
  release();
  capacity_ = 0;
  const size_t size = sizeof(PyObject*) + sizeof(void*) + sizeof(uint64_t) + sizeof(bool);
  uint8_t* data = memory_.emplace(count * size, RINGMILL_HOST, Contents::kPublic).data();
  lengths_ = reinterpret_cast<uint64_t*>(data);
  items_ = reinterpret_cast<PyObject**>(lengths_ + count);
  addresses_ =
      reinterpret_cast<const void**>(data + count * (sizeof(uint64_t) + sizeof(PyObject*)));
  needs_serial_update_ = reinterpret_cast<bool*>(addresses_ + count);
  capacity_ = count;
}

// Adds `change`, which is 1 or -1, to the reference count of each item, and calls each(i) too.
template <class Each>
void HeldItems::add_references(uint64_t count, int change, Each each) noexcept {
  SharedFlag has_leftovers;
  for_each_object(Objects(items_, count), 0, [&](uint64_t i) {
    each(i);
    needs_serial_update_[i] = !try_add_reference(items_[i], change);
    if (needs_serial_update_[i]) has_leftovers.set();
  });
  for (uint64_t i = 0; has_leftovers && i < count; ++i) {
    if (needs_serial_update_[i]) change > 0 ? Py_INCREF(items_[i]) : Py_DECREF(items_[i]);
  }
}

// No Python code runs until every item has its reference, so the list cannot change before then.
void HeldItems::hold(const ListRows& rows, uint64_t start, uint64_t stop) noexcept {
  release();
  const Objects list = rows.items();
  if (stop > list.size()) return;
  start_ = start, count_ = stop - start;
  for (uint64_t i = 0; i < count_; ++i) items_[i] = list[start + i];
  // NumPy reads a null as None.
  if (rows.is_array())
    std::replace(items_, items_ + count_, static_cast<PyObject*>(nullptr), Py_None);
  const bool takes_text = rows.takes_text;
  const auto locate = [&](uint64_t i, bool reads_text) {
    PyObject* item = items_[i];
    const bool is_bytes = PyBytes_CheckExact(item);
    if (!is_bytes && !(reads_text && is_ascii(item))) return false;
    const std::string_view contents = is_bytes ? contents_of_bytes(item) : contents_of_ascii(item);
    addresses_[i] = contents.data(), lengths_[i] = contents.size();
    return true;
  };
  SharedFlag has_others;
  add_references(count_, 1, [&](uint64_t i) {
    if (!locate(i, takes_text && kAnyThreadReadsText)) has_others.set();
  });
  are_all_bytes_ = !has_others;
  if (are_all_bytes_ || !takes_text) return;

  int64_t text_budget = 32 << 20;
  are_all_bytes_ = true;
  for (uint64_t i = 0; i < count_; ++i) {
    if (locate(i, true)) continue;
    if (PyUnicode_CheckExact(items_[i])) encode(items_[i], text_budget);
    are_all_bytes_ &= locate(i, false);
  }
}

void HeldItems::release() noexcept {
  add_references(std::exchange(count_, 0), -1, [](uint64_t /*index*/) {});
}

ListRows::ListRows(nb::handle name, nb::handle items, uint64_t typical_size, nb::handle convert,
                   bool is_column)
    : Rows(name, nb::len(items), std::nullopt),
      takes_text(is_column),
      array_data_(objects_of_array(items)),
      items_(array_data_ != nullptr ? nb::borrow(items) : as_list_or_tuple(items)),
      typical_size_(typical_size),
      convert_(nb::borrow(convert)) {}

Objects ListRows::items() const {
  if (array_data_ != nullptr) return {array_data_, count.value_or(0)};
  return Objects(items_);
}

// That is 2^18 items, of 25 bytes each. With smaller ranges a GPU's pipeline drains more often.
uint64_t ListRows::max_held() { return rows_per_window(32); }

void ListRows::hold(uint64_t start, uint64_t stop) {
  if (held_.covers(start, stop)) return;
  held_.reserve(stop - start);
  held_.hold(*this, start, stop);
  if (!held_.covers(start, stop) && start != stop)
    fail(input_error, "{}: the list became shorter during the call", name);
}

uint64_t ListRows::max_window() const {
  constexpr uint64_t kBytesToConvertAnItem = 384;  // a memoryview, and our hold on it
  if (held_.are_all_bytes()) return kWholeBatch;
  return rows_per_window(typical_size_ + kBytesToConvertAnItem);
}

void ListRows::open_window(uint64_t start, uint64_t stop) {
  hold(start, stop);
  if (!held_.are_all_bytes()) convert(start, stop);
  Batch batch = ringmill_rows(&held_.address(start), stop - start, PTRDIFF_MAX);
  batch.lengths = &held_.length(start), batch.length_size = sizeof(uint64_t);
  batch.flags = RINGMILL_SCATTERED;
  window = batch;
}

// Finds the address and length of each item that is not `bytes`. An object that is there several
// times is converted once.
void ListRows::convert(uint64_t start, uint64_t stop) {
  std::unordered_map<PyObject*, uint64_t> first_index;
  for (uint64_t i = start; i < stop; ++i) {
    PyObject* item = held_.item(i);
    if (PyBytes_CheckExact(item) || (takes_text && is_ascii(item))) continue;
    if (const auto [found, is_new] = first_index.try_emplace(item, i); !is_new) {
      held_.address(i) = held_.address(found->second);
      held_.length(i) = held_.length(found->second);
      continue;
    }
    const auto label = nb::steal(PyUnicode_FromFormat("%S[%zu]", name.ptr(), size_t{i}));
    if (!label.is_valid()) throw nb::python_error();
    if (const nb::object bytes = call_python(convert_, label, nb::handle(item)); bytes.is_none()) {
      held_.address(i) = nullptr, held_.length(i) = kBadLength;
    } else {
      const BorrowedBuffer& buffer = converted_.emplace_front(bytes);
      held_.address(i) = buffer.data(), held_.length(i) = buffer.size();
    }
  }
}

// `bytes` and str cannot be written to, so only the other items can overlap an output.
bool ListRows::overlaps(const Layout& out) const {
  const Objects all = items();
  SharedFlag may_overlap;
  for_each_object(all, std::min<uint64_t>(all.size(), held_.leading_bytes()), [&](uint64_t i) {
    PyObject* item = all[i];
    if (item != nullptr && item != Py_None && !PyBytes_CheckExact(item) &&
        !PyUnicode_CheckExact(item))
      may_overlap.set();
  });
  return may_overlap && nb::cast<bool>(items_overlap(items_, out));
}
