// Lists as batch arguments. Their items are read where they lie.
#pragma once

#include <forward_list>

#include "objects.hpp"
#include "rows.hpp"

class ListRows;

// A range of a list's items. It holds a reference to each, so they stay alive if another thread
// changes the list, and it has the address and length of each one that is `bytes`.
class HeldItems {
 public:
  HeldItems() = default;
  HeldItems(const HeldItems&) = delete;
  HeldItems& operator=(const HeldItems&) = delete;
  ~HeldItems() { release(); }

  void reserve(uint64_t count);

  // Holds the items from `start` to `stop` of a list, in place of the earlier ones. Room for them
  // must have been reserved. If the list is now too short, it holds nothing.
  void hold(const ListRows& rows, uint64_t start, uint64_t stop) noexcept;

  bool covers(uint64_t start, uint64_t stop) const {
    return memory_ && start_ <= start && stop <= start_ + count_;
  }
  bool are_all_bytes() const { return are_all_bytes_; }

  // How many items at the start of the list are known to be `bytes`.
  uint64_t leading_bytes() const { return start_ == 0 && are_all_bytes_ ? count_ : 0; }

  // These take an index in the list.
  PyObject* item(uint64_t index) const { return items_[index - start_]; }
  const void*& address(uint64_t index) { return addresses_[index - start_]; }
  uint64_t& length(uint64_t index) { return lengths_[index - start_]; }

 private:
  template <class Each>
  void add_references(uint64_t count, int change, Each each) noexcept;
  void release() noexcept;

  std::optional<Buffer> memory_;  // for the four arrays
  PyObject** items_ = nullptr;
  const void** addresses_ = nullptr;
  uint64_t* lengths_ = nullptr;
  bool* needs_serial_update_ = nullptr;  // where try_add_reference declined
  uint64_t capacity_ = 0, start_ = 0, count_ = 0;
  bool are_all_bytes_ = true;
};

class ListRows final : public Rows {
 public:
  // An item that is not `bytes` goes through `convert(name, item)`. That returns a contiguous
  // buffer, or None to fail the item alone, or raises. It may copy about `typical_size` bytes.
  // A column takes text too. Its items must be an array, or a list that no one else has.
  ListRows(nb::handle name, nb::handle items, uint64_t typical_size, nb::handle convert,
           bool is_column = false);

  // The most items to hold at a time.
  static uint64_t max_held();

  // Holds a range of items, from which windows are then opened.
  void hold(uint64_t start, uint64_t stop);

  uint64_t max_window() const override;
  void open_window(uint64_t start, uint64_t stop) override;
  void close_window() noexcept override { converted_.clear(); }
  bool overlaps(const Layout& out) const override;

  // The items as they are now.
  Objects items() const;
  bool is_array() const { return array_data_ != nullptr; }

  const bool takes_text;  // whether a str counts as the `bytes` of its UTF-8

 private:
  void convert(uint64_t start, uint64_t stop);

  PyObject* const* array_data_;  // null unless `items_` is an array
  nb::object items_;             // a list, a tuple, or a dense NumPy array of objects
  uint64_t typical_size_;
  nb::object convert_;
  HeldItems held_;
  std::forward_list<BorrowedBuffer> converted_;
};
