#include "list_rows.hpp"

#include <unordered_map>
#include <utility>

#include "imports.hpp"

namespace {

constinit Imported items_overlap("ringmill._batch.rows", "items_overlap");

// Longer than any item may be, so the item fails.
constexpr uint64_t kBadLength = UINT64_MAX;

// Calls each(i) for `count` objects. They lie all over the heap, and waiting for their headers one
// at a time would take longer than a GPU needs for the items, so the headers are prefetched.
template <class Each>
void for_each_object(PyObject* const* objects, uint64_t count, Each each) {
  constexpr uint64_t kDistance = 24;
  for (uint64_t i = 0; i < count; ++i) {
    if (i + kDistance < count) {
      __builtin_prefetch(&objects[i + kDistance]->ob_refcnt);
      __builtin_prefetch(&reinterpret_cast<PyVarObject*>(objects[i + kDistance])->ob_size);
    }
    each(i);
  }
}

nb::object as_list_or_tuple(nb::handle items) {
  PyObject* sequence = PySequence_Fast(items.ptr(), "expected a sequence");
  if (sequence == nullptr) throw nb::python_error();
  return nb::steal(sequence);
}

}  // namespace

void HeldItems::reserve(uint64_t count) {
  if (memory_ && count <= capacity_) return;
  release();
  capacity_ = 0;
  const size_t size = sizeof(PyObject*) + sizeof(void*) + sizeof(uint64_t);
  uint8_t* data = memory_.emplace(count * size, RINGMILL_HOST, Contents::kPublic).data();
  lengths_ = reinterpret_cast<uint64_t*>(data);
  items_ = reinterpret_cast<PyObject**>(lengths_ + count);
  addresses_ = reinterpret_cast<const void**>(data + count * (size - sizeof(void*)));
  capacity_ = count;
}

// No Python code runs during the walk, so the list cannot change.
void HeldItems::hold(nb::handle list, uint64_t start, uint64_t stop) noexcept {
  release();
  if (stop > static_cast<uint64_t>(Py_SIZE(list.ptr()))) return;
  PyObject* const* given = PySequence_Fast_ITEMS(list.ptr()) + start;
  start_ = start, count_ = stop - start, are_all_bytes_ = true;
  for_each_object(given, count_, [&](uint64_t i) {
    PyObject* item = items_[i] = Py_NewRef(given[i]);
    if (PyBytes_CheckExact(item)) {
      addresses_[i] = PyBytes_AS_STRING(item), lengths_[i] = PyBytes_GET_SIZE(item);
    } else {
      are_all_bytes_ = false;
    }
  });
}

void HeldItems::release() noexcept {
  for_each_object(items_, std::exchange(count_, 0), [&](uint64_t i) { Py_DECREF(items_[i]); });
}

ListRows::ListRows(nb::handle name, nb::handle items, uint64_t typical_size, nb::handle convert)
    : Rows(name, nb::len(items), std::nullopt),
      items(as_list_or_tuple(items)),
      typical_size_(typical_size),
      convert_(nb::borrow(convert)) {}

// An item takes 24 bytes in each of two ranges. Larger ranges would not help: the walk of the first
// and the release of the last cannot overlap with a call.
uint64_t ListRows::max_held() { return rows_per_window(96); }

void ListRows::hold(uint64_t start, uint64_t stop) {
  if (!held_->covers(start, stop) && ahead_->covers(start, stop)) std::swap(held_, ahead_);
  if (held_->covers(start, stop)) return;
  held_->reserve(stop - start);
  held_->hold(items, start, stop);
  if (!held_->covers(start, stop) && start != stop)
    fail(input_error, "{}: the list became shorter during the call", name);
}

uint64_t ListRows::max_window() const {
  constexpr uint64_t kBytesToConvertAnItem = 384;  // a memoryview, and our hold on it
  if (held_->are_all_bytes()) return kWholeBatch;
  return rows_per_window(typical_size_ + kBytesToConvertAnItem);
}

Batch ListRows::open_window(uint64_t start, uint64_t stop) {
  hold(start, stop);
  if (!held_->are_all_bytes()) convert(start, stop);
  Batch batch = ringmill_rows(&held_->address(start), stop - start, PTRDIFF_MAX);
  batch.lengths = &held_->length(start), batch.length_size = sizeof(uint64_t);
  batch.flags = RINGMILL_SCATTERED;
  return batch;
}

// Finds the address and length of each item that is not `bytes`. An object that is there several
// times is converted once.
void ListRows::convert(uint64_t start, uint64_t stop) {
  std::unordered_map<PyObject*, uint64_t> first_index;
  for (uint64_t i = start; i < stop; ++i) {
    PyObject* item = held_->item(i);
    if (PyBytes_CheckExact(item)) continue;
    if (const auto [found, is_new] = first_index.try_emplace(item, i); !is_new) {
      held_->address(i) = held_->address(found->second);
      held_->length(i) = held_->length(found->second);
      continue;
    }
    const auto label = nb::steal(PyUnicode_FromFormat("%S[%zu]", name.ptr(), size_t{i}));
    if (!label.is_valid()) throw nb::python_error();
    if (const nb::object bytes = convert_(label, nb::handle(item)); bytes.is_none()) {
      held_->address(i) = nullptr, held_->length(i) = kBadLength;
    } else {
      const BorrowedBuffer& buffer = converted_.emplace_front(bytes);
      held_->address(i) = buffer.data(), held_->length(i) = buffer.size();
    }
  }
}

// `bytes` cannot be written to, so only the other items can overlap an output.
bool ListRows::overlaps(const Layout& out) const {
  const auto size = static_cast<uint64_t>(Py_SIZE(items.ptr()));
  const uint64_t skipped = std::min(size, held_->leading_bytes());
  PyObject* const* rest = PySequence_Fast_ITEMS(items.ptr()) + skipped;
  bool are_all_bytes = true;
  for_each_object(rest, size - skipped,
                  [&](uint64_t i) { are_all_bytes &= PyBytes_CheckExact(rest[i]) != 0; });
  return !are_all_bytes && nb::cast<bool>(items_overlap(items, out));
}
