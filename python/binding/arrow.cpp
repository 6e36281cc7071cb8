// The loops over the items of an Arrow array, for _batch/arrow_rows.py. The layouts are those of
// the Arrow columnar format. No offset, view or index is trusted: a bad one fails only its item.
#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include "calls.hpp"

namespace {

struct Bytes {
  const uint8_t* data = nullptr;
  uint64_t size = 0;

  // The i-th T, which need not be aligned. The caller has checked that it is there.
  template <class T>
  T get(uint64_t i) const {
    T value;
    std::memcpy(&value, data + i * sizeof value, sizeof value);
    // Another thread may change the buffer, so the value must not be loaded again after a check.
    asm volatile("" : "+r"(value));
    return value;
  }
};

constexpr Bytes kBadItem = {nullptr, UINT64_MAX};  // longer than any item may be

// The bytes from `begin` to `end`. A negative offset arrives as a very large one.
Bytes range_of(Bytes buffer, uint64_t begin, uint64_t end) {
  return begin <= end && end <= buffer.size ? Bytes{buffer.data + begin, end - begin} : kBadItem;
}

// A view is four int32: the item's size, and then either the item itself, or a prefix, a data
// buffer's number and an offset in that buffer.
Bytes item_of_view(Bytes views, uint64_t at, const Bytes* data, size_t data_count) {
  constexpr uint64_t kMaxInlineSize = 12;
  const uint64_t size = views.get<uint32_t>(4 * at);
  if (size <= kMaxInlineSize) return {views.data + 16 * at + 4, size};
  const uint64_t number = views.get<uint32_t>(4 * at + 2), offset = views.get<uint32_t>(4 * at + 3);
  if (number >= data_count || (size | offset) > INT32_MAX) return kBadItem;
  return range_of(data[number], offset, offset + size);
}

// The items to locate: those that `index` names, or all of the array if it is null.
struct Selection {
  Bytes validity;
  uint64_t offset, length;  // of the array, in items
  const int64_t* index;
  uint64_t count;
  const uint8_t** addresses;
  uint64_t* lengths;
};

// `item_at` takes a position in the buffers, which have room for `capacity` items.
template <class ItemAt>
void locate_each(const Selection s, uint64_t capacity, ItemAt item_at) {
  if (s.validity.size != 0) capacity = std::min(capacity, 8 * s.validity.size);
  const uint64_t length = std::min(s.length, capacity - std::min(s.offset, capacity));
  for (uint64_t i = 0; i < s.count; ++i) {
    const uint64_t position = s.index != nullptr ? s.index[i] : i, at = s.offset + position;
    const bool is_present =
        position < length && (s.validity.size == 0 || (s.validity.data[at / 8] >> at % 8 & 1) != 0);
    const Bytes item = is_present ? item_at(at) : kBadItem;
    s.addresses[i] = item.data, s.lengths[i] = item.size;
  }
}

template <class Offset>
void locate_by_offsets(const Selection& selection, Bytes offsets, Bytes data) {
  const uint64_t capacity = std::max<uint64_t>(offsets.size / sizeof(Offset), 1) - 1;
  locate_each(selection, capacity, [=](uint64_t at) {
    return range_of(data, offsets.get<Offset>(at), offsets.get<Offset>(at + 1));
  });
}

void locate_arrow(const nb::list& arrow_buffers, const nb::str& layout, uint64_t width,
                  uint64_t offset, uint64_t length, uintptr_t index, uint64_t count,
                  uintptr_t addresses, uintptr_t lengths) {
  std::vector<Bytes> buffers(std::max<size_t>(arrow_buffers.size(), 3));
  for (size_t i = 0; i < arrow_buffers.size(); ++i) {
    if (arrow_buffers[i].is_none()) continue;
    const BorrowedBuffer buffer(arrow_buffers[i]);  // the array keeps the memory afterwards
    buffers[i] = {buffer.data(), buffer.size()};
  }
  const Selection selection = {buffers[0],
                               offset,
                               length,
                               reinterpret_cast<const int64_t*>(index),
                               count,
                               reinterpret_cast<const uint8_t**>(addresses),
                               reinterpret_cast<uint64_t*>(lengths)};
  const std::string_view name = layout.c_str();
  const Bytes first = buffers[1];
  if (name == "int32") {
    locate_by_offsets<int32_t>(selection, first, buffers[2]);
  } else if (name == "int64") {
    locate_by_offsets<int64_t>(selection, first, buffers[2]);
  } else if (name == "views") {
    const Bytes* data = &buffers[2];
    const size_t data_count = buffers.size() - 2;
    locate_each(selection, first.size / 16,
                [=](uint64_t at) { return item_of_view(first, at, data, data_count); });
  } else {
    locate_each(selection, width != 0 ? first.size / width : UINT64_MAX, [=](uint64_t at) {
      return Bytes{first.data + at * width, width};
    });
  }
}

// It uses a tree, since the items may be an attacker's keys, chosen to collide in a hash table.
void find_first_equal(uintptr_t addresses, uintptr_t lengths, int64_t count, uintptr_t firsts) {
  std::map<std::string_view, int64_t> seen;
  for (int64_t i = 0; i < count; ++i) {
    const std::string_view item(reinterpret_cast<const char**>(addresses)[i],
                                reinterpret_cast<const uint64_t*>(lengths)[i]);
    reinterpret_cast<int64_t*>(firsts)[i] = seen.try_emplace(item, i).first->second;
  }
}

}  // namespace

void bind_arrow(nb::module_& m) {
  m.def("locate_arrow", locate_arrow);
  m.def("find_first_equal", find_first_equal);
}
